from unic.benchmark.cli import verbs


def bench(*words):
    """`unic bench`, in this process. Its errors are raised."""
    verbs([str(word) for word in words], standalone_mode=False)

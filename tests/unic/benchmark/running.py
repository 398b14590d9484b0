import csv

from unic.benchmark.cli import verbs


def bench(*words):
    """`unic bench`, in this process. Its errors are raised."""
    verbs([str(word) for word in words], standalone_mode=False)


def table(text):
    """The rows of Markdown tables, by their first cells."""
    rows = [line.strip("| ").split(" | ") for line in text.splitlines() if line.startswith("|")]
    return {row[0]: row[1:] for row in rows}


def read_csv(path):
    with path.open(encoding="utf-8-sig", newline="") as stream:
        return list(csv.DictReader(stream))

"""The queue, the worker, and what it runs: a kind of job has `run(work) -> Finish`."""

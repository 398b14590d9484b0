"""Reproduce and compare continual learners: `python -m unic.benchmark --help`."""

import sys

from unic.benchmark.cli import verbs
from unic.errors import UnicError

if __name__ == "__main__":
    try:
        verbs(prog_name="python -m unic.benchmark")
    except UnicError as error:
        sys.exit(f"Error: {error}")

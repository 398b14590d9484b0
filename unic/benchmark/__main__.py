import sys

from unic.benchmark.cli import main
from unic.errors import UnicError

if __name__ == "__main__":
    try:
        main(sys.argv[1:], "python -m unic.benchmark")
    except UnicError as error:
        sys.exit(f"Error: {error}")

"""The documentation, as something to run."""

import re
import shutil
from pathlib import Path

from unic.samples import write_leaves

ROOT = Path(__file__).parents[1]
PAGES = ["README.md", *(f"docs/{page.name}" for page in sorted(ROOT.glob("docs/*.md")))]


def text(page):
    return (ROOT / page).read_text(encoding="utf-8")


def examples(page, language):
    return re.findall(rf"^```{language}\n(.*?)^```", text(page), re.DOTALL | re.MULTILINE)


def rows(page, *headings):
    """The rows, as lists of cells, of every table on a page whose first columns have `headings`."""
    found = []
    for table in re.findall(r"(?:^\|.*\n)+", text(page), re.MULTILINE):
        head, _, *body = (line.strip("| ").split(" | ") for line in table.splitlines())
        if tuple(head[: len(headings)]) == headings:
            found += body
    assert found, f"{page} has no table of {headings}"
    return found


def code(cell):
    """What a piece of text sets as code."""
    return re.findall(r"`([^`]+)`", cell)


def lay_out_files(folder):
    """The files that the examples name. `leaf.jpg` is of Generated A."""
    write_leaves(folder / "2025", range(2), range(2))
    write_leaves(folder / "2026-R3", range(2), range(1), stage=1)
    shutil.copy(write_leaves(folder / "tagged", [0], [9])[0], folder / "leaf.jpg")

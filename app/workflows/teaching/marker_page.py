"""Getting a marker page that gives the true scale from one's own printer."""

from dataclasses import dataclass
from pathlib import Path
from typing import Self

from app.home import Home
from unic.errors import UnicError
from unic.leaves import printout
from unic.leaves.markers import LINE


@dataclass(frozen=True)
class Printing:
    paper: str
    line: float | None  # As it was measured on a printed page, in millimetres.

    @classmethod
    def of(cls, paper: str, measured: str | None = None) -> Self:
        line = None if measured is None else printout.measured_line(measured)
        return cls(printout.paper_named(paper), line)

    @property
    def is_true(self) -> bool:
        return self.line == LINE

    @property
    def advice(self) -> str:
        if self.line is None:
            return f"Print it at its actual size, and check once that its line measures {LINE} mm."
        if self.is_true:
            return f"Your printer is true: use a page that says {LINE} mm as it is."
        return (
            f"Your printer draws the page at {self.line / LINE:.1%} of its size. The new page's "
            "markers tell Unic so. Print it in just the same way, check that its line measures "
            f"{self.line:g} mm too, and throw the first page away."
        )


def write(home: Home, file: Path, printing: Printing) -> None:
    if file.suffix.lower() != ".pdf":
        raise UnicError(f"The marker page is a PDF: end its name with .pdf, not “{file.name}”.")
    home.check_export(file)
    printout.write_page(file, printing.paper, printing.line or LINE)

"""The files of a source, whether it is a folder, an archive or an upload."""

from collections.abc import Callable
from dataclasses import dataclass, field
from pathlib import Path

from unic.files.photos import is_clutter
from unic.intake.paths import (
    ACCESSIONS,
    ANNOTATION_SUFFIXES,
    OUTLINES,
    OUTSIDE,
    SCANS,
    is_photo,
    is_sheet,
    leads_outside,
    portable,
    suffix,
)
from unic.intake.records import Remarks
from unic.intake.sheets.text import Guess
from unic.leaves.pages import NO_SCAN
from unic.names import natural_key

_OF_EXPORTS = (OUTLINES, ACCESSIONS, SCANS)


@dataclass
class Listing:
    """Photos, sheets and annotations by their relative POSIX names. No other file is opened."""

    name: str
    folder: str | None = None  # the name of the folder that holds the files, if they have one
    sheet: str | None = None  # the sheet that the user pointed at
    named: bool = True  # whether `name` is that of a folder, archive or sheet
    files: dict[str, Path] = field(default_factory=dict)
    guess: Guess | None = None  # if the names were decoded by one

    def admit(self, given: str, remarks: Remarks) -> str | None:
        """The name to list a file under, or None if it does not belong in an import."""
        path = portable(given)
        name = str(path)
        if name != (legible := name.encode(errors="replace").decode()):
            remarks.leave_out(legible, "its name is in an unknown encoding; rename it")
        elif leads_outside(path):
            remarks.leave_out(name, OUTSIDE)
        elif is_clutter(path):
            pass
        elif name in self.files:
            remarks.leave_out(name, "another file has the same path")
        elif is_photo(name) or is_sheet(name) or path.name in _OF_EXPORTS:
            return name
        elif suffix(name) == ".zip":
            remarks.leave_out(name, "a ZIP among other files; add it by itself")
        else:
            remarks.leave_out(name, "not a JPEG, PNG, TIFF, BMP, WebP, AVIF or HEIC file")
            if suffix(name) in ANNOTATION_SUFFIXES:
                return name
        return None

    def drop_documents(self, remarks: Remarks, keep: Callable[[Path], bool]) -> None:
        for name in [n for n, path in self.files.items() if suffix(n) == ".pdf" and not keep(path)]:
            remarks.leave_out(name, NO_SCAN)
            del self.files[name]

    def photos(self) -> list[str]:
        return _in_order([name for name in self.files if is_photo(name)])

    def sheets(self) -> list[str]:
        return _in_order([name for name in self.files if is_sheet(name)])

    def annotations(self) -> list[str]:
        """The files that a labelling tool may have made."""
        others = (name for name in self.files if portable(name).name not in _OF_EXPORTS)
        return [name for name in others if suffix(name) in ANNOTATION_SUFFIXES]


def _in_order(names: list[str]) -> list[str]:
    return sorted(names, key=lambda name: [natural_key(part) for part in name.split("/")])

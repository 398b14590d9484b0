"""Photos that need no labels, from the same files that an import reads."""

from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path
from typing import NamedTuple

from unic.errors import UnicError, UnreadableImage
from unic.files.photos import walk
from unic.intake.labels.positions import Leaf
from unic.intake.paths import is_photo, suffix
from unic.intake.records import Remarks
from unic.intake.sheets.text import Decoder
from unic.intake.sources.archives import expand
from unic.intake.sources.probe import pages_of
from unic.leaves.pages import is_scan
from unic.outlines import Outlines
from unic.progress import Progress, Step, quiet


class Loose(NamedTuple):
    name: str
    path: Path
    unpacked: bool = False  # Whether it lies under `scratch`, as a page, a leaf or a ZIP's member.
    problem: str | None = None  # Why its pages cannot be read.
    outlines: Outlines | None = None  # If they are not to be found.


def files_in(folder: Path) -> list[Path]:
    """The photos and scans in a folder and all its subfolders, sorted."""
    found = (path for path in walk(folder) if is_photo(path.name) and _is_file(path))
    return sorted(path for path in found if suffix(path.name) != ".pdf" or is_scan(path))


def unpacked(
    files: Iterable[tuple[str, Path]], scratch: Path, progress: Progress = quiet
) -> Iterator[Loose]:
    """Each file, by its name; but for a ZIP its photos, and for a scan its pages."""
    for name, path in files:
        if suffix(name) != ".zip" or not _is_file(path):  # Opening a pipe would never end.
            yield from _pages(Loose(name, path), scratch, progress)
            continue
        listing = expand(path, name, scratch, Decoder(), Remarks(), progress)
        listing.drop_documents(Remarks(), keep=is_scan)
        if not listing.photos():
            raise UnicError(f"There are no photos in “{name}”.")
        for member in listing.photos():
            photo = Loose(f"{name}/{member}", listing.files[member], unpacked=True)
            yield from _pages(photo, scratch, progress)


def leaf_by_leaf(
    photos: Sequence[Loose], scratch: Path, progress: Progress = quiet
) -> Iterator[Loose]:
    """Each photo; but for one of several leaves, those, in reading order."""
    from unic.intake.sources import scans  # OpenCV is slow to import.

    for done, photo in enumerate(photos):
        progress(Step("Finding leaves", done, len(photos)))
        try:
            outlines = photo.outlines or scans.outlines_of(photo.path, progress)
        except UnreadableImage:  # Its answer will say why.
            outlines = Outlines()
        if len(outlines.polygons) < 2:
            yield photo
            continue
        leaves = scans.leaf_files(photo.path, scans.in_reading_order(outlines), scratch)
        for number, leaf in enumerate(leaves, 1):
            name = f"{Leaf.of(photo.name, number)}{leaf.path.suffix}"
            yield Loose(name, leaf.path, unpacked=True, outlines=leaf.outlines)


def _pages(file: Loose, scratch: Path, progress: Progress) -> list[Loose]:
    try:
        pages = pages_of(file.name, file.path, scratch, Remarks(), progress)
    except UnreadableImage as error:
        return [file._replace(problem=str(error))]
    return [file if p == file.path else Loose(name, p, unpacked=True) for name, p in pages.items()]


def _is_file(path: Path) -> bool:
    try:
        return path.is_file()
    except OSError:  # Its path is too long.
        return False

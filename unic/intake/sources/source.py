"""From what the user gave to the list of files in it."""

import os
from collections.abc import Mapping
from pathlib import Path

from unic.errors import UnicError
from unic.files.photos import walk
from unic.intake.paths import is_sheet, portable, suffix
from unic.intake.records import Remarks
from unic.intake.sheets.text import Decoder
from unic.intake.sources.archives import expand
from unic.intake.sources.listing import Listing
from unic.progress import Progress


def list_source(
    source: Path | Mapping[str, Path],
    scratch: Path,
    decoder: Decoder,
    remarks: Remarks,
    progress: Progress,
) -> Listing:
    if not isinstance(source, Path):
        return _list_files(source, scratch, decoder, remarks, progress)
    if not source.exists():
        raise UnicError(f"There is no file or folder “{source}”.")
    if source.is_dir():
        return list_folder(source, remarks)
    if not source.is_file():
        raise UnicError(f"“{source}” is neither a file nor a folder.")
    if not is_sheet(source.name):
        return _list_files({source.name: source}, scratch, decoder, remarks, progress)

    # What else lies beside a sheet was not offered, so it needs no excuse.
    listing = list_folder(source.parent, Remarks())
    listing.sheet = str(portable(source.name))
    listing.files[listing.sheet] = source
    if source.stem.lower() != "labels":  # that name would not tell one import from the next
        listing.name = source.stem
    return listing


def _list_files(
    files: Mapping[str, Path],
    scratch: Path,
    decoder: Decoder,
    remarks: Remarks,
    progress: Progress,
) -> Listing:
    paths = [portable(given) for given in files]
    if len(paths) == 1 and suffix(paths[0].name) == ".zip":
        return expand(
            next(iter(files.values())), paths[0].stem, scratch, decoder, remarks, progress
        )

    listing = Listing("Uploaded photos", named=False)
    for given, path in files.items():
        if name := listing.admit(given, remarks):
            listing.files[name] = path
    if len(tops := {name.split("/")[0] for name in (*listing.photos(), *listing.sheets())}) == 1:
        top = tops.pop()
        listing.name = portable(top).stem if top in listing.files else top
        listing.named = top not in listing.files
    return listing


def list_folder(root: Path, remarks: Remarks, *, linked_files: bool = False) -> Listing:
    """With `linked_files`, a link to a file counts wherever it leads."""
    root = root.resolve()
    listing = Listing(root.name or str(root), folder=root.name or None)

    def relative(path: Path) -> str:
        return path.relative_to(root).as_posix()

    for path in walk(root, lambda folder, reason: remarks.leave_out(relative(folder), reason)):
        if not (name := listing.admit(relative(path), remarks)):
            continue
        leaves = path.is_symlink() and not Path(os.path.realpath(path)).is_relative_to(root)
        if leaves and not linked_files:
            remarks.leave_out(name, "a link that leads outside the folder")
        else:
            listing.files[name] = path
    return listing

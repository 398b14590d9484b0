"""The UFG layout: `images/`, and `anno/<split>.txt` with a name and a label on each line."""

from collections.abc import Iterator
from pathlib import Path, PurePosixPath

from unic.errors import UnicError
from unic.intake.listing import Listing
from unic.intake.matching import match
from unic.intake.records import SPLITS, Known, Labelling, Remarks, Row
from unic.intake.sheets import MAX_ROWS
from unic.intake.tables import read_text
from unic.names import looks_like_stage, name_key


def label_by_ufg(listing: Listing, known: Known, remarks: Remarks) -> Labelling | None:
    """The labels from the `anno` lists, or None without any. Several sets are one stage each."""
    lists = [path for name in listing.sheets() if _is_list(path := PurePosixPath(name))]
    if listing.sheet or not lists:
        return None
    lists.sort(key=lambda path: SPLITS[path.stem.lower()] == "test")
    roots = dict.fromkeys(path.parent.parent for path in lists)
    photos = listing.photos()

    rows: list[Row] = []
    for root in roots:
        staged = (
            len(roots) > 1 or looks_like_stage(root.name) or name_key(root.name) in known.stages
        )
        stage = root.name if staged and root.name else None
        claims = [
            row
            for path in lists
            if path.parent.parent == root
            for row in _rows(listing.files[str(path)], path, stage, remarks)
        ]
        rows += match(claims, photos, root, remarks)

    used = {row.file for row in rows} | set(map(str, lists))
    for name in (*photos, *listing.sheets()):
        if name not in used:
            remarks.leave_out(name, "no list in anno/ names it")
    stages = ", in a folder per stage" if any(row.stage for row in rows) else ""
    return Labelling(f"UFG: images/ and the lists in anno/{stages}", rows)


def _is_list(path: PurePosixPath) -> bool:
    in_anno = path.parent.name.lower() == "anno"
    return in_anno and path.suffix.lower() == ".txt" and path.stem.lower() in SPLITS


def _rows(file: Path, name: PurePosixPath, stage: str | None, remarks: Remarks) -> Iterator[Row]:
    lines = read_text(file, str(name), remarks).splitlines()
    if len(lines) > MAX_ROWS:
        raise UnicError(f"“{name}” has more than the limit of {MAX_ROWS:,} rows. Split it.")
    for number, line in enumerate(lines, 1):
        match line.strip().rsplit(maxsplit=1):
            case [photo, label]:
                yield Row(photo, label, stage, split=SPLITS[name.stem.lower()], number=number)
            case [_]:
                raise UnicError(f"Line {number} of “{name}” needs a file, a space and a label.")

"""The UFG layout: `images/`, and `anno/<split>.txt` with a name and a label on each line."""

from pathlib import PurePosixPath

from unic.errors import UnicError
from unic.intake.labels.columns import MAX_ROWS, Sheet
from unic.intake.records import SPLITS, Fact, Known
from unic.intake.sheets.tables import read_text
from unic.intake.sheets.text import Decoder, Guess
from unic.intake.sources.listing import Listing
from unic.names import looks_like_stage, name_key


def ufg_sheets(listing: Listing, decoder: Decoder, known: Known) -> list[Sheet]:
    """The lists of each set as one sheet beside its `images`. Several sets are one stage each."""
    lists = [path for name in listing.sheets() if is_list(path := PurePosixPath(name))]
    lists.sort(key=lambda path: SPLITS[path.stem.lower()] == "test")
    sets: dict[PurePosixPath, list[list[str]]] = {}
    guesses: dict[PurePosixPath, Guess] = {}
    for path in [] if listing.sheet else lists:
        text, guess = read_text(listing.files[str(path)], str(path), decoder)
        lines = text.splitlines()
        if guess:
            guesses[path.parent.parent] = guess
        if len(lines) > MAX_ROWS:
            raise UnicError(f"“{path}” has more than the limit of {MAX_ROWS:,} rows. Split it.")
        for number, line in enumerate(lines, 1):
            if len(cells := line.strip().rsplit(maxsplit=1)) == 1:
                raise UnicError(f"Line {number} of “{path}” needs a file, a space and a label.")
            sets.setdefault(path.parent.parent, []).extend([[*cells, path.stem]] if cells else [])
    sheets = []
    for root, rows in sets.items():
        numbers = [str(number + 1) for number in range(len(rows))]
        staged = len(sets) > 1 or looks_like_stage(root.name) or name_key(root.name) in known.stages
        parts = [
            *zip(*rows, strict=True),
            *([[root.name] * len(rows)] if staged and root.name else []),
        ]
        names = "file", "cultivar", "split", "stage"
        columns = [
            Fact(n, dict(zip(numbers, c, strict=True))) for n, c in zip(names, parts, strict=False)
        ]
        name = str(root / "anno")
        sheets.append(Sheet(name, name, numbers, columns, guess=guesses.get(root)))
    return sheets


def is_list(path: PurePosixPath) -> bool:
    in_anno = path.parent.name.lower() == "anno"
    return in_anno and path.suffix.lower() == ".txt" and path.stem.lower() in SPLITS

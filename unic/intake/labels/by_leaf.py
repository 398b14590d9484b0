"""Scans whose leaves count one by one. Each leaf becomes a photo, with a row of its own."""

from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path

from unic.files.photos import checksum
from unic.intake.labels.positions import Leaf
from unic.intake.records import Options, Remarks, Row, Scan
from unic.intake.sources.probe import Page
from unic.names import MAX_NAME, name_key
from unic.progress import Progress, Step


@dataclass
class ByLeaf:
    """The rows and photos of a source, once its scans are divided."""

    rows: list[Row] = field(default_factory=list)
    usable: dict[str, list[Page]] = field(default_factory=dict)
    scans: list[Scan] = field(default_factory=list)
    held_back: list[Row] = field(default_factory=list)


def by_leaf(
    rows: list[Row],
    usable: Mapping[str, list[Page]],
    options: Options,
    scratch: Path,
    remarks: Remarks,
    progress: Progress,
) -> ByLeaf:
    if not (options.each_leaf or any(row.position for row in rows)):
        return ByLeaf(rows, dict(usable))
    by_file: dict[str, list[Row]] = {}
    for row in rows:
        by_file.setdefault(str(row.file), []).append(row)

    result = ByLeaf(usable=dict(usable))
    for done, (file, own) in enumerate(by_file.items()):
        progress(Step("Finding leaves", done, len(by_file)))
        if not (options.each_leaf or own[0].position):
            result.rows += own
            continue
        scans = list(_numbered(usable[file], own, options, progress))
        found = sum(len(scan.labels) for scan in scans)
        if own[0].position and (reason := _mismatch(own, found)):
            remarks.leave_out(file, f"held back: {reason}")
            result.scans += [replace(scan, held_back=reason) for scan in scans]
            result.held_back += own
        elif found < 2 and len(scans) == 1 and scans[0].checksum not in options.outlines:
            result.rows += own
            result.scans += scans
        else:
            _divide(file, own, scans, scratch, result)
            for scan in (scan for scan in scans if not scan.labels):
                remarks.leave_out(scan.name, "no leaf was found in it")
    if options.each_leaf:
        result.rows = _each_its_own_plant(result.rows)
    return result


def _numbered(
    pages: Sequence[Page], rows: Sequence[Row], options: Options, progress: Progress
) -> Iterator[Scan]:
    """The numbers run on through the pages of one file."""
    from unic.intake.sources import scans  # OpenCV is slow to import.

    claimed, before = {row.position: options.cultivar or row.cultivar for row in rows}, 0
    for page in pages:
        outlines = options.outlines.get(page.checksum) or scans.outlines_of(page.path, progress)
        numbers = range(before + 1, before + len(outlines.polygons) + 1)
        labels = {number: claimed.get(number, claimed.get(None)) for number in numbers}
        ordered = scans.in_reading_order(outlines)
        yield Scan(page.name, page.path, page.checksum, page.size, ordered, labels)
        before += len(numbers)


def _mismatch(rows: Sequence[Row], found: int) -> str | None:
    positions = sorted(row.position or 0 for row in rows)
    if positions == list(range(1, found + 1)):
        return None
    leaves = "1 leaf was" if found == 1 else f"{found} leaves were"
    return f"{leaves} found, and its rows are for {', '.join(map(str, positions))}"


def _divide(file: str, rows: list[Row], scans: list[Scan], scratch: Path, result: ByLeaf) -> None:
    from unic.intake.sources.scans import leaf_files

    by_position = {row.position: row for row in rows}
    for scan in scans:
        result.scans.append(scan)
        files = leaf_files(scan.path, scan.outlines, scratch)
        for number, (path, outlines) in zip(scan.labels, files, strict=True):
            row, name = by_position.get(number, rows[0]), f"{Leaf.of(file, number)}{path.suffix}"
            original = row.original and f"{Leaf.of(row.original, number)}{path.suffix}"
            result.rows.append(replace(row, file=name, position=number, original=original))
            size = path.stat().st_size
            result.usable[name] = [Page(name, path, checksum(path), size, scan, outlines)]


def _each_its_own_plant(rows: list[Row]) -> list[Row]:
    """A name that is one leaf's alone stays. Any other plant is named after its leaf."""

    def key(row: Row) -> tuple[str, ...]:
        return tuple(name_key(text or "") for text in (row.trial, row.cultivar, row.plant))

    def named(row: Row) -> Row:
        leaf = str(row.file).removesuffix(".png") if row.position else row.file
        return replace(row, plant="/".join(filter(None, (row.plant, leaf)))[-MAX_NAME:])

    leaves = Counter(map(key, rows))
    return [row if row.plant and leaves[key(row)] == 1 else named(row) for row in rows]

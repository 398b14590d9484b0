"""From claimed labels to entries: cleaned, spelled as the collection does, each photo once."""

from collections import defaultdict
from collections.abc import Mapping
from dataclasses import replace

from unic.errors import UnicError
from unic.intake.labels.spelling import settle
from unic.intake.records import Entry, Known, Options, Remarks, Row
from unic.intake.sources.probe import Page
from unic.leaves.scales import FROM_FILE, Scale, scanned_dpi
from unic.names import clean_name, name_key, some


def make_entries(
    rows: list[Row],
    usable: Mapping[str, list[Page]],
    options: Options,
    known: Known,
    remarks: Remarks,
) -> list[Entry]:
    entries = []
    for row in rows:
        try:
            entries += [_entry(page, row, options) for page in usable[str(row.file)]]
        except UnicError as error:
            remarks.leave_out(str(row.file), str(error))
    for label in ("cultivar", "stage", "trial"):
        _note_overruled(label, getattr(options, label), rows, remarks)
    entries = _scaled(entries, Scale.parse(options.scale), remarks)
    return _without_repeats(_respelled(entries, known, remarks), remarks)


def _entry(page: Page, row: Row, options: Options) -> Entry:
    if not (cultivar := options.cultivar or row.cultivar or options.unnamed):
        raise UnicError("its row or its folder gives it no cultivar")
    stage, plant, trial = (
        clean_name(text) if text else None
        for text in (options.stage or row.stage, row.plant, options.trial or row.trial)
    )
    return Entry(
        name=page.name,
        path=page.path,
        checksum=page.checksum,
        size=page.size,
        cultivar=clean_name(cultivar),
        stage=stage,
        plant=plant,
        trial=trial,
        split=row.split or "train",
        outlines=page.outlines,
        scale=row.scale,
        columns=row.columns,
        scan=page.scan,
    )


def _scaled(entries: list[Entry], scale: Scale, remarks: Remarks) -> list[Entry]:
    """What a file says of its own scale counts only once the user has confirmed it."""
    entries = [replace(entry, scale=scale.of(entry.path) or entry.scale) for entry in entries]
    lacking = [entry for entry in entries if not entry.scale]
    if lacking and scale.from_file:
        names = some(entry.name for entry in lacking)
        remarks.notes.append(
            f"These state no scanner's dpi, so their size will not count: {names}."
        )
    elif lacking and (dpi := scanned_dpi(lacking[0].path)):
        remarks.notes.append(
            f"{lacking[0].name} says that it was scanned at {dpi:g} dpi. If the scans were never "
            f"resized, give “{FROM_FILE}” as the scale, and the leaves' size will count."
        )
    return entries


def _note_overruled(label: str, given: str | None, rows: list[Row], remarks: Remarks) -> None:
    if not given:
        return
    claimed = dict.fromkeys(getattr(row, label) for row in rows)
    if others := [name for name in claimed if name and name_key(name) != name_key(given)]:
        remarks.notes.append(f"The {label} that you gave, “{given}”, replaces {some(others)}.")


def _respelled(entries: list[Entry], known: Known, remarks: Remarks) -> list[Entry]:
    cultivars = settle("cultivar", (e.cultivar for e in entries), known.cultivars, remarks)
    stages = settle("stage", (e.stage for e in entries if e.stage), known.stages, remarks)
    return [
        replace(
            entry,
            cultivar=cultivars[entry.cultivar],
            stage=entry.stage and stages[entry.stage],
            given_cultivar=entry.cultivar,
            given_stage=entry.stage,
        )
        for entry in entries
    ]


def _without_repeats(entries: list[Entry], remarks: Remarks) -> list[Entry]:
    """Keep one copy of each photo, or none if they have different cultivars.

    A photo that is learned cannot also serve as a test.
    """
    copies: dict[str, list[Entry]] = defaultdict(list)
    for entry in sorted(entries, key=lambda entry: entry.split == "test"):
        copies[entry.checksum].append(entry)
    named = {key: {one.cultivar: one for one in own[::-1]} for key, own in copies.items()}

    kept = []
    for entry in entries:
        first = copies[entry.checksum][0]
        others = (one for name, one in named[entry.checksum].items() if name != entry.cultivar)
        if other := next(others, None):
            reason = f"conflict: the same photo as {other.name}, which is “{other.cultivar}”"
        elif entry is first:
            kept.append(entry)
            continue
        else:
            reason = f"the same photo as {first.name}"
            if entry.split != first.split:
                reason += ", which is learned and so cannot be a test photo"
        remarks.leave_out(entry.name, reason)
    remarks.note_each(
        [
            f"Conflict: {copies[key][0].name} is there as {some(sorted(names))}. It is left out "
            "until you take the wrong copy away, or correct its label."
            for key, names in named.items()
            if len(names) > 1
        ]
    )
    return kept

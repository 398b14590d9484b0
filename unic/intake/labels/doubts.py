"""Reasons not to take the folders' names for the cultivars without asking."""

import re
from collections.abc import Mapping, Sequence
from pathlib import PurePosixPath

from unic.intake.labels import roles
from unic.intake.labels.columns import Sheet
from unic.intake.labels.headings import headed, heading_of
from unic.intake.labels.ids import DATE, id_key
from unic.intake.labels.matching import level_key
from unic.intake.records import Fact, Known
from unic.names import name_key, some

GENERIC = re.compile(
    r"(photo|foto|image|img|jpegimage|picture|scan|data|dcim|file|leave|leaf)s?", re.IGNORECASE
)
_NUMBER = re.compile(r"\d+([.,]\d+)?")
_ATTACHMENT = re.compile(r"(.+)_[^_]+_20\d\d-\d\d-\d\d[ _t-]\d\d[-_.]\d\d[-_.]\d\d.*")
_PLOT_FIRST = re.compile(r"(?:plot[ _-]*(\d+)|p?(\d{1,5})[_ -]).*", re.IGNORECASE)


def named_by_plots(photos: list[str], folder: str) -> bool:
    """As `101_1.jpg` and `102_1.jpg`, as `101.jpg` and `102.jpg`, or as Field Book names them."""
    stems = [PurePosixPath(photo).stem for photo in photos]
    stems = [stem for stem in stems if name_key(folder) not in re.split("[_ -]", name_key(stem))]
    plots = []
    for stem in stems:
        if found := _PLOT_FIRST.fullmatch(DATE.sub("date", stem)):
            plots.append(found[1] or found[2])
        elif found := re.fullmatch(r"[^\W\d].*_(\w*\d)_(.+)", stem):  # <trait>_<plot>_<time>
            plots += [found[1]] if DATE.fullmatch(found[2]) else []
    if len(set(plots)) > 1 and 2 * len(plots) > len(photos):
        return True
    numbers = [stem for stem in stems if re.fullmatch(r"[1-9]\d{2,3}", stem)]
    return len(numbers) == len(photos) > 1 and min(map(int, numbers)) % 100 == 1


def are_attachments(photos: list[str], folders: Fact) -> bool:
    """As Field Book keeps them: `<trait>/<trait>_<plot>_<time>.jpg`."""
    count = 0
    for photo, folder in folders.values.items():
        found = _ATTACHMENT.fullmatch(name_key(PurePosixPath(photo).stem))
        count += bool(found and found[1].startswith(name_key(folder)))
    return 2 * count > len(photos)


def about_unused(sheet: Sheet, folders: Fact) -> str | None:
    """Why a sheet that could not be joined still speaks against several folders."""
    for column in sheet.columns:
        keys = {level_key(name, column) for name in folders.distinct}
        listed = keys & set(map(id_key, column.distinct))
        if listed and "cultivar" in (column.role, headed(column.name)):
            return None
    for column in filter(is_no_cultivar, sheet.columns):
        keys = {level_key(name, column) for name in folders.distinct}
        is_worded = not all(map(str.isdecimal, folders.distinct))
        if is_worded and keys <= set(map(id_key, column.distinct)):
            return (
                f"The folders {some(folders.distinct)} are the “{column.name}” of “{sheet.name}”."
            )
    names = sheet.column("cultivar")
    if names and len(names.distinct) > 1:
        return f"“{sheet.name}” cannot be joined to the photos, and lists other cultivars."
    return None


def is_no_cultivar(column: Fact) -> bool:
    """Whether its heading or role says that it is something else, such as the site."""
    other = (None, "none", "cultivar", "synonyms", "file")
    is_remark = headed(column.name) == "note" and heading_of(column.name).word != "trait"
    return column.role not in other or (headed(column.name) not in other and not is_remark)


def repeats(folders: Fact, column: Fact) -> bool:
    """Whether a folder level says of each photo what a column does."""
    keys = {name: level_key(name, column) for name in folders.distinct}
    return bool(column.values) and all(
        keys.get(folders.values.get(photo, "")) == id_key(value)
        for photo, value in column.values.items()
    )


def is_series(names: Sequence[str]) -> bool:
    """As `day 1` and `day 2` are."""
    return len({re.sub(r"\d", "", name) for name in names}) < 2


def varies_within(values: Mapping[str, str], groups: Mapping[str, str]) -> bool:
    pairs = {(groups.get(photo), value) for photo, value in values.items()}
    return len(dict(pairs)) < len(pairs)


def may_be_no_names(column: Fact, folders: Fact, known: Known) -> bool:
    """Whether a column that is headed as the cultivar holds less of a name than the folders do."""
    are_numbers, heading = all(map(_NUMBER.fullmatch, column.distinct)), heading_of(column.name)
    if roles.share_known(column.distinct, known.cultivars):
        return False
    if roles.share_known(folders.distinct, known.cultivars) > 0.5:
        return are_numbers or heading.numbers
    if is_series(folders.distinct) or roles.are_stages(folders.distinct, known):
        return False
    if len(column.distinct) == 1 and heading.rank > 0:  # Such a word may have other senses.
        return True
    at_several_sites = varies_within(folders.values, column.values)
    if heading.word == "seed":  # A cultivar may have several lots of seed.
        return are_numbers or (heading.numbers and not at_several_sites)
    return are_numbers and not at_several_sites

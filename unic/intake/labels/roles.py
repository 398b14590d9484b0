"""The roles of facts: what headings and values suggest, what the user chose, and the labels."""

import re
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import replace
from datetime import date

from unic.errors import UnicError
from unic.intake.labels.headings import headed, heading_of, numbers_accessions, plain
from unic.intake.questions import Choice, Question, choices_of
from unic.intake.records import SPLITS, Fact, Known, Row
from unic.intake.sheets.workbooks import DateCell
from unic.leaves.scales import Scale
from unic.names import looks_like_stage, name_key, some

NA = "NA"
# As programs spell it, and people.
EMPTY = frozenset([NA, "N/A", "n/a", "NaN", "nan", "<NA>", "NULL", ".", "*", "-", "–", "?"])
_BY_HEADING = ("file", "cultivar", "stage", "plant", "plot", "trial", "scale", "split", "checksum")
# Some sheets mean the cultivar by these.
_LABELS = ("label", "class", "choice", "entry", "line", "material")
_COORDINATES = re.compile(r"-?\d+\.\d+[;, ]+-?\d+\.\d")  # Field Book's `location` is a GPS fix.
_FIELDHUB = "TREATMENT"  # In capitals, it is FielDHub's heading for the entries.


class EmptyOrName(str):
    """An NA in a sheet that writes empty cells so."""


def share_known(values: Iterable[str], names: Mapping[str, str]) -> float:
    keys = set(map(name_key, values))
    return sum(key in names for key in keys) / max(len(keys), 1)


def cultivar_evidence(values: Sequence[str], known: Known) -> float:
    """Above 0 if they are known cultivars' names, and below 0 if they are known stages'."""
    return share_known(values, known.cultivars) - share_known(values, known.stages)


def are_stages(values: Sequence[str], known: Known) -> bool:
    if evidence := cultivar_evidence(values, known):
        return evidence < 0
    # Agronomists number the varieties of a trial V1, V2, V3, just like vegetative stages.
    varieties = {"V1", "V2"} <= {*values} and all(re.fullmatch(r"V\d+", v) for v in values)
    return bool(values) and all(map(looks_like_stage, values)) and not varieties


def are_years(values: Sequence[str]) -> bool:
    recent = {str(year) for year in range(2010, date.today().year + 2)}
    return bool(values) and {re.sub(r"[-_](20)?\d\d$", "", value) for value in values} <= recent


def is_export(columns: list[Fact]) -> bool:
    return {"checksum", "original"} <= {one.name for one in columns}


def of_export(columns: list[Fact]) -> list[Fact]:
    """Our own columns have their roles, and the rest are the user's."""
    own = {name: name for name in _BY_HEADING if name not in ("plot", "scale")}
    own |= {"pixels per cm": "scale"}
    return [replace(one, role=own.get(one.name, "none")) for one in columns]


def guess_columns(columns: list[Fact], known: Known) -> list[Fact]:
    """By headings first, then by values. Columns that could each be a role all get it."""
    roles = {one.name: role for role in _BY_HEADING for one in _likeliest(role, columns, known)}
    for one in columns:
        if not one.values or headed(one.name) not in (None, "year"):
            continue
        is_year = are_years(one.distinct) and (headed(one.name) or len(one.distinct) == 1)
        if "stage" not in roles.values() and _holds_stages(one, known):
            roles[one.name] = "stage"
        elif "trial" not in roles.values() and is_year:
            roles[one.name] = "trial"
    columns = [replace(one, role=roles.get(one.name, "none")) for one in columns]
    site = site_among(columns)
    return [replace(one, role="site") if one is site else one for one in columns]


def _likeliest(role: str, columns: list[Fact], known: Known) -> list[Fact]:
    rivals = [one for one in columns if headed(one.name) == role]
    preferences: list[Callable[[Fact], int]] = [
        lambda one: bool(one.values),
        lambda one: heading_of(one.name).rank == 0,
        lambda one: plain(one.name) in (role, f"{role}name"),
        lambda one: not heading_of(one.name).numbers,
        lambda one: share_known(one.distinct, known.cultivars) > 0.5,
        lambda one: -heading_of(one.name).rank,
    ]
    for score in preferences[:2] if role == "plot" else preferences:
        scores = list(map(score, rivals))
        rivals = [one for one, own in zip(rivals, scores, strict=True) if own == max(scores)]
    if role == "plot":
        return rivals[:1]
    if role == "cultivar" and len(rivals) == 1:
        return [one for one in columns if one is rivals[0] or _tells_more(one, rivals[0])]
    return rivals


def _tells_more(numbers: Fact, names: Fact) -> bool:
    """Whether accession numbers keep apart what the names would merge, or leave out."""
    if not numbers_accessions(numbers.name, numbers.distinct):
        return False
    pairs = {
        (name_key(names.values.get(row, "")), number) for row, number in numbers.values.items()
    }
    return len(dict(pairs)) < len(pairs) or "" in dict(pairs)


def _holds_stages(column: Fact, known: Known) -> bool:
    heading = plain(column.name)
    if all(map(str.isdigit, column.distinct)):  # “Days to R1 stage” is a measurement.
        is_stage = heading.endswith("stage") and not re.search(r"\d", heading)
        return is_stage or heading.startswith("bbch")
    return heading.endswith("stage") or are_stages(column.distinct, known)


def site_among(columns: list[Fact]) -> Fact | None:
    """The column that divides a sheet's plots among several trials, if one does."""
    by_role = {one.role: one.values for one in columns}
    trials, cultivars = by_role.get("trial", {}), by_role.get("cultivar", {})
    plots = by_role.get("plot", {})

    def count(*among: Mapping[str, str]) -> int:
        return len({tuple(values.get(row) for values in (trials, *among)) for row in plots})

    fitting = []
    for one in columns:
        meaning = headed(one.name)
        if one.role != "none" or meaning not in ("site", "trial", "year", None) or not plots:
            continue
        if len(one.distinct) < 2 or not (meaning or count(plots) < count(plots, cultivars)):
            continue
        if any(map(_COORDINATES.match, one.distinct)):
            continue
        groups = count() < count(one.values) <= len(plots) / 2
        if meaning is None:  # Only if it alone explains why a plot has several cultivars.
            explains = count(plots, one.values) == count(plots, one.values, cultivars)
            fits = groups and explains and could_name_cultivars(one)
        else:
            restarts = count(plots) < count(plots, one.values)
            is_origin = bool(cultivars) and count(cultivars) == count(cultivars, one.values)
            fits = restarts or (meaning == "site" and groups and not is_origin)
        if fits:
            fitting.append(one)
    named = [one for one in fitting if headed(one.name)]
    if named:
        return max(named, key=lambda one: (count(plots, one.values), headed(one.name) == "site"))
    return fitting[0] if len(fitting) == 1 else None


def could_name_cultivars(column: Fact) -> bool:
    """Whether a column with no role holds words, or has the heading of a data set's labels."""
    if column.role != "none" or headed(column.name):
        return False
    texts = (v for v in column.distinct if v not in EMPTY and not isinstance(v, DateCell))
    return any(re.search(r"[^\W\d_]", text) for text in texts) or plain(column.name) in _LABELS


def hints_at_cultivars(column: Fact, known: Known) -> bool:
    is_label = plain(column.name) in _LABELS or column.name == _FIELDHUB
    return is_label or share_known(column.distinct, known.cultivars) > 0.5


def with_likely_cultivar(columns: list[Fact], known: Known) -> list[Fact]:
    """If none is headed so: a lone `label`, or known names that vary more than all other words."""
    rivals = sorted(filter(could_name_cultivars, columns), key=lambda one: -len(one.distinct))
    if not rivals or any(one.role == "cultivar" for one in columns):
        return columns
    first, *others = rivals
    listed = share_known(first.distinct, known.cultivars) > 0.5
    leads = all(len(one.distinct) < len(first.distinct) for one in others)
    likely = (listed and leads) or (plain(first.name) == "label" and not others)
    return as_chosen(columns, {first.name: "cultivar"} if likely else {})


def choice_for(name: str, chosen: Mapping[str, str]) -> str | None:
    return next((role for key, role in chosen.items() if name_key(key) == name_key(name)), None)


def as_chosen(facts: list[Fact], chosen: Mapping[str, str]) -> list[Fact]:
    """A role that the user gives to a fact is taken from those that were guessed to have it."""
    for name, role in chosen.items():
        for named in (one for one in facts if name_key(one.name) == name_key(name)):
            if role not in named.choices:
                raise UnicError(f"“{name}” can be {', '.join(named.choices)}, but not {role!r}.")
            displaced = role if role != "sheet" else None
            facts = [replace(one, role="none") if one.role == displaced else one for one in facts]
            facts = [replace(one, role=role) if one.name == named.name else one for one in facts]
    return facts


def labelled(keys: Iterable[str], facts: list[Fact], places: Mapping[str, str]) -> list[Row]:
    """The labels of each photo or row. `places` says in which row of which sheet it stands."""
    active = [one for one in facts if one.role not in ("none", "sheet")]
    idle = {one.name: one.values for one in facts if one.role == "none" and one.kind == "column"}
    originals = idle.pop("original", {})
    from_export = is_export(facts)
    rows, plots = [], []
    for key in keys:
        said: dict[str, str] = {}
        for one in (one for one in active if key in one.values):
            if one.role == "cultivar" and isinstance(one.values[key], EmptyOrName):
                raise _about_na(places.get(key, f"“{key}”"))
            value = _checked(one.values[key], one.role, places.get(key, f"“{key}”"))
            if name_key(said.setdefault(one.role, value)) != name_key(value) and one.role != "file":
                raise _about_rivals(one.role, facts)
        plots.append(said.get("plot"))
        trial_and_site = dict.fromkeys(filter(None, (said.get("trial"), said.get("site"))))
        scale = said.get("scale")
        row = Row(
            file=said.get("file"),
            cultivar=said.get("cultivar"),
            stage=said.get("stage"),
            plant=said.get("plant"),
            trial=" ".join(trial_and_site) or None,
            split=SPLITS.get(name_key(said.get("split", ""))),
            checksum=said.get("checksum"),
            scale=Scale.parse(scale and f"{scale} px/cm").per_centimetre,
            columns={name: str(values[key]) for name, values in idle.items() if key in values},
            original=originals.get(key) if from_export else None,
        )
        rows.append(row)
    return _with_plots(rows, plots)


def _about_rivals(role: str, facts: list[Fact]) -> Question:
    rivals = [one for one in facts if one.role == role]
    names = some(one.name for one in rivals)
    return Question(
        f"The columns {names} could each be the {role}, and they differ.",
        f"Which of these names the {role}?",
        facts,
        choices_of(rivals, role),
        flags=f"--as COLUMN={role}",
    )


def _about_na(place: str) -> Question:
    return Question(
        f"{place} has the cultivar NA, and the sheet writes NA for an empty cell.",
        "What does it mean here?",
        choices=[
            Choice("Nothing: the cultivar is not known", [], NA, "none"),
            Choice("A cultivar that is called NA", [], NA, "cultivar"),
        ],
        flags="--as NA=none, or --as NA=cultivar",
    )


def _checked(value: str, role: str, place: str) -> str:
    if isinstance(value, DateCell) and role in ("cultivar", "plant"):
        raise UnicError(
            f"{place} has the date {value} as its {role}: Excel turns names such as 1-2 into "
            "dates. Format the column as text, and type the name again."
        )
    if "\n" in value and place.startswith("Row"):
        raise UnicError(f"{place} has a line break in its {role}, or an open quotation mark.")
    if role == "split" and name_key(value) not in SPLITS:
        raise UnicError(f"{place} has the split “{value}”. Write train, val or test, or nothing.")
    if role == "scale" and not re.fullmatch(r"[\d.,]+", value):
        raise UnicError(f"{place} must have a number of pixels per cm, such as 28.4.")
    return str(value)


def _with_plots(rows: list[Row], plots: list[str | None]) -> list[Row]:
    """A plot stands in for a plant. Plants that are numbered within plots take both names."""
    pairs = list(zip(rows, plots, strict=True))
    placed = {(row.trial, row.plant, plot) for row, plot in pairs if row.plant and plot}
    within_plots = len({(trial, plant) for trial, plant, _ in placed}) < len(placed)
    return [
        replace(row, plant="/".join(filter(None, (plot, row.plant))))
        if plot and (within_plots or not row.plant)
        else row
        for row, plot in pairs
    ]

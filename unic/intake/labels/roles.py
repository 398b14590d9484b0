"""The roles of facts: what headings and values suggest, what the user chose, and the labels."""

import re
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from datetime import date

from unic.errors import UnicError
from unic.intake.records import SPLITS, Fact, Known, Question, Row
from unic.intake.sheets.tables import DateCell
from unic.leaves.scales import Scale
from unic.names import looks_like_stage, name_key, some

# Headings are compared without case, spaces, punctuation, or a last word such as "name".
_HEADINGS = {
    "file": "file photo image picture path filepath imagepath photopath imagefile photofile",
    "cultivar": "cultivar variety accession genotype germplasm seed",
    "stage": "stage growthstage",
    "plant": "plant",
    "plot": "plot observationunit unique",
    "trial": "trial experiment",
    "scale": "pixelspercm pxpercm pixelscm pxcm",
    "split": "split",
    "checksum": "checksum sha256",
    "none": "rep replicate replication block row range column date note comment remark "
    "photographer original",
}
_ROLES = {
    heading + ending: role
    for role, headings in _HEADINGS.items()
    for heading in headings.split()
    for ending in ("", "s", "name", "id", "no", "number")
} | dict.fromkeys(("seeds", "plants"), "none")  # counts
_LABELS = ("label", "class", "entry", "line")  # Some sheets mean the cultivar by these.


def plain(heading: str) -> str:
    return re.sub(r"\(.*\)|[\W_]", "", name_key(heading))


def headed(heading: str) -> str | None:
    return _ROLES.get(plain(heading))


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


def guess_columns(columns: list[Fact], known: Known) -> list[Fact]:
    """By headings first, then by values. Columns that could each be a role all get it."""
    if {"checksum", "original"} <= {one.name for one in columns}:  # Ours: the rest are the user's.
        own = [*_HEADINGS.keys() - {"plot"}, "pixels per cm"]
        return [
            replace(c, role=headed(c.name) or "none" if c.name in own else "none") for c in columns
        ]
    roles: dict[str, str] = {}
    for role in _HEADINGS.keys() - {"none"}:
        rivals = [one for one in columns if headed(one.name) == role]
        for preferred in (
            [one for one in rivals if plain(one.name) in (role, f"{role}name")],
            [one for one in rivals if not plain(one.name).endswith(("id", "no", "number"))],
            [one for one in rivals if share_known(one.distinct, known.cultivars) > 0.5],
        ):
            rivals = (
                rivals[:1] if role == "plot" else [c for c in rivals if c in preferred] or rivals
            )
        roles |= dict.fromkeys((one.name for one in rivals), role)
    for one in (one for one in columns if one.values and not headed(one.name)):
        values, heading = one.distinct, plain(one.name)
        numbers = all(map(str.isdigit, values))
        staged = heading.startswith("bbch") if numbers else are_stages(values, known)
        for role, fits in (
            (
                "stage",
                staged
                or (heading.endswith("stage") and not (numbers and re.search(r"\d", heading))),
            ),
            ("trial", are_years(values) and (heading in ("year", "season") or len(values) == 1)),
        ):
            if fits and role not in roles.values():
                roles.setdefault(one.name, role)
    return [replace(one, role=roles.get(one.name, "none")) for one in columns]


def could_name_cultivars(column: Fact) -> bool:
    """Whether a column with no role holds words, or has the heading of a data set's labels."""
    if column.role != "none" or headed(column.name):
        return False
    words = (
        v for v in column.distinct if re.search(r"[^\W\d_]", v) and not isinstance(v, DateCell)
    )
    return any(words) or plain(column.name) in _LABELS


def hints_at_cultivars(column: Fact, known: Known) -> bool:
    return plain(column.name) in _LABELS or share_known(column.distinct, known.cultivars) > 0.5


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
    idle = [one for one in facts if one.role == "none" and one.kind == "column"]
    rows, plots = [], []
    for key in keys:
        said: dict[str, str] = {}
        for one in (one for one in active if key in one.values):
            value = _checked(one.values[key], one.role, places.get(key, f"“{key}”"))
            if name_key(said.setdefault(one.role, value)) != name_key(value) and one.role != "file":
                rivals = some(other.name for other in active if other.role == one.role)
                text = f"The columns {rivals} could each be the {one.role}, and they differ."
                raise Question(text, facts, f"--as COLUMN={one.role}")
        plots.append(said.pop("plot", None))
        split, scale = said.pop("split", ""), said.pop("scale", None)
        rows.append(
            Row(
                scale=Scale.parse(scale and f"{scale} px/cm").per_centimetre,
                **said,  # type: ignore[arg-type]
                split=SPLITS.get(name_key(split)),
                columns={
                    c.name: str(c.values[key])
                    for c in idle
                    if key in c.values and c.name != "original"
                },
            )
        )
    return _with_plots(rows, plots)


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

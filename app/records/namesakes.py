"""Many accessions are called “Local”. Their numbers keep a second from merging with the first."""

import re
from collections import defaultdict
from collections.abc import Mapping

from app.records.names import Names
from storage.schema import Cultivar
from unic.accessions import Accession
from unic.intake.labels.headings import numbers_accessions
from unic.names import name_key


def among(names: Names[Cultivar], given: Mapping[str, Accession]) -> dict[str, str]:
    """The names that come with another number than is on record, each with the two in words."""
    parts = defaultdict(list)  # By cultivar: its own row, its synonyms and those merged into it.
    for row in names.rows.values():
        parts[names.present(row.id)].append(row)

    found = {}
    for name, accession in given.items():
        if (id := names.find(name)) is None:
            continue
        for heading, number in accession.traits.items():
            recorded = _value_of(names.rows[id], heading)
            if not (recorded and numbers_accessions(heading, [number])):
                continue
            own = (text for row in parts[id] for text in (row.name, _value_of(row, heading)))
            if _number_key(number) not in map(_number_key, own):
                found[name] = f"“{name}” is {recorded} on record, and {number} here"
    return found


def _value_of(row: Cultivar, heading: str) -> str:
    traits = {name_key(one): value for one, value in (row.traits or {}).items()}
    return traits.get(name_key(heading), "")


def _number_key(number: str) -> list[str]:
    """“PI 054840” is also written “PI54840”."""
    return [part.lstrip("0") for part in re.findall(r"\d+|[^\W\d_]+", name_key(number))]

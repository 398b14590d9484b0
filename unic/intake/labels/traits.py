"""Which of a sheet's other columns speak of the cultivar, and not of one photo."""

import re
from collections import defaultdict
from collections.abc import Iterable, Mapping

from unic.accessions import Accession
from unic.intake.labels.headings import headed
from unic.intake.labels.roles import EMPTY
from unic.names import name_key

Said = tuple[str, Mapping[str, str]]  # A row's cultivar, and its other cells by heading.
Values = dict[str, dict[str, list[str]]]  # By cultivar and heading, each value once.
_OF_CULTIVARS = (None, "cultivar", "site", "synonyms")  # A date or a block only happens to agree.
_SEPARATOR = re.compile("[,;|\N{FULLWIDTH COMMA}\N{FULLWIDTH SEMICOLON}\N{IDEOGRAPHIC COMMA}]")


def of_photos(rows: Iterable[Said]) -> dict[str, Accession]:
    """The columns that are constant within each cultivar. An empty cell contradicts nothing."""
    values = gathered(rows)
    varying = {heading for _, heading in conflicts(values)}
    headings = {heading for own in values.values() for heading in own}
    constant = {heading for heading in headings - varying if headed(heading) in _OF_CULTIVARS}
    return {
        name: accession({heading: own[heading] for heading in own if heading in constant})
        for name, own in values.items()
        if not constant.isdisjoint(own)
    }


def gathered(rows: Iterable[Said]) -> Values:
    values: Values = defaultdict(dict)
    for cultivar, cells in rows:
        own = values[cultivar]
        for heading, cell in cells.items():
            text = " ".join(cell.split())
            if text and text not in EMPTY:
                earlier = own.setdefault(heading, [])
                if text not in earlier and name_key(text) not in map(name_key, earlier):
                    earlier.append(text)
    return dict(values)


def conflicts(values: Values) -> list[tuple[str, str]]:
    """Each cultivar and heading that has several values. Synonyms add up."""
    return [
        (name, heading)
        for name, own in values.items()
        for heading, texts in own.items()
        if len(texts) > 1 and headed(heading) != "synonyms"
    ]


def accession(own: Mapping[str, list[str]]) -> Accession:
    """From one cultivar's values, without those that its rows differ on."""
    traits, synonyms = {}, []
    for heading, texts in own.items():
        if headed(heading) == "synonyms":
            synonyms += [name for text in texts for name in synonyms_in(text)]
        elif len(texts) == 1:
            traits[heading] = texts[0]
    return Accession(traits, list(dict.fromkeys(synonyms)))


def synonyms_in(cell: str) -> list[str]:
    """A dash or a question mark stands for none."""
    return [name.strip() for name in _SEPARATOR.split(cell) if re.search(r"\w", name)]

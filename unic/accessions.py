"""What is on record of a cultivar, apart from its leaves."""

from dataclasses import dataclass, field

Traits = dict[str, str]  # By heading: its accession number, flower colour, origin and the like.


@dataclass(frozen=True)
class Accession:
    """As it passes from a sheet, a photo export or a bundle to a collection."""

    traits: Traits = field(default_factory=dict)
    synonyms: list[str] = field(default_factory=list)
    variety: int | None = None  # Those that came together with the same number are one variety.

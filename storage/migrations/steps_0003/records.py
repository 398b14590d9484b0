"""Cultivars get a record, and a collection the list of the traits that a phone may be sent.

Earlier imports kept their other columns with each photo. One that is constant within each of a
collection's cultivars becomes part of their records.
"""

import re
from collections import defaultdict

import sqlalchemy as sa
from alembic import op

_NO_TRAIT = re.compile(
    r"(date|notes?|comments?|remarks?|photographer|original|rep|replicat\w+|block|row|range"
    r"|col(umn)?|year|season|(germplasm ?)?synonyms?)([ _]?(no\.?|number|id))?",
    re.IGNORECASE,
)
_EMPTY = ("", "NA", "N/A", "n/a", "NaN", "nan", "<NA>", "NULL")


def upgrade() -> None:
    op.add_column("cultivars", sa.Column("traits", sa.JSON()))
    op.add_column("collections", sa.Column("field_traits", sa.JSON()))
    photos = sa.table(
        "photos",
        *map(sa.column, ("collection_id", "cultivar_id", "removal_id")),
        sa.column("columns", sa.JSON()),
    )
    owners: dict[int, int] = {}
    found: dict[int, dict[str, str]] = defaultdict(dict)
    varying: set[tuple[int, str]] = set()
    connection = op.get_bind()
    for collection, cultivar, removal, columns in connection.execute(sa.select(photos)).all():
        owners[cultivar] = collection
        for heading, value in (columns or {}).items():
            if removal or value in _EMPTY or _NO_TRAIT.fullmatch(heading):
                continue
            if found[cultivar].setdefault(heading, value) != value:
                varying.add((collection, heading))

    cultivars = sa.table("cultivars", sa.column("id"), sa.column("traits", sa.JSON()))
    for id, own in found.items():
        traits = {heading: own[heading] for heading in own if (owners[id], heading) not in varying}
        connection.execute(sa.update(cultivars).where(cultivars.c.id == id).values(traits=traits))

"""A saved result held the library's objects, and derived the rest each time that it was opened.

Now it holds what it said. The modules here keep the rules of database 0002, to derive that once.
"""

import json
from collections.abc import Callable
from typing import Any

import sqlalchemy as sa
from alembic import op

from storage.migrations.steps_0003.saved_results import field_maps, lots, measurements

Json = dict[str, Any]


def upgrade() -> None:
    filings = sa.table("filings", sa.column("id"), sa.column("kind"), sa.column("content"))
    connection = op.get_bind()
    for id, kind in connection.execute(sa.select(filings.c.id, filings.c.kind)).all():
        this = filings.c.id == id
        content = connection.execute(sa.select(filings.c.content).where(this)).scalar_one()
        try:
            result = json.loads(content)
            _KINDS[kind](result)
        except (ValueError, LookupError, TypeError):
            continue  # It could not be opened before either, and must not lock up the home.
        content = json.dumps({"format": 2, **result}, ensure_ascii=False)
        connection.execute(sa.update(filings).where(this).values(content=content))


def _verification(result: Json) -> None:
    result["maps"] = field_maps.of(result["plants"])
    for plant in result["plants"]:
        del plant["in_the_field"]
        plant["finding"]["more_leaves"] = 0


def _purity(result: Json) -> None:
    result["lots"] = [lots.decided(lot) for lot in result["lots"]]


def _duplicates(result: Json) -> None:
    varieties = result.pop("groups")
    for pair in result["pairs"]:
        first, second = pair["cultivars"]
        pair["one_variety"] = varieties.get(first, first) == varieties.get(second, second)


_KINDS: dict[str, Callable[[Json], None]] = {
    "verification": _verification,
    "purity": _purity,
    "duplicates": _duplicates,
    "measurements": measurements.sum_up,
    "explanation": measurements.head,
}

"""Undo named the values of a row by their position. Now it names their columns."""

import sqlalchemy as sa
from alembic import op

COLUMNS = {
    "cultivars": ("name", "key", "alias_of", "variety"),
    "stages": ("name", "key", "alias_of"),
    "photos": (
        "cultivar_id",
        "stage_id",
        "trial",
        "plant",
        "outlines",
        "scale",
        "split",
        "task_id",
    ),
    "identifications": ("filed_as",),
}


def upgrade() -> None:
    changes = sa.table("changes", sa.column("id"), sa.column("before", sa.JSON()))
    connection = op.get_bind()
    for id, before in connection.execute(sa.select(changes)).all():
        rows = {
            table: {row: _named(table, values) for row, values in old.items()}
            for table, old in before.items()
        }
        named = {"format": 2, "rows": rows}
        connection.execute(sa.update(changes).where(changes.c.id == id).values(before=named))


def _named(table: str, values: list[object] | None) -> dict[str, object] | None:
    return None if values is None else dict(zip(COLUMNS[table], values, strict=True))

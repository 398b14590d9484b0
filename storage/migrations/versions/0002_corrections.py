"""Undoable corrections, outlines, scales, readings, varieties, filings, walks and leftovers."""

from typing import Any

import sqlalchemy as sa
from alembic import op

revision = "0002"
down_revision = "0001"


def upgrade() -> None:
    op.add_column("removals", sa.Column("lost", sa.Boolean(), server_default="0", nullable=False))
    for table in ("photos", "identifications"):
        op.add_column(table, sa.Column("outlines", sa.JSON()))
    op.add_column("photos", sa.Column("scale", sa.Double()))
    op.add_column("photos", sa.Column("columns", sa.JSON()))
    op.add_column("collections", sa.Column("readings", sa.JSON()))
    op.add_column("collections", sa.Column("dismissed", sa.JSON()))
    op.add_column("cultivars", sa.Column("variety", sa.Integer()))
    op.add_column("versions", sa.Column("outlook", sa.JSON()))
    op.add_column("identifications", sa.Column("doubt", sa.JSON()))
    text, whole, flag = sa.String(), sa.Integer(), sa.Boolean()
    _create("changes", description=text, before=sa.JSON())
    _create("filings", kind=text, title=text, summary=text, content=text)
    _create("sheets", name=text, plots=sa.JSON())
    _create(
        "walks",
        _owner("walks", "sheet", index=False),
        **{"purpose": text, "stage": text, "closed": flag, "findings": sa.JSON()},
        filing_id=whole,
    )
    _create(
        "shots",
        _owner("shots", "walk"),
        sa.Column("key", text, nullable=False, index=True),
        **{"plot": whole, "checksum": text, "problems": sa.JSON(), "reviewed": flag},
    )
    op.create_table(
        "leftovers",
        sa.Column("kind", sa.String(), primary_key=True),
        sa.Column("name", sa.String(), primary_key=True),
    )
    for table in ("collections", "versions"):  # A recipe now says which preprocessing it has.
        op.execute(
            f"UPDATE {table} SET recipe = json_set(recipe, '$.settings.preprocessing', 1, "
            "'$.settings.features', 'depths', '$.settings.companion', 'none')"
        )
        op.execute(
            f"UPDATE {table} SET recipe = json_set(recipe, '$.settings.scales', 'first') "
            "WHERE json_extract(recipe, '$.method') != 'instant'"
        )
    # The first format's training told of lost files in these words alone.
    op.execute("UPDATE removals SET lost = 1 WHERE description LIKE 'Missing or damaged: %'")


def _create(table: str, *more: Any, **required: Any) -> None:
    """A table of dated rows, which go with their collection."""
    op.create_table(
        table,
        sa.Column("id", sa.Integer(), primary_key=True),
        _owner(table, "collection"),
        *more,
        *(sa.Column(name, kind, nullable=False) for name, kind in required.items()),
        sa.Column("created", sa.DateTime(), nullable=False),
        sqlite_autoincrement=True,
    )


def _owner(table: str, owner: str, index: bool = True) -> Any:
    key = sa.ForeignKey(f"{owner}s.id", name=f"fk_{table}_{owner}_id", ondelete="CASCADE")
    return sa.Column(f"{owner}_id", sa.Integer(), key, nullable=False, index=index)

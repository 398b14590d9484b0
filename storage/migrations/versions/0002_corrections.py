"""Corrections that can be undone, outlines, scales, readings, and files that may be swept."""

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
    op.create_table(
        "changes",
        sa.Column("id", sa.Integer(), primary_key=True),
        sa.Column(
            "collection_id",
            sa.Integer(),
            sa.ForeignKey("collections.id", name="fk_changes_collection_id", ondelete="CASCADE"),
            nullable=False,
            index=True,
        ),
        sa.Column("description", sa.String(), nullable=False),
        sa.Column("before", sa.JSON(), nullable=False),
        sa.Column("created", sa.DateTime(), nullable=False),
        sqlite_autoincrement=True,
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

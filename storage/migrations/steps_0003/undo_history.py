"""Removals join the corrections in one history, and photos keep the names that they came with.

Those names are not known of earlier photos. Each entry notes the last photo that it found, so that
undoing it can tell of the later ones.
"""

import heapq
import json
from typing import Any

import sqlalchemy as sa
from alembic import op

# Not the removals that training made for lost files, nor those that an undo made.
_REMOVALS = """
    SELECT removals.collection_id, description, created, removals.id AS removal_id
    FROM removals JOIN photos ON removal_id = removals.id
    WHERE NOT lost AND description NOT LIKE 'Undone: %' GROUP BY removals.id ORDER BY removals.id
"""
# Only an import's task shows when its photos came.
_LAST_PHOTO = """
    SELECT coalesce(min(photos.id) - 1, (SELECT max(id) FROM photos), 0)
    FROM photos JOIN tasks ON task_id = tasks.id
    WHERE tasks.collection_id = :collection_id AND tasks.created > :created
        AND tasks.name != 'From the test split'
"""
_INSERT = """
    INSERT INTO changes (collection_id, description, created, removal_id, "before")
    VALUES (:collection_id, :description, :created, :removal_id, :before)
"""


def upgrade() -> None:
    op.add_column("photos", sa.Column("given_cultivar", sa.String()))
    op.add_column("photos", sa.Column("given_stage", sa.String()))
    op.add_column("cultivars", sa.Column("given_cultivar", sa.String()))
    with op.batch_alter_table("changes", table_kwargs={"sqlite_autoincrement": True}) as table:
        table.add_column(sa.Column("removal_id", sa.Integer()))
        table.create_foreign_key(
            "fk_changes_removal_id", "removals", ["removal_id"], ["id"], ondelete="CASCADE"
        )
    corrections = _rows("SELECT * FROM changes ORDER BY id")
    removals = list(map(_as_change, _rows(_REMOVALS)))
    connection = op.get_bind()
    connection.execute(sa.text("DELETE FROM changes"))  # Their ids are their order.
    for entry in heapq.merge(corrections, removals, key=lambda one: one["created"]):
        last = {"photos": connection.scalar(sa.text(_LAST_PHOTO), entry), "cultivars": 0}
        before = json.loads(entry["before"]) | {"last": last}
        connection.execute(sa.text(_INSERT), entry | {"before": json.dumps(before)})


def _rows(query: str) -> list[dict[str, Any]]:
    return [dict(row) for row in op.get_bind().execute(sa.text(query)).mappings()]


def _as_change(removal: dict[str, Any]) -> dict[str, Any]:
    return removal | {
        "description": f"Move to the trash: {removal['description']}.",
        "before": json.dumps({"format": 2, "rows": {}}),
    }

"""Collections, sheets and walks get identities, tags refer to cultivars, and shots may be unplaced.

A walk that has a saved result is finished, since that result must not change any more.
"""

import json
import unicodedata
import uuid
from typing import Any

import sqlalchemy as sa
from alembic import op

_KEEP_IDS = {"sqlite_autoincrement": True}


def upgrade() -> None:
    for table in ("collections", "sheets", "walks"):
        _add_identities(table)
    _refer_to_names_in_sheets()
    _upgrade_walks()
    _upgrade_shots()
    op.add_column("filings", sa.Column("outdated", sa.String()))
    owner = sa.ForeignKey(
        "collections.id", name="fk_removed_shots_collection_id", ondelete="CASCADE"
    )
    op.create_table(
        "removed_shots",
        sa.Column("collection_id", sa.Integer(), owner, primary_key=True),
        sa.Column("key", sa.String(), primary_key=True),
    )


def _run(statement: str, **values: Any) -> Any:
    return op.get_bind().execute(sa.text(statement), values)


def _add_identities(table: str) -> None:
    """Made from the row's id and its microsecond, so that a home and its backups agree."""
    op.add_column(table, sa.Column("uid", sa.String(), nullable=False, server_default=""))
    for id, created in _run(f"SELECT id, created FROM {table}").all():
        uid = uuid.uuid5(uuid.NAMESPACE_OID, f"{table} {id} {created}").hex
        _run(f"UPDATE {table} SET uid = :uid WHERE id = :id", uid=uid, id=id)


def _id_of(table: str, collection: int, name: str | None) -> int | None:
    """Of the cultivar or stage that a name stands for today. A new one is recorded."""
    if not name:
        return None
    folded = unicodedata.normalize("NFD", name).casefold()
    key = unicodedata.normalize("NFC", folded).replace("\u00a0", " ").strip()
    same = {"collection": collection, "key": key}
    where = "WHERE collection_id = :collection AND key = :key"
    if id := _run(f"SELECT coalesce(alias_of, id) FROM {table} {where}", **same).scalar():
        return id
    insert = f"INSERT INTO {table} (collection_id, name, key) VALUES (:collection, :name, :key)"
    return _run(insert, name=name, **same).lastrowid


def _refer_to_names_in_sheets() -> None:
    for id, collection, rows in _run("SELECT id, collection_id, plots FROM sheets").all():
        plots = [
            {
                "name": row["plant"],
                "trial": row["trial"],
                "cultivar": _id_of("cultivars", collection, row["cultivar"]),
                "stage": _id_of("stages", collection, row["stage"]),
                "columns": row["columns"],
            }
            for row in json.loads(rows)
        ]
        _run("UPDATE sheets SET plots = :plots WHERE id = :id", plots=json.dumps(plots), id=id)


def _upgrade_walks() -> None:
    for name, empty in (("joined", "[]"), ("filings", "[]"), ("judged", "{}")):
        op.add_column("walks", sa.Column(name, sa.JSON(), nullable=False, server_default=empty))
    op.add_column("walks", sa.Column("stage_id", sa.Integer()))
    op.add_column("walks", sa.Column("changed", sa.DateTime()))
    walks = _run("SELECT id, collection_id, stage, filing_id FROM walks").all()
    for id, collection, stage, filing in walks:
        judged = _run(
            "SELECT key, plot FROM shots WHERE walk_id = :id "
            "AND created <= (SELECT created FROM filings WHERE id = :filing)",
            id=id,
            filing=filing,
        )
        _run(
            "UPDATE walks SET stage_id = :stage, filings = :filings, judged = :judged, "
            "closed = closed OR filing_id > 0, findings = '{}', changed = created WHERE id = :id",
            judged=json.dumps({key: f"{key} {plot} found" for key, plot in judged}),
            stage=_id_of("stages", collection, stage),
            filings=json.dumps([filing] if filing else []),
            id=id,
        )
    with op.batch_alter_table("walks", table_kwargs=_KEEP_IDS) as table:
        table.drop_column("stage")
        table.drop_column("filing_id")
        table.alter_column("closed", new_column_name="finished")
        table.alter_column("changed", nullable=False)
        table.create_foreign_key("fk_walks_stage_id", "stages", ["stage_id"], ["id"])


def _upgrade_shots() -> None:
    op.add_column("shots", sa.Column("claim", sa.JSON()))
    op.add_column("shots", sa.Column("outlines", sa.JSON()))
    op.add_column("shots", sa.Column("changed", sa.DateTime()))
    _run("UPDATE shots SET changed = created")
    with op.batch_alter_table("shots", table_kwargs=_KEEP_IDS) as table:
        for name in ("walk_id", "plot", "problems"):
            table.alter_column(name, nullable=True)
        table.alter_column("changed", nullable=False)
        table.drop_index("ix_shots_key")
        table.create_unique_constraint("uq_shots_collection_id_key", ["collection_id", "key"])

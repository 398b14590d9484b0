"""A photo may be one leaf of a scan, which is stored too."""

import sqlalchemy as sa
from alembic import op


def upgrade() -> None:
    op.add_column("photos", sa.Column("scan", sa.String()))
    op.create_index("ix_photos_scan", "photos", ["scan"])

"""Alembic's scripts. A package, so that they are in the wheel."""

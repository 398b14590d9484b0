"""Telling that a backup has been restored, after which any row's id may mean another."""

from sqlalchemy import text

from app.home import Home


def present(home: Home) -> int:
    """SQLite raises this number whenever a database is copied over the file, by any process."""
    with home.db.read() as session:
        return session.execute(text("PRAGMA schema_version")).scalar_one()

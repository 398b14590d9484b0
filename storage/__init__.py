"""The records: a SQLite database, and the photos that it names."""

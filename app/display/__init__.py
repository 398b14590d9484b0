"""Words, tables, pictures and HTML. Nothing here reads the records."""

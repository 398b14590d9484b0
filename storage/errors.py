class StorageError(Exception):
    """A problem with the records that the user can mend. Shown without a traceback."""


class Damaged(StorageError):
    """A file that should be a database, and is none."""

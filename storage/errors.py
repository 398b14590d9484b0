class StorageError(Exception):
    """A problem with the records that the user can mend. Shown without a traceback."""

"""What the page, the terminal and the worker say when something goes wrong."""

import logging
from pathlib import Path

from storage.errors import StorageError
from unic.errors import UnicError

_log = logging.getLogger("app")
# The system, SQLite, safetensors and NumPy each report a full disk in their own way.
_DISK_FULL = (
    "No space left",
    "not enough space",
    "disk is full",
    "quota exceeded",
    "requested and",
)


def log_to(path: Path) -> None:
    handler = logging.FileHandler(path, encoding="utf-8", delay=True)
    handler.setFormatter(logging.Formatter("%(asctime)s %(message)s"))
    _log.handlers, _log.propagate = [handler], False


def explain(error: Exception) -> str:
    """The message for the user. An error that is not theirs to mend is logged with its trace."""
    if isinstance(error, UnicError | StorageError):
        return str(error)
    if any(sign in str(error) for sign in _DISK_FULL):
        return "The disk is full. Nothing that was saved is lost. Free some space and try again."
    if "disk I/O error" in str(error):  # SQLite, when it has no room for its index of the log.
        return "The database cannot be written. Check whether the disk is full, and try again."
    if "readonly database" in str(error):
        return "The database is read-only, so nothing was changed. `unic doctor` says what to do."
    if "database disk image is malformed" in str(error):
        return "The database is damaged. `unic doctor` says what to do."
    if isinstance(error, OSError) and error.strerror:
        file = error.filename2 or error.filename  # Of a rename, the user knows only the target.
        return f"{error.strerror}: {file}" if file else f"{error.strerror}."
    _log.error("Unexpected error", exc_info=error)
    return (
        f"Something unexpected went wrong ({type(error).__name__}). The details are in unic.log "
        "in Unic's home folder; `unic doctor` may find the cause."
    )

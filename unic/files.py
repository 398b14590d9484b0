"""Writing so that a crash leaves the old thing or the new one, never half of either."""

import os
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

STAGING = ".staging-"


@contextmanager
def staged(target: Path, durable: bool = True) -> Iterator[Path]:
    """A path to make a file or a folder at. It is renamed to `target` once it is whole."""
    target.parent.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(prefix=STAGING, dir=target.parent) as staging:
        draft = Path(staging, "new")
        yield draft
        for file in [draft, *draft.rglob("*")] if durable else []:
            if file.is_file():
                with file.open("r+b") as stream:
                    os.fsync(stream.fileno())
        old = Path(staging, "old")
        try:
            if draft.is_dir() and target.is_dir():  # No system renames onto a full folder.
                target.rename(old)
            draft.replace(target)
        finally:
            if old.exists() and not target.exists():
                old.rename(target)

"""Features that have been computed, by pipeline and photo. Nothing else knows how they lie."""

import atexit
import shutil
import uuid
import weakref
from collections import Counter
from collections.abc import Container, Iterator
from contextlib import ExitStack, suppress
from functools import cache
from pathlib import Path
from typing import TYPE_CHECKING

from unic.files.staging import scratch, staged
from unic.progress import Progress, Step

if TYPE_CHECKING:
    import numpy as np


class FeatureCache:
    """An entry that is missing, damaged or cannot be written costs time, and nothing else."""

    def __init__(self, folder: Path | None = None) -> None:
        """Without a folder, it lasts as long as this object."""
        self.folder = folder or _temporary_folder() / uuid.uuid4().hex
        if not folder:
            weakref.finalize(self, shutil.rmtree, self.folder, ignore_errors=True)

    def get(self, key: str, digest: str) -> "np.ndarray | None":
        """(leaves, views, size), in float16."""
        return _read(self._path(key, digest))

    def put(self, key: str, digest: str, features: "np.ndarray") -> None:
        import numpy as np

        entry = staged(self._path(key, digest), durable=False)
        with suppress(OSError), entry as draft, draft.open("wb") as stream:
            np.save(stream, features)

    def files(self) -> Iterator[Path]:
        return self.folder.glob("*/*/*.npy")

    def folders(self) -> Iterator[Path]:
        """Those that entries are written in."""
        return self.folder.glob("*/*")

    def keep_only(self, digests: Container[str]) -> None:
        for file in self.files():
            if file.name.partition(".")[0] not in digests:
                file.unlink(missing_ok=True)

    def damaged(self, progress: Progress) -> list[Path]:
        """The right size for a pipeline is the one that most of its entries have."""
        damaged = []
        for shelf in self.folder.glob("*"):
            sizes: dict[Path, int | None] = {}
            for done, file in enumerate(files := list(shelf.glob("*/*.npy"))):
                progress(Step("Checking features", done, len(files)))
                features = _read(file)
                sizes[file] = None if features is None else features.shape[2]
            right = dict(Counter(filter(None, sizes.values())).most_common(1))
            damaged += [file for file, size in sizes.items() if size not in right]
        return damaged

    def _path(self, key: str, digest: str) -> Path:
        return self.folder / key / digest[:2] / f"{digest}.npy"


def _read(path: Path) -> "np.ndarray | None":
    import numpy as np

    try:
        features = np.load(path)
    except Exception:  # NumPy has many ways to refuse a header.
        return None
    if features.dtype != np.float16 or features.ndim != 3 or not features.size:
        return None
    blank = (features == 0).mean(axis=2).max() > 0.1  # as a power failure leaves a page
    return None if blank or not np.isfinite(features).all() else features


@cache
def _temporary_folder() -> Path:
    """One for this process, until it ends."""
    atexit.register((stack := ExitStack()).close)
    return stack.enter_context(scratch())

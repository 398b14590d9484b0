"""Features and outlines that have been computed, by photo. Nothing else knows how they lie."""

import json
import shutil
import uuid
import weakref
from collections import Counter
from collections.abc import Container
from contextlib import suppress
from pathlib import Path
from typing import TYPE_CHECKING

from unic.files.staging import lasting_scratch, staged
from unic.outlines import Outlines
from unic.progress import Progress, Step

if TYPE_CHECKING:
    import numpy as np


class FeatureCache:
    """An entry that is missing, damaged or cannot be written costs time, and nothing else."""

    def __init__(self, folder: Path | None = None, outlines: Path | None = None) -> None:
        """Without a folder, it lasts as long as this object.

        The segmenter's `outlines` are worth more than features, so they can be kept elsewhere.
        """
        self.folder = folder or lasting_scratch() / uuid.uuid4().hex
        self._outlines = outlines or self.folder / "outlines"
        if not folder:
            weakref.finalize(self, shutil.rmtree, self.folder, ignore_errors=True)

    def get(self, key: str, digest: str, variant: str = "") -> "np.ndarray | None":
        """(leaves, views, size), in float16."""
        return _read(self._path(key, digest, variant))

    def has(self, key: str, digest: str, variant: str = "") -> bool:
        return self._path(key, digest, variant).is_file()

    def put(self, key: str, digest: str, variant: str, features: "np.ndarray") -> None:
        import numpy as np

        entry = staged(self._path(key, digest, variant), durable=False)
        with suppress(OSError), entry as draft, draft.open("wb") as stream:
            np.save(stream, features)

    def outlines(self, digest: str) -> Outlines | None:
        with suppress(OSError, ValueError):
            return Outlines.parse(json.loads(self._outlines_path(digest).read_bytes()))
        return None

    def keep_outlines(self, digest: str, outlines: Outlines) -> None:
        with suppress(OSError), staged(self._outlines_path(digest)) as draft:
            draft.write_text(json.dumps(outlines.as_json()))

    def files(self) -> list[Path]:
        return [*self.folder.glob("*/*/*.npy"), *self._outlines.glob("*/*.json")]

    def folders(self) -> list[Path]:
        """Those that entries are written in."""
        return [*self.folder.glob("*/*"), *self._outlines.glob("*")]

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

    def _path(self, key: str, digest: str, variant: str) -> Path:
        return self.folder / key / digest[:2] / ".".join(filter(None, (digest, variant, "npy")))

    def _outlines_path(self, digest: str) -> Path:
        return self._outlines / digest[:2] / f"{digest}.json"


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

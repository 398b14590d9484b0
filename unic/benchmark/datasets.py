"""Research folders as training and test photos."""

import csv
from dataclasses import dataclass, replace
from pathlib import Path

from unic.errors import UnicError
from unic.names import natural_key, stage_key
from unic.photo_files import find_photos
from unic.splits import by_cultivar, lot
from unic.task import Photo


@dataclass(frozen=True)
class Dataset:
    train: list[Photo]
    test: list[Photo]

    @property
    def cultivars(self) -> list[str]:
        return sorted({photo.cultivar for photo in self.train}, key=natural_key)

    @property
    def stages(self) -> list[str]:
        return sorted({photo.stage for photo in self.train if photo.stage}, key=stage_key)

    def only(self, cultivars: list[str], stage: str | None = None) -> "Dataset":
        wanted = set(cultivars)
        train, test = (
            [p for p in photos if p.cultivar in wanted and stage in (None, p.stage)]
            for photos in (self.train, self.test)
        )
        return Dataset(train, test)

    def prefixed(self, prefix: str) -> "Dataset":
        train, test = (
            [replace(photo, cultivar=f"{prefix} {photo.cultivar}") for photo in photos]
            for photos in (self.train, self.test)
        )
        return Dataset(train, test)

    def thinned(self, count: int, seed: int) -> tuple["Dataset", list[Photo]]:
        """With `count` training photos of each cultivar, and the photos that this leaves over."""
        kept, spare = [], []
        for photos in by_cultivar(self.train).values():
            drawn = sorted(photos, key=lambda photo: lot(f"{seed}/{photo.digest}"))
            kept += drawn[:count]
            spare += drawn[count:]
        return Dataset(kept, self.test), spare


def split_by_plant(photos: list[Photo], seed: int) -> Dataset:
    """Hold out a third of each cultivar's plants, or of its photos where plants are not named."""
    train, test = [], []
    for group in by_cultivar(photos).values():
        plants = sorted({p.plant or p.digest for p in group}, key=lambda p: lot(f"{seed}/{p}"))
        held = set(plants[: (len(plants) + 1) // 3])
        train += [photo for photo in group if (photo.plant or photo.digest) not in held]
        test += [photo for photo in group if (photo.plant or photo.digest) in held]
    return Dataset(train, test)


def read_dataset(folder: Path) -> Dataset:
    """The UFG layout, alone or in stage folders; `labels.csv`; or `[split/]cultivar/[stage/]`."""
    if not folder.is_dir():
        raise UnicError(f"{folder} is not a folder.")
    roots = [path.parents[1] for path in sorted(folder.glob("*/anno/train.txt"))]
    if (folder / "anno/train.txt").exists():
        dataset = Dataset(_ufg(folder, "train"), _ufg(folder, "test"))
    elif roots:
        train, test = (
            [photo for root in roots for photo in _ufg(root, split, root.name)]
            for split in ("train", "test")
        )
        dataset = Dataset(train, test)
    elif (folder / "labels.csv").exists():
        dataset = _sheet(folder)
    elif (folder / "train").is_dir():
        dataset = Dataset(_folders(folder / "train"), _folders(folder / "test"))
    else:
        dataset = Dataset(_folders(folder), [])
    if not dataset.train:
        raise UnicError(f"Found no labelled training photos in {folder}.")
    return dataset if dataset.test else split_by_plant(dataset.train, seed=0)


def _ufg(root: Path, split: str, stage: str | None = None) -> list[Photo]:
    listing = root / "anno" / f"{split}.txt"
    try:
        lines = listing.read_text(encoding="utf-8-sig").splitlines()
        rows = [line.strip().rsplit(maxsplit=1) for line in lines if line.strip()]
        return [Photo(root / "images" / name, label, stage) for name, label in rows]
    except (OSError, ValueError) as error:
        raise UnicError(f"{listing} must list a file name and a label on each line.") from error


def _sheet(folder: Path) -> Dataset:
    dataset = Dataset([], [])
    with (folder / "labels.csv").open(encoding="utf-8-sig", newline="") as stream:
        rows = csv.DictReader(stream, restval="")
        if not {"file", "cultivar"} <= set(rows.fieldnames or []):
            raise UnicError(f"{stream.name} needs the columns file and cultivar, with commas.")
        for row in rows:
            file, cultivar, stage, plant, trial, split = (
                row.get(column, "").strip()
                for column in ("file", "cultivar", "stage", "plant", "trial", "split")
            )
            photo = Photo(folder / file, cultivar, stage or None, plant or None, trial or None)
            (dataset.test if split == "test" else dataset.train).append(photo)
    return dataset


def _folders(root: Path) -> list[Photo]:
    found = [(path, path.relative_to(root).parts[:-1]) for path in find_photos(root)]
    return [Photo(path, *levels[:2]) for path, levels in found if levels]

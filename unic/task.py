"""What a learner is given: photos, and tasks of them."""

import math
import warnings
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from pathlib import Path
from typing import Self

from unic.errors import UnicError, UnreadableImage
from unic.files.photos import checksum
from unic.names import name_key
from unic.outlines import Outlines

PlantKey = tuple[str, str, str]
CORRECTIONS = "Corrected identifications"
"""In place of a trial, for single photos that are taught because they were answered wrongly."""


def digest_of(checksum: str) -> str:
    """How models and the feature cache know a photo."""
    return checksum[:20]


def plant_key(trial: str | None, cultivar: str | int, plant: str | None) -> PlantKey | None:
    """What identifies a plant or plot, or None if it has no name.

    Names start again in each trial, and many people number plants within each cultivar.
    """
    return (name_key(trial or ""), str(cultivar), name_key(plant)) if plant else None


@dataclass(frozen=True)
class Photo:
    """A photo and what is known of it."""

    path: Path  # It may be given as text, a PIL image or an array.
    cultivar: str = ""
    stage: str | None = None
    plant: str | None = None
    trial: str | None = None
    checksum: str | None = None  # Given when it is already known, so that the file is not read.
    outlines: Outlines | None = field(default=None, compare=False)  # In place of finding them.
    scale: float | None = None  # Pixels a centimetre, if the leaf's size is to count.

    def __post_init__(self) -> None:
        if not isinstance(self.path, Path):
            from unic.leaves.pictures import as_path

            object.__setattr__(self, "path", as_path(self.path))

    @cached_property
    def digest(self) -> str:
        return digest_of(self.checksum or checksum(self.path))

    @property
    def plant_key(self) -> PlantKey | None:
        return plant_key(self.trial, self.cultivar, self.plant)


@dataclass(frozen=True)
class Task:
    """Photos that are learned together: new cultivars (VC), known ones (HC), or both."""

    photos: Sequence[Photo]

    def __post_init__(self) -> None:
        if not self.photos:
            raise UnicError("A task needs at least one photo.")
        for photo in self.photos:
            if not photo.cultivar:
                raise UnicError(f"{photo.path} has no cultivar, so it cannot be learned.")
            if photo.scale is not None and not 0 < photo.scale < math.inf:
                raise UnicError(f"{photo.path} has the scale {photo.scale}, which is none.")

    @property
    def cultivars(self) -> list[str]:
        return list(dict.fromkeys(photo.cultivar for photo in self.photos))

    @classmethod
    def from_folder(
        cls, folder: str | Path, stage: str | None = None, scale: str | float | None = None
    ) -> Self:
        """Read `<cultivar>/<photo>`, or another layout that an import reads, less its test photos.

        An unreadable file is named in a warning and skipped.
        """
        from unic import intake
        from unic.leaves.decoder import decode
        from unic.leaves.scales import Scale

        photos, stated = [], Scale.parse(scale)
        try:
            lessons = intake.lessons(Path(folder))
        except intake.Question as question:
            raise UnicError(f"{question.why} Lay {folder} out as <cultivar>/<photo>.") from question
        for path, row in lessons:
            try:
                decode(path, cover=32)
            except UnreadableImage as error:
                warnings.warn(f"Skipped {str(path)!r}: {error}", stacklevel=2)
                continue
            photo = Photo(path, str(row.cultivar), stage or row.stage, row.plant, row.trial)
            photos.append(replace(photo, scale=stated.of(path) or row.scale))
        if not photos:
            raise UnicError(f"Found no photos in {folder}. Lay it out as <cultivar>/<photo>.")
        return cls(photos)


@dataclass(frozen=True)
class Lesson:
    """A model's record of one task. It names photos by digest and cultivars by position."""

    taught: list[tuple[int, str | None]]  # (cultivar, stage)
    photos: dict[str, int]  # Each with its cultivar.
    held_out: list[str]  # Those of `photos` that nothing but the frozen statistics has seen.
    variants: dict[str, str] = field(default_factory=dict)  # How it read some: `Encoder.variant`.
    stands_for: dict[str, float] = field(default_factory=dict)  # `unic.encoder.sampling.Sample`

    def relabelled(self, labels: Sequence[int]) -> "Lesson":
        """With cultivar i as `labels[i]`."""
        taught = dict.fromkeys((labels[label], stage) for label, stage in self.taught)
        photos = {digest: labels[label] for digest, label in self.photos.items()}
        return replace(self, taught=list(taught), photos=photos)


def own_trial(digests: Iterable[str]) -> str:
    """The trial that a task counts as, for those of its photos that name none."""
    return f"the task of {min(digests)}"

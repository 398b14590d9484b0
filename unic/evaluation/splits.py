"""Which photos must stay on the same side of any split: a plant's, and near-duplicates."""

import hashlib
from collections.abc import Iterable, Sequence
from dataclasses import dataclass

from torch import Tensor

from unic.scoring.repeats import near_duplicates
from unic.task import Photo, PlantKey


@dataclass(frozen=True)
class Unit:
    photos: list[Photo]
    whole_plant: bool  # If not, other leaves of its plant may lie on the other side.

    def lot(self, seed: int | None = None) -> float:
        """A fixed draw from 0 to 1, which is the same for one plant in every task."""
        named = [f"{p.trial}/{p.plant}" for p in self.photos if p.plant and self.whole_plant]
        name = min(named or [photo.digest for photo in self.photos])
        return lot(name if seed is None else f"{seed}/{name}")


def lot(text: str) -> float:
    return int.from_bytes(hashlib.sha256(text.encode()).digest()[:6]) / 2**48


def by_cultivar(photos: Iterable[Photo]) -> dict[str, list[Photo]]:
    groups: dict[str, list[Photo]] = {}
    for photo in photos:
        groups.setdefault(photo.cultivar, []).append(photo)
    return groups


def units(photos: Sequence[Photo], rows: Tensor) -> list[Unit]:
    """Group one cultivar's photos by plant, or by leaf where that would leave a single group."""
    twins = near_duplicates(rows)
    first: dict[PlantKey, int] = {}
    kin = [(first.setdefault(key, i), i) for i, p in enumerate(photos) if (key := p.plant_key)]
    plants = _connected(photos, twins + kin)
    if len(plants) > 1:
        return [Unit(group, all(photo.plant for photo in group)) for group in plants]
    return [Unit(group, whole_plant=False) for group in _connected(photos, twins)]


def _connected(photos: Sequence[Photo], links: list[tuple[int, int]]) -> list[list[Photo]]:
    parent = list(range(len(photos)))

    def root(i: int) -> int:
        while parent[i] != i:
            grandparent = parent[parent[i]]
            parent[i] = grandparent  # The next search is shorter.
            i = grandparent
        return i

    for a, b in links:
        parent[root(b)] = root(a)
    groups: dict[int, list[Photo]] = {}
    for i, photo in enumerate(photos):
        groups.setdefault(root(i), []).append(photo)
    return list(groups.values())

"""Keeping a trial's conditions from standing in for its cultivars.

When some cultivars were photographed unlike the others, their mean features differ from the
others' partly by the camera and partly by the cultivars. So each leaf, taught or asked about, is
measured from the mean of what was photographed like it, as far as the camera is likely to explain
that mean. Where all trials are alike, this changes nothing.
"""

import hashlib
from collections.abc import Mapping
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Self

import torch
import torch.nn.functional as F
from torch import Tensor

from unic.names import name_key
from unic.task import CORRECTIONS

ALIKE, UNLIKE = 2.0, 3.5  # distances between two trials' conditions, in `conditions.UNITS`
FEW_CULTIVARS = 1.5  # With this many, a mean is half theirs and half their camera's.
SET_UP_LEAVES = 10  # Fewer, photographed alike, do not teach what their camera does.
PARTS = ("keys", "leaves", "conditions", "features")


@dataclass(frozen=True, eq=False)
class Trials:
    keys: Tensor  # (trials,): the hashes of their names, sorted
    leaves: Tensor  # (trials, cultivars): counts
    conditions: Tensor  # (trials, conditions): sums over leaves
    features: Tensor  # (trials, size): sums over leaves

    @classmethod
    def empty(cls, conditions: int, size: int) -> Self:
        return cls(
            torch.zeros(0).long(),
            torch.zeros(0, 0),
            torch.zeros(0, conditions),
            torch.zeros(0, size),
        )

    @property
    def are_kept(self) -> bool:
        """Features that measure no conditions cannot tell one trial from another."""
        return self.conditions.shape[1] > 0

    def add(self, name: str, features: Tensor, conditions: Tensor, labels: Tensor) -> Self:
        """`features` and `conditions` have one row for each leaf."""
        if not self.are_kept:
            return self
        leaves = labels.bincount().float()
        sums = leaves[None], conditions.sum(dim=0)[None], features.sum(dim=0)[None]
        return self.merge(Trials(torch.tensor([_key(name)]), *sums), torch.arange(len(leaves)))

    def merge(self, other: "Trials", labels: Tensor) -> Self:
        """Trials of one name are one trial. `labels` says which of our cultivars theirs are."""
        if not len(other.keys):
            return self
        keys, rows = torch.cat([self.keys, other.keys]).unique(return_inverse=True)
        leaves = other.pooled(labels).leaves

        def added(*both: Tensor) -> Tensor:
            width = max(part.shape[1] for part in both)
            parts = torch.cat([F.pad(part, (0, width - part.shape[1])) for part in both])
            return torch.zeros(len(keys), width).index_add(0, rows, parts)

        return type(self)(
            keys,
            added(self.leaves, leaves),
            added(self.conditions, other.conditions),
            added(self.features, other.features),
        )

    def pooled(self, labels: Tensor) -> Self:
        """With cultivar i as `labels[i]`, which several may share."""
        if not len(labels := labels[: self.leaves.shape[1]]):
            return self
        leaves = torch.zeros(len(self.keys), int(labels.max()) + 1)
        return replace(self, leaves=leaves.index_add(1, labels, self.leaves))

    def hold_whole(self, other: "Trials") -> bool:
        """Whether `other` has every leaf that these have of its trials."""
        return self._counts[torch.isin(self.keys, other.keys)].equal(other._counts)

    def without(self, other: "Trials") -> Self:
        kept = ~torch.isin(self.keys, other.keys)
        return replace(self, **{part: getattr(self, part)[kept] for part in PARTS})

    def less(self, name: str, features: Tensor, conditions: Tensor, label: int) -> Self:
        """Without one photo's leaves, of which `features` and `conditions` have a row each.

        Another station may have called their trial otherwise. It is then the nearest in conditions
        that has their cultivar: between trials that are alike, the choice changes nothing.
        """
        has_them = self.leaves[:, label : label + 1].sum(dim=1) >= len(features)
        if not has_them.any():  # They were corrections, which are no trial.
            return self
        distances = (self._usual - conditions.mean(dim=0)).norm(dim=1)
        distances[self.keys == _key(name)] = -1
        row = distances.where(has_them, torch.inf).argmin()
        left = replace(self, **{part: getattr(self, part).clone() for part in PARTS})
        left.leaves[row, label] -= len(features)
        left.conditions[row] -= conditions.sum(dim=0)
        left.features[row] -= features.sum(dim=0)
        kept = left.leaves.any(dim=1)
        return replace(self, **{part: getattr(left, part)[kept] for part in PARTS})

    def has_elsewhere(self, label: int, name: str) -> bool:
        """Whether another trial than the named one has leaves of a cultivar."""
        others = (self.keys != _key(name)) & self._are_trials
        return bool(self.leaves[others, label : label + 1].any())

    def leaf_offsets(self, conditions: Tensor) -> Tensor:
        """What to take from the features of leaves with these `conditions`: (n, size)."""
        likelihoods = -0.5 * torch.cdist(conditions, self._usual).square()
        return likelihoods.softmax(dim=1) @ self._offsets

    def cultivar_offsets(self, cultivars: int) -> Tensor:
        """What to take from each cultivar's mean: (cultivars, size)."""
        leaves = F.pad(self.leaves, (0, cultivars - self.leaves.shape[1]))
        return F.normalize(leaves.T, p=1) @ self._offsets

    def strangeness(self, conditions: Tensor) -> Tensor:
        """How far each leaf's conditions are from the nearest trial's: (n,)."""
        if not len(self.keys):
            return torch.zeros(len(conditions))
        return torch.cdist(conditions, self._usual).amin(dim=1)

    def from_set_ups(self, conditions: Tensor) -> Tensor:
        """The same, but a few odd photos are no set-up that the model has been taught."""
        if not self._set_ups.any():
            return self.strangeness(conditions)
        return torch.cdist(conditions, self._usual[self._set_ups]).amin(dim=1)

    @cached_property
    def confounded(self) -> bool:
        """Whether some cultivar was never photographed in a set-up in which others were."""
        alike = self._likeness(self._usual, self._counts) @ self.leaves
        return bool((alike[self._set_ups] < 1).any())

    def are_unlike(self, conditions: Tensor) -> bool:
        """Whether leaves about to be taught were photographed unlike every earlier trial."""
        if not len(self.keys):
            return False
        likeness = self._likeness(conditions.mean(dim=0)[None], torch.tensor([len(conditions)]))
        return bool(likeness.amax() < 0.5)

    def state(self, prefix: str) -> dict[str, Tensor]:
        return {f"{prefix}.{part}": getattr(self, part) for part in PARTS if self.are_kept}

    def restored(self, prefix: str, state: Mapping[str, Tensor]) -> Self:
        if not self.are_kept:
            return self
        return replace(self, **{part: state[f"{prefix}.{part}"] for part in PARTS})

    @cached_property
    def _counts(self) -> Tensor:
        return self.leaves.sum(dim=1)

    @cached_property
    def _usual(self) -> Tensor:
        return self.conditions / self._counts[:, None]

    @cached_property
    def _are_trials(self) -> Tensor:
        """A stored model may hold its corrections as if they were one."""
        return self.keys != _key(name_key(CORRECTIONS))

    @cached_property
    def _set_ups(self) -> Tensor:
        alike = self._likeness(self._usual, self._counts) @ self._counts
        return (alike >= SET_UP_LEAVES) & self._are_trials

    def _likeness(self, usual: Tensor, counts: Tensor) -> Tensor:
        """From 1 to 0, between groups of `counts` leaves with `usual` conditions and each trial."""
        by_chance = usual.shape[1] * (1 / counts[:, None] + 1 / self._counts)
        distances = (torch.cdist(usual, self._usual).square() - by_chance).clamp(min=0).sqrt()
        return ((UNLIKE - distances) / (UNLIKE - ALIKE)).clamp(0, 1)

    @cached_property
    def _offsets(self) -> Tensor:
        likeness = self._likeness(self._usual, self._counts)
        leaves = likeness @ self.leaves  # (trials, cultivars): what was photographed like each
        totals = leaves.sum(dim=1, keepdim=True)
        local = likeness @ self.features / totals
        overall = self.features.sum(dim=0) / self._counts.sum()
        cultivars = 1 / (leaves / totals).square().sum(dim=1, keepdim=True)  # fewer if uneven
        return cultivars / (cultivars + FEW_CULTIVARS) * (local - overall)


def _key(name: str) -> int:
    return int.from_bytes(hashlib.sha256(name.encode()).digest()[:7])

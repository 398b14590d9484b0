"""A classifier that cannot forget: per-cultivar means under one pooled covariance."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import NamedTuple, Self

import torch
import torch.nn.functional as F
from torch import Tensor

from unic.scoring.sums.downdates import Downdate

FEW_LEAVES = 1.5  # of a cultivar, on average
MANY_CULTIVARS = 20
BORROWED = 5  # Borrowing draws the cosines about this many times closer together.


@dataclass(frozen=True)
class Removal:
    """Learned `rows` of one cultivar to take out, and `queries` to score without them."""

    label: int
    rows: Tensor  # (m, size), or (leaves, views, size)
    queries: Tensor  # (n, size)
    whole_cultivar: bool = False  # If so its mean goes too, and the queries are a stranger's.


class Likeness(NamedTuple):
    cosines: Tensor  # (n, cultivars): between each whitened query and each whitened mean
    remoteness: Tensor  # (n, 1): from the middle of all that was learned, in deviations an axis
    reach: Tensor  # (1, cultivars): the same of each mean

    @property
    def familiarity(self) -> Tensor:
        """1, or less for a query that lies further out than learned leaves do."""
        return (1 / self.remoteness).clamp(max=1)


class Centres(NamedTuple):
    means: Tensor  # (cultivars, size), whitened, from the middle of all
    noise: Tensor  # (cultivars,): the squared length that the chance of few leaves adds to each


@dataclass(frozen=True, eq=False)
class Statistics:
    """Sums over feature rows. Any order or grouping of the same rows gives the same sums."""

    counts: Tensor  # (cultivars,)
    means: Tensor  # (cultivars, size)
    scatter: Tensor  # (size, size): within cultivars, pooled
    shrinkage: float = 0.3
    views: int = 1  # the rows that one leaf gives

    @classmethod
    def empty(cls, size: int, shrinkage: float = 0.3, views: int = 1) -> Self:
        return cls(torch.zeros(0), torch.zeros(0, size), torch.zeros(()), shrinkage, views)

    def add(self, rows: Tensor, labels: Tensor) -> Self:
        if not len(labels):
            return self
        present, local, counts = labels.unique(return_inverse=True, return_counts=True)
        means = rows.new_zeros(len(present), rows.shape[1]).index_add(0, local, rows)
        means /= counts[:, None]
        residuals = rows - means[local]
        other = Statistics(counts.float(), means, residuals.T @ residuals)
        return self.merge(other, present)

    def cleared(self) -> Self:
        return self.empty(self.means.shape[1], self.shrinkage, self.views)

    def without(self, other: "Statistics") -> Self:
        """The sums as they were before `other`'s rows came: Chan's formula backwards."""
        if not (known := len(other.counts)):
            return self
        counts, means, gone = self.counts.clone(), self.means.clone(), other.counts[:, None]
        before = self.counts[:known, None]
        counts[:known] -= other.counts
        left = counts[:known, None]
        means[:known] = (before * means[:known] - gone * other.means) / left.clamp(min=1)
        shift = (gone * left / before.clamp(min=1)).sqrt() * (other.means - means[:known])
        scatter = (self.scatter - other.scatter).addmm_(shift.T, shift, alpha=-1)
        return replace(self, counts=counts, means=means, scatter=scatter)

    def merge(self, other: "Statistics", labels: Tensor | None = None) -> Self:
        """Chan's parallel formula. `labels` says which of our cultivars each of `other`'s is."""
        if not len(other.counts):
            return self
        labels = torch.arange(len(other.counts)) if labels is None else labels[: len(other.counts)]
        new = max(0, int(labels.max()) + 1 - len(self.counts))
        counts, means = F.pad(self.counts, (0, new)), F.pad(self.means, (0, 0, 0, new))
        share = other.counts / (counts[labels] + other.counts).clamp(min=1)
        shift = other.means - means[labels]
        weight = counts[labels] * share
        between = (shift * weight.sqrt()[:, None])[weight > 0]
        means[labels] += shift * share[:, None]
        counts[labels] += other.counts
        scatter = (self.scatter + other.scatter).addmm_(between.T, between)
        return replace(self, counts=counts, means=means, scatter=scatter)

    def pooled(self, labels: Tensor) -> Self:
        """With cultivar i as `labels[i]`, which several may share."""
        if not len(labels := labels[: len(self.counts)]):
            return self
        counts = torch.zeros(int(labels.max()) + 1).index_add(0, labels, self.counts)
        sums = self.means * self.counts[:, None]
        means = sums.new_zeros(len(counts), sums.shape[1]).index_add(0, labels, sums)
        means /= counts[:, None].clamp(min=1)
        between = (self.means - means[labels]) * self.counts.sqrt()[:, None]
        scatter = self.scatter.addmm(between.T, between)
        return replace(self, counts=counts, means=means, scatter=scatter)

    def match(self, queries: Tensor) -> Likeness:
        (means, squares), whitened = self._whitened_means, self.whiten(queries)
        cosines = F.normalize(whitened) @ means.T / squares.sqrt().clamp(min=1e-6)
        return self._likeness(cosines, whitened, squares.sqrt()[None])

    def centres(self) -> Centres:
        """A new leaf lies further out than a learned one, as generalised cross-validation says."""
        inverse = torch.cholesky_inverse(self._whitening[2])
        freedom = len(inverse) - self.shrinkage * inverse.trace()
        variance = freedom / (1 - freedom / self.counts.sum()).clamp(min=0.15)
        return Centres(self._whitened_means[0], variance * self.views / self.counts)

    def prepare(self) -> None:
        """Do now the seconds of work that the first `match` would."""
        if len(self.counts):
            self.match(self.means[:1])

    def match_without(self, removals: Sequence[Removal]) -> list[Likeness]:
        """For each removal, the match with a model that never saw its rows.

        Only the features' scale, which knows no labels, still includes them. A cultivar must keep
        at least one row, unless it goes whole.
        """
        alike, matches = defaultdict(list), dict[int, Likeness]()
        for place, removal in enumerate(removals):
            alike[removal.whole_cultivar, removal.rows.shape, len(removal.queries)].append(place)
        for (whole_cultivar, *_), places in alike.items():
            some = [removals[place] for place in places]
            match = self._without_cultivars if whole_cultivar else self._without_rows
            found = match(
                torch.tensor([one.label for one in some]),
                self.whiten(torch.stack([one.rows for one in some])),
                self.whiten(torch.stack([one.queries for one in some])),
            )
            matches |= zip(places, map(Likeness, *found), strict=True)
        return [matches[place] for place in range(len(removals))]

    def whiten(self, rows: Tensor) -> Tensor:
        """On axes along each of which a cultivar's leaves vary alike."""
        centre, deviation, factor = self._whitening
        columns = ((rows - centre) / deviation).flatten(0, -2).T
        return torch.linalg.solve_triangular(factor, columns, upper=False).T.reshape(rows.shape)

    def regression(self, ridge: Tensor | float) -> Tensor:
        """(cultivars, size + 1): rows and biases that best give each row's one-hot label."""
        shares = self.counts / self.counts.sum()
        centre = shares @ self.means
        between = (self.means - centre).double()
        targets = between * shares[:, None]
        covariance = self.scatter / self.counts.sum() + between.T @ targets
        covariance.diagonal().add_(ridge)
        rows = torch.linalg.solve(covariance, targets.T).T.float()
        return torch.cat([rows, (shares - rows @ centre)[:, None]], dim=1)

    @cached_property
    def overall(self) -> tuple[Tensor, Tensor]:
        """The mean and the deviation of all rows."""
        total = self.counts.sum()
        centre = self.counts @ self.means / total
        squares = self.scatter.diagonal() + self.counts @ (self.means - centre).square()
        return centre, (squares / total).sqrt().clamp(min=1e-6)

    def sample(self, labels: Tensor, generator: torch.Generator) -> Tensor:
        """One draw from each label's Gaussian."""
        noise = torch.randn(len(labels), self.means.shape[1], generator=generator)
        return self.means[labels] + noise @ self._root.T

    @cached_property
    def spread(self) -> Tensor:
        """Each feature's deviation within a cultivar."""
        return (self.scatter.diagonal() / self.counts.sum()).sqrt().clamp(min=1e-6)

    @cached_property
    def borrows(self) -> bool:
        """Whether Σ takes in the scatter between cultivars too.

        With one leaf of each, the scatter within shows only how views differ. How leaves differ
        can then be seen only between cultivars, if there are enough of them.
        """
        few = bool(self.counts.mean() < FEW_LEAVES * self.views)
        return few and len(self.counts) >= MANY_CULTIVARS

    def state(self, prefix: str) -> dict[str, Tensor]:
        if not len(self.counts):
            return {}
        triangle = self.scatter[_upper(len(self.scatter))]
        parts = {"counts": self.counts, "means": self.means, "scatter": triangle}
        return {f"{prefix}.{name}": tensor for name, tensor in parts.items()}

    def restored(self, prefix: str, state: Mapping[str, Tensor]) -> Self:
        if f"{prefix}.counts" not in state:
            return self
        size = self.means.shape[1]
        upper = torch.zeros(size, size).masked_scatter_(_upper(size), state[f"{prefix}.scatter"])
        counts = state[f"{prefix}.counts"]
        means = state[f"{prefix}.means"].view(len(counts), size)
        return replace(self, counts=counts, means=means, scatter=upper + upper.triu(1).T)

    @cached_property
    def _whitening(self) -> tuple[Tensor, Tensor, Tensor]:
        """The overall mean and deviation, and the Cholesky factor of the standardised Σ."""
        total, (centre, deviation) = self.counts.sum(), self.overall
        between = (self.means - centre).mul_(self.counts.sqrt()[:, None])
        scatter = self.scatter.addmm(between.T, between) if self.borrows else self.scatter
        covariance = (scatter / (deviation * total)).div_(deviation[:, None])
        covariance.diagonal().add_(self.shrinkage)
        return centre, deviation, torch.linalg.cholesky(covariance)

    @cached_property
    def _whitened_means(self) -> tuple[Tensor, Tensor]:
        means = self.whiten(self.means).contiguous()
        return means, means.square().sum(dim=1)

    def _without_rows(self, labels: Tensor, rows: Tensor, queries: Tensor) -> Likeness:
        """Taking m rows out moves one mean and the centre, and lowers Σ by rank m + 1."""
        (means, squares), removed = self._whitened_means, rows.shape[1]
        count, total = self.counts[labels, None, None], self.counts.sum()
        middle = rows.mean(dim=1, keepdim=True)
        new_mean = (count * means[labels, None] - removed * middle) / (count - removed)
        new_centre = -removed * middle / (total - removed)
        # Chan's formula backwards, about the point from which Σ measures these rows.
        among, origin = (total, new_centre) if self.borrows else (count, new_mean)
        shift = (removed * (among - removed) / among).sqrt() * (middle - origin)
        downdate = Downdate(torch.cat([rows - middle, shift], dim=1) / total.sqrt(), new_centre)

        lifted = downdate.lift(queries)
        cosines, lengths = downdate.against(lifted, means, squares)
        own, each = downdate.lift(new_mean), range(len(labels))
        cosines[each, :, labels] = F.cosine_similarity(lifted, own, dim=2)
        lengths[each, :, labels] = own.norm(dim=2)
        return self._likeness(cosines, lifted, lengths)

    def _without_cultivars(self, labels: Tensor, rows: Tensor, queries: Tensor) -> Likeness:
        """The centre is then the other cultivars'. Σ loses what the rows that are given added."""
        means, squares = self._whitened_means
        count, total, mean = self.counts[labels, None, None], self.counts.sum(), means[labels, None]
        new_centre = -count * mean / (total - count)
        lost = rows - mean
        if self.borrows:
            between = (count * (total - count) / total).sqrt() * (mean - new_centre)
            lost = torch.cat([lost, between], dim=1)
        downdate = Downdate(lost / total.sqrt(), new_centre)

        lifted = downdate.lift(queries)
        cosines, lengths = downdate.against(lifted, means, squares)
        cosines[range(len(labels)), :, labels] = -1
        return self._likeness(cosines, lifted, lengths)

    def _likeness(self, cosines: Tensor, queries: Tensor, lengths: Tensor) -> Likeness:
        usual = self.means.shape[1] ** 0.5  # One deviation along each axis gives this length.
        return Likeness(cosines, queries.norm(dim=-1, keepdim=True) / usual, lengths / usual)

    @cached_property
    def _root(self) -> Tensor:
        covariance = self.scatter.double() / self.counts.sum()
        return torch.linalg.cholesky(covariance + 1e-4 * torch.eye(len(covariance))).float()


def _upper(size: int) -> Tensor:
    return torch.ones(size, size, dtype=torch.bool).triu_()

"""Scoring as if some learned rows had never come, without factorising the covariance again.

Everything here is in whitened space, where the covariance Σ is I and the centre of all rows is 0.
The first axis counts removals of one shape, which are worked out together.
"""

from dataclasses import dataclass
from functools import cached_property

import torch
import torch.nn.functional as F
from torch import Tensor


@dataclass(frozen=True, eq=False)
class Downdate:
    lost: Tensor  # (removals, rank, size): U, by which Σ falls from I to I − UᵀU
    centre: Tensor  # (removals, 1, size): of the rows that stay

    def lift(self, points: Tensor) -> Tensor:
        """Longer vectors, whose plain products are those of `points` under the new Σ and centre."""
        return self._lengthened(points - self.centre)

    def against(self, lifted: Tensor, means: Tensor, squares: Tensor) -> tuple[Tensor, Tensor]:
        """Cosines (removals, queries, cultivars) with `means` that stay, and their new lengths.

        The means are too many to lift for each removal, so their products are expanded.
        """
        size, unit = means.shape[1], F.normalize(lifted, dim=2)
        centre, gained = self._lengthened(self.centre), self._gain @ means.T

        def with_means(vectors: Tensor) -> Tensor:
            return vectors[..., :size] @ means.T + vectors[..., size:] @ gained

        products = with_means(torch.cat([unit, centre], dim=1))
        of_queries, of_centre = products[:, :-1], products[:, -1:]
        squares = squares + gained.square().sum(dim=1, keepdim=True)
        squares_from_centre = squares - 2 * of_centre + centre @ centre.mT
        lengths = squares_from_centre.clamp(min=1e-12).sqrt()
        return (of_queries - unit @ centre.mT) / lengths, lengths

    def _lengthened(self, vectors: Tensor) -> Tensor:
        return torch.cat([vectors, vectors @ self._gain.mT], dim=2)

    @cached_property
    def _gain(self) -> Tensor:
        """V, such that the new Σ's inverse is I + VᵀV: Woodbury's identity."""
        lost = self.lost.double()
        values, vectors = torch.linalg.eigh(lost @ lost.mT)
        return (vectors.mT @ lost / (1 - values).clamp(min=1e-6).sqrt()[..., None]).float()

"""Predicting each block's context from auxiliary classifiers: section 3.4 of the paper."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import torch
import torch.nn.functional as F
from torch import Tensor

from unic.scoring.sums.statistics import Statistics

RIDGE = 0.3  # of each feature's variance
SHARPNESS = 10  # the logit of a fitted label


def probe(tokens: Tensor) -> Tensor:
    """What an auxiliary classifier sees: the CLS token after attention, normalised."""
    return F.layer_norm(tokens[:, 0], tokens.shape[-1:])


@dataclass(frozen=True)
class Auxiliaries:
    """One row for each cultivar of each context."""

    rows: Tensor  # (blocks, rows, width), and a bias last if they were fitted
    means: Tensor  # (blocks, rows, width): the mean probe of the row's photos
    owners: Tensor  # (rows,): the context

    def extended(self, rows: Tensor, means: Tensor, context: int) -> "Auxiliaries":
        owners = F.pad(self.owners, (0, rows.shape[1]), value=context)
        return Auxiliaries(
            torch.cat([self.rows, rows], 1), torch.cat([self.means, means], 1), owners
        )

    def fitted(self, probes: Sequence[Statistics], context: int) -> "Auxiliaries":
        """In closed form from each block's sums, whose last rows are those of a new context.

        A context's rows then give nothing for the others' leaves, which so have most entropy.
        """
        rows = [one.regression(RIDGE * one.overall[1].square() + 1e-9) for one in probes]
        means = torch.stack([one.means for one in probes])
        owners = F.pad(self.owners, (0, means.shape[1] - len(self.owners)), value=context)
        return Auxiliaries(SHARPNESS * torch.stack(rows), means, owners)

    @cached_property
    def sizes(self) -> Tensor:
        return self.owners.bincount()

    def choose(self, block: int, probes: Tensor) -> Tensor:
        """The context of least entropy, relative to the most that its size allows: (n,).

        A context of one cultivar has no entropy. It is chosen when its mean is the nearest of all.
        """
        rows = self.rows[block]
        logits = F.pad(probes, (0, rows.shape[1] - probes.shape[1]), value=1) @ rows.T
        index = self.owners.expand_as(logits)
        empty = logits.new_zeros(len(probes), len(self.sizes))
        peak = empty.scatter_reduce(1, index, logits, "amax", include_self=False)
        shifted = logits - peak.gather(1, index)
        total = empty.scatter_add(1, index, shifted.exp())
        entropy = total.log() - empty.scatter_add(1, index, shifted.exp() * shifted) / total
        alone = self.sizes == 1
        chosen = (entropy / self.sizes.log()).masked_fill(alone, torch.inf).argmin(dim=1)
        if not alone.any():
            return chosen
        nearest = self.owners[torch.cdist(probes, self.means[block]).argmin(dim=1)]
        return torch.where(alone[nearest], nearest, chosen)

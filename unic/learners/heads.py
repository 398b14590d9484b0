"""The classifier of one task: a softmax over its own cultivars, and over rivals if it has any."""

from collections.abc import Callable

import torch
import torch.nn.functional as F
from torch import Tensor, nn

from unic.backbone.devices import send
from unic.scoring.sums.statistics import Statistics
from unic.training.batches import Batch

Logits = Callable[[Tensor, Tensor], Tensor]
COSINE_SCALE = 20.0
RIVAL_DRAWS = 16
START = 0.03  # The logit of half a squared distance: low enough to leave the leaves a gradient.


def linear(features: Tensor, rows: Tensor) -> Tensor:
    """The last column of `rows` is the bias."""
    return F.linear(features, rows[:, :-1], rows[:, -1])


def cosine(features: Tensor, rows: Tensor) -> Tensor:
    return COSINE_SCALE * F.linear(F.normalize(features, dim=-1), F.normalize(rows))


class LocalHead(nn.Module):
    """Trains the rows of `own` cultivars. Absent cultivars are left out of the softmax.

    `rivals` join it with their rows fixed, and with features drawn from their Gaussians as
    their examples. A rival whose row is still zero, because it was alone in the model, is
    trained too.
    """

    fixed: Tensor
    position: Tensor

    def __init__(
        self, logits: Logits, rows: Tensor, own: Tensor, rivals: Tensor, gaussians: Statistics
    ) -> None:
        super().__init__()
        self.logits, self.rivals, self.gaussians = logits, rivals, gaussians
        untrained = (rows[rivals] == 0).all(dim=1)
        self.trained = torch.cat([own, rivals[untrained]])
        self.rows = nn.Parameter(rows[self.trained])
        self.register_buffer("fixed", rows[rivals[~untrained]], persistent=False)
        order = torch.cat([self.trained, rivals[~untrained]])
        position = torch.full((len(rows),), -1).index_copy(0, order, torch.arange(len(order)))
        self.register_buffer("position", position, persistent=False)

    def forward(self, features: Tensor, labels: Tensor, learn: bool = True) -> Tensor:
        """The cross-entropy. Unless `learn`, no gradient reaches the rows."""
        rows = torch.cat([self.rows if learn else self.rows.detach(), self.fixed])
        return F.cross_entropy(self.logits(features, rows), self.position[labels])

    def rehearse(self, batch: Batch) -> Tensor | float:
        """The cross-entropy of the rivals' drawn examples."""
        if not len(self.rivals):
            return 0.0
        generator, device = batch.generator(), self.rows.device
        labels = self.rivals[torch.randint(len(self.rivals), (RIVAL_DRAWS,), generator=generator)]
        return self(send(self.gaussians.sample(labels, generator), device), send(labels, device))

    def merged_into(self, rows: Tensor) -> Tensor:
        return rows.index_copy(0, self.trained, self.rows.detach().cpu())


class StandardisedHead(LocalHead):
    """A linear head that steps in standardised features, and starts as the nearest mean.

    Raw CLS tokens are mostly what all leaves share, and few steps do not fit a head from zero.
    `standard` is their centre and deviation, (2, width). `seen` is all that is known of them,
    with the task's as they are at its first step.
    """

    RATE = 0.001  # Adam's
    centre: Tensor
    deviation: Tensor

    def __init__(
        self,
        rows: Tensor,
        own: Tensor,
        rivals: Tensor,
        gaussians: Statistics,
        standard: Tensor,
        seen: Statistics,
    ) -> None:
        centre, deviation = standard
        variance = deviation.square()
        deviation = (variance + 0.1 * variance.mean() + 1e-6).sqrt()  # So that none is near zero.
        means = F.pad((seen.means - centre) / deviation, (0, 0, 0, len(rows) - len(seen.means)))
        # The nearest mean m has the largest x·m − ‖m‖²/2.
        half_squares = 0.5 * means.square().sum(dim=1, keepdim=True)
        nearest = START * torch.cat([means, -half_squares], dim=1)
        weights, biases = rows[:, :-1], rows[:, -1:]
        standardised = torch.cat([weights * deviation, biases + weights @ centre[:, None]], dim=1)
        super().__init__(linear, standardised, own, rivals, gaussians)
        self.seen = seen
        untrained = (self.rows == 0).all(dim=1, keepdim=True)
        self.rows.data = nearest[self.trained].where(untrained, self.rows.data)
        self.register_buffer("centre", centre, persistent=False)
        self.register_buffer("deviation", deviation, persistent=False)

    def forward(self, features: Tensor, labels: Tensor, learn: bool = True) -> Tensor:
        return super().forward((features - self.centre) / self.deviation, labels, learn)

    def merged_into(self, rows: Tensor) -> Tensor:
        weights = self.rows[:, :-1] / self.deviation
        raw = torch.cat([weights, self.rows[:, -1:] - weights @ self.centre[:, None]], dim=1)
        rows = F.pad(rows, (0, 0, 0, len(self.position) - len(rows)))
        return rows.index_copy(0, self.trained, raw.detach().cpu())

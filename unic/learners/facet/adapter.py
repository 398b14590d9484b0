"""The adapter beside one block's FFN: equations 2 to 5 of the paper."""

import torch
import torch.nn.functional as F
from torch import Tensor, nn

from unic.learners.facet.settings import FacetSettings


class ConditionedAdapter(nn.Module):
    """Adapter(x, c) = σ(σ(x·W_down)·W_mid) · (Diag(s) + U·Vᵀ) · W_up, with s, U, V linear in c.

    W_s and W_U start at zero, so the output does too. `Scales` says how the rest start.
    """

    def __init__(self, size: int, settings: FacetSettings, generator: torch.Generator) -> None:
        super().__init__()
        width, rank = settings.width, settings.rank
        self.width, self.rank = width, rank
        self.conditioning, self.scales = settings.conditioning, settings.scaling

        def random(inputs: int, outputs: int) -> nn.Parameter:
            values = torch.rand(inputs, outputs, generator=generator) * 2 - 1
            return nn.Parameter(self.scales.adapter_gain * values / inputs**0.5)

        self.down = random(size, width)
        self.mid = random(width, width)
        self.up = random(width, size)
        if not self.conditioning:
            nn.init.zeros_(self.up)
        self.s = nn.Parameter(torch.zeros(0, width))  # One row a context, as are u and v.
        self.u = nn.Parameter(torch.zeros(0, width * rank))
        self.v = nn.Parameter(torch.zeros(0, width * rank))

    def grow(self, contexts: int, generator: torch.Generator) -> None:
        if self.conditioning:
            new = torch.randn(contexts, self.v.shape[1], generator=generator)
            new *= self.scales.v_deviation
            self.s = nn.Parameter(F.pad(self.s, (0, 0, 0, contexts)))
            self.u = nn.Parameter(F.pad(self.u, (0, 0, 0, contexts)))
            self.v = nn.Parameter(torch.cat([self.v, new.to(self.v.device)]))

    def forward(self, x: Tensor, context: Tensor) -> Tensor:
        """`context` is c itself, (1, contexts), or each image's one-hot position in it, (n,)."""
        if not self.scales.unit_tokens:
            return self._transform(x, context)
        size = x.square().mean(dim=2, keepdim=True).add(1e-12).sqrt()
        return size * self._transform(x / size, context)

    def _transform(self, x: Tensor, context: Tensor) -> Tensor:
        z = F.gelu(F.gelu(x @ self.down) @ self.mid)
        if self.conditioning:
            s, u, v = (
                context @ table if context.is_floating_point() else table[context]
                for table in (self.s, self.u, self.v)
            )
            u, v = (factor.view(-1, self.width, self.rank) for factor in (u, v))
            z = z * s[:, None] + z @ u @ v.mT
        return z @ self.up

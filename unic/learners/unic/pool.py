"""All the prompts and keys that a model has learned, and the selection among them."""

from dataclasses import dataclass

import torch
import torch.nn.functional as F
from torch import Tensor

from unic.backbone.vit import Backbone


@dataclass(frozen=True)
class Pool:
    """A group has one set of prompts, and one set of keys from each of its tasks."""

    latest: Tensor  # (groups, M, L, N, width): P, from which the group's next task starts
    momentum: Tensor  # (groups, M, L, N, width): P_mt, which inference uses
    keys: Tensor  # (tasks, M, L, width), or (tasks, 1, L, width) without deep keys
    owners: Tensor  # (tasks,): the group of each set of keys
    start: Tensor  # (1, M, L, N, width): real tokens that each group starts as; or none, (0, ...)

    @property
    def units(self) -> Tensor:
        """(M, 1, 1): prompts are kept, and so stepped, in the size of each block's own tokens."""
        if not len(self.start):
            return torch.ones(self.start.shape[1], 1, 1)
        return self.start[0].square().mean(dim=(1, 2, 3)).sqrt()[:, None, None]


@torch.no_grad()
def real_tokens(
    backbone: Backbone, images: Tensor, shape: torch.Size, generator: torch.Generator
) -> Tensor:
    """Patches of `images` as they enter the first blocks, in `shape`: (M, L, N, width).

    Further patches change the backbone's output little, where random tokens ruin it.
    """
    blocks, count = shape[0], shape[1] * shape[2]
    x, tokens = backbone.embed(images), []
    drawn = torch.randint(backbone.patches(x).shape[:2].numel(), (count,), generator=generator)
    for block in backbone.vit.blocks[:blocks]:
        tokens.append(backbone.patches(x).flatten(0, 1).cpu()[drawn])
        x = block(x)
    return torch.stack(tokens).view(shape)


def similarity(queries: Tensor, keys: Tensor) -> Tensor:
    """cos(q, k) for `queries` (n, width) and `keys` (tasks, M, L, width): (n, tasks, M, L)."""
    with torch.autocast(queries.device.type, enabled=False):  # Keys differ by less than bf16 tells.
        return torch.einsum("nd,tmld->ntml", F.normalize(queries), F.normalize(keys, dim=-1))


@torch.no_grad()
def select(queries: Tensor, keys: Tensor, owners: Tensor, groups: int) -> Tensor:
    """The L prompts of each block with the closest keys, as group × L + prompt: (n, M, L).

    A prompt scores the maximum over its keys from all its group's tasks, so it is selected once.
    """
    scores = similarity(queries, keys)
    n, _, blocks, count = scores.shape
    best = scores.new_full((n, groups, blocks, count), -torch.inf)
    best.scatter_reduce_(1, owners.view(1, -1, 1, 1).expand_as(scores), scores, "amax")
    return best.transpose(1, 2).flatten(2).topk(count).indices


def gather(prompts: Tensor, selected: Tensor) -> Tensor:
    """The `selected` of `prompts`, (groups, M, L, N, width), as tokens: (n, M, L·N, width)."""
    _, blocks, count, _, _ = prompts.shape
    block = torch.arange(blocks, device=prompts.device)[:, None]
    return prompts[selected // count, block, selected % count].flatten(2, 3)

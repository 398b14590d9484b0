"""All the prompts and keys that a model has learned, and the selection among them."""

from dataclasses import dataclass

import torch
import torch.nn.functional as F
from torch import Tensor


@dataclass(frozen=True)
class Pool:
    """A group has one set of prompts, and one set of keys from each of its tasks."""

    latest: Tensor  # (groups, M, L, N, width): P, from which the group's next task starts
    momentum: Tensor  # (groups, M, L, N, width): P_mt, which inference uses
    keys: Tensor  # (tasks, M, L, width), or (tasks, 1, L, width) without deep keys
    owners: Tensor  # (tasks,): the group of each set of keys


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

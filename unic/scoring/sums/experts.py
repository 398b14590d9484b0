"""A classifier of sums: an expert for each tap, a vote for each block of measures, and trials."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import NamedTuple, Self

import torch
from torch import Tensor

from unic.encoder.layout import Layout
from unic.scoring.sums import votes
from unic.scoring.sums.statistics import BORROWED, Centres, Likeness, Removal, Statistics
from unic.scoring.sums.trials import Trials

# Beside the experts' mean cosine. The networks see the form too, but not what stretching hides.
WEIGHTS = {"form": 0.004, "proportion": 0.02, "size": 0.05}
TRUSTED_WITHIN = 2.0  # A strangeness, beyond which the measures count for less.
VIEW_SPREAD = 0.5  # The degraded views are harsher than most cameras.
ADVANTAGE = 2 / 3  # How much of a cultivar's higher scores its neighbours get too.
ALL_TAPS = ""  # The name of the one expert over features that have no measures.


class Match(NamedTuple):
    """What the sums say of each of n leaves."""

    scores: Tensor  # (n, cultivars)
    fits: Tensor  # (n, cultivars): the scores, made to compare between cultivars
    remoteness: Tensor  # (n,): the mean of the experts' `Likeness.remoteness`
    strangeness: Tensor  # (n,): how far its conditions are from those of any set-up that was taught


@dataclass(frozen=True, eq=False)
class Experts:
    """Any order of the same trials gives the same sums."""

    layout: Layout
    identifying: int  # how many of the first views a leaf is identified from
    blocks: dict[str, Statistics]
    trials: Trials

    @classmethod
    def empty(cls, layout: Layout, shrinkage: float, views: int, identifying: int) -> Self:
        if not layout.measured:
            layout = Layout({ALL_TAPS: layout.size}, {"conditions": 0})
        widths = layout.widths
        blocks = {name: Statistics.empty(widths[name], shrinkage, views) for name in layout.taps}
        blocks |= {name: Statistics.empty(widths[name]) for name in WEIGHTS if name in widths}
        trials = Trials.empty(widths["conditions"], sum(layout.taps.values()))
        return cls(layout, identifying, blocks, trials)

    @property
    def counts(self) -> Tensor:
        return self._first.counts

    @property
    def borrows(self) -> bool:
        return self._first.borrows

    @property
    def means(self) -> Tensor:
        return torch.cat([self.blocks[name].means for name in self.layout.taps], dim=1)

    @property
    def measures(self) -> dict[str, Statistics]:
        return {name: block for name, block in self.blocks.items() if name in WEIGHTS}

    @cached_property
    def spread(self) -> Tensor:
        return torch.cat([self.blocks[name].spread for name in self.layout.taps])

    def cleared(self) -> Self:
        return self.empty(self.layout, self._first.shrinkage, self._first.views, self.identifying)

    def with_leaves(self, features: Tensor, labels: Tensor, trial: str | None) -> Self:
        """Learn leaves of one trial, or of none: `features` (leaves, views, size), `labels`."""
        parts, blocks = self._as_taught(features), dict(self.blocks)
        of_views = labels.repeat_interleave(features.shape[1])
        for name in self.layout.taps:
            blocks[name] = blocks[name].add(parts[name].flatten(0, 1), of_views)
        for name, block in self.measures.items():
            blocks[name] = _measured(block, parts[name], labels)
        if trial is None:
            return replace(self, blocks=blocks)
        trials = self.trials.add(trial, *self._trial_rows(parts), labels)
        return replace(self, blocks=blocks, trials=trials)

    def as_in_a_trial(self, features: Tensor) -> tuple[Tensor, Tensor]:
        """What a trial sums of each leaf: its taps and its conditions."""
        return self._trial_rows(self._as_taught(features))

    def merge(self, other: "Experts", labels: Tensor | None = None) -> Self:
        """`labels` says which of our cultivars each of `other`'s is."""
        labels = torch.arange(len(other.counts)) if labels is None else labels
        blocks = {
            name: ours.merge(other.blocks[name], labels) for name, ours in self.blocks.items()
        }
        return replace(self, blocks=blocks, trials=self.trials.merge(other.trials, labels))

    def without(self, other: "Experts") -> Self:
        """The sums as they were before `other`, which holds whole trials, came."""
        blocks = {name: ours.without(other.blocks[name]) for name, ours in self.blocks.items()}
        return replace(self, blocks=blocks, trials=self.trials.without(other.trials))

    def pooled(self, labels: Tensor) -> Self:
        blocks = {name: block.pooled(labels) for name, block in self.blocks.items()}
        return replace(self, blocks=blocks, trials=self.trials.pooled(labels))

    def match(self, queries: Tensor) -> Match:
        """`queries` (n, size) are each leaf's mean over its identifying views."""
        parts = self._centred(queries)
        likenesses = [expert.match(parts[name]) for name, expert in self._experts.items()]
        return self._opinion(likenesses, self.measures, parts)

    def whitened(self, queries: Tensor) -> list[Tensor]:
        parts = self._centred(queries)
        return [expert.whiten(parts[name]) for name, expert in self._experts.items()]

    def centres(self) -> list[Centres]:
        return [expert.centres() for expert in self._experts.values()]

    def prepare(self) -> None:
        if len(self.counts):
            for expert in self._experts.values():
                expert.prepare()

    def match_without(self, removals: Sequence[Removal]) -> list[Match]:
        """For each removal, whose `rows` are (leaves, views, size), the match without those leaves.

        The trials' means, which know no labels, still include them.
        """
        rows = [self._as_taught(removal.rows) for removal in removals]
        queries = [self._centred(removal.queries) for removal in removals]
        cases = list(zip(removals, rows, queries, strict=True))
        by_expert = []
        for name, expert in self._experts.items():
            offsets = self._cultivar_offsets[name]
            own = [
                replace(
                    one, rows=taught[name].flatten(0, 1) - offsets[one.label], queries=asked[name]
                )
                for one, taught, asked in cases
            ]
            by_expert.append(expert.match_without(own))
        matches = []
        for (removal, taught, asked), *likenesses in zip(cases, *by_expert, strict=True):
            labels = torch.full((len(removal.rows),), removal.label)
            measures = {
                name: block.without(_measured(block.cleared(), taught[name], labels))
                for name, block in self.measures.items()
            }
            matches.append(match := self._opinion(likenesses, measures, asked))
            if removal.whole_cultivar:
                match.scores[:, removal.label] = -torch.inf
        return matches

    def state(self, prefix: str) -> dict[str, Tensor]:
        state = self.trials.state(f"{prefix}.trials")
        for name, block in self.blocks.items():
            state |= block.state(_stored_as(prefix, name))
        return state

    def restored(self, prefix: str, state: Mapping[str, Tensor]) -> Self:
        blocks = {
            name: block.restored(_stored_as(prefix, name), state)
            for name, block in self.blocks.items()
        }
        return replace(self, blocks=blocks, trials=self.trials.restored(f"{prefix}.trials", state))

    @property
    def _first(self) -> Statistics:
        return next(iter(self.blocks.values()))

    @cached_property
    def _cultivar_offsets(self) -> dict[str, Tensor]:
        return self._by_tap(self.trials.cultivar_offsets(len(self.counts)))

    @cached_property
    def _experts(self) -> dict[str, Statistics]:
        """Each tap's statistics, without what the trials' conditions added to its means."""
        return {
            name: replace(self.blocks[name], means=self.blocks[name].means - offsets)
            for name, offsets in self._cultivar_offsets.items()
        }

    def _as_taught(self, features: Tensor) -> dict[str, Tensor]:
        """Degraded views show how a leaf varies, but leave its mean where identifying finds it."""
        parts = self.layout.split(features)
        if ALL_TAPS in parts:  # Its views are mild, and count as they are.
            return parts
        for name in self.layout.taps:
            views = parts[name]
            asked = views[:, : self.identifying].mean(dim=1, keepdim=True)
            parts[name] = asked + VIEW_SPREAD * (views - views.mean(dim=1, keepdim=True))
        return parts

    def _trial_rows(self, parts: Mapping[str, Tensor]) -> tuple[Tensor, Tensor]:
        taps = torch.cat([parts[name].mean(dim=1) for name in self.layout.taps], dim=1)
        return taps, parts["conditions"][:, 0]

    def _centred(self, queries: Tensor) -> dict[str, Tensor]:
        parts = self.layout.split(queries)
        offsets = self._by_tap(self.trials.leaf_offsets(parts["conditions"]))
        return parts | {name: parts[name] - offset for name, offset in offsets.items()}

    def _by_tap(self, rows: Tensor) -> dict[str, Tensor]:
        taps = self.layout.taps
        return dict(zip(taps, rows.split(list(taps.values()), dim=1), strict=True))

    def _opinion(
        self,
        likenesses: Sequence[Likeness],
        measures: Mapping[str, Statistics],
        parts: dict[str, Tensor],
    ) -> Match:
        scores = torch.stack([one.cosines * one.familiarity for one in likenesses]).mean(dim=0)
        strangeness = self.trials.strangeness(parts["conditions"])
        # Under other conditions a leaf's colour is off, and on the plant its proportions too.
        trust = (TRUSTED_WITHIN / strangeness[:, None]).clamp(max=1).square()
        trust /= BORROWED if self.borrows else 1
        for name, block in measures.items():
            scores += trust * WEIGHTS[name] * votes.vote(block, parts[name], scores.shape[1])
        scores[:, self.counts == 0] = -1  # These went with a trial that is held out.
        remoteness = torch.cat([one.remoteness for one in likenesses], dim=1).mean(dim=1)
        reach = torch.stack([one.reach[0] for one in likenesses]).mean(dim=0)
        fits = _fits(scores, reach, self.counts > 0)
        return Match(scores, fits, remoteness, self.trials.from_set_ups(parts["conditions"]))


def _fits(scores: Tensor, reach: Tensor, known: Tensor) -> Tensor:
    """A distinct cultivar gives high scores to its own leaves, and so to its neighbours' too."""
    expected = reach / (1 + reach.square())  # an own leaf's cosine times its familiarity
    advantage = expected - expected[known].quantile(0.5)
    return (scores - ADVANTAGE * advantage).clamp(min=0)  # Less than no fit says no more.


def _measured(block: Statistics, values: Tensor, labels: Tensor) -> Statistics:
    """`block` with those leaves that have its measures, which are the same in each view."""
    known = votes.known(values[:, 0])
    return block.add(values[known, 0], labels[known])


def _stored_as(prefix: str, block: str) -> str:
    return prefix if block == ALL_TAPS else f"{prefix}.{block}"

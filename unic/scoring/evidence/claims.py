"""Is this plant what its tag says? A weighing, as a finding."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from statistics import fmean

import numpy as np

from unic.findings import Finding, Kind, Stray
from unic.scoring.evidence import rates
from unic.scoring.evidence.judge import Judge, Weighing
from unic.scoring.evidence.leaf_scores import LeafScores
from unic.scoring.evidence.naming import UNLIKE
from unic.tolerances import tolerated

FLAGGED = ("suspect", "does not match")
FOREIGN = "The leaves are unlike any that the model knows."
UNCOVERED = "The model has had too few photos to test itself on that cultivar."
NO_KNOWN = "no known cultivar"


@dataclass(frozen=True, eq=False)
class Claim:
    weighing: Weighing
    label: int

    @cached_property
    def probability(self) -> float:
        return self.weighing.taught(self.label) * self._share

    @cached_property
    def plausibility(self) -> float:
        """Its probability against the better of two rivals, each as likely as itself beforehand.

        One is a stranger, and the other any taught cultivar. So coming second among a thousand
        look-alikes is no mismatch.
        """
        rivals = max(self.weighing.judge.choices - 1, 1)
        against_taught = self._share / (self._share + (1 - self._share) / rivals)
        return min(self.weighing.taught(self.label), against_taught)

    @cached_property
    def rank(self) -> int:
        return 1 + int(np.isin(self.weighing.ranking, self._kin).argmax())

    @property
    def looks_like(self) -> str | None:
        if self.weighing.is_stranger:
            return None
        return self.weighing.judge.cultivars[self.label if self.rank == 1 else self.weighing.best]

    @property
    def rival(self) -> str:
        """What it is, if not the claim."""
        if self.weighing.is_stranger or self.rank == 1:
            return NO_KNOWN
        return self.weighing.judge.name(self.weighing.best)

    @property
    def is_clearly_another(self) -> bool:
        leads = self.rank > 1 and self.weighing.shares()[self.weighing.best] >= rates.SURE
        return bool(leads) or self.plausibility <= rates.REFUTED

    @property
    def is_tested(self) -> bool:
        return self.weighing.judge.covers(self.label)

    @cached_property
    def verdict(self) -> tuple[Kind, str]:
        if self.weighing.is_foreign and self.weighing.is_unlike:
            return "suspect", f"{FOREIGN} That may be how they were photographed."
        if self.weighing.is_foreign:
            return "does not match", FOREIGN
        if not self.is_tested:
            return self._by_rank()
        if self.plausibility <= rates.REFUTED:
            return "does not match", f"Looks like {self.rival}."
        if self.plausibility <= rates.SUSPECT:
            return "suspect", f"It looks like {self.rival}."
        if self.probability >= rates.SURE:
            return "matches", ""
        if not self.weighing.can_be_sure and self._by_rank()[0] == "matches":
            return self._by_rank()
        return "cannot tell", UNLIKE if self.weighing.is_unlike else self._doubt()

    def _by_rank(self) -> tuple[Kind, str]:
        """A wrong tag's rank is as likely to be any place as any other, whatever the scores."""
        choices = self.weighing.judge.choices
        place = f"The claim ranks {self.rank:,} of {choices:,}"
        if self.rank <= rates.FALSE_MATCHES * choices:
            return "matches", (
                f"{place}, as at most 1 wrong tag in {choices // self.rank:,} would by chance. "
                "That does not rule out a close relative."
            )
        if self.rank - 1 >= rates.UNFLAGGED * choices:
            return "suspect", f"{place}. {UNCOVERED}"
        return "cannot tell", f"{place}. {UNCOVERED}"

    def _doubt(self) -> str:
        if self.rank == 1 and self._share >= self.weighing.taught(self.label):
            return "It is nearest to its tag, but an untaught cultivar could be as near."
        rival = next(label for label in self.weighing.ranking if label not in self._kin)
        return f"The model cannot separate it from {self.weighing.judge.name(rival)}."

    @cached_property
    def _share(self) -> float:
        return float(self.weighing.shares()[self.label])

    @property
    def _kin(self) -> Sequence[int]:
        return self.weighing.judge.kin(self.label)


def finding(judge: Judge, leaves: LeafScores, label: int, photos: Sequence[int]) -> Finding:
    """For a plant or plot. `photos` says which of its photos each leaf is in."""
    whole = Claim(judge.weigh(leaves), label)
    kind, reason = whole.verdict
    found = Finding(kind, whole.looks_like, whole.probability, reason, rank=whole.rank)
    found = replace(found, leaves=len(leaves))
    if kind in ("cannot tell", "suspect"):
        found = replace(found, more_leaves=whole.weighing.more_leaves(label))
    if len(leaves) == 1 or not whole.is_tested or whole.weighing.is_foreign:
        return found
    return _with_strays(found, [Claim(judge.weigh(one), label) for one in leaves.each()], photos)


def _with_strays(found: Finding, leaves: list[Claim], photos: Sequence[int]) -> Finding:
    """A plot is mixed once more leaves are for its claim, and against it, than errors explain."""
    count = len(leaves)
    odd = [i for i, leaf in enumerate(leaves) if leaf.plausibility <= rates.SUSPECT]
    if not odd:
        return found
    strays = [Stray(photos[i], leaves[i].looks_like, leaves[i].probability) for i in odd]
    rivals = Counter(leaves[i].rival for i in odd)
    told = f"Of {count} leaves, " + " and ".join(
        f"{times} {'looks' if times == 1 else 'look'} like {name}" for name, times in rivals.items()
    )

    errors = tolerated(count, rates.REFUTED_LEAVES)
    refuted = sum(leaves[i].is_clearly_another for i in odd)
    agreeing = sum(leaf.verdict[0] == "matches" for leaf in leaves)
    against = refuted > errors or len(odd) > tolerated(count, rates.SUSPECT_LEAVES)
    # A stranger's leaves match its nearest cultivar more often than another taught one's do.
    by_chance = errors if refuted else tolerated(count, rates.FALSE_MATCHES)
    if against and agreeing > by_chance:
        mean = fmean(leaf.probability for leaf in leaves)
        found = replace(found, finding="mixed", probability=mean, more_leaves=0)
        return replace(found, reason=f"{told}.", strays=strays)
    if refuted == count and (found.finding != "does not match" or len(rivals) > 1):
        return replace(found, finding="does not match", reason=f"{told}.", more_leaves=0)
    if found.finding == "matches":
        return replace(found, reason=f"{told}, which may be the model's error.", strays=strays)
    return found

"""Is this plant the cultivar that its tag says?"""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import replace

from unic.answers import ADVICE, Problem
from unic.evaluation import holdout
from unic.evaluation.holdout import Case
from unic.findings import Finding
from unic.progress import Progress, Step, quiet
from unic.scoring.evidence import claims
from unic.scoring.evidence.judge import Judge
from unic.scoring.faults import faults
from unic.scoring.scorer import Scorer
from unic.scoring.scores import Scored, joined, once_each

OTHER_STAGE = "But the claimed cultivar was never taught at this stage."


def verify(learner: Scorer, plants: Sequence[Case], progress: Progress = quiet) -> list[Finding]:
    """A finding for each plant. Its photos carry the claim; `without` are its learned photos."""
    seen, judge, stages = holdout.learned(learner), learner.judge, defaultdict(set)
    for lesson in learner.lessons:
        for taught, stage in lesson.taught:
            stages[taught].add(stage)

    photos, poor = {photo.digest: photo for plant in plants for photo in plant.photos}, {}
    for done, (digest, photo) in enumerate(photos.items()):
        progress(Step("Examining photos", done, len(photos)))
        poor[digest] = faults(learner, photo, progress)
    findings, scores = [], holdout.score_each(learner, plants, progress)
    for plant, (scored, apart) in zip(plants, scores, strict=True):
        label = learner.labels.get(plant.photos[0].cultivar)
        found = _of_photos(judge, scored, [poor[photo.digest] for photo in plant.photos], label)
        known = set() if label is None else set().union(*(stages[i] for i in judge.kin(label)))
        untaught = {photo.stage for photo in plant.photos} - known - {None}
        if found.finding in ("does not match", "suspect") and untaught and known != {None}:
            reason = f"{found.reason} {OTHER_STAGE}"
            found = replace(found, finding="suspect", reason=reason, more_leaves=0)
        learned = {photo.digest for photo in plant.photos} & seen.keys()
        independent = apart and learned <= {photo.digest for photo in plant.without}
        findings.append(replace(found, independent=independent))
    return findings


def _of_photos(
    judge: Judge, scored: list[Scored], poor: list[list[Problem]], label: int | None
) -> Finding:
    """Poor photos count for nothing, and several of one leaf count once."""
    usable = [place for place, problems in enumerate(poor) if not problems]
    good = [usable[place] for place in once_each([scored[place] for place in usable])]
    if label is None:
        reason = "Teach the model this cultivar first."
        untaught = Finding("cultivar not in the model", reason=reason)
        if not good:
            return untaught
        weighing = judge.weigh(joined(scored[place] for place in good))
        like = None if weighing.is_stranger else judge.cultivars[weighing.best]
        return replace(untaught, looks_like=like, leaves=len(weighing.leaves))
    if not good:
        return Finding("cannot tell", reason=ADVICE[poor[0][0]], more_leaves=1)
    photos = [place for place in good for _ in scored[place].scores]
    found = claims.finding(judge, joined(scored[place] for place in good), label, photos)
    if found.more_leaves and (retake := next(filter(None, poor), None)):
        return replace(found, reason=f"{found.reason} One photo did not count. {ADVICE[retake[0]]}")
    return found

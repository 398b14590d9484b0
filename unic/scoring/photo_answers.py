"""From photos to answers."""

from collections.abc import Collection, Sequence
from dataclasses import replace

from unic.answers import Answer, Problem
from unic.encoder.outliner import NO_SEGMENTER
from unic.leaves.cutouts import Cutouts
from unic.progress import Progress
from unic.scoring.evidence import naming
from unic.scoring.faults import with_outlines
from unic.scoring.scorer import Scorer
from unic.scoring.scores import Scored, joined, once_each, score
from unic.task import Photo

WHOLE_PHOTO = "No leaf stood out from the background, so the whole photo was used."
AS_CHOSEN = "The whole photo was used."
REPEATED = "Some photos are nearly the same, and count as one leaf. Photograph other leaves."


def identify(
    model: Scorer,
    photos: Sequence[Photo],
    among: Collection[str] | None,
    one_plant: bool,
    progress: Progress,
) -> list[Answer]:
    each, together = answers(model, photos, among, progress)
    if not one_plant:
        return each
    skipped = [
        f"Skipped {photo.path.name}: {answer.reason}"
        for photo, answer in zip(photos, each, strict=True)
        if answer.reason
    ]
    return [replace(together, notes=[*together.notes, *skipped])]


def answers(
    model: Scorer, photos: Sequence[Photo], among: Collection[str] | None, progress: Progress
) -> tuple[list[Answer], Answer]:
    """Each photo's answer, and the one that they give together if they show a single plant."""
    judge = model.judge
    allowed = judge.allowed(among)
    each: list[Answer] = []
    good: list[Scored] = []
    poor: list[Scored] = []
    for scored in score(model, photos, progress, to_show=True):
        if not (cutouts := scored.cutouts):
            each.append(Answer("unreadable", reason=scored.problem))
            continue
        answer = naming.answer(judge, scored.leaves, allowed)
        each.append(_with_its_photo(answer, cutouts, model.encoder.pipeline.finder != "none"))
        (poor if each[-1].problems else good).append(replace(scored, cutouts=None))
    if not good and not poor:
        return each, Answer("unreadable", reason="None of the photos could be read.")
    usable = good or poor
    counted = [usable[place] for place in once_each(usable)]
    together = naming.answer(judge, joined(counted), allowed)
    if len(counted) < len({one.photo.digest for one in usable}):
        together = replace(together, notes=[*together.notes, REPEATED])
    if good and poor:
        note = f"Poor photos are left out: {len(poor)} of {len(good) + len(poor)}."
        return each, replace(together, notes=[*together.notes, note])
    return each, _doubted(together, [*dict.fromkeys(p for one in each for p in one.problems)])


def _with_its_photo(answer: Answer, cutouts: Cutouts, searched: bool) -> Answer:
    found = cutouts.outlines
    answer = _doubted(answer, with_outlines(cutouts.problems, found))
    notes = [NO_SEGMENTER, *answer.notes] if found.lacked_segmenter else list(answer.notes)
    if searched and not found.polygons:
        notes.append(AS_CHOSEN if found.source in ("whole", "user") else WHOLE_PHOTO)
    leaves = answer.leaves if found.polygons else ()
    return replace(answer, leaves=leaves, notes=notes, found=found, ends=cutouts.ends)


def _doubted(answer: Answer, problems: Sequence[Problem]) -> Answer:
    """A poor photo proves nothing, for a cultivar or against all of them."""
    if not problems:
        return answer
    as_likely_as_not = 0.5 / max(1 - (answer.untaught or 0), 0.5)
    return Answer(
        "uncertain",
        [replace(one, probability=one.probability * as_likely_as_not) for one in answer.candidates],
        shortlist=answer.shortlist or [one.cultivar for one in answer.candidates[:2]],
        leaves=[_doubted(leaf, problems) for leaf in answer.leaves],
        problems=problems,
        untaught=max(answer.untaught or 0, 0.5),
        more_leaves=1,
    )

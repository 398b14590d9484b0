"""Why a photo counts for nothing: it is poor, or its outline is doubtful."""

from collections.abc import Sequence

from unic.answers import Problem
from unic.outlines import Outlines
from unic.progress import Progress, quiet
from unic.scoring.scorer import Scorer
from unic.task import Photo


def faults(model: Scorer, photo: Photo, progress: Progress = quiet) -> list[Problem]:
    outliner = model.encoder.outliner
    problems = outliner.problems(photo, progress)  # This searches the photo, if nothing has yet.
    return with_outlines(problems, outliner.kept(photo))


def with_outlines(problems: Sequence[Problem], outlines: Outlines | None) -> list[Problem]:
    if outlines and outlines.doubtful and outlines.polygons:
        return [*problems, "doubtful_outline"]
    return list(problems)

"""Adding leaves to a model's sums, trial by trial."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import replace

import torch

from unic.encoder.batches import batched
from unic.encoder.encoder import Encoder, Specimen
from unic.encoder.layout import Layout
from unic.names import name_key
from unic.scoring.scorer import Scorer
from unic.scoring.sums.experts import Experts
from unic.task import CORRECTIONS, Photo


def trial_of(photo: Photo, own: str) -> str | None:
    """`own` is the trial that the photo's task counts as. Corrections are no trial."""
    if photo.trial == CORRECTIONS:
        return None
    return name_key(photo.trial) if photo.trial else own


def labels_of(model: Scorer, specimens: Sequence[Specimen]) -> torch.Tensor:
    """One for each leaf."""
    names = [one.photo.cultivar for one in specimens for _ in range(one.leaves)]
    return torch.tensor([model.labels[name] for name in names])


def empty_sums(encoder: Encoder, layout: Layout, shrinkage: float) -> Experts:
    return Experts.empty(layout, shrinkage, len(encoder.teaching), len(encoder.identifying))


def sample_of(model: Scorer) -> dict[str, float]:
    """The `Sample` of all the photos that it has learned."""
    return {
        digest: weight for lesson in model.lessons for digest, weight in lesson.stands_for.items()
    }


def taught(model: Scorer, photos: Iterable[Photo], pixels: bool = False) -> Iterator[Specimen]:
    """Learned photos, with the teaching views that they were learned with."""
    encoder = model.encoder
    for batch in encoder.read(photos, encoder.teaching, pixels=pixels, sample=sample_of(model)):
        yield from batch


def sums_of(
    model: Scorer,
    specimens: Iterable[Specimen],
    trial: Callable[[Photo], str | None],
    like: Experts | None = None,
) -> Experts:
    """What `specimens`, with every teaching view, add to the frozen sums or to those `like` it."""
    sums = (like or model.frozen).cleared()
    for chunk in batched((replace(one, cutouts=None) for one in specimens), 512):
        for name in dict.fromkeys(trial(one.photo) for one in chunk):
            own = [one for one in chunk if trial(one.photo) == name]
            features = torch.cat([one.rows for one in own])
            sums = sums.with_leaves(features, labels_of(model, own), name)
    return sums

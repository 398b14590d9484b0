"""Ways to look into a learner that several test modules share."""

import numpy as np
import torch

import unic
from unic.encoder.cache import FeatureCache
from unic.encoder.encoder import Encoder
from unic.progress import quiet
from unic.training.batches import TrainingSet
from unic.training.loop import Run


def scores(learner, photos):
    return np.stack([scored.scores.mean(axis=0) for scored in learner.score(photos)])


def accuracy(learner, photos):
    labels = [learner.labels[photo.cultivar] for photo in photos]
    return (scores(learner, photos).argmax(axis=1) == labels).mean()


def leaves_learned(sums):
    """Of each cultivar. The experts count views, and the measures count leaves."""
    return sums.measures["form"].counts.tolist()


def uncached(learner):
    """The same model, which has to read every photo again."""
    return learner.using(Encoder(learner.encoder.pipeline, learner.backbone, FeatureCache()))


def snapshot(learner):
    return {name: tensor.clone() for name, tensor in learner.state().items()}


def assert_same_state(one, other, tolerance=0):
    torch.testing.assert_close(one, other, rtol=tolerance, atol=tolerance)


def cancelling(activity, after=0):
    """A progress callback that cancels once `activity` has got as far as `after`."""

    def progress(step):
        if step.activity == activity and step.done >= after:
            raise unic.Cancelled

    return progress


def next_objective(learner, photos):
    """What `learner.objective` gives for a task of `photos`, and a batch of them all."""
    for photo in photos:
        learner.labels.setdefault(photo.cultivar, len(learner.labels))
    new = len(learner.labels) - len(learner.group_of)
    learner.group_of = torch.cat([learner.group_of, torch.full((new,), -1)])
    labels = [learner.labels[photo.cultivar] for photo in photos]
    with learner.encoder.keeping_cutouts() as encoder:
        data = TrainingSet(encoder, photos, labels, quiet, crop=learner.settings.scaling.crops)
    run = Run(epochs=5, batch_size=len(photos), seed=1, progress=quiet)
    return learner.objective(data, run), next(data.epoch(len(photos), seed=0))


def reached(loss, module):
    """The names of the parameters to which `loss` sends a gradient."""
    module.zero_grad()
    loss.backward()
    return {name for name, p in module.named_parameters() if p.grad is not None and p.grad.any()}

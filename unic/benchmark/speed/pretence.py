"""Models of any size, made of random numbers. What they answer is noise, but it costs the same."""

from typing import Any

import torch

from unic.learners.base import Learner
from unic.learners.facet import Facet
from unic.learners.facet.contexts import Auxiliaries
from unic.learners.tuning import TuningLearner
from unic.learners.unic import Unic
from unic.learners.unic.pool import Pool
from unic.samples import cultivar_name
from unic.statistics import Statistics
from unic.task import Lesson

EACH = 10  # Cultivars to a task.


def pretend(learner: Learner, tasks: int) -> None:
    """Give a new learner the state that `tasks` VC tasks would leave."""
    labels = torch.arange(tasks * EACH)
    groups, count = labels // EACH, len(labels)
    depth, width = learner.backbone.depth, learner.backbone.width

    def statistics(size: int) -> Statistics:
        return Statistics(torch.ones(count), torch.randn(count, size), count * torch.eye(size))

    learner.labels = {cultivar_name(label): label for label in range(count)}
    learner.lessons = [
        Lesson([(label, None) for label in own.tolist()], {}, []) for own in labels.split(EACH)
    ]
    if learner.keeps_statistics:
        learner.frozen = statistics(learner.backbone.feature_size)
    if isinstance(learner, TuningLearner):
        learner.group_of, learner.homes = groups, torch.stack([groups, labels, groups], dim=1)
        if learner.settings.head == "statistics":
            learner.tuned = statistics(learner.backbone.feature_size)
    if isinstance(learner, Unic):
        prompts = torch.randn(tasks, *learner.pool.latest.shape[1:])
        keys = torch.randn(tasks, *learner.pool.keys.shape[1:])
        learner.pool = Pool(prompts, prompts, keys, torch.arange(tasks))
        learner.classifier = torch.randn(count, width + 1) / width
    if isinstance(learner, Facet):
        adapters: Any = learner.adapters
        for adapter in adapters:
            for _ in range(0, tasks, learner.settings.contexts):
                adapter.grow(learner.settings.contexts, torch.Generator())
        rows = torch.randn(depth, count, width) / width
        learner.auxiliaries, learner.classifier = Auxiliaries(rows, rows, groups), rows[0]

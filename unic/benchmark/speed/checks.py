"""What only a GPU can show: that it agrees with the CPU, resumes, and survives a lack of memory."""

import copy
import gc
import warnings
from collections.abc import Iterator
from contextlib import suppress
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
import torch
from timm import create_model

from unic.backbone import weights
from unic.backbone.devices import CPU, choose
from unic.benchmark.speed.bench import Bench, Figure
from unic.errors import Cancelled
from unic.learners.base import Learner
from unic.leaves.cutouts import searched
from unic.leaves.finder.segmenter import Segmenter
from unic.progress import Progress, Step, quiet
from unic.task import Task

SHORT = {"quality": "plain", "image_size": 384, "holdout": 0, "epochs": 2, "alignment_epochs": 1}
STEPS = 4  # In an epoch.
TOLERANCE = 10  # Percent. Sixteen-bit steps drift from fp32; a broken path is far beyond this.


def checks(bench: Bench) -> Iterator[Figure]:
    torch.manual_seed(0)
    recipe = SHORT | {"backbone": create_model("vit_tiny_patch16_224", num_classes=0)}
    yield _Course(bench, "instant", recipe).on_the_cpu()
    yield _Course(bench, "instant", {}, "`instant` at its defaults").on_the_cpu()
    yield _segmenter_on_the_cpu(bench)
    for name in ("unic-paper", "facet-paper"):
        course = _Course(bench, name, recipe)
        yield course.on_the_cpu()
        yield from course.resumed()
        yield from course.compiled()
        if torch.cuda.is_available():
            yield course.waits()
            yield from course.short_of_memory()


def _segmenter_on_the_cpu(bench: Bench) -> Figure:
    [photo] = bench.photos("segmenter", 1)
    image, folder = searched(photo.path), weights.fetch(weights.SEGMENTER)

    def logits(device: torch.device) -> np.ndarray:
        segmenter = Segmenter(folder, device)
        candidates = segmenter.candidates(segmenter.encode(image), [(0.5, 0.5)])
        return np.stack([one.logits for one in candidates])

    return _apart("The segmenter on the CPU: masks apart", logits(CPU), logits(choose()))


def _apart(work: str, found: np.ndarray, expected: np.ndarray) -> Figure:
    share = np.linalg.norm(found - expected) / np.linalg.norm(expected)
    return Figure(work, 100 * float(share), "%", most=TOLERANCE)


class _Course:
    """Two short tasks for one method. Each check takes them again, and compares the scores."""

    def __init__(self, bench: Bench, name: str, recipe: dict[str, Any], title: str = "") -> None:
        each = bench.count(16, least=2)
        self.title, self.folder = title or f"`{name}`", bench.folder / f"epochs-{name}"
        self.learner = partial(bench.learner, name, **recipe, batch_size=-(-2 * each // STEPS))
        self.photos = bench.photos("checks", 4 * each, each, megapixels=0.05)
        self.tasks = Task(self.photos[: 2 * each]), Task(self.photos[2 * each :])
        self.expected = self._scores(self.learner())

    def on_the_cpu(self) -> Figure:
        twin = self.learner(mixed_precision=False)
        learner = type(twin)(twin.settings, copy.deepcopy(twin.backbone).cpu())
        return self._apart("on the CPU in fp32", self._scores(learner))

    def resumed(self) -> Iterator[Figure]:
        steps = []

        def stop_once(step: Step) -> None:
            if step.activity == "Training" and step.loss is None:
                steps.append(step.done)
            if step.loss is not None and len(steps) == step.done < step.total:
                raise Cancelled

        learner = self.learner()
        with suppress(Cancelled):
            self._scores(learner, stop_once, self.folder)
        yield self._apart("resumed", self._scores(learner, stop_once, self.folder))
        yield self._count("steps repeated on resuming", len(steps) - len(set(steps)), most=0)

    def compiled(self) -> Iterator[Figure]:
        torch.compiler.reset()  # Past eight variants of a function, the rest run eager, silently.
        with warnings.catch_warnings(record=True, action="always") as caught:
            scores = self._scores(self.learner(compile=True))
        yield self._apart("compiled", scores)
        fallen = sum("without torch.compile" in str(one.message) for one in caught)
        yield self._count("falls back to eager", fallen, most=0)

    def waits(self) -> Figure:
        def watch(step: Step) -> None:
            inside_an_epoch = step.activity == "Training" and step.done == 1
            torch.cuda.set_sync_debug_mode("warn" if inside_an_epoch else "default")

        with warnings.catch_warnings(record=True, action="always") as caught:
            self._scores(self.learner(), watch)
        found = sum("called a synchronizing" in str(one.message) for one in caught)
        return self._count("waits for the device in a step", found, most=0)

    def short_of_memory(self) -> Iterator[Figure]:
        """With half the memory that it takes when there is plenty."""
        roomy, tight = self.learner(), self.learner()
        torch.cuda.reset_peak_memory_stats()
        self._scores(roomy)
        gc.collect()
        torch.cuda.empty_cache()
        torch.cuda.reset_accumulated_memory_stats()
        needed = torch.cuda.max_memory_allocated() - torch.cuda.memory_allocated()
        limit = torch.cuda.memory_reserved() + needed / 2
        torch.cuda.set_per_process_memory_fraction(limit / torch.cuda.mem_get_info()[1])
        try:
            scores = self._scores(tight)
        finally:
            torch.cuda.set_per_process_memory_fraction(1.0)
        yield self._apart("short of memory", scores)
        yield self._count("allocations refused", torch.cuda.memory_stats()["num_ooms"], least=1)

    def _scores(
        self, learner: Learner, progress: Progress = quiet, checkpoints: Path | None = None
    ) -> np.ndarray:
        """Learn the tasks that are left, the second under `progress`, and score every photo."""
        if not learner.lessons:
            learner.learn(self.tasks[0], calibrate=False)
        learner.learn(self.tasks[1], progress, checkpoints, calibrate=False)
        return np.concatenate([scored.scores for scored in learner.score(self.photos)])

    def _apart(self, how: str, scores: np.ndarray) -> Figure:
        return _apart(f"{self.title} {how}: scores apart", scores, self.expected)

    def _count(self, what: str, count: int, **bound: Any) -> Figure:
        return Figure(f"{self.title}: {what}", count, "", **bound)

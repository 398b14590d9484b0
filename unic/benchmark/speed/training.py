"""Gradient steps against the plain loop.

The task brings known cultivars to a model of two tasks, so that Unic's ACA pass and FACET's
consistency loss both run. Our rate includes decoding the photos and computing their queries.
"""

import copy
from collections.abc import Iterator, Sequence
from dataclasses import replace
from statistics import harmonic_mean

import torch
from timm import create_model

from unic.batches import TrainingSet
from unic.benchmark import methods
from unic.benchmark.speed.bench import Bench, Figure, seconds
from unic.benchmark.speed.plain import plain_rate
from unic.benchmark.speed.pretence import EACH, pretend
from unic.learners.tuning import TuningLearner
from unic.progress import quiet
from unic.task import Photo
from unic.training import Run

GAINS = {"unic-hybrid": 1.2, "unic-paper": 1.2, "facet-hybrid": 1.0}


def on_this_device(bench: Bench) -> Iterator[Figure]:
    photos = bench.photos("training", bench.count(32, least=8), each=4)[: 4 * EACH]
    for name, gain in GAINS.items():
        ours, plain = _rates(bench.learner(name, quality="plain"), photos)
        yield _gain(f"Training `{name}`", ours, plain, gain)


def at_the_papers_recipe(bench: Bench) -> Iterator[Figure]:
    """On a ViT-B/16 of random weights, which are as slow as any."""
    count = bench.count(320, least=8)
    photos = bench.photos("paper", count, each=-(-count // EACH))
    recipe = methods.settings_for(methods.METHODS["unic-paper"], "paper", {})
    if "backbone" not in bench.settings:
        recipe["backbone"] = create_model("vit_base_patch16_224", num_classes=0)
    learner = bench.learner("unic-paper", **recipe, compile=True)
    torch.compiler.reset()  # Or what the checks compiled would count towards torch's limit.
    if cuda := torch.cuda.is_available():
        torch.cuda.reset_peak_memory_stats()
    ours, plain = _rates(learner, photos)
    yield _gain("Training `unic-paper` at the paper's recipe", ours, plain, 3)
    yield Figure("Its rate", ours, "photos/s", "the target is an H100's", least=800)
    if cuda:
        peak = torch.cuda.max_memory_reserved() / 1e9
        yield Figure("Its GPU memory", peak, "GB", "or the plain loop's, if greater", most=8)


def _rates(learner: TuningLearner, photos: Sequence[Photo]) -> tuple[float, float]:
    """Photos a second: ours, and the plain loop's just before and just after."""
    pretend(learner, tasks=2)
    settings, labels = learner.settings, [learner.labels[photo.cultivar] for photo in photos]
    run = Run(settings.epochs, settings.batch_size, 0, quiet, None, settings.mixed_precision)
    run = replace(run, compile=settings.compile)
    brief = replace(run, epochs=min(2, run.epochs))

    def ours(run: Run) -> None:
        copy.copy(learner).tune(TrainingSet(learner.encoder, photos, labels, quiet), run)

    ours(replace(run, epochs=1))  # Loads the kernels, and compiles if it is to.
    before = plain_rate(copy.copy(learner), photos, brief)
    rate = run.epochs * len(photos) / seconds(lambda: ours(run))
    return rate, harmonic_mean([before, plain_rate(copy.copy(learner), photos, brief)])


def _gain(work: str, ours: float, plain: float, least: float) -> Figure:
    detail = f"{ours:.1f} photos/s; the plain loop {plain:.1f}"
    return Figure(work, ours / plain, "×", detail, least=least)

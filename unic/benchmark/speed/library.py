"""The library's own work: reading sheets, finding leaves, gradient steps, and scoring."""

import time
import uuid
from collections.abc import Iterator
from dataclasses import replace
from functools import partial
from statistics import median
from typing import Any

import torch
from openpyxl import Workbook
from timm import create_model

from unic.benchmark import methods
from unic.benchmark.datasets import Dataset, Splitter, read_dataset
from unic.benchmark.speed.bench import SMALLEST, Bench, Figure, interleaved, seconds
from unic.evaluation.holdout import top1
from unic.files.photos import find_photos
from unic.intake import read_labels
from unic.learners.base import Learner
from unic.leaves.cutouts import cut_out
from unic.progress import Step
from unic.task import Photo, Task


def reading_a_sheet(bench: Bench) -> Iterator[Figure]:
    book, rows = Workbook(), bench.count(1000)
    sheet, clean, formatted = book.worksheets[0], bench.folder / "a.xlsx", bench.folder / "b.xlsx"
    for row in [("file", "cultivar"), *((f"{n}.jpg", f"Line {n // 10}") for n in range(rows))]:
        sheet.append(row)
    book.save(clean)
    for number in range(1, rows + 2):
        sheet[f"XFD{number}"].number_format = "0.0"
    book.save(formatted)
    far, near = interleaved((partial(read_labels, one) for one in (formatted, clean)), 5)
    work = f"A sheet of {rows:,} rows with a formatted column XFD, against a clean one"
    yield Figure(work, far / near, "×", f"{1000 * far:.0f} ms; {1000 * near:.0f} ms", most=2)


def against_finetuning(bench: Bench) -> Iterator[Figure]:
    """Generated leaves can be timed, but say nothing of accuracy."""
    if bench.real_leaves:
        data = Splitter(bench.settings).tested(read_dataset(bench.real_leaves))
        data = data.thinned(bench.count(40), seed=0)[0]
    else:
        data = Dataset(bench.photos("tuned", bench.count(100, least=4), bench.count(20, 2)), [])

    def teach(name: str, **recipe: Any) -> tuple[float, str]:
        learner = bench.learner(name, quality="quick", holdout=0, **recipe)
        taken = seconds(partial(learner.learn, Task(data.train), calibrate=False))
        right = f", {sum(top1(learner, data.test))} of {len(data.test)} right" if data.test else ""
        return taken, f"{taken:.0f} s{right}"

    ours, said = teach("instant")
    for size, epochs in ((112, 6), (224, 20)):  # Its defaults on a CPU, and on CUDA at `quick`.
        theirs, detail = teach("finetune", image_size=size, epochs=epochs)
        work = (
            f"Teaching {len(data.train)} photos, against `finetune` at {size} px, {epochs} epochs"
        )
        yield Figure(work, ours / theirs, "×", f"{said}; {detail}", most=0.1)


def finding(bench: Bench) -> Iterator[Figure]:
    generated = (photo.path for photo in bench.photos("medium", bench.count(12), 1, megapixels=3))
    paths = find_photos(bench.real_photos) if bench.real_photos else list(generated)
    encoder = bench.learner("instant").encoder
    cuts = [partial(cut_out, p, encoder.size, encoder.outliner.finder(Photo(p))) for p in paths]
    times = interleaved(cuts, bench.count(3))
    detail = f"the median of {len(times)} photos; the slowest {1000 * max(times):.0f} ms"
    yield Figure("Decoding a photo and cutting out its leaves", 1000 * median(times), "ms", detail)


def training(bench: Bench) -> Iterator[Figure]:
    for name in ("unic-hybrid", "unic-paper", "facet-hybrid"):
        yield _training(bench, name, bench.count(32, least=8), quality="plain", epochs=3)


def at_the_papers_recipe(bench: Bench) -> Iterator[Figure]:
    """On a ViT-B/16 of random weights, which are as slow as any."""
    recipe = methods.settings_for(methods.METHODS["unic-paper"], "paper", {})
    recipe |= {"epochs": 10, "compile": True}
    if "backbone" not in bench.settings:
        recipe["backbone"] = create_model("vit_base_patch16_224", num_classes=0)
    torch.compiler.reset()  # Or what the checks compiled would count towards torch's limit.
    rate = _training(bench, "unic-paper", bench.count(320, least=8), **recipe)
    yield replace(rate, work=f"{rate.work} at the paper's recipe", least=800)
    if torch.cuda.is_available():
        yield Figure("Its GPU memory", torch.cuda.max_memory_reserved() / 1e9, "GB", most=8)


def _training(bench: Bench, name: str, count: int, **recipe: Any) -> Figure:
    """A second task, so that Unic's ACA pass and FACET's consistency loss both run."""
    photos = bench.photos(f"training-{count}", 2 * count, each=count // 2)

    def rate(**changes: Any) -> float:
        learner, epochs = bench.learner(name, **recipe | changes | {"holdout": 0}), []

        def note(step: Step) -> None:
            epochs.extend([] if step.loss is None else [time.perf_counter()])

        learner.learn(Task(photos[: count : count // 4]), calibrate=False)
        learner.learn(Task(photos[count:]), note, calibrate=False)
        return count * (len(epochs) - 1) / (epochs[-1] - epochs[0])  # The first one warms up.

    plain = rate(mixed_precision=False, compile=False)
    return Figure(f"Training `{name}`", rate(), "photos/s", f"{plain:.1f} in eager fp32")


def scoring(bench: Bench) -> Iterator[Figure]:
    """The images are small, which saves hours and leaves the model's size as it is."""
    tasks, each = bench.count(200, least=2), 10
    photos = bench.photos("one-each", tasks * each, each=1, megapixels=0.004)
    brief = SMALLEST | {"quality": "plain", "epochs": 1, "alignment_epochs": 0}

    def identify(learner: Learner) -> None:
        next(learner.score([Photo(photos[0].path, checksum=uuid.uuid4().hex)]))  # Never cached.

    for name in ("instant", "unic-hybrid", "unic-paper", "facet-hybrid", "facet-paper"):
        small, large = bench.learner(name, **brief), bench.learner(name, **brief)
        for learner, count in ((small, 2), (large, tasks)):
            for start in range(0, count * each, each):
                learner.learn(Task(photos[start : start + each]), calibrate=False)
        few, many = interleaved((partial(identify, one) for one in (small, large)), bench.count(11))
        work = f"Scoring with `{name}` at {tasks * each:,} cultivars and {tasks} tasks"
        detail = f"{1000 * many:.0f} ms; {1000 * few:.0f} ms at {2 * each} and 2"
        yield Figure(work, 1000 * (many - few), "ms more", detail)

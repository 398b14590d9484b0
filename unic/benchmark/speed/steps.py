"""What the gradient loop adds to the arithmetic that no method can avoid."""

import time
from collections.abc import Callable, Iterator
from statistics import median
from typing import Any

import torch
from timm import create_model

from unic.backbone.devices import CPU, half_precision
from unic.benchmark.rivals.dualprompt import DualPrompt
from unic.benchmark.speed.bench import Bench, Figure
from unic.progress import Step
from unic.task import Task

NETWORK = "vit_base_patch16_224"  # Of random weights, which are as slow as any.
BATCH, STEPS = 16, 6
WARMING = 1  # steps, which do not count


def against_timm(bench: Bench) -> Iterator[Figure]:
    """On the CPU, in fp32 and in the half precision that it has, if any."""
    for dtype in dict.fromkeys([None, half_precision(CPU)]):
        yield _steady_step(bench, dtype)


def _steady_step(bench: Bench, dtype: torch.dtype | None) -> Figure:
    """A real run, with one batch to an epoch, which makes way for timm after every step.

    So a step of ours includes drawing its batch, the loss, Adam, and the checks and the checkpoint
    that end an epoch.
    """
    batch, steps = bench.count(BATCH, least=2), WARMING + STEPS
    side = int(bench.settings.get("image_size", 224))
    vit = create_model(NETWORK, num_classes=0, img_size=side)
    bare = _bare_step(vit, torch.rand(batch, 3, side, side), dtype)
    ours: list[float] = []
    timms: list[float] = []
    resumed = time.process_time()

    def take_turns(step: Step) -> None:
        nonlocal resumed
        if step.loss is not None:
            paused = time.process_time()
            ours.append(paused - resumed)
            bare()
            resumed = time.process_time()
            timms.append(resumed - paused)

    learner = DualPrompt.create(
        device=CPU,
        backbone=vit,
        image_size=side,
        quality="plain",
        scales="paper",
        holdout=0,
        epochs=steps,
        batch_size=batch,
        mixed_precision=dtype is not None,
    )
    task = Task(bench.photos("steps", batch, each=batch // 2))
    precision = str(dtype or torch.float32).removeprefix("torch.")
    learner.learn(task, take_turns, bench.folder / f"epochs-{precision}", calibrate=False)
    ours, timms = ours[WARMING:], timms[WARMING:]
    ratios = [one / other for one, other in zip(ours, timms, strict=True)]
    work = f"A step of `dualprompt` on {batch} photos in {precision}, against timm's bare one"
    detail = (
        f"{median(ours):.2f} s of processor time; {median(timms):.2f} s; "
        f"{len(ratios)} pairs from {min(ratios):.2f} to {max(ratios):.2f}"
    )
    return Figure(work, median(ratios), "×", detail, most=1.05)


def _bare_step(vit: Any, images: torch.Tensor, dtype: torch.dtype | None) -> Callable[[], None]:
    """Forward, and backward to the CLS token alone: through every block, and to no weight."""
    vit.eval().requires_grad_(False).cls_token.requires_grad_()

    def step() -> None:
        with torch.autocast("cpu", dtype, enabled=dtype is not None):
            loss = vit(images).square().mean()
        loss.backward()

    return step

"""The one gradient loop: any device, any number of processes, a checkpoint each epoch."""

import math
import warnings
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from pathlib import Path

import torch
from safetensors import SafetensorError
from safetensors.torch import load, save
from torch import Tensor, nn
from torch.nn.parallel import DistributedDataParallel

from unic.backbone.devices import TURN, half_precision, is_out_of_memory, place
from unic.backbone.vit import Backbone, Output
from unic.encoder.encoder import OUT_OF_MEMORY
from unic.errors import UnicError
from unic.files.staging import staged
from unic.progress import Progress, Step
from unic.training.batches import Batch, TrainingSet

COMPILE_FROM = 10_000
"""Steps. Compiling takes about a minute, and saves milliseconds a step."""


class Objective(nn.Module):
    """What one task trains. `forward` takes a `Batch` and returns its mean loss."""

    def __init__(self, backbone: Backbone) -> None:
        super().__init__()
        # Not a submodule: it is neither trained nor saved.
        self.vit: Callable[..., Output] = backbone.__call__

    def after_step(self) -> None:
        """Called after each update of the parameters."""


@dataclass(frozen=True)
class Run:
    """One pass of the loop: how long it is, whom it tells, and where it can be resumed from."""

    epochs: int
    batch_size: int
    seed: int
    progress: Progress
    checkpoint: Path | None = None
    mixed_precision: bool = True
    compile: bool | None = None  # None: where it pays.

    def steps(self, data: TrainingSet) -> int:
        return self.epochs * math.ceil(len(data) / self.batch_size)

    def compiles(self, data: TrainingSet) -> bool:
        pays = data.device.type == "cuda" and self.steps(data) >= COMPILE_FROM
        return pays if self.compile is None else self.compile


def train(
    objective: Objective,
    optimizer: torch.optim.Optimizer,
    data: TrainingSet,
    run: Run,
    final_rate: float = 0.0,
    clip: float | None = None,
) -> None:
    """Train under a cosine schedule that ends at `final_rate` times the starting rates.

    Every random draw follows from the seed and the epoch, so a resumed run repeats the steps
    that an uninterrupted one would have taken.
    """
    stepper = _Stepper(
        objective, optimizer, data.device, clip=clip, mixed_precision=run.mixed_precision
    )
    if run.compiles(data):
        objective.vit = partial(objective.vit, compiled=True)
    rates = [group["lr"] for group in optimizer.param_groups]
    total = run.steps(data)
    per_epoch = total // run.epochs
    for epoch in range(_resume(run.checkpoint, objective, optimizer), run.epochs):
        losses = []
        batches = data.epoch(run.batch_size, seed=run.seed * 100_003 + epoch)
        for step, batch in enumerate(batches, start=epoch * per_epoch):
            run.progress(Step("Training", step, total, epoch=epoch + 1, epochs=run.epochs))
            remaining = (1 + math.cos(math.pi * step / total)) / 2  # from 1 to 0
            factor = final_rate + (1 - final_rate) * remaining
            for group, rate in zip(optimizer.param_groups, rates, strict=True):
                group["lr"] = rate * factor
            with TURN:
                losses.append(stepper.step(batch))
        loss = torch.stack(losses).mean().item()  # No step waits for the device.
        # The last step can ruin the parameters after its loss was taken.
        if not (math.isfinite(loss) and all(p.isfinite().all() for p in objective.parameters())):
            raise UnicError(
                f"Training failed in epoch {epoch + 1}: the loss is no longer a number. "
                "Lower learning_rate, or use the method instant."
            )
        if run.checkpoint and place()[0] == 0:
            _save(run.checkpoint, epoch + 1, objective, optimizer)
        run.progress(Step("Training", (epoch + 1) * per_epoch, total, loss, epoch + 1, run.epochs))


class _Stepper:
    """One update, in as many parts as the device's memory requires."""

    def __init__(
        self,
        objective: Objective,
        optimizer: torch.optim.Optimizer,
        device: torch.device,
        *,
        clip: float | None,
        mixed_precision: bool,
    ) -> None:
        self.objective = objective.to(device)
        self.optimizer = optimizer
        self.clip = clip
        self.model: nn.Module = objective
        if place()[1] > 1:
            self.model = DistributedDataParallel(objective, find_unused_parameters=True)
        dtype = half_precision(device) if mixed_precision else None
        self.autocast = partial(torch.autocast, device.type, dtype, enabled=dtype is not None)
        self.scaler = torch.amp.GradScaler("cuda", enabled=dtype == torch.float16)
        self.parts = 1
        self.eager = objective.vit

    def step(self, batch: Batch) -> Tensor:
        while True:
            self.optimizer.zero_grad()
            try:
                loss = self._accumulate(batch)
                break
            except Exception as error:
                self._recover(error, batch)
        if self.clip:
            self.scaler.unscale_(self.optimizer)
            nn.utils.clip_grad_norm_(self.objective.parameters(), self.clip)
        self.scaler.step(self.optimizer)
        self.scaler.update()
        self.objective.after_step()
        return loss

    def _recover(self, error: Exception, batch: Batch) -> None:
        """Make the step easier, or raise if nothing would help."""
        if is_out_of_memory(error):
            if self.parts >= len(batch):
                raise UnicError(OUT_OF_MEMORY) from None
            self.parts *= 2
        elif self.objective.vit is not self.eager:
            warnings.warn(f"Training goes on without torch.compile: {error}", stacklevel=1)
            self.objective.vit = self.eager
        else:
            raise error

    def _accumulate(self, batch: Batch) -> Tensor:
        rank, processes = place()
        losses = []
        for part in range(min(self.parts, len(batch))):
            mine = batch[part * processes + rank :: self.parts * processes]
            share = processes * len(mine) / len(batch)
            # Uncached, or a weight first cast under no_grad would get no gradient afterwards.
            with self.autocast(cache_enabled=False):
                # A process with no photo left must still join in the averaging of gradients.
                loss = share * self.model(mine if len(mine) else batch[:1])
            self.scaler.scale(loss).backward()
            losses.append(loss.detach())
        return torch.stack(losses).sum()


def _save(path: Path, epochs: int, objective: Objective, optimizer: torch.optim.Optimizer) -> None:
    tensors = {f"objective/{name}": value for name, value in objective.state_dict().items()}
    for index, moments in optimizer.state_dict()["state"].items():
        tensors |= {f"optimizer/{index}/{name}": value for name, value in moments.items()}
    tensors["epochs"] = torch.tensor(epochs)
    with staged(path) as draft:
        draft.write_bytes(save({name: value.cpu().contiguous() for name, value in tensors.items()}))


def _resume(path: Path | None, objective: Objective, optimizer: torch.optim.Optimizer) -> int:
    """Load the checkpoint if there is one, and return how many epochs it has done."""
    if not path or not path.exists():
        return 0
    try:
        tensors = load(path.read_bytes())
    except SafetensorError:  # Starting again gives the same model.
        return 0
    objective.load_state_dict({key: tensors[f"objective/{key}"] for key in objective.state_dict()})
    state: dict[int, dict[str, Tensor]] = {}
    for key, value in tensors.items():
        if key.startswith("optimizer/"):
            _, index, name = key.split("/")
            state.setdefault(int(index), {})[name] = value
    optimizer.load_state_dict(optimizer.state_dict() | {"state": state})
    return int(tensors["epochs"])

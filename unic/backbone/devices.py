"""Where the arithmetic runs: the best device here, and this process's place among several."""

import copy
import os
import threading
import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cache
from typing import TypeVar

import torch
import torch.distributed as dist

from unic.errors import UnicError

T = TypeVar("T")
Network = TypeVar("Network", bound=torch.nn.Module)
Device = str | torch.device | None
CPU = torch.device("cpu")
MOST_IMAGES = 128  # of 224 pixels, in a batch on CUDA
IMAGE_BYTES = 32 * 2**20  # what the networks need for one, with room to spare

TURN = threading.RLock()
"""Held for work on the device. Two threads that use Apple's GPU at once can abort the process."""

faults: dict[torch.device, str] = {}
"""Why each device that this process has given up on could not be used."""


def choose(wanted: Device = None) -> torch.device:
    """The device that is asked for, here or by UNIC_DEVICE, or the best. The CPU if it fails."""
    name = str(wanted or os.environ.get("UNIC_DEVICE") or "auto").strip().lower()
    device = _best() if name == "auto" else _parse(name)
    if device.type != "cpu" and device not in faults:
        _try(device)
    return CPU if device in faults else device


def give_up(device: torch.device, error: Exception) -> None:
    """Use the CPU in its place from now on, and say so."""
    reason = str(error).strip().partition("\n")[0].rstrip(".")
    faults[device] = f"The device {device} cannot be used ({reason}), so the CPU is used."
    warnings.warn(faults[device], stacklevel=2)


def _best() -> torch.device:
    if torch.cuda.is_available():
        return torch.device("cuda")
    return torch.device("mps" if torch.backends.mps.is_available() else "cpu")


def _parse(name: str) -> torch.device:
    try:
        return torch.device(name)
    except RuntimeError:
        raise UnicError(
            f"There is no device {name!r}. Give auto, cpu, mps, cuda or a card such as cuda:1, in "
            "UNIC_DEVICE or as `device`."
        ) from None


@cache
def _try(device: torch.device) -> None:
    """torch lists a card even if it has no kernels for it."""
    try:
        with TURN:
            ones = torch.ones(2, 2, device=device)
            (ones @ ones).sum().item()
    except Exception as error:  # Each backend has exceptions of its own.
        give_up(device, error)


@contextmanager
def exactly() -> Iterator[None]:
    """A turn on the device in full fp32. TF32 would make cached features depend on the card."""
    cudnn = torch.backends.cudnn
    with TURN, cudnn.flags(cudnn.enabled, cudnn.benchmark, allow_tf32=False):
        yield


def describe(device: torch.device) -> str:
    if device.type == "cuda":
        return f"{torch.cuda.get_device_name(device)} (GPU)"
    threads = torch.get_num_threads()
    return "Apple GPU" if device.type == "mps" else f"CPU, {threads} thread{'s' * (threads > 1)}"


def batch_size(device: torch.device, side: int) -> int:
    """How many images of `side` pixels the frozen networks should see at once.

    A CPU is quickest while the tokens stay in its cache, and is then soon cancelled too. Apple's
    GPU, and a card under Windows, swap where they should refuse, so no error would halve a batch.
    """
    images = {"mps": 16}.get(device.type, 4)
    if device.type == "cuda":
        images = min(MOST_IMAGES, _free_memory(device) // 2 // IMAGE_BYTES)
    return max(1, images * 224**2 // side**2)


def _free_memory(device: torch.device) -> int:
    free, _ = torch.cuda.mem_get_info(device)
    return free + torch.cuda.memory_reserved(device) - torch.cuda.memory_allocated(device)


def placed(network: Network, device: torch.device) -> Network:
    """On the device, or on the CPU if that fails.

    A copy is moved, since a device that has failed may not give back what it was sent.
    """
    if device.type == "cpu":
        return network
    try:
        with TURN:
            return copy.deepcopy(network).to(device)
    except RuntimeError as error:
        give_up(device, error)
        return network.cpu()


def half_precision(device: torch.device) -> torch.dtype | None:
    """The 16-bit type that this device multiplies faster than fp32, if it has one."""
    if device.type == "cuda":
        native = torch.cuda.is_bf16_supported(including_emulation=False)
        return torch.bfloat16 if native else torch.float16
    if device.type == "cpu" and torch.cpu._is_avx512_bf16_supported():
        return torch.bfloat16
    return None


def send(tensor: torch.Tensor, device: torch.device) -> torch.Tensor:
    """Copy to the device without waiting for the work that is queued on it."""
    if device.type == "cuda":
        return tensor.pin_memory().to(device, non_blocking=True)
    return tensor.to(device)


def is_out_of_memory(error: Exception) -> bool:
    """Only torch's own CUDA allocator has an exception for it."""
    signs = "out of memory", "_ALLOC_FAILED"
    return isinstance(error, torch.OutOfMemoryError) or any(sign in str(error) for sign in signs)


def place() -> tuple[int, int]:
    """This process's rank, and how many processes share the work under `torchrun`."""
    if dist.is_available() and dist.is_initialized():
        return dist.get_rank(), dist.get_world_size()
    return 0, 1


def gather(part: T) -> list[T]:
    """Every process's `part`, in rank order."""
    parts = [part] * place()[1]
    if len(parts) > 1:
        dist.all_gather_object(parts, part)
    return parts

"""Where the arithmetic runs: the best device here, and this process's place among several."""

from typing import TypeVar

import torch
import torch.distributed as dist

T = TypeVar("T")


def best_device() -> torch.device:
    if torch.cuda.is_available():
        return torch.device("cuda", torch.cuda.current_device())
    return torch.device("mps" if torch.backends.mps.is_available() else "cpu")


def describe(device: torch.device) -> str:
    if device.type == "cuda":
        return f"{torch.cuda.get_device_name(device)} (GPU)"
    threads = torch.get_num_threads()
    return "Apple GPU" if device.type == "mps" else f"CPU, {threads} thread{'s' * (threads > 1)}"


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
    """MPS has no exception of its own for it."""
    return isinstance(error, torch.OutOfMemoryError) or "MPS backend out of memory" in str(error)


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

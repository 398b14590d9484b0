"""A second device for a computer that has none. It computes on the CPU, and is as strict as a GPU.

It refuses to mix devices, as CUDA does. As Apple's GPU does, it refuses float64, and adaptive
pooling between sizes that do not divide (pytorch issue 96056). Registering it lasts as long as the
process, so give it one of its own.
"""

from contextlib import contextmanager

import torch
import torch.nn.functional as F
from torch.overrides import TorchFunctionMode
from torch.utils._python_dispatch import TorchDispatchMode, return_and_correct_aliasing
from torch.utils._pytree import tree_leaves, tree_map
from torch.utils.backend_registration import _setup_privateuseone_for_python_backend

NAME = "standin"
aten = torch.ops.aten
# These cross from one device to the other, or take their indices from the CPU.
CROSSING = aten._to_copy, aten.copy_
INDEXING = aten.index, aten.index_put, aten.index_put_, aten._index_put_impl_


class Elsewhere(torch.Tensor):
    __torch_function__ = torch._C._disabled_torch_function_impl

    @staticmethod
    def __new__(cls, held):
        if held.dtype == torch.float64:
            raise TypeError(f"{NAME} has no float64")
        tensor = torch.Tensor._make_wrapper_subclass(
            cls, held.shape, held.stride(), held.storage_offset(), dtype=held.dtype, device=NAME
        )
        tensor.held = held
        return tensor

    @classmethod
    def __torch_dispatch__(cls, function, types, arguments=(), named=None):
        return _compute(function, arguments, named or {})

    def __deepcopy__(self, memo):
        twin = self.detach().clone().requires_grad_(self.requires_grad)
        vars(twin).update(vars(self) | {"held": twin.held})
        return memo.setdefault(id(self), twin)


def _compute(function, arguments, named):
    tensors = [one for one in tree_leaves((arguments, named)) if isinstance(one, torch.Tensor)]
    there = [isinstance(one, Elsewhere) for one in tensors]
    target = named.get("device") and torch.device(named["device"]).type
    if not any(there) and target != NAME:
        return function(*arguments, **named)
    packet = function.overloadpacket
    excused = packet in CROSSING or (packet in INDEXING and there[0])
    if not excused and any(type(one) is torch.Tensor and one.dim() for one in tensors):
        raise RuntimeError(f"{function} found tensors on both {NAME} and cpu")
    plain, plain_named = tree_map(lambda one: getattr(one, "held", one), (arguments, named))
    result = function(*plain, **plain_named | ({"device": "cpu"} if target else {}))
    if target == "cpu" or (packet is aten.copy_ and not there[0]):
        return result
    wrapped = tree_map(lambda x: Elsewhere(x) if isinstance(x, torch.Tensor) else x, result)
    return (
        return_and_correct_aliasing(function, arguments, named, wrapped) if any(there) else wrapped
    )


class _Operations(TorchDispatchMode):
    def __torch_dispatch__(self, function, types, arguments=(), named=None):
        return _compute(function, arguments, named or {})


class _Functions(TorchFunctionMode):
    """For what never reaches the dispatcher, and what has a kernel only for a real device."""

    def __torch_function__(self, function, types, arguments=(), named=None):
        named = dict(named or {})
        if function is torch.tensor and (device := named.pop("device", None)):
            return torch.tensor(*arguments, **named).to(device)
        if function is F.adaptive_avg_pool2d and isinstance(arguments[0], Elsewhere):
            smaller, larger = sorted([arguments[0].shape[-1], arguments[1]])
            if larger % smaller:
                raise RuntimeError(f"{NAME} cannot pool between {smaller} and {larger}")
        if function is torch.conv2d and isinstance(arguments[0], Elsewhere):
            assert isinstance(arguments[1], Elsewhere)
            moved = tree_map(
                lambda x: x.cpu() if isinstance(x, Elsewhere) else x, (arguments, named)
            )
            return function(*moved[0], **moved[1]).to(NAME)
        return function(*arguments, **named)


@contextmanager
def stand_in():
    _setup_privateuseone_for_python_backend(NAME)
    getattr(torch, NAME).get_amp_supported_dtype = lambda: [torch.float16]
    with _Functions(), _Operations(), torch.autograd.set_multithreading_enabled(False):
        yield NAME

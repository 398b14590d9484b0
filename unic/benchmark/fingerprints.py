"""A hash of the code behind a result, so that a changed method never gets its old figures."""

import hashlib
import pickle
import sys
import sysconfig
import uuid
from collections.abc import Iterator
from functools import cache, cached_property
from pathlib import Path
from types import CodeType, FunctionType, ModuleType

_OURS = Path(__file__).parents[1]
_LIBRARIES = [_OURS, *(Path(sysconfig.get_path(name)) for name in ("stdlib", "purelib"))]


def fingerprint(learner: type) -> str:
    """Of all our source, and of what a class of the user's is made of and refers to."""
    digest = hashlib.sha256(_our_source())
    if file := getattr(sys.modules.get(learner.__module__), "__file__", None):
        digest.update(Path(file).read_bytes())  # It may be an installed package's.
    for part in _parts(learner, {}):
        digest.update(part)
    return digest.hexdigest()[:16]


@cache  # What was imported does not change with the files.
def _our_source() -> bytes:
    return b"".join(path.read_bytes() for path in sorted(_OURS.rglob("*.py")))


def _parts(thing: object, met: dict[int, object]) -> Iterator[bytes]:
    """Taken from the objects themselves, since a notebook's code is in no file."""
    if isinstance(thing, type | FunctionType | ModuleType):
        yield thing.__name__.encode()
        if id(thing) in met:
            return
        if _is_library(thing):  # Its decorator may hold a function of the user's.
            yield from _parts(vars(thing).get("__wrapped__"), met)
            return
        met[id(thing)] = thing
    if (members := _members(thing)) is not None:
        yield from (part for member in members for part in _parts(member, met))
        return
    try:
        yield pickle.dumps(thing)
    except Exception:  # What cannot be compared counts as changed.
        yield uuid.uuid4().bytes


def _members(thing: object) -> list[object] | None:
    match thing:
        case type() | ModuleType():
            hidden = "_abc_impl", "__dataclass_fields__", "__dataclass_params__"
            own = {
                name: value
                for name, value in vars(thing).items()
                if name not in hidden and (callable(value) or not name.startswith("__"))
            }
            return [*getattr(thing, "__bases__", ()), own]
        case FunctionType():
            used = [thing.__globals__.get(name) for name in _names(thing.__code__)]
            enclosed = [cell.cell_contents for cell in thing.__closure__ or ()]
            return [thing.__code__, thing.__defaults__, thing.__kwdefaults__, used, enclosed]
        case CodeType():
            return [thing.co_code, thing.co_names, thing.co_consts]
        case staticmethod() | classmethod():
            return [thing.__func__]
        case property():
            return [thing.fget]
        case cached_property():
            return [thing.func]
        case dict():
            return [*thing, *thing.values()]
        case list() | tuple():
            return list(thing)
        case set() | frozenset():
            return sorted(thing, key=repr)
    if hasattr(thing, "__wrapped__"):
        return [thing.__wrapped__]
    if _is_library(type(thing)) or not hasattr(thing, "__dict__"):
        return None
    return [type(thing), vars(thing)]


def _names(code: CodeType) -> list[str]:
    inner = (one for one in code.co_consts if isinstance(one, CodeType))
    return [*code.co_names, *(name for one in inner for name in _names(one))]


def _is_library(thing: type | FunctionType | ModuleType) -> bool:
    module = thing if isinstance(thing, ModuleType) else sys.modules.get(thing.__module__)
    if file := getattr(module, "__file__", None):
        return any(map(Path(file).is_relative_to, _LIBRARIES))
    return getattr(module, "__name__", "") in sys.builtin_module_names

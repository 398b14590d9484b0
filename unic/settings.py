"""Settings: frozen dataclasses that are filled, and checked, from names and values or text."""

import dataclasses
import typing
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any, Literal, Self

from unic.errors import UnicError

_TRUTH = {"true": True, "on": True, "yes": True, "false": False, "off": False, "no": False}


def between(low: float, high: float, *, default: Any) -> Any:
    """A numeric setting with inclusive bounds."""
    return dataclasses.field(default=default, metadata={"bounds": (low, high)})


@dataclass(frozen=True)
class Settings:
    """What every learner can be told. None means that the value follows from the others."""

    backbone: str = "dinov2-small"
    quality: Literal["plain", "quick", "thorough"] | None = None
    image_size: int | None = between(16, 1024, default=None)
    find_leaves: bool | None = None
    shrinkage: float = between(0.001, 100, default=0.3)

    @classmethod
    def parse(cls, values: Mapping[str, object]) -> Self:
        fields = {field.name: field for field in dataclasses.fields(cls)}
        hints = typing.get_type_hints(cls)
        parsed = {}
        for name, value in values.items():
            if name not in fields:
                raise UnicError(f"There is no setting {name!r}. There are: {', '.join(fields)}.")
            parsed[name] = _convert(name, value, hints[name])
            bounds = fields[name].metadata.get("bounds")
            if bounds and parsed[name] is not None and not bounds[0] <= parsed[name] <= bounds[1]:
                raise UnicError(f"{name} must be from {bounds[0]} to {bounds[1]}, not {value}.")
        return cls(**parsed)

    def resolve(self, gpu: bool) -> Self:
        """Fill in the preprocessing that was left open, to suit the device."""
        quality = self.quality or ("thorough" if gpu else "quick")
        return dataclasses.replace(
            self,
            quality=quality,
            image_size=self.image_size or (448 if quality == "thorough" else 224),
            find_leaves=quality != "plain" if self.find_leaves is None else self.find_leaves,
        )


def assignments(texts: list[str] | None) -> dict[str, str]:
    """`KEY=VALUE` arguments as a mapping."""
    for text in texts or []:
        if "=" not in text:
            raise UnicError(f"Write settings as KEY=VALUE, such as epochs=6, not {text!r}.")
    return {key.strip(): value.strip() for key, value in (t.split("=", 1) for t in texts or [])}


def _convert(name: str, value: object, hint: Any) -> Any:
    if type(None) in typing.get_args(hint):
        if value is None or value == "auto":
            return None
        hint = typing.get_args(hint)[0]
    text = str(value)
    if typing.get_origin(hint) is Literal or hint is bool:
        choices = _TRUTH if hint is bool else {choice: choice for choice in typing.get_args(hint)}
        if text.lower() not in choices:
            raise UnicError(f"{name} must be one of {', '.join(choices)}, not {text!r}.")
        return choices[text.lower()]
    try:
        return hint(text)
    except ValueError:
        kind = "a whole number" if hint is int else "a number"
        raise UnicError(f"{name} must be {kind}, not {text!r}.") from None

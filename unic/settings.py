"""Settings: frozen dataclasses that are filled, and checked, from names and values or text."""

import dataclasses
import typing
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any, Final, Literal, Self

from unic.errors import UnicError

PREPROCESSING = 3
"""The newest way from a photo to its features. Every earlier one stays, for its models."""
COMPANION: Final = "convnext-tiny"


def between(low: float, high: float, *, default: Any) -> Any:
    """A numeric setting with inclusive bounds."""
    return dataclasses.field(default=default, metadata={"ge": low, "le": high})


@dataclass(frozen=True)
class Settings:
    """What every learner can be told. None means that the value follows from the others."""

    backbone: str = "dinov2-small"
    quality: Literal["plain", "quick", "thorough"] | None = None
    image_size: int | None = between(16, 1024, default=None)
    find_leaves: bool | None = None
    shrinkage: float = between(0.001, 100, default=0.3)
    preprocessing: int | None = between(1, PREPROCESSING, default=None)
    features: Literal["experts", "depths"] | None = None
    companion: Literal["convnext-tiny", "none"] | None = None  # The experts' second network.

    @property
    def takes_experts(self) -> bool:
        """Whether the method can do without the frozen CLS token, which the experts lack."""
        return False

    @classmethod
    def parse(cls, values: Mapping[str, object]) -> Self:
        from pydantic import TypeAdapter, ValidationError

        known, hints = [field.name for field in dataclasses.fields(cls)], typing.get_type_hints(cls)
        for name in values.keys() - set(known):
            raise UnicError(f"There is no setting {name!r}. There are: {', '.join(known)}.")
        given = {name: _as_typed(value, hints[name]) for name, value in values.items()}
        try:
            return TypeAdapter(cls).validate_python(given)
        except ValidationError as error:
            first = error.errors()[0]
            name, advice = str(first["loc"][0]), first["msg"].removeprefix("Input ")
            raise UnicError(f"{name} {advice}, not {values[name]!r}.") from None

    def resolve(self, gpu: bool) -> Self:
        """Fill in what was left open. The device may decide how long to train, but no feature."""
        quality = self.quality or "quick"
        preprocessing = self.preprocessing or PREPROCESSING
        possible = self.takes_experts and preprocessing > 1 and quality != "plain"
        features = self.features or ("experts" if possible else "depths")
        if features == "experts" and not possible:
            raise UnicError(
                "features=experts takes instant or a hybrid, preprocessing 2 or later, and a "
                "quality other than plain."
            )
        usual = self.backbone == Settings.backbone
        companion = self.companion or (COMPANION if usual else "none")
        return dataclasses.replace(
            self,
            preprocessing=preprocessing,
            features=features,
            companion=companion if features == "experts" else "none",
            quality=quality,
            image_size=self.image_size or (448 if quality == "thorough" else 224),
            find_leaves=quality != "plain" if self.find_leaves is None else self.find_leaves,
        )


@dataclass(frozen=True)
class InstantSettings(Settings):
    @property
    def takes_experts(self) -> bool:
        return True


def assignments(texts: list[str] | None) -> dict[str, str]:
    """`KEY=VALUE` arguments as a mapping."""
    for text in texts or []:
        if "=" not in text:
            raise UnicError(f"Write settings as KEY=VALUE, such as epochs=6, not {text!r}.")
    return {key.strip(): value.strip() for key, value in (t.split("=", 1) for t in texts or [])}


def _as_typed(value: object, hint: object) -> str | None:
    """Text, in which `auto` leaves a setting open. Letter case counts only in a name."""
    if value is None or value == "auto":
        return None
    return str(value) if hint in (str, str | None) else str(value).lower()

"""How a collection's next version is made: a method, its settings and its backbone."""

from collections.abc import Mapping
from dataclasses import asdict, dataclass, field, fields, replace
from typing import TYPE_CHECKING, Any, Self

from unic.backbone.weights import Origin
from unic.encoder.cache import FeatureCache
from unic.encoder.pipeline import Pipeline
from unic.learners import DEFAULT, learner_class
from unic.progress import Progress
from unic.settings import Settings

if TYPE_CHECKING:
    from unic.learners.base import Learner

_SHARED = {field.name for field in fields(Settings)}


@dataclass(frozen=True)
class Recipe:
    """Settings are resolved once, so that a rebuild on another computer gives the same model."""

    method: str
    settings: dict[str, Any]
    backbone: dict[str, Any]
    chosen: dict[str, Any] = field(default_factory=dict, compare=False)  # By the user.

    @classmethod
    def make(cls, method: str | None, chosen: Mapping[str, Any]) -> Self:
        from unic.backbone.loading import origin_of

        origin = origin_of(str(chosen.get("backbone", Settings.backbone)))
        return cls(DEFAULT, {}, asdict(origin)).changed(method, {**chosen, "backbone": None})

    def changed(self, method: str | None, values: Mapping[str, Any]) -> Self:
        """The same, but for these. Another method keeps only the settings that all methods have."""
        from unic.backbone.loading import origin_of

        method, values = method or self.method, dict(values)
        named = values.pop("backbone", None)
        backbone = asdict(origin_of(str(named))) if named else self.backbone
        kept = {k: v for k, v in self.chosen.items() if method == self.method or k in _SHARED}
        stays = {"preprocessing": self.settings.get("preprocessing")}  # until another is asked for
        settings = learner_class(method).configure(
            stays | kept | values | {"backbone": backbone["name"]}
        )
        return type(self)(method, asdict(settings), backbone, kept | values)

    def survey(self) -> Self:
        """Instant on the same features, which can judge any photo without its own plant."""
        shared = {key: value for key, value in self.settings.items() if key in _SHARED}
        return replace(self, method=DEFAULT, settings=shared)

    @property
    def pipeline(self) -> Pipeline:
        return Pipeline.of(Settings(**self.survey().settings), Origin(**self.backbone))

    def create(self, progress: Progress, cache: FeatureCache | None = None) -> "Learner":
        settings: dict[str, Any] = dict(self.settings, backbone=Origin(**self.backbone))
        return learner_class(self.method).create(progress, cache=cache, **settings)

    def seconds(self, photos: int, cached: int = 0) -> float:
        from unic.learners.estimates import learning_seconds

        method = learner_class(self.method)
        return learning_seconds(method, method.configure(self.settings), photos, cached)

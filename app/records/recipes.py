"""How a collection's next version is made: a method, its settings and its backbone."""

from collections.abc import Mapping
from dataclasses import asdict, dataclass, field, fields, replace
from typing import TYPE_CHECKING, Any, Self

from unic.backbone import weights
from unic.backbone.weights import Origin
from unic.encoder.cache import FeatureCache
from unic.encoder.pipeline import Pipeline
from unic.learners import DEFAULT, forms, learner_class
from unic.learners.forms import Form
from unic.progress import Progress
from unic.settings import COMPANION, PREPROCESSING, Settings

if TYPE_CHECKING:
    from unic.learners.base import Learner

_SHARED = {field.name for field in fields(Settings)}
_CARRIED = _SHARED - {"features", "companion"}  # from one method to another
# Settings whose defaults have differed between computers, and those that they follow from.
_FOLLOWS = {
    "image_size": {"quality", "features", "head", "routing", "preprocessing"},
    "epochs": set[str](),
}


@dataclass(frozen=True)
class Recipe:
    """Settings are resolved once, so that a rebuild on another computer gives the same model."""

    method: str  # The learner's name. Its settings decide which form of it this is.
    settings: dict[str, Any]
    backbone: dict[str, Any]
    chosen: dict[str, Any] = field(default_factory=dict, compare=False)  # By the user.

    @classmethod
    def make(cls, method: str | None, chosen: Mapping[str, Any]) -> Self:
        return cls(DEFAULT, {}, asdict(weights.pinned(Settings.backbone))).changed(method, chosen)

    def changed(self, method: str | None, values: Mapping[str, Any]) -> Self:
        """The same, but for these. `method` names a form.

        Another form keeps only the settings that all methods have.
        """
        from unic.backbone.loader import origin_of

        form, values = forms.named(method) if method else self.form, dict(values)
        spelled_out = self.form.is_met_by({**form.settings, **values})  # As `--set` can.
        goes_on = form == self.form or (form.learner == self.method and spelled_out)
        named = values.pop("backbone", None)
        backbone = asdict(origin_of(str(named))) if named else self.backbone
        kept = {k: v for k, v in self.chosen.items() if goes_on or k in _CARRIED}
        # What `upgrade` offers stays as it is until it is asked for.
        stays = {"preprocessing": self.settings.get("preprocessing")}
        if self._is_alone:
            stays["companion"] = "none"
        # An earlier release, or another computer, may have had other defaults.
        stays["quality"] = self.settings.get("quality")
        if goes_on:
            stays |= {key: self.settings[key] for key in self._following(values)}
            stays |= {key: self.settings[key] for key in self.form.settings}
        else:
            stays |= form.settings
        if named:  # A network that is asked for is used alone.
            values = {"companion": "none"} | values
        settings = learner_class(form.learner).configure(
            stays | kept | values | {"backbone": backbone["name"]}
        )
        return type(self)(form.learner, asdict(settings), backbone, kept | values)

    @property
    def form(self) -> Form:
        return forms.of(self.method, self.settings)

    @property
    def title(self) -> str:
        if self.form.is_met_by(self.settings):
            return self.form.title
        own = ", ".join(f"{key}={self.settings[key]}" for key in self.form.settings)
        return f"{self.method} with {own}"

    @property
    def beyond_form(self) -> dict[str, Any]:
        """What the user chose, less what choosing the form says already."""
        implied = self.form.settings if self.form.is_met_by(self.settings) else {}
        return {key: value for key, value in self.chosen.items() if key not in implied}

    def _following(self, values: Mapping[str, Any]) -> list[str]:
        """The settings that were once filled in, and still hold when `values` change."""
        changed = {key for key in values if str(values[key]) != str(self.settings.get(key))}
        return [key for key in _FOLLOWS if key in self.settings and not changed & _FOLLOWS[key]]

    @property
    def upgrade(self) -> dict[str, Any]:
        """The settings that a new collection would have and this lacks, but not by choice."""
        better: dict[str, Any] = {}
        if self.settings["preprocessing"] < PREPROCESSING and self.settings["quality"] != "plain":
            better["preprocessing"] = PREPROCESSING
        if self._is_alone and self.backbone["name"] == Settings.backbone:
            better["companion"] = COMPANION
        return {key: value for key, value in better.items() if key not in self.chosen}

    @property
    def _is_alone(self) -> bool:
        return (self.settings.get("features"), self.settings.get("companion")) == (
            "experts",
            "none",
        )

    def alone(self) -> Self:
        """Without the second network, until an upgrade."""
        return replace(self, settings=self.settings | {"companion": "none"})

    @property
    def same_size(self) -> dict[str, Any]:
        """What another method must be told, if it is to be compared with this one."""
        return {"image_size": self.settings["image_size"]}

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

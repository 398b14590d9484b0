"""The one description of a photo's features. Every model stores its own, and keeps it for good."""

from dataclasses import dataclass, fields
from typing import Literal, Self

from unic.backbone.weights import SEGMENTER, Origin, pinned
from unic.settings import Settings

Finder = Literal["none", "surface", "segmenter"]
Framing = Literal["whole", "leaves", "flattened"]  # The last uses the marker page.

FINAL_CLS = "cls 4"
DEPTHS = tuple(f"{part} {tap}" for tap in (1, 2, 3, 4) for part in ("cls", "mean", "deviation"))
MEASURED = ("form", "proportion", "size", "on sheet", "conditions")
# A ConvNeXt sees the fine detail, so beside one a ViT needs only late depths and a smaller image.
EXPERTS_ALONE = ("vit 2", "vit 3", "vit 4", *MEASURED)
EXPERTS_BESIDE = (*(f"convnext {tap}" for tap in (1, 2, 3, 4)), "vit 3", "vit 4", *MEASURED)
SIZE_BESIDE = 0.75
# From preprocessing 3, `thorough` adds the ConvNeXt at the whole size to those at half of it.
FINE = tuple(f"fine {tap}" for tap in (1, 2, 3, 4))


@dataclass(frozen=True)
class Pipeline:
    """All that decides a photo's numbers."""

    preprocessing: int
    finder: Finder
    framing: Framing
    views: str  # A name in `unic.leaves.views.SETS`.
    image_size: int
    backbones: tuple[Origin, ...]
    blocks: tuple[str, ...]  # The named parts of a view's features, in order.

    @classmethod
    def of(cls, settings: Settings, backbone: Origin) -> Self:
        """What resolved settings stand for. It must never change for a released preprocessing."""
        assert settings.preprocessing and settings.quality and settings.image_size
        finder: Finder = "surface" if settings.preprocessing == 1 else "segmenter"
        framing: Framing = "leaves" if settings.preprocessing == 1 else "flattened"
        companions = [] if settings.companion == "none" else [pinned(str(settings.companion))]
        views: str = settings.quality
        blocks = DEPTHS
        if settings.features == "experts":
            views = "fine-degraded" if _is_fine(settings) else f"{settings.quality}-degraded"
            blocks = EXPERTS_BESIDE if companions else EXPERTS_ALONE
            if companions and _is_fine(settings):
                blocks = FINE + blocks
        return cls(
            preprocessing=settings.preprocessing,
            finder=finder if settings.find_leaves else "none",
            framing=framing if settings.find_leaves else "whole",
            views=views,
            image_size=settings.image_size,
            backbones=(backbone, *companions),
            blocks=blocks,
        )

    @property
    def sees_two_sizes(self) -> bool:
        return FINE[0] in self.blocks

    @property
    def samples_degraded(self) -> bool:
        """Whether only some of a large trial's photos get the last teaching view."""
        return self.preprocessing >= 3 and self.blocks != DEPTHS

    @property
    def lays_by_midribs(self) -> bool:
        """Before, leaves were laid by their symmetry, and a pointed base was not measured."""
        return self.preprocessing >= 3

    @property
    def takes_small_leaves(self) -> bool:
        return self.preprocessing >= 3

    @property
    def key(self) -> str:
        """Names the cache's shelf. The finder and the blocks follow from what it names."""
        weights = "-".join(origin.identity for origin in self.backbones)
        return f"{self.preprocessing}-{weights}-{self.image_size}-{self.framing}-{self.views}"

    @property
    def networks(self) -> list[Origin]:
        """All the pretrained weights that it may need."""
        return [*self.backbones, *([pinned(SEGMENTER)] if self.finder == "segmenter" else [])]

    def differences(self, other: "Pipeline") -> list[str]:
        """The names of the parts in which two pipelines differ."""
        ours, theirs = (
            vars(one) | {"backbones": [origin.identity for origin in one.backbones]}
            for one in (self, other)
        )
        return [part.name for part in fields(self) if ours[part.name] != theirs[part.name]]


def vit_size(settings: Settings) -> int:
    assert settings.image_size
    if settings.companion == "none":
        return settings.image_size
    return round(SIZE_BESIDE * settings.image_size / (2 if _is_fine(settings) else 1))


def _is_fine(settings: Settings) -> bool:
    """Whether `thorough` means fine detail. Before, it meant more views too."""
    assert settings.preprocessing
    return settings.quality == "thorough" and settings.preprocessing >= 3

"""The one description of a photo's features. Every model stores its own, and keeps it for good."""

from dataclasses import dataclass, fields
from typing import Literal, Self

from unic.backbone.weights import SEGMENTER, Origin, pinned
from unic.settings import Settings

Finder = Literal["none", "surface", "segmenter"]
FINAL_CLS = "cls 4"
_VIT_BLOCKS = tuple(
    f"{part} {tap}" for tap in (1, 2, 3, 4) for part in ("cls", "mean", "deviation")
)


@dataclass(frozen=True)
class Pipeline:
    """All that decides a photo's numbers."""

    preprocessing: int
    finder: Finder
    framing: Literal["whole", "leaves"]
    views: str  # A name in `unic.leaves.views.SETS`.
    image_size: int
    backbones: tuple[Origin, ...]
    blocks: tuple[str, ...]  # The named parts of a view's features, in order.

    @classmethod
    def of(cls, settings: Settings, backbone: Origin) -> Self:
        """What resolved settings stand for. It must never change for a released preprocessing."""
        assert settings.preprocessing and settings.quality and settings.image_size
        finder: Finder = "surface" if settings.preprocessing == 1 else "segmenter"
        return cls(
            preprocessing=settings.preprocessing,
            finder=finder if settings.find_leaves else "none",
            framing="leaves" if settings.find_leaves else "whole",
            views=settings.quality,
            image_size=settings.image_size,
            backbones=(backbone,),
            blocks=_VIT_BLOCKS,
        )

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

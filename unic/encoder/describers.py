"""The two ways from cut-out leaves to rows of features."""

import math
from collections.abc import Sequence

import torch
import torch.nn.functional as F
from torch import Tensor

from unic.backbone.loader import load_companion
from unic.backbone.vit import Backbone, Output
from unic.encoder.layout import Layout
from unic.encoder.pipeline import DEPTHS, Pipeline
from unic.encoder.regions import PARTS, pooled
from unic.leaves import conditions, measures
from unic.leaves.cutouts import Cutouts

UNMEASURED = -1e4  # In the cache, where a NaN would be damage.
SMALLEST = 16  # pixels: one position of a ConvNeXt's last tap


class Depths:
    """The CLS token, and the patches' mean and deviation, at four depths of a ViT."""

    def __init__(self, pipeline: Pipeline, backbone: Backbone) -> None:
        self._backbone = backbone
        self.layout = self.backbone_layout = Layout(dict.fromkeys(pipeline.blocks, backbone.width))

    def see(self, images: Tensor, masks: Tensor) -> Tensor:
        return self.summarise(self._backbone(images), masks)

    def summarise(self, output: Output, masks: Tensor) -> Tensor:
        """The taps of `backbone_layout`, from a frozen or a tuned pass."""
        return output.features

    def measure(self, cutouts: Cutouts) -> Tensor:
        return torch.empty(len(cutouts.pixels), 0)

    def at_scale(self, features: Tensor, scale: float | None) -> Tensor:
        return features


class Regions(Depths):
    """Each tap of each network pooled over the leaf's regions, then its measures and conditions."""

    def __init__(self, pipeline: Pipeline, backbone: Backbone) -> None:
        self._backbone = backbone
        self._companions = [load_companion(one, backbone.device) for one in pipeline.backbones[1:]]
        self._to_points = pipeline.lays_by_midribs
        self._quarters = [
            quarter for quarter in (1, 2, 3, 4) if f"vit {quarter}" in pipeline.blocks
        ]
        widths = [width for network in self._companions for width in network.widths]
        self._two_sizes = pipeline.sees_two_sizes
        if self._two_sizes:
            widths += widths
        widths += [backbone.width] * len(self._quarters)
        self.layout = Layout(
            {name: PARTS * width for name, width in zip(pipeline.blocks, widths, strict=False)},
            measures.BLOCKS | {"on sheet": 1, "conditions": len(conditions.UNITS)},
        )
        own = {name: width for name, width in self.layout.taps.items() if name.startswith("vit")}
        self.backbone_layout = Layout(own, self.layout.measured)

    def see(self, images: Tensor, masks: Tensor) -> Tensor:
        sizes = [images]
        if self._two_sizes:
            half = max(SMALLEST, images.shape[-1] // 2)
            sizes.append(F.interpolate(images, half, mode="bilinear", antialias=True))
        maps = [tap for one in sizes for network in self._companions for tap in network(one)]
        return pooled([*maps, *self._maps(self._backbone(sizes[-1]))], masks)

    def summarise(self, output: Output, masks: Tensor) -> Tensor:
        return pooled(self._maps(output), masks)

    def measure(self, cutouts: Cutouts) -> Tensor:
        """(leaves, the width of `layout.measured`). A photo that is used whole has no measures."""
        rows: list[Sequence[float]] = [[UNMEASURED] * sum(measures.BLOCKS.values())]
        if cutouts.boxes:
            leaves = zip(cutouts.pixels, cutouts.boxes, strict=True)
            blocks = [
                measures.measure(*leaf, to_points=self._to_points).blocks() for leaf in leaves
            ]
            rows = [[value for name in measures.BLOCKS for value in one[name]] for one in blocks]
        on_marker_page = torch.full((len(rows), 1), float(cutouts.on_marker_page))
        found = conditions.conditions(torch.from_numpy(cutouts.pixels))
        return torch.cat([torch.tensor(rows), on_marker_page, found], dim=1)

    def at_scale(self, features: Tensor, scale: float | None) -> Tensor:
        """Cached features, with the size in cm² and with NaN for whatever is not known."""
        features = features.masked_fill(features == UNMEASURED, math.nan)
        blocks = self.layout.split(features)
        in_pixels = blocks["on sheet"] == 0
        blocks["size"][in_pixels] -= 2 * math.log(scale) if scale else math.nan
        return features

    def _maps(self, output: Output) -> list[Tensor]:
        return [output.maps[quarter - 1] for quarter in self._quarters]


def describer_of(pipeline: Pipeline, backbone: Backbone) -> Depths:
    return (Depths if pipeline.blocks == DEPTHS else Regions)(pipeline, backbone)

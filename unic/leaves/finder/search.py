"""A photo's outlines: by the quick path when it is sure, and by the segmenter when it is not."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import partial
from typing import TYPE_CHECKING

import numpy as np
from PIL import Image

from unic.leaves.colours import share
from unic.leaves.finder.choice import Prompt, choose, choose_at, holds
from unic.leaves.finder.doubt import doubt, is_tight_scan, lie_plainly
from unic.leaves.finder.overlaps import part
from unic.leaves.finder.plain import Surface
from unic.leaves.finder.shapes import looks_double
from unic.leaves.finder.surface import find_leaves
from unic.leaves.polygons import mask_of, polygon_of, working_shape
from unic.leaves.straps import is_strap
from unic.outlines import MOST_LEAVES, Outlines, Point, Polygon, Source

if TYPE_CHECKING:
    from unic.leaves.finder.segmenter import Segmenter

NARROWEST = 16  # pixels: nothing can be outlined in a photo with a shorter side
Segmenting = Callable[[], "Segmenter | None"]  # Called only when one is needed.


@dataclass(frozen=True)
class Found:
    outlines: Outlines
    masks: list[np.ndarray]  # each (height, width) uint8, 0 or 1: the whole photo, reduced


def on_a_surface(image: Image.Image) -> Found:
    """As the first preprocessing has it, which is never in doubt."""
    return _traced([leaf.mask for leaf in find_leaves(image)], "plain")


def as_given(image: Image.Image, outlines: Outlines) -> Found:
    shape = working_shape(image)
    return Found(outlines, [mask_of(polygon, shape) for polygon in outlines.polygons])


def in_full(image: Image.Image, usual: Callable[[Surface], Found]) -> Found:
    """The third preprocessing's search, which mends two faults of the `usual` one.

    That takes a grass's ragged outline for leaves that touch, and drops leaves that are small
    beside the largest. Those are found only where the surface is plain enough to tell.
    """
    surface = Surface(image)
    masks = [leaf.mask for leaf in surface.leaves]
    straps = [is_strap(mask) for mask in masks]
    single = (strap or not looks_double(mask) for mask, strap in zip(masks, straps, strict=True))
    if any(straps) and all(single) and doubt(image, surface.leaves) in (None, "touching"):
        found = _traced(masks, "plain")
    else:
        found = usual(surface)

    small = [
        leaf.mask
        for leaf in surface.small_leaves()
        if not any(share(mask, leaf.mask) > 0.1 for mask in found.masks)
    ]
    if not (small and found.masks) or not lie_plainly(image, [*found.masks, *small]):
        return found
    small = small[: max(0, MOST_LEAVES - len(found.masks))]
    polygons = [*found.outlines.polygons, *map(polygon_of, small)]
    return Found(replace(found.outlines, polygons=polygons), [*found.masks, *small])


def anywhere(image: Image.Image, segmenting: Segmenting, surface: Surface | None = None) -> Found:
    """The leaves of an RGB photo, largest first. Give its `surface` if that has been searched."""
    if min(image.size) < NARROWEST:
        return _traced([], "plain")
    leaves = (surface or Surface(image)).leaves
    masks = [leaf.mask for leaf in leaves]
    quick, reason = _traced(masks, "plain"), doubt(image, leaves)
    if reason is None:
        return quick
    if reason == "nothing" and is_tight_scan(image):
        return _traced([], "whole")
    if not (segmenter := segmenting()):
        return Found(replace(quick.outlines, doubtful=True, lacked_segmenter=True), masks)
    prompt = _prompt(segmenter, image)
    choice = part(image, prompt, masks) if reason == "touching" else choose(image, prompt)
    if not choice.masks and reason in ("colour", "attached"):  # perhaps a dry leaf on paper
        return as_given(image, replace(quick.outlines, source="segmenter", doubtful=True))
    # Drawn from the polygons, as they will be each later time.
    return as_given(
        image, replace(_traced(choice.masks, "segmenter").outlines, doubtful=choice.doubtful)
    )


def leaf_at(image: Image.Image, point: Point, segmenting: Segmenting) -> Polygon | None:
    """The leaf under a point, or None if only the background lies there."""
    if min(image.size) < NARROWEST:
        return None
    surface = Surface(image)
    leaves = [*surface.leaves, *surface.small_leaves()]
    masks = [leaf.mask for leaf in leaves if holds(leaf.mask, point)]
    if (not masks or doubt(image, surface.leaves)) and (segmenter := segmenting()):
        masks = choose_at(image, _prompt(segmenter, image), point).masks
    return polygon_of(masks[0]) if masks else None


def tapped(
    image: Image.Image, before: Outlines, point: Point, segmenting: Segmenting
) -> Outlines | None:
    """A tap drops the outline that it is in, and otherwise draws one. None if it found no leaf.

    The new leaf takes the place of a single one that was found unasked, and else joins the others.
    """
    shown = list(zip(before.polygons, as_given(image, before).masks, strict=True))
    if len(kept := [polygon for polygon, mask in shown if not holds(mask, point)]) < len(shown):
        return Outlines(kept, "user")
    if not (leaf := leaf_at(image, point, segmenting)):
        return None
    new = mask_of(leaf, working_shape(image))
    others = [polygon for polygon, mask in shown if share(new, mask) < 0.5]
    return Outlines(
        [*others, leaf] if len(shown) > 1 or before.source == "user" else [leaf], "user"
    )


def _prompt(segmenter: "Segmenter", image: Image.Image) -> Prompt:
    return partial(segmenter.candidates, segmenter.encode(image))


def _traced(masks: list[np.ndarray], source: Source) -> Found:
    return Found(Outlines(list(map(polygon_of, masks)), source), masks)

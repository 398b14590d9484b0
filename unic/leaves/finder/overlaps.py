"""Part leaves that touch on a plain surface, where the finder knows their joint outline."""

from dataclasses import replace
from itertools import combinations

import cv2
import numpy as np
from PIL import Image

from unic.leaves.colours import share
from unic.leaves.finder.choice import LIKELY, Choice, Prompt
from unic.leaves.finder.ratings import Rater, Region
from unic.leaves.finder.shapes import blades, halves, looks_double, seeds, solidity
from unic.leaves.polygons import contour_of, filled, resized

MOST_LEAVES = 4  # in one clump
MOST_READINGS = 20
COVERED = 0.8  # of a clump, by leaves that do not cover each other
GUESSED = 0.38  # the form that a part is given when only the shape suggests it
WEAKEST = 0.5  # the clearest part's form, beside that of the clump as one thing


def part(image: Image.Image, prompt: Prompt, masks: list[np.ndarray]) -> Choice:
    """The finder's masks, with each clump replaced by the leaves that make it up."""
    rater, leaves, doubtful = Rater(image), [], False
    for mask in masks:
        if not looks_double(mask):
            leaves.append(mask)
            continue
        clump = resized(filled(contour_of(mask), mask.shape), rater.pixels.shape[:2])
        parts = _parts(clump, rater.rate(prompt(seeds(clump))))
        leaves += _shared_out(mask, parts) if parts else [mask]
        doubtful |= not parts or min(region.form for region in parts) < LIKELY
    return Choice(sorted(leaves, key=np.count_nonzero, reverse=True), doubtful)


def _parts(clump: np.ndarray, regions: list[Region]) -> list[Region]:
    """The few single leaves that best tile a clump. None, if it is one leaf with a waist."""
    singles = _readings(clump, regions)
    # Leaves of one colour may show no edge between them, which leaves only the shape to go by.
    singles += [
        replace(one, mask=half, form=GUESSED) for one in regions[:1] for half in halves(clump)
    ]
    if not singles:
        return []
    compact = [solidity(contour_of(region.mask)) for region in singles]
    flat = np.array([region.mask[clump > 0] for region in singles], "f4")
    common = flat @ flat.T / flat.shape[1]  # (singles, singles), as shares of the clump

    def cover(group: list[int]) -> float:
        """What the group covers exactly once."""
        shares = common[np.ix_(group, group)]
        return float(2 * shares.trace() - shares.sum())

    def merit(group: list[int]) -> float:
        clarity = float(np.mean([singles[index].form for index in group]))
        roundness = float(np.mean([compact[index] for index in group]))
        return 0.5 * cover(group) + 0.15 * clarity + 0.5 * roundness - 0.08 * len(group)

    counts = range(2, MOST_LEAVES + 1)
    groups = [list(group) for count in counts for group in combinations(range(len(flat)), count)]
    best = max((group for group in groups if cover(group) > COVERED), key=merit, default=[])
    parts = [singles[index] for index in best]
    as_one = max((one.form for one in regions if share(one.mask, clump) > 0.9), default=0)
    return parts if any(region.form > WEAKEST * as_one for region in singles) else []


def _readings(clump: np.ndarray, regions: list[Region]) -> list[Region]:
    """The clearest of the different regions that could each be one leaf of the clump."""
    kept: list[Region] = []
    for region in sorted(regions, key=lambda one: one.form, reverse=True):
        mask = region.mask
        fits = share(clump, mask) > 0.85 and 0.12 < share(mask, clump) < 0.8
        known = any(share(mask & other.mask, mask | other.mask) > 0.95 for other in kept)
        if fits and not known and not region.double:
            kept.append(region)
    return kept[:MOST_READINGS]


def _shared_out(mask: np.ndarray, parts: list[Region]) -> list[np.ndarray]:
    """Give each of the finder's pixels to the nearest part: its edge is finer than theirs."""
    outsides = [1 - resized(region.mask, mask.shape) for region in parts]
    distances = [cv2.distanceTransform(outside, cv2.DIST_L2, 3) for outside in outsides]
    # Where parts overlap, the first and clearest one has the pixel.
    nearest = np.argmin(distances, axis=0)
    return [blade for index in range(len(parts)) for blade in blades(mask & (nearest == index))[:1]]

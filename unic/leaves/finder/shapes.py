"""What a mask's shape says about it. Masks are uint8, 0 or 1."""

import cv2
import numpy as np

from unic.leaves.finder.surface import SMALLEST
from unic.leaves.mattes import disc
from unic.leaves.polygons import contour_of, filled

MOST_SEEDS = 12
STALK = 0.12  # the half-width of a stalk, at most, beside that of its blade
NECK = 0.91  # a neck this much narrower than what lies on both sides may join two leaves


def depth_of(mask: np.ndarray) -> np.ndarray:
    """Each pixel's distance from the outside, which begins at the frame too."""
    return cv2.distanceTransform(np.pad(mask, 1), cv2.DIST_L2, 5)[1:-1, 1:-1]


def pieces(mask: np.ndarray, smallest: float = 0) -> list[np.ndarray]:
    """The connected pieces with more than `smallest` pixels, largest first."""
    _, labels, stats, _ = cv2.connectedComponentsWithStats(mask.astype(np.uint8))
    areas = stats[1:, cv2.CC_STAT_AREA]
    order = [index for index in np.argsort(-areas) if areas[index] > smallest]
    return [(labels == index + 1).astype(np.uint8) for index in order]


def blades(mask: np.ndarray) -> list[np.ndarray]:
    """The broad parts that stalks join, largest first, with their teeth but not the stalks."""
    depth = depth_of(mask)
    stalk = STALK * float(depth.max())
    cores = pieces(depth > stalk, smallest=0.02 * np.count_nonzero(mask))
    broad = [core for core in cores if depth[core > 0].max() > 0.4 * depth.max()]
    distances = (cv2.distanceTransform(1 - core, cv2.DIST_L2, 3) for core in broad)
    return [mask & (distance <= 3 * stalk) for distance in distances]


def looks_double(mask: np.ndarray) -> bool:
    """Whether this is shaped like leaves that touch, more than like one leaf with lobes."""
    body = _body(mask)
    return bool(body.any()) and (_is_pinched(body) or _has_neck(body))


def _body(mask: np.ndarray) -> np.ndarray:
    """The shape at a small fixed size, without its stalk, teeth, holes and narrow sinuses."""
    contour = contour_of(mask)
    left, top, width, height = cv2.boundingRect(contour)
    scaled = (contour - (left, top)) * 80 / max(width, height) + 10
    shape = filled(scaled.round().astype(np.int32), (100, 100))
    brush = disc(max(1, round(0.2 * depth_of(shape).max())))
    return cv2.morphologyEx(cv2.morphologyEx(shape, cv2.MORPH_CLOSE, brush), cv2.MORPH_OPEN, brush)


def _is_pinched(body: np.ndarray) -> bool:
    """Long, and dented on both sides of its middle by more than a margin's waves."""
    points = np.argwhere(body)[:, ::-1]
    variances, axes = np.linalg.eigh(np.cov(points.T))
    breadth, length = np.sqrt(variances)
    if length < 1.55 * breadth:
        return False
    contour = contour_of(body)
    x, y = contour[:, 0].T
    hull = filled(cv2.convexHull(contour), body.shape)
    dents = (depth_of(hull)[y, x] - 1) / depth_of(body).max()
    across, along = ((contour[:, 0] - points.mean(axis=0)) @ axes).T
    middle = abs(along) < 1.3 * length
    one, other = (dents[middle & side].max(initial=0) for side in (across < 0, across > 0))
    # Deeper dents that leave no neck are the bays between a leaf's long lobes.
    least = 0.54 if _symmetry(body, axes[:, 0]) > 0.91 else 0.4
    return bool(min(one, other) > 0.1 and least < one + other < 2)


def _symmetry(body: np.ndarray, across: np.ndarray) -> float:
    """How much of the shape its mirror image covers: nearly all of it, for one leaf."""
    points = np.argwhere(body)[:, ::-1]
    mirrored = points - 2 * np.outer((points - points.mean(axis=0)) @ across, across)
    x, y = mirrored.round().astype(int).clip(0, len(body) - 1).T
    return float(body[y, x].mean())


def _has_neck(body: np.ndarray) -> bool:
    """Narrow between two parts, each too broad to be the other's lobe."""
    depth = depth_of(body)
    _, radius, _, centre = cv2.minMaxLoc(depth)
    for level in radius * np.array([0.2, 0.35, 0.5, 0.6, 0.7, 0.76, 0.82, 0.88]):
        _, labels = cv2.connectedComponents((depth > level).view(np.uint8))
        others = depth[(labels > 0) & (labels != labels[centre[::-1]])]
        if others.size and others.max() > max(level / NECK, 0.55 * radius):
            return True
    return False


def halves(mask: np.ndarray) -> list[np.ndarray]:
    """The mask cut across its length, where its middle is narrowest."""
    points = np.argwhere(mask)
    _, axes = np.linalg.eigh(np.cov(points.T))
    places = np.moveaxis(np.indices(mask.shape), 0, -1) @ axes[:, 1]
    along = places[mask > 0]
    breadths, cuts = np.histogram(along, 11, range=tuple(np.quantile(along, [0.35, 0.65])))
    narrowest = breadths.argmin()
    before = places < cuts[narrowest : narrowest + 2].mean()
    return [mask & before, mask & ~before]


def seeds(mask: np.ndarray) -> list[tuple[float, float]]:
    """The centres of the largest discs that fit in a mask, as fractions of its sides."""
    depth, centres = depth_of(mask), list[tuple[float, float]]()
    least = max(0.3 * float(depth.max()), 0.5 * (SMALLEST * mask.size) ** 0.5)
    while len(centres) < MOST_SEEDS and depth.max() > least:
        _, radius, _, (x, y) = cv2.minMaxLoc(depth)
        centres.append(((x + 0.5) / mask.shape[1], (y + 0.5) / mask.shape[0]))
        cv2.circle(depth, (x, y), round(radius), (0,), cv2.FILLED)
    return centres


def is_round(contour: np.ndarray) -> bool:
    """Whether this is as true an ellipse as a coin, seen from above or a little aslant."""
    if len(contour) < 20:
        return False
    centre, sides, angle = cv2.fitEllipse(contour)
    if min(sides) < 0.75 * max(sides):
        return False
    turn = cv2.getRotationMatrix2D((0, 0), angle, 1)[:, :2]
    radii = np.linalg.norm((contour[:, 0] - centre) @ turn.T / sides, axis=1) * max(sides)
    return bool(radii.std() < 0.4 + 0.007 * max(sides))


def solidity(contour: np.ndarray) -> float:
    return cv2.contourArea(contour) / max(cv2.contourArea(cv2.convexHull(contour)), 1)


def on_frame(contour: np.ndarray, shape: tuple[int, ...]) -> np.ndarray:
    """Which of a contour's points lie on the photo's edge."""
    points = contour[:, 0]
    return ((points <= 1) | (points >= np.array(shape[::-1]) - 2)).any(axis=1)

"""What the veins say of a leaf's direction: on the whole, they run away from its base."""

import cv2
import numpy as np

SIDE = 288  # of the square in which they are looked for
STEP = 3  # pixels between the places that vote
VOTERS = 1200
RIM = 3  # pixels inside the margin, where its own edge would outshine them
FAINTEST = 1e-3  # A squared slope, below which there is only a silhouette's noise.
FEW_VOTES = 5  # A sum of their weights, under which they count for less than half.
BASE = 0.3  # how far behind the centre they are tested for meeting, in half sides


def agreement(tones: np.ndarray, mask: np.ndarray, angles: np.ndarray) -> np.ndarray:
    """From -1 to 1 for each direction of the tip: how well the veins run towards it.

    `tones` is the logarithm of the brightness. It and `mask` are float32 squares of `SIDE`, with
    the blade's centre in the middle. A leaf that shows no veins gives about 0 everywhere.
    """
    lines = _lines(tones, mask)
    strongest = np.argpartition(-abs(lines), VOTERS, axis=None)[:VOTERS]
    rows, columns = np.unravel_index(strongest, lines.shape)
    middle = (len(lines) - 1) / 2
    places = (columns - middle + 1j * (rows - middle)) / middle
    votes = lines.flat[strongest] * abs(lines.flat[strongest])

    rays = (places + BASE * np.exp(1j * angles)[:, None]).astype("c8")  # (angles, voters)
    doubled = rays**2 / (rays.real**2 + rays.imag**2 + 1e-3)
    radiating = (doubled * votes.conj()).real
    # Side veins leave a midrib forwards, even where they do not come from its base.
    turns = np.exp(-1j * angles)[:, None]
    forking = np.sign((places * turns).imag) * (votes * turns**2).imag
    return (radiating + forking).sum(axis=1) / 2 / (abs(votes).sum() + FEW_VOTES)


def _lines(tones: np.ndarray, mask: np.ndarray) -> np.ndarray:
    """The structure tensor as complex numbers: a line's clearness, at twice its angle.

    Pale and dark veins count alike, and a blotch's strong edge counts no more than a clear vein.
    """
    inside = cv2.erode((mask > 0.9).astype("f4"), np.ones((2 * RIM + 1,) * 2))
    if not inside.any():
        return np.zeros((SIDE // STEP,) * 2, "c8")
    weights = inside + 1e-4
    fine, coarse = (_blur(tones * weights, one) / _blur(weights, one) for one in (0.9, 2.5))
    across, down = cv2.Scharr(fine - coarse, -1, 1, 0), cv2.Scharr(fine - coarse, -1, 0, 1)
    energy = across**2 + down**2
    usual = float(np.median(energy[::STEP, ::STEP][inside[::STEP, ::STEP] > 0].tolist() or 0))
    scale = inside / (_blur(energy, 2) + 6 * max(usual, FAINTEST))
    cosine, sine = _blur((down**2 - across**2) * scale, 2), _blur(-2 * across * down * scale, 2)
    grid = np.s_[STEP // 2 :: STEP, STEP // 2 :: STEP]
    return cosine[grid] + 1j * sine[grid]


def _blur(image: np.ndarray, radius: float) -> np.ndarray:
    window = 2 * round(2.5 * radius) + 1
    return cv2.GaussianBlur(image, (window, window), radius)

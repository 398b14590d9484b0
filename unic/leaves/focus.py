"""How blurred a photo's edges are, whatever their contrast."""

import cv2
import numpy as np

FINE, COARSE = 1.2, 4.0  # the two blurs, in pixels, under which slopes are compared
WIDEST = 12.0


class Focus:
    """More blur flattens a sharp edge greatly, and a blurred one hardly at all."""

    def __init__(self, pixels: np.ndarray) -> None:
        grey = cv2.cvtColor(pixels, cv2.COLOR_RGB2GRAY).astype("f4")
        self._fine, self._coarse = _steepest(grey, FINE), _steepest(grey, COARSE)

    def blur_along(self, contour: np.ndarray) -> float:
        """The deviation, in pixels, of the Gaussian blur on an outline's sharper stretches."""
        x, y = contour[:, 0].T
        return _blur(self._fine[y, x], self._coarse[y, x])

    def blur(self) -> float:
        """The same for the photo's strongest edges, or 0 when it has none."""
        strong = self._coarse > max(0.5 * float(self._coarse.max()), 1)
        return _blur(self._fine[strong], self._coarse[strong]) if strong.any() else 0


def _steepest(grey: np.ndarray, blur: float) -> np.ndarray:
    """The steepest slope near each pixel, in levels a pixel: an outline is never exact."""
    smooth = cv2.GaussianBlur(grey, (0, 0), blur)
    across, down = (cv2.Sobel(smooth, -1, x, 1 - x, scale=1 / 8) for x in (1, 0))
    return cv2.dilate(cv2.magnitude(across, down), np.ones((7, 7)))


def _blur(fine: np.ndarray, coarse: np.ndarray) -> float:
    # An edge's slope goes as 1 / sqrt(its own blur² + the added blur²).
    ratio = float(np.quantile(fine / (coarse + 1e-3), 0.6)) ** 2
    variance = (COARSE**2 - ratio * FINE**2) / max(ratio - 1, 1e-3)
    return float(np.sqrt(np.clip(variance, 0, WIDEST**2)))

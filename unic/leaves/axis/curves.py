"""A midrib as a curve, and places as distances along it and across it."""

from dataclasses import dataclass
from functools import cached_property
from typing import Self

import numpy as np

POINTS = 65


@dataclass(frozen=True)
class Curve:
    """It runs on straight beyond both its ends. Across is to the right, looking along it."""

    points: np.ndarray  # (n, 2): x, y

    @classmethod
    def straight(cls, start: np.ndarray, angle: float) -> Self:
        return cls(np.array([start, start + np.array([np.cos(angle), np.sin(angle)])]))

    @property
    def length(self) -> float:
        return float(self._distances[-1])

    @property
    def angle(self) -> float:
        """Of the line from its start to its end."""
        x, y = self.points[-1] - self.points[0]
        return float(np.arctan2(y, x))

    @property
    def bow(self) -> float:
        """How far it strays from that line."""
        chord = Curve.straight(self.points[0], self.angle)
        return float(abs(chord.coordinates(self.points)[1]).max())

    def reversed(self) -> Self:
        return type(self)(self.points[::-1])

    def at(self, along: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """The points (n, 2) at these distances from its start, and the unit vectors across."""
        within = along.clip(0, self.length)
        points, tangents = (
            np.column_stack([np.interp(within, self._distances, axis) for axis in values.T])
            for values in (self.points, self._tangents)
        )
        return points + (along - within)[:, None] * tangents, _rightwards(tangents)

    def coordinates(self, places: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """How far along it and across it each of the `places` (n, 2) lies."""
        x, y = (places[:, axis, None] - self.points[:, axis] for axis in (0, 1))
        nearest = (x * x + y * y).argmin(axis=1)
        offsets, tangents = places - self.points[nearest], self._tangents[nearest]
        along = self._distances[nearest] + (offsets * tangents).sum(axis=1)
        return along, (offsets * _rightwards(tangents)).sum(axis=1)

    @cached_property
    def _distances(self) -> np.ndarray:
        steps = np.linalg.norm(np.diff(self.points, axis=0), axis=1)
        return np.concatenate([[0], steps.cumsum()])

    @cached_property
    def _tangents(self) -> np.ndarray:
        slopes = np.gradient(self.points, axis=0)
        return slopes / np.linalg.norm(slopes, axis=1, keepdims=True).clip(min=1e-9)


def through(places: np.ndarray, degree: int, rounds: int) -> Curve:
    """The polynomial curve through the middle of `places` (n, 2), as a principal curve is found.

    It begins as their long axis. Each round fits x and y to how far along the last curve they lie.
    """
    _, axes = np.linalg.eigh(np.cov(places.T))
    x, y = axes[:, 1]
    curve = Curve.straight(places.mean(axis=0), np.arctan2(y, x))
    for _ in range(rounds):
        along, _ = curve.coordinates(places)
        shares = 2 * (along - along.min()) / np.ptp(along) - 1
        fit = np.polynomial.polynomial.polyfit(shares, places, degree)
        curve = Curve(np.polynomial.polynomial.polyval(np.linspace(-1, 1, POINTS), fit).T)
    return curve


def _rightwards(tangents: np.ndarray) -> np.ndarray:
    return tangents[:, ::-1] * (-1, 1)

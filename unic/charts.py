"""Line charts as SVG text, which a page, a report and a file can all hold."""

import math
from collections.abc import Mapping, Sequence
from html import escape

from unic.names import shortened

WIDTH, HEIGHT, LEFT, TOP, BOTTOM = 460, 240, 56, 12, 44  # The legend adds a row for each line.
ROW, LONGEST_NAME = 20, 56
_COLOURS = ["#2f8f5b", "#d9822b", "#3b7dd8", "#c2478a", "#8a63d2", "#9a8c1f", "#1d9aa6", "#888888"]
_DASHES = ["none", "7 3", "2 3"]
MOST_LINES = 12

Points = Sequence[tuple[float, float]]


def line_chart(lines: Mapping[str, Points], x_label: str, y_label: str, top: float = 0) -> str:
    """Lines over whole-numbered x, on an axis from zero to at least `top`."""
    points = [point for line in lines.values() for point in line]
    first, last = min(x for x, _ in points), max(x for x, _ in points)
    top = 4 * _round_up((max(top, *(y for _, y in points)) or 1) / 4)
    right, floor = WIDTH - 16, HEIGHT - BOTTOM
    named = min(len(lines), MOST_LINES) if len(lines) > 1 else 0

    def across(x: float) -> float:
        return round(LEFT + (right - LEFT) * (x - first) / (last - first or 1), 1)

    def up(y: float) -> float:
        return round(floor - (floor - TOP) * y / top, 1)

    def text(x: float, y: float, words: str, anchor: str = "middle", more: str = "") -> str:
        return f'<text x="{x}" y="{y}" text-anchor="{anchor}" {more}>{escape(words)}</text>'

    parts = [
        text((LEFT + right) / 2, HEIGHT - 4, x_label),
        text(-floor / 2, 12, y_label, more='transform="rotate(-90)"'),
    ]
    for y in (top * quarter / 4 for quarter in range(5)):
        parts.append(f'<path d="M{LEFT} {up(y)}H{right}" stroke="#8884"/>')
        parts.append(text(LEFT - 8, up(y) + 4, f"{y:.3g}", "end"))
    for tick in range(int(first), int(last) + 1, int(last - first) // 10 + 1):
        parts.append(text(across(tick), floor + 18, str(tick)))
    for i, (name, line) in enumerate(lines.items()):
        colour, dashes = _COLOURS[i % len(_COLOURS)], _DASHES[i % len(_DASHES)]
        pen = f'fill="none" stroke="{colour}" stroke-width="2" stroke-dasharray="{dashes}"'
        parts.append(f'<path d="M{" ".join(f"{across(x)} {up(y)}" for x, y in line)}" {pen}/>')
        for x, y in line if len(line) <= 40 else []:
            parts.append(f'<circle cx="{across(x)}" cy="{up(y)}" r="3" fill="{colour}"/>')
        if i < named:
            middle = HEIGHT + ROW * (i + 0.6)
            parts.append(f'<path d="M4 {middle}h22" {pen}/>')
            parts.append(text(32, middle + 4, shortened(name, LONGEST_NAME), "start"))
    return (
        f'<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 {WIDTH} {HEIGHT + ROW * named}" '
        f'role="img" aria-label="{escape(f"{y_label} by {x_label}")}" fill="currentColor" '
        f'font-family="sans-serif" font-size="13">{"".join(parts)}</svg>'
    )


def _round_up(step: float) -> float:
    """The first round number, such as 0.5, 2 or 25, that is at least `step`."""
    unit = 10.0 ** math.floor(math.log10(step))
    return unit * next(size for size in (1, 1.5, 2, 2.5, 3, 4, 5, 6, 8, 10) if unit * size >= step)

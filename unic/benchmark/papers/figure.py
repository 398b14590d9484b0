"""Each task's immediate accuracy beside its final one, as SVG text: a panel for each method."""

from collections.abc import Mapping, Sequence
from html import escape

Matrix = Sequence[Sequence[float]]
"""The accuracy on each task so far, after each task."""

WIDTH, LEFT, RIGHT = 640, 44, 632
HEAD, PANEL, BARS, FOOT = 52, 132, 84, 20  # heights
COLOURS = {"immediate": "#a9d8bb", "final": "#1f6b42"}


def immediate_and_final(matrix: Matrix) -> list[dict[str, float]]:
    """As in the Unic paper, a task's immediate accuracy is the best that it ever had."""
    return [
        {"immediate": max(row[task] for row in matrix[task:]), "final": final}
        for task, final in enumerate(matrix[-1])
    ]


def draw(title: str, matrices: Mapping[str, Matrix]) -> str:
    height = HEAD + PANEL * len(matrices) + FOOT
    caption = f"{title}: accuracy on each task, %"
    parts = [f'<rect width="{WIDTH}" height="{height}" fill="white"/>', _text(LEFT, 18, caption)]
    for place, (name, colour) in enumerate(COLOURS.items()):
        x = LEFT + 110 * place
        parts.append(f'<rect x="{x}" y="29" width="12" height="12" fill="{colour}"/>')
        parts.append(_text(x + 18, 40, name))
    for place, (method, matrix) in enumerate(matrices.items()):
        parts += _panel(method, matrix, floor=HEAD + PANEL * place + 24 + BARS)
    parts.append(_text((LEFT + RIGHT) / 2, height - 8, "task", "middle"))
    return (
        f'<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 {WIDTH} {height}" role="img" '
        f'aria-label="{escape(caption)}" font-family="sans-serif" font-size="13">'
        f"{''.join(parts)}</svg>"
    )


def _panel(method: str, matrix: Matrix, floor: int) -> list[str]:
    parts = [_text(LEFT, floor - BARS - 7, method)]
    for tick in (0, 50, 100):
        y = floor - BARS * tick / 100
        parts.append(f'<path d="M{LEFT} {y}H{RIGHT}" stroke="#ccc"/>')
        parts.append(_text(LEFT - 6, y + 4, str(tick), "end"))
    tasks = immediate_and_final(matrix)
    slot = (RIGHT - LEFT) / len(tasks)
    bar = 0.4 * slot
    for task, accuracies in enumerate(tasks):
        middle = LEFT + slot * (task + 0.5)
        for x, (name, percent) in zip((middle - bar, middle), accuracies.items(), strict=True):
            tall = BARS * percent / 100
            parts.append(
                f'<rect x="{x:.2f}" y="{floor - tall:.2f}" width="{bar:.2f}" height="{tall:.2f}" '
                f'fill="{COLOURS[name]}"><title>{escape(method)}, task {task + 1}, {name}: '
                f"{percent:.1f}</title></rect>"
            )
        if (task + 1) % max(1, len(tasks) // 10) == 0:
            parts.append(_text(middle, floor + 15, str(task + 1), "middle"))
    return parts


def _text(x: float, y: float, words: str, anchor: str = "start") -> str:
    return f'<text x="{x:.1f}" y="{y:.1f}" text-anchor="{anchor}">{escape(words)}</text>'

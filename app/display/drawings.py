"""A collection's tree, leaves' outlines laid over each other, and a QR code, as SVG."""

from base64 import b64encode
from collections.abc import Sequence

from markupsafe import Markup

from unic.names import shortened
from unic.outlines import Polygon

ROW, BRANCHES, NAMES = 18, 190, 170  # pixels
_TREE = Markup(
    '<svg class="tree" viewBox="0 0 {} {}" role="img" aria-label="The collection as a tree">'
    '<path d="{}" fill="none" stroke="currentColor"/>{}</svg>'
)
_NAME = Markup('<text x="{}" y="{}" fill="currentColor" font-size="12"><title>{}</title>{}</text>')
_OVERLAY = Markup('<svg class="overlay" viewBox="{}" role="img" aria-label="{}">{}</svg>')


def tree(names: Sequence[str], joins: Sequence[tuple[int, int, float]]) -> Markup:
    """Each join makes a node of two earlier ones, at a distance. The names are the first nodes."""
    order, waiting = [], [len(names) + len(joins) - 1]
    while waiting:
        if (node := waiting.pop()) < len(names):
            order.append(node)
        else:
            waiting += reversed(joins[node - len(names)][:2])
    places = {node: (float(BRANCHES), ROW * (row + 0.5)) for row, node in enumerate(order)}
    farthest, strokes = max(distance for *_, distance in joins) or 1, []
    for node, (first, second, distance) in enumerate(joins, len(names)):
        (x1, y1), (x2, y2) = places[first], places[second]
        x = round(BRANCHES - (BRANCHES - 2) * distance / farthest, 1)
        places[node] = x, round((y1 + y2) / 2, 1)
        strokes.append(f"M{x1} {y1}H{x}V{y2}H{x2}")
    labels = (
        _NAME.format(BRANCHES + 5, places[i][1] + 4, names[i], shortened(names[i])) for i in order
    )
    size = BRANCHES + NAMES, ROW * len(names)
    return _TREE.format(*size, "".join(strokes), Markup().join(labels))


def qr_code(text: str) -> str:
    """As an address for an `img`."""
    import zxingcpp

    code = zxingcpp.create_barcode(text, zxingcpp.BarcodeFormat.QRCode)
    return f"data:image/svg+xml;base64,{b64encode(code.to_svg(scale=6).encode()).decode()}"


def overlay(own: Polygon, others: Sequence[Polygon], label: str) -> Markup:
    """The outlines have length 1, and their tips at 0, 0."""
    half = 0.05 + max(abs(x) for outline in (own, *others) for x, _ in outline)
    shapes = (
        Markup('<polygon class="{}" points="{}"/>').format(
            "this" if outline is own else "other", " ".join(f"{x},{y}" for x, y in outline)
        )
        for outline in (*others, own)
    )
    return _OVERLAY.format(f"{-half} -0.05 {2 * half} 1.1", label, Markup().join(shapes))

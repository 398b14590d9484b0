"""Scans of generated leaves."""

from PIL import Image

from unic.samples import GROUND, draw_leaf

SIDE = 110
RAGGED = [(10, 35), (130, 8), (250, 45), (50, 190), (200, 165)]  # Three leaves, then two.


def write_scan(path, cultivars, first=0, corners=RAGGED, **options):
    """A leaf of each cultivar in reading order. Another `first` gives other leaves."""
    scan = Image.new("RGB", (380, 320), GROUND)
    for place, cultivar in enumerate(cultivars):
        scan.paste(draw_leaf(cultivar, leaf=first + place, size=SIDE), corners[place])
    path.parent.mkdir(parents=True, exist_ok=True)
    scan.save(path, **options)
    return path

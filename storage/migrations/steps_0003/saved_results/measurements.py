"""How traits were headed, and how a cultivar's leaves were summed up."""

from collections import defaultdict
from statistics import fmean, stdev
from typing import Any

from storage.migrations.steps_0003.saved_results.names import natural_key

Json = dict[str, Any]
DIMENSIONS = {"length": 1, "width": 1, "area": 2, "perimeter": 1}
STATIONS = (5, 15, 25, 37.5, 50, 62.5, 75, 85, 95)
TITLES = {
    "length": "Length",
    "width": "Width",
    "area": "Area",
    "perimeter": "Perimeter",
    "length_to_width": "Length ÷ width",
    "tip_angle": "Tip angle, °",
    "base_angle": "Base angle, °",
    "lobing": "Lobing, %",
    **{f"width_at_{at}": f"Width {at}% from the tip, %" for at in STATIONS},
    "red": "Red, of 255",
    "green": "Green, of 255",
    "blue": "Blue, of 255",
}
COMPARED_SIZES = {
    "length": "Length, mm",
    "width": "Width, mm",
    "area": "Area, mm²",
    "perimeter": "Perimeter, mm",
}
COMPARED_SHAPES = "length_to_width tip_angle base_angle lobing width_at_25 width_at_50 width_at_75"


def sum_up(result: Json) -> None:
    """Of measurements."""
    by_cultivar = defaultdict(list)
    for leaf in result["leaves"]:
        measured = leaf.pop("measured")
        leaf["unit"] = measured["unit"]
        leaf["values"] = measured["traits"]
        by_cultivar[leaf["cultivar"]].append(leaf)
    result["traits"] = {
        key: {"title": title, "dimensions": DIMENSIONS.get(key, 0)} for key, title in TITLES.items()
    }
    names = sorted(by_cultivar, key=natural_key)
    result["cultivars"] = [_summary(name, by_cultivar[name]) for name in names]


def head(result: Json) -> None:
    """Of an explanation."""
    leaf = result["leaf"]
    leaf["values"] = leaf.pop("traits")
    sizes = COMPARED_SIZES if leaf["unit"] == "mm" else {}
    result["headings"] = sizes | {key: TITLES[key] for key in COMPARED_SHAPES.split()}


def _summary(cultivar: str, leaves: list[Json]) -> Json:
    unit = "mm" if any(leaf["unit"] == "mm" for leaf in leaves) else "px"
    in_that_unit = [leaf for leaf in leaves if leaf["unit"] == unit]
    ranges = {}
    for key in TITLES:
        values = [leaf["values"][key] for leaf in (in_that_unit if key in DIMENSIONS else leaves)]
        ranges[key] = {
            "leaves": len(values),
            "mean": fmean(values),
            "deviation": stdev(values) if len(values) > 1 else None,
            "least": min(values),
            "most": max(values),
        }
    return {"cultivar": cultivar, "leaves": len(leaves), "unit": unit, "ranges": ranges}

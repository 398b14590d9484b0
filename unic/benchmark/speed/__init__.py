"""Speed, each figure beside its baseline from the same run. docs/performance.md has the results."""

ROWS = {
    "training": "unic.benchmark.speed.training:on_this_device",
    "scoring": "unic.benchmark.speed.scoring:at_scale",
}
"""Each names a function that takes a `Bench` and yields `Figure`s."""

"""The tables of the FACET paper."""

from statistics import fmean

from unic.benchmark.papers.outline import Column, Paper, Row, Table
from unic.benchmark.results import Run

CLASSES = {
    "ImageNet-R": 200,
    "CIFAR-100": 100,
    "ImageNet-A": 200,
    "ObjectNet": 200,
    "OmniBenchmark-1K": 1000,
}


def _columns(name: str, *counts: int) -> list[Column]:
    return [Column(f"{name}, {n} tasks", (name,), tasks=n, classes=CLASSES[name]) for n in counts]


def _facet(heading: str, **settings: object) -> Row:
    return Row(heading, "facet-paper", settings)


def _accuracies(run: Run) -> list[float]:
    """After each task, over all the test photos so far. Unlike FAA, a large task counts more."""
    return [fmean(row, run["test_photos"][: len(row)]) for row in run["matrix"]]


SHORT = [
    *_columns("ImageNet-R", 10, 20),
    *_columns("CIFAR-100", 10, 20),
    *_columns("ImageNet-A", 10),
    *_columns("ObjectNet", 10),
]
LONG = [
    *_columns("ImageNet-R", 50),
    *_columns("ImageNet-A", 50),
    *_columns("OmniBenchmark-1K", 100, 200),
]
ABLATED = _columns("ImageNet-R", 20)

FACET, FECAM = _facet("FACET"), Row("FeCAM", "fecam")
PROMPTS = [Row("L2P", "l2p"), Row("DualPrompt", "dualprompt"), Row("CODA-Prompt", "coda-prompt")]
NO_EXTRAS = {"context_noise": 0, "ensemble": False}  # Our reading of its "other designs".
PARTS = [
    _facet("A plain adapter", conditioning=False, consistency=0, **NO_EXTRAS),
    _facet("With conditioning", consistency=0, **NO_EXTRAS),
    _facet("With conditioning and consistency", **NO_EXTRAS),
    FACET,
    _facet("FACET without conditioning", conditioning=False),
]
CONTEXTS = [_facet("Least entropy"), _facet("Oracle", routing="oracle")]
NOISES = [_facet("Without noise", context_noise=0), _facet("With noise")]
TABLE_SIZES = [_facet(f"{n} contexts", contexts=n) for n in (50, 100, 200, 400)]
WIDTHS = [_facet(f"Width {n}", width=n) for n in (16, 64, 256, 384)]
WEIGHTS = [_facet(f"Weight {n}", consistency=n) for n in (0.5, 1, 2, 4, 8)]

PAPER = Paper(
    name="facet",
    tables=[
        Table(1, "The methods", SHORT, [*PROMPTS, FECAM, FACET], compares_methods=True),
        Table(2, "The methods on long sequences", LONG, [*PROMPTS, FACET], compares_methods=True),
        Table(4, "The parts of FACET", ABLATED, PARTS),
        Table(7, "The choice of context", ABLATED, CONTEXTS),
        Table(10, "Noise on the context", ABLATED, NOISES),
        Table(11, "The most contexts", ABLATED, TABLE_SIZES),
        Table(12, "The adapter's width", ABLATED, WIDTHS),
        Table(13, "The weight of the consistency loss", ABLATED, WEIGHTS),
    ],
    measures={
        "Average": lambda run: fmean(_accuracies(run)),
        "Final": lambda run: _accuracies(run)[-1],
    },
    absent="The paper's other rivals, and its other tables and variants, are not implemented.",
    order=1993,
)

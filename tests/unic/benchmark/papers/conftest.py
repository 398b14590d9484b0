"""The papers' data sets in their real layouts, with a few generated leaves in each."""

from dataclasses import replace

import pytest

from unic.benchmark import compare, protocols
from unic.benchmark.papers import facet_paper
from unic.samples import draw_leaf

SPLITS = {"train": [0, 1], "test": [20]}


def write_ufg(root, cultivars, stage=0):
    (root / "anno").mkdir(parents=True)
    (root / "images").mkdir()
    for split, leaves in SPLITS.items():
        lines = []
        for label, cultivar in enumerate(cultivars, 1):
            for leaf in leaves:
                draw_leaf(cultivar, stage, leaf, 64).save(root / "images" / f"{label}_{leaf}.png")
                lines.append(f"{label}_{leaf}.png {label}\n")
        (root / "anno" / f"{split}.txt").write_text("".join(lines))


@pytest.fixture(scope="session")
def ufg(tmp_path_factory):
    root = tmp_path_factory.mktemp("ufg")
    write_ufg(root / "SoyGene", range(6))
    write_ufg(root / "SoyGlobal", range(6, 11))
    for stage, name in enumerate(["R1", "R3", "R4", "R5", "R6"]):
        write_ufg(root / "SoyAgeing" / name, [11, 12], stage)
    return root


@pytest.fixture(scope="session")
def pilot(tmp_path_factory):
    """As LAMDA-PILOT keeps ImageNet-R. The classes have unequal numbers of test images."""
    root = tmp_path_factory.mktemp("data")
    for number in range(6):
        for split, leaves in (SPLITS | {"test": range(20, 21 + number)}).items():
            (folder := root / "imagenet-r" / split / f"n0144353{number}").mkdir(parents=True)
            for leaf in leaves:
                draw_leaf(number, 0, leaf, 64).save(folder / f"art_{leaf}.jpg")
    return root


@pytest.fixture
def shrunken(monkeypatch):
    """The papers expect as few cultivars and tasks as these sets have."""

    def small(column):
        return replace(column, classes=6, tasks={10: 2, 20: 3}.get(column.tasks, column.tasks))

    paper = facet_paper.PAPER
    tables = [replace(table, columns=list(map(small, table.columns))) for table in paper.tables]
    monkeypatch.setattr(facet_paper, "PAPER", replace(paper, tables=tables))
    monkeypatch.setattr(protocols, "_SHAPES", {"SoyGene-C": (6, 3), "SoyGlobal-C": (5, 2)})


@pytest.fixture
def started(monkeypatch):
    """The runs that were started. They stay in this process, since each new one takes seconds."""
    experiments = []

    def run(experiment, out):
        experiments.append(experiment)
        return compare.run_here(experiment, out)

    monkeypatch.setattr(compare, "run_apart", run)
    return experiments

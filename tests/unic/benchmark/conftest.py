import pytest

from unic.benchmark import methods
from unic.benchmark.datasets import Dataset
from unic.benchmark.runner import Experiment
from unic.samples import write_leaves


@pytest.fixture(scope="session")
def folder(tmp_path_factory):
    root = tmp_path_factory.mktemp("generated")
    write_leaves(root / "train", range(4), range(6), size=64)
    write_leaves(root / "test", range(4), range(20, 23), size=64)
    return root


@pytest.fixture
def on_tiny(tiny):
    return [part for key, value in tiny.items() for part in ("--set", f"{key}={value}")]


@pytest.fixture
def experiment(tiny, grow):
    def make(name, seed=0, **own):
        name, method = methods.find(name, None)
        known = methods.learner_of(method).Settings.__dataclass_fields__
        brief = {k: v for k, v in {"epochs": 1, "alignment_epochs": 1}.items() if k in known}
        settings = methods.settings_for(method, None, tiny | brief | own)
        tasks = [Dataset(grow(some), grow(some, [20, 21])) for some in ([0, 1], [2, 3])]
        return Experiment("generated", name, method, settings, seed, tasks)

    return make

from dataclasses import replace

import pytest

import unic
from tests.generated import write_leaf
from unic.backbone.devices import CPU
from unic.encoder.cache import FeatureCache
from unic.leaves.finder.segmenter import supply
from unic.progress import quiet
from unic.samples import cultivar_name


@pytest.fixture(scope="session")
def grow(tmp_path_factory):
    """Labelled photos of generated leaves, each drawn once. Leaf n comes from plant n // 2."""
    folder = tmp_path_factory.mktemp("leaves")
    drawn = {}

    def photo(cultivar, leaf, stage):
        if (key := (cultivar, leaf, stage)) not in drawn:
            path = write_leaf(folder, cultivar, leaf, stage)
            plant = f"{cultivar}-{leaf // 2}"
            drawn[key] = unic.Photo(path, cultivar_name(cultivar), f"R{stage + 1}", plant)
        return drawn[key]

    def photos(cultivars, leaves=range(6), stage=0, trial=None):
        return [
            replace(photo(cultivar, leaf, stage), trial=trial)
            for cultivar in cultivars
            for leaf in leaves
        ]

    return photos


@pytest.fixture(scope="session")
def teach(tiny, tmp_path_factory):
    """A new learner, by default but for the tiny ViT, after one task for each list of photos."""
    cache = FeatureCache(tmp_path_factory.mktemp("features"))

    def taught(method, *tasks, calibrate=False, **settings):
        brief = {"epochs": 2, "batch_size": 8} if method in ("unic", "facet") else {}
        learner = unic.create(method, **tiny | {"cache": cache} | brief | settings)
        for photos in tasks:
            learner.learn(unic.Task(photos), calibrate=calibrate)
        return learner

    return taught


@pytest.fixture(scope="session")
def segmenter():
    return supply(CPU).get(quiet)

import pytest

import unic
from unic.backbone.devices import CPU
from unic.encoder.cache import FeatureCache
from unic.leaves.finder.segmenter import supply
from unic.progress import quiet
from unic.samples import cultivar_name, write_leaves


@pytest.fixture(scope="session")
def grow(tmp_path_factory):
    """Labelled photos of generated leaves, each drawn once. Leaf n comes from plant n // 2."""
    folder = tmp_path_factory.mktemp("leaves")
    drawn = {}

    def photo(cultivar, leaf, stage):
        if (key := (cultivar, leaf, stage)) not in drawn:
            [path] = write_leaves(folder, [cultivar], [leaf], stage, size=64)
            plant = f"{cultivar}-{leaf // 2}"
            drawn[key] = unic.Photo(path, cultivar_name(cultivar), f"R{stage + 1}", plant)
        return drawn[key]

    def photos(cultivars, leaves=range(6), stage=0):
        return [photo(cultivar, leaf, stage) for cultivar in cultivars for leaf in leaves]

    return photos


@pytest.fixture(scope="session")
def teach(tiny, tmp_path_factory):
    """A new learner on the tiny ViT, after one task for each list of photos."""
    cache = FeatureCache(tmp_path_factory.mktemp("features"))

    def taught(method, *tasks, calibrate=False, **settings):
        brief = {"epochs": 2, "batch_size": 8} if method in ("unic", "facet") else {}
        learner = unic.create(
            method, **tiny | {"quality": "plain", "cache": cache} | brief | settings
        )
        for photos in tasks:
            learner.learn(unic.Task(photos), calibrate=calibrate)
        return learner

    return taught


@pytest.fixture(scope="session")
def segmenter():
    return supply(CPU).get(quiet)

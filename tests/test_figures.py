"""The README's figures, on smaller draws of the real leaves and with the real networks.

Each limit lies a few points beyond what was measured on its draw.
"""

from dataclasses import replace
from statistics import fmean

import pytest

from unic.benchmark.datasets import Dataset, by_plant_in_turn, read_dataset
from unic.benchmark.field import checks, verdicts
from unic.benchmark.field.cameras import CAMERAS
from unic.benchmark.field.rounds import Round
from unic.benchmark.field.situations import Situations
from unic.evaluation.holdout import top1
from unic.evaluation.splits import by_cultivar
from unic.progress import quiet
from unic.similarity import similarity

pytestmark = [pytest.mark.slow, pytest.mark.filterwarnings("ignore::unic.errors.UnlikeConditions")]


@pytest.fixture(scope="module")
def situations(tmp_path_factory, worker_id):
    """The test processes of one run share their features."""
    own = tmp_path_factory.getbasetemp()
    cache = (own if worker_id == "master" else own.parent) / "real-features"
    return Situations({}, tmp_path_factory.mktemp("altered"), quiet, cache)


@pytest.fixture(scope="module")
def teacher(situations):
    return verdicts.Teacher(situations.taught())


@pytest.fixture(scope="module")
def vines(real_leaves):
    return drawn(read_dataset(real_leaves / "grapevine"), train=24, test=20)


def drawn(dataset, train, test):
    def of_each(photos, count):
        groups = by_cultivar(photos).values()
        return [p for own in groups for p in sorted(own, key=lambda p: p.digest)[:count]]

    return Dataset(of_each(dataset.train, train), of_each(dataset.test, test))


def rates(*found):
    pooled = verdicts.pooled([check for some in found for check in some])
    return {check: fmean(values) for check, values in pooled.items()}


def test_grapevine_with_one_camera(teacher, vines):
    learner = teacher.taught(vines.train)
    found = rates(checks.taught(Round.of(learner, vines.test)))
    assert fmean(top1(learner, vines.test)) >= 0.92
    assert found["Taught, from one leaf: identified rightly"] >= 0.68
    assert found["Taught, from three leaves: identified rightly"] >= 0.85
    assert found["Taught, from one leaf: identified wrongly"] <= 0.02


def test_an_untaught_grapevine_cultivar_gets_no_name_and_no_lot(teacher, vines):
    found = []
    for stranger in vines.cultivars:
        others = [name for name in vines.cultivars if name != stranger]
        round = Round.of(teacher.taught(vines.only(others).train), vines.test)
        found += [checks.untaught(round), checks.untaught_plots(round), checks.lots(round)]
    found = rates(*found)
    assert found["Untaught, from one leaf: identified"] <= 0.03
    assert found["Untaught plots of 3, tagged as their nearest: match"] <= 0.03
    assert found["Untaught plots of 3, tagged as their nearest: flagged"] >= 0.94
    assert found["Lots of 20 with 0 untaught plants: rejected"] <= 0.03
    assert found["Lots of 20 with 0 untaught plants: undecided"] <= 0.12
    assert found["Lots of 20 with 2 untaught plants: accepted"] <= 0.03


@pytest.mark.parametrize(("leaves", "others"), [(2, 1), (2, 3), (5, 1), (10, 2)])
def test_a_duplicate_in_a_small_collection_is_not_called_distinct(
    situations, vines, leaves, others
):
    groups = list(by_cultivar(vines.train).values())
    for first, own in enumerate(groups):
        twin = [replace(photo, cultivar="Twin") for photo in own[-leaves:]]
        rest = [p for step in range(others) for p in groups[first - 1 - step][:leaves]]
        learner = situations.summed([*own[:leaves], *twin, *rest])
        pair = similarity(learner).pair(learner.labels[own[0].cultivar], learner.labels["Twin"])
        assert pair.alike is not False


def test_grapevine_with_another_camera(teacher, situations, vines):
    learner = teacher.taught(vines.train)
    softer = situations.through(CAMERAS["softer"], vines.test)
    found = rates(checks.taught(Round.of(learner, softer)))
    assert fmean(top1(learner, softer)) >= 0.88
    assert found["Taught, from three leaves: identified rightly"] >= 0.7
    assert found["Taught, from one leaf: identified wrongly"] <= 0.02
    assert found["Taught, from one leaf: unknown"] <= 0.05


def test_two_cultivars_that_come_later_with_that_camera(teacher, situations, vines):
    old, new = vines.only(vines.cultivars[:3]), vines.only(vines.cultivars[3:])
    learner = teacher.taught(old.train, situations.through(CAMERAS["softer"], new.train))
    softer = situations.through(CAMERAS["softer"], vines.test)
    found = rates(checks.taught(Round.of(learner, softer)))
    assert fmean(top1(learner, softer)) >= 0.9
    assert found["Taught, from one leaf: identified wrongly"] <= 0.02


def test_picked_leaves_teach_those_on_the_plant(teacher, real_leaves):
    field = drawn(read_dataset(real_leaves / "field"), train=4, test=4)
    assert fmean(top1(teacher.taught(field.train), field.test)) >= 0.8


def test_coca_gets_a_true_shortlist_from_silhouettes_with_a_scale(teacher, real_leaves):
    coca = read_dataset(real_leaves / "coca")
    photos = [replace(photo, scale=28.42) for photo in coca.only(coca.cultivars[::2]).train]
    right, found = [], []
    for split in by_plant_in_turn(photos):
        learner = teacher.taught(split.train)
        right += top1(learner, split.test)
        round = Round.of(learner, split.test)
        found += [checks.shortlists(round), checks.taught(round)]
    found = rates(*found)
    assert fmean(right) >= 0.54
    assert found["The shortlist from a whole plant holds the truth"] >= 0.87
    assert found["The shortlist from a whole plant: mean length"] <= 2.5
    assert found["Taught, from one leaf: identified wrongly"] <= 0.02


def test_soybean_tags_are_checked_from_one_scan_each(teacher, real_leaves, vines):
    soybean = read_dataset(real_leaves / "soybean")
    soybean = soybean.only(soybean.cultivars[:60])
    learner = teacher.taught(soybean.train)
    found = rates(checks.tags(Round.of(learner, soybean.test)))
    assert found["True tags on one leaf: match"] >= 0.75
    assert found["True tags on one leaf: flagged"] <= 0.1
    assert found["False tags on one leaf: match"] <= 0.06
    assert found["False tags on one leaf: flagged"] >= 0.65
    grape_leaves = [photo.path for photo in vines.test[::10]]
    assert {answer.verdict for answer in learner.identify(grape_leaves)} == {"unknown"}

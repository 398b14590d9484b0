"""Correcting photos that the imported model has learned."""

from collections import Counter

import pytest

from app.workflows.answering import history
from app.workflows.correcting import curate, trash, undo_stack
from app.workflows.keeping import share
from app.workflows.keeping.share import Packing
from tests.app.station import A, B, C, D
from unic import UnicError
from unic.evaluation import holdout


def take_own_model(station, folder):
    """Its model is now an imported one, which has learned all the photos that are here."""
    share.export(*station.at, folder / "model.zip", Packing(thumbnails=True))
    share.bring_in(station.home, station.name, folder / "model.zip")


@pytest.fixture
def twins(taught, other, taught_once, tmp_path):
    """Two stations with the same photos. The first's model is imported, the second's is not."""
    take_own_model(taught, tmp_path)
    return taught, taught_once.copy(other.home.root)


@pytest.fixture
def agree(twins, leaves):
    def check():
        for station in twins:
            station.train()
        imported, own = (station.scores(leaves(range(4), [20])) for station in twins)
        assert imported == pytest.approx(own, abs=2e-3)

    return check


def ids(station, cultivar, most=None):
    return [photo.id for photo in station.photos(cultivar)[:most]]


def test_relabelling_gives_the_model_that_the_right_labels_would_have(twins, agree):
    for station in twins:  # Before its own task is learned on top.
        curate.relabel(*station.at, ids(station, A, 3), B)
    agree()
    for station in twins:
        curate.relabel(*station.at, ids(station, C), D)
    agree()
    assert twins[0].counts == {A: 5, B: 11, D: 8}
    for station in twins:
        undo_stack.undo(*station.at)
    agree()


def test_a_removed_photo_stays_out_once_the_trash_is_emptied(twins, agree):
    imported = twins[0]
    imported.train()
    for station in twins:
        trash.remove_photos(*station.at, ids(station, A, 3))
    with pytest.raises(UnicError, match="Rebuild the model first"):
        trash.empty(*imported.at)
    agree()
    trash.empty(*imported.at)
    imported.train(rebuild=True)
    agree()


def test_discarding_photos_that_wait_leaves_the_imported_model_whole(twins, agree):
    effect = trash.remove_waiting(*twins[0].at)
    assert "goes on knowing" in str(effect)
    trash.empty(*twins[0].at)
    agree()


def test_an_imported_model_that_loses_every_photo_is_gone(twins, agree, leaves):
    twins[0].train()
    for station in twins:
        trash.remove_task(*station.at, station.overview.tasks[0].id)
        station.add(leaves([2, 3], range(8, 12)))
    agree()
    assert twins[0].plan.base is None


def test_a_stage_goes_once_none_of_its_photos_has_it(twins):
    station = twins[0]
    for most, stages in ((3, ["V3", "R1"]), (None, ["R1"])):
        curate.relabel(*station.at, [one.id for one in station.photos()[:most]], stage="R1")
        station.train()
        assert station.overview.stages == stages


def test_what_gradient_steps_have_learned_is_refused_but_for_its_stage(station, leaves, tmp_path):
    station.teach(leaves(range(2), range(4)), "unic", {"epochs": 1}, stage="V3")
    take_own_model(station, tmp_path)
    station.train()
    with pytest.raises(UnicError, match="by gradient steps"):
        curate.relabel(*station.at, ids(station, A, 1), B)
    with pytest.raises(UnicError, match="by gradient steps"):
        trash.remove_photos(*station.at, ids(station, A, 1))
    assert station.counts == {A: 4, B: 4}
    curate.relabel(*station.at, [photo.id for photo in station.photos()], stage="R1")
    station.train()
    assert station.overview.stages == ["R1"]


def test_a_photo_whose_file_is_lost_cannot_be_taken_out(twins):
    station = twins[0]
    photo = station.photos(A)[0]
    station.home.photos.path(photo.checksum).unlink()
    with pytest.raises(UnicError, match=f"{photo.name}.*file is missing"):
        curate.relabel(*station.at, [photo.id], B)


def identified_at(station, maker, folder, photo):
    """`station` gets the maker's model without its photos, and is then shown one of them."""
    share.export(*maker.at, folder / "model.zip", Packing())
    share.bring_in(station.home, station.name, folder / "model.zip")
    [one] = station.identify(photo, keep=True).each
    return one.id


def test_filing_one_of_the_makers_photos_corrects_the_model(taught, other, leaves, tmp_path):
    identification = identified_at(other, taught, tmp_path, leaves([0], [0]))
    assert "makes it forget" in str(history.file_as(*other.at, identification, B))
    other.train()
    learned = holdout.learned(other.learner)
    assert Counter(learned.values()) == {A: 7, B: 9, C: 8}


def test_filing_is_refused_where_the_model_would_keep_the_label(station, other, leaves, tmp_path):
    station.teach(leaves(range(2), range(4)), "unic", {"epochs": 1})
    identification = identified_at(other, station, tmp_path, leaves([0], [0]))
    with pytest.raises(UnicError, match="by gradient steps"):
        history.file_as(*other.at, identification, B)
    assert not other.photos()
    history.file_as(*other.at, identification, A)
    assert len(other.photos(A)) == 1

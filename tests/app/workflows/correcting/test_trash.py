import pytest

from app.workflows.answering import history
from app.workflows.correcting import trash
from tests.app.station import A, B, C, D, Station, files_in
from unic import UnicError


def test_a_removal_can_be_undone(taught):
    trash.remove_photos(*taught.at, [photo.id for photo in taught.photos(A)])
    [(entry, photos)] = trash.contents(*taught.at)
    assert (photos, taught.counts, taught.plan.out_of_date) == (8, {B: 8, C: 8}, True)
    trash.undo(*taught.at, entry.id)
    assert (trash.contents(*taught.at), taught.overview.photos) == ([], 24)
    assert not taught.plan.needed


def test_a_removed_task_is_unlearned(taught, taught_once, leaves):
    taught.teach(leaves([3]))
    task = taught.overview.tasks[1].id
    trash.remove_task(*taught.at, task)
    with pytest.raises(UnicError, match="in the trash already"):
        trash.remove_task(*taught.at, task)
    taught.train()
    queries = leaves(range(4), [20])
    assert taught.scores(queries) == pytest.approx(taught_once.scores(queries), abs=1e-4)


def test_with_every_task_removed_no_version_answers(taught, leaves):
    trash.remove_task(*taught.at, taught.overview.tasks[0].id)
    assert "no version is active" in taught.train().outcome
    with pytest.raises(UnicError, match="no model yet"):
        taught.names(leaves([0], [20]))
    trash.undo(*taught.at, trash.contents(*taught.at)[0][0].id)
    taught.train()
    assert taught.names(leaves([0], [20])) == [A]


def test_a_trashed_photo_comes_back_under_the_name_that_it_is_added_with(taught, leaves):
    trash.remove_photos(*taught.at, [photo.id for photo in taught.photos(A)])
    taught.add(leaves([0]), cultivar=D)
    assert (taught.counts, trash.contents(*taught.at)) == ({B: 8, C: 8, D: 8}, [])


def test_emptying_deletes_only_files_that_nothing_else_needs(taught, leaves):
    home, second = taught.home, Station(taught.home, taught.settings, "Second")
    second.add(leaves([0], [0]))
    taught.identify(leaves([0], [1]), keep=True)
    shared, identified, *rest = removed = taught.photos(A)
    trash.remove_photos(*taught.at, [photo.id for photo in removed])
    [(entry, _)] = trash.contents(*taught.at)

    trash.empty(*taught.at)

    assert [photo for photo in removed if home.photos.holds(photo.checksum)] == [shared, identified]
    left = " ".join(files_in(home.root))
    assert not any(photo.checksum[:20] in left for photo in rest)
    assert all(home.photos.holds(photo.checksum) for photo in taught.photos())
    with pytest.raises(UnicError, match="no such removal"):
        trash.undo(*taught.at, entry.id)
    history.clear(*taught.at)
    assert not home.photos.holds(identified.checksum)


def test_one_collections_trash_survives_the_emptying_of_anothers(taught, leaves):
    second = Station(taught.home, taught.settings, "Second")
    second.add(leaves([3], [0]))
    trash.remove_photos(*taught.at, [photo.id for photo in taught.photos(A)])
    trash.empty(*second.at)
    trash.undo(*taught.at, trash.contents(*taught.at)[0][0].id)
    assert [taught.home.photos.holds(photo.checksum) for photo in taught.photos(A)] == [True] * 8

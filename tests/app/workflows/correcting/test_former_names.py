"""An undo puts what has come since where it would be, had the correction never been made."""

import shutil

import pytest

from app.workflows import browse
from app.workflows.answering import history
from app.workflows.correcting import curate, passports, trash, undo_stack
from app.workflows.keeping import backup, restoration, share
from app.workflows.teaching import preview, teach
from storage.schema import Cultivar, Stage
from tests.app.station import A, B, C, D, write_sheet
from unic import UnicError


def undo(station, times=1):
    """What the last one says, which is also what its preview said."""
    for _ in range(times):
        counts, shown = station.counts, undo_stack.preview(*station.at)
        assert station.counts == counts
        assert undo_stack.undo(*station.at) == shown
    return " ".join(shown.notes)


def test_photos_imported_since_a_merge_go_to_the_cultivar_that_they_came_as(taught, other, leaves):
    curate.merge(*taught.at, A, B)
    taught.teach(leaves([0, 1], [20, 21]))
    assert undo(taught) == (
        "This puts 8 photos back as before. "
        f"This moves 2 photos that came since as “{A}” from “{B}” to “{A}”. "
        f"This leaves 2 photos that came since as “{B}” with “{B}”."
    )
    assert taught.counts == {A: 10, B: 10, C: 8}
    taught.train()
    other.teach(leaves(range(3), plots=True), stage="V3", trial="2025")
    other.teach(leaves([0, 1], [20, 21]))
    queries = leaves(range(3), [22])
    assert taught.scores(queries) == pytest.approx(other.scores(queries), abs=1e-4)


def test_the_name_outlasts_a_backup_the_trash_and_a_relabelling(taught, other, leaves, tmp_path):
    curate.merge(*taught.at, A, B)
    taught.add(leaves([0], [20, 21]))
    first, second = (photo.id for photo in taught.photos()[-2:])
    curate.relabel(*taught.at, [first], C)
    trash.remove_photos(*taught.at, [second])
    backup.backup(taught.home, tmp_path / "all.zip")
    restoration.restore(other.home, tmp_path / "all.zip")
    undo(other, times=3)
    assert other.counts == {A: 10, B: 8, C: 8}


def test_photos_that_were_read_before_the_undo_and_added_after_it_go_by_their_name(taught, leaves):
    curate.merge(*taught.at, A, B)
    curate.rename(*taught.at, Stage, "V3", "V4")
    found = taught.read(leaves([0], [20]), stage="V3")
    undo(taught, times=2)
    assert preview.preview(*taught.at, found).counts == {A: [1]}
    teach.add(taught.home, teach.target(taught.home, taught.name, None, {}), found)
    assert (taught.counts, taught.overview.stages) == ({A: 9, B: 8, C: 8}, ["V3"])


def test_a_filed_photo_lies_in_the_trash_under_the_name_that_it_was_filed_as(taught, leaves):
    [one] = taught.identify(leaves([0], [20])).each
    curate.merge(*taught.at, A, B)
    history.file_as(*taught.at, one.id, A)
    assert undo(taught) == "This moves 1 photo to the trash."
    undo(taught)
    trash.undo(*taught.at, trash.contents(*taught.at)[0][0].id)
    assert taught.counts == {A: 9, B: 8, C: 8}


def test_synonyms_from_before_and_after_a_merge_lead_to_their_own_cultivar(
    taught, leaves, tmp_path
):
    def add(number, name, synonym):
        folder = shutil.copytree(leaves([0], [number]) / A, tmp_path / str(number))
        rows = [(f"s0-{number}.jpg", name, synonym)]
        write_sheet(folder / "labels.csv", "file,cultivar,synonyms", rows)
        taught.add(folder)

    passports.edit(*taught.at, A, {}, ["Early"])
    curate.merge(*taught.at, A, B)
    add(20, "Early", "")
    add(21, "PI 7", "Early")
    add(22, A, "Late")
    add(23, "Late", "")
    assert taught.counts == {B: 20, C: 8}
    undo(taught)
    assert taught.counts == {A: 12, B: 8, C: 8}
    assert browse.old_names(*taught.at)["cultivars"] == {"Early": A, "Late": A}


def test_a_wrong_synonym_that_photos_came_under_becomes_a_cultivar(taught, leaves):
    passports.edit(*taught.at, A, {}, [D, "Unused"])
    taught.add(leaves([3], [0, 1]))
    assert f"“{D}” becomes a cultivar of its own" in undo(taught)
    assert taught.counts == {A: 8, B: 8, C: 8, D: 2}
    assert browse.old_names(*taught.at)["cultivars"] == {}


@pytest.mark.parametrize("typed_once_before", [False, True])
def test_photos_under_a_new_name_stay_with_their_cultivar(taught, leaves, typed_once_before):
    if typed_once_before:
        curate.relabel(*taught.at, [taught.photos(B)[0].id], "Ak")
        undo(taught)
    curate.rename(*taught.at, Cultivar, A, "Ak")
    taught.add(leaves([0], [20]), cultivar="Ak")
    assert undo(taught) == f"This leaves 1 photo that came since as “Ak” with “{A}”."
    assert taught.counts == {A: 9, B: 8, C: 8}


def test_only_later_photos_follow_a_name_that_changed_hands(taught, leaves):
    curate.merge(*taught.at, A, B)
    curate.rename(*taught.at, Cultivar, B, A)
    taught.add(leaves([0], [20]))
    undo(taught, times=2)
    assert taught.counts == {A: 9, B: 8, C: 8}

    curate.rename(*taught.at, Cultivar, A, "Ak")
    curate.rename(*taught.at, Cultivar, C, A)
    curate.merge(*taught.at, A, "Ak")
    undo(taught)
    assert taught.counts == {"Ak": 9, B: 8, A: 8}


@pytest.mark.parametrize("freed_by", [curate.rename, curate.merge])
def test_a_newer_cultivar_of_a_name_that_comes_back_keeps_that_name(taught, leaves, freed_by):
    freed_by(*taught.at, *((Cultivar, A, "Ak") if freed_by is curate.rename else (A, B)))
    curate.forget_name(*taught.at, Cultivar, A)
    taught.teach(leaves([3], [0, 1]), cultivar=A)
    taught.identify(leaves([3], [0]))
    assert undo_stack.preview(*taught.at).joins
    assert "the two become one" in undo(taught)
    undo(taught)
    assert taught.counts == {A: 10, B: 8, C: 8}
    assert history.recent(*taught.at, 1)[0].answer.cultivar == A
    taught.train()
    assert sorted(taught.learner.cultivars) == [A, B, C]


def test_so_does_a_newer_stage(taught, leaves):
    curate.rename(*taught.at, Stage, "V3", "V4")
    curate.forget_name(*taught.at, Stage, "V3")
    taught.add(leaves([0], [20]), stage="V3")
    undo(taught, times=2)
    assert taught.overview.stages == ["V3"]


def test_two_cultivars_of_an_imported_model_are_never_joined(taught, other, leaves, tmp_path):
    other.teach(leaves([0, 3], names=["Ak", A]))
    share.export(*other.at, tmp_path / "theirs.unic", share.Packing())
    curate.rename(*taught.at, Cultivar, A, "Ak")
    curate.forget_name(*taught.at, Cultivar, A)
    share.bring_in(taught.home, taught.name, tmp_path / "theirs.unic")
    with pytest.raises(UnicError, match=f"newer “{A}” part of “Ak”.*imported model"):
        undo_stack.undo(*taught.at)
    assert len(undo_stack.changes(*taught.at)) == 2


def test_a_model_imported_since_a_merge_is_told_of(taught, other, leaves, tmp_path):
    other.teach(leaves([0, 3]))
    share.export(*other.at, tmp_path / "theirs.unic", share.Packing())
    curate.merge(*taught.at, A, B)
    share.bring_in(taught.home, taught.name, tmp_path / "theirs.unic")
    assert f"imported since keeps its “{B}”" in undo(taught)

"""Corrections and removals have one history, which holds only what changed something."""

import pytest

from app.workflows.answering import history, outlines
from app.workflows.correcting import curate, passports, trash, undo_stack
from storage.schema import Cultivar, Stage
from tests.app.station import A, B, C, write_sheet
from unic import UnicError


def entries(station):
    return [change.description.split()[0] for change in undo_stack.changes(*station.at)]


def test_a_removed_task_is_what_the_next_undo_brings_back(taught, leaves):
    taught.add(leaves([0], [20]), stage="R1")
    curate.rename(*taught.at, Cultivar, A, "Ak")
    curate.order_stages(*taught.at, ["R1", "V3"])
    trash.remove_waiting(*taught.at)
    trash.remove_task(*taught.at, taught.overview.tasks[0].id)
    assert entries(taught) == ["Move", "Move", "Put", "Rename"]
    assert undo_stack.undo(*taught.at).notes == ["This brings 24 photos back from the trash."]
    assert (taught.counts, taught.plan.needed) == ({"Ak": 8, B: 8, C: 8}, False)
    undo_stack.undo(*taught.at)
    assert (taught.overview.stages, trash.contents(*taught.at)) == (["R1", "V3"], [])
    undo_stack.undo(*taught.at)
    assert (taught.overview.stages, entries(taught)) == (["V3", "R1"], ["Rename"])


@pytest.mark.parametrize("how", ["brought back", "deleted", "added again"])
def test_a_removal_leaves_the_history_when_its_photos_leave_the_trash(taught, leaves, how):
    trash.remove_photos(*taught.at, [photo.id for photo in taught.photos(A)])
    curate.rename(*taught.at, Cultivar, B, "Ak")
    if how == "brought back":
        trash.undo(*taught.at, trash.contents(*taught.at)[0][0].id)
    elif how == "deleted":
        trash.empty(*taught.at)
    else:
        taught.add(leaves([0]))
    assert entries(taught) == ["Rename"]


def test_an_undo_does_only_what_was_shown(taught, leaves):
    curate.merge(*taught.at, A, B)
    shown = undo_stack.preview(*taught.at)
    taught.add(leaves([0], [20]))
    with pytest.raises(UnicError, match="has changed since you were asked"):
        undo_stack.undo(*taught.at, shown)
    trash.remove_photos(*taught.at, [taught.photos(C)[0].id])
    with pytest.raises(UnicError, match=r"no longer the latest change.*Move 1 photo"):
        undo_stack.undo(*taught.at, shown)
    assert taught.counts == {B: 17, C: 7}


def test_a_correction_that_would_change_nothing_says_so(taught, leaves, tmp_path):
    photo = taught.photos(A)[0].id
    [held] = taught.identify(leaves([0], [0])).each
    for change, *given in [
        (curate.relabel, [photo], A.lower(), "V3"),
        (curate.apply_sheet, write_sheet(tmp_path / "a.csv", "plot,cultivar", [(100, A)])),
        (curate.apply_import, []),
        (curate.rename, Cultivar, A, A),
        (curate.rename, Stage, "V3", "V3"),
        (history.file_as, held.id, A),
        (outlines.choose, photo, None),
        (passports.edit, A, {"Flower": ""}),
    ]:
        for effect in (change.rehearse(*taught.at, *given), change(*taught.at, *given)):
            assert effect.changes_nothing and str(effect).startswith("Nothing to change")
    assert entries(taught) == []


def test_photos_in_the_trash_are_not_removed_again(taught):
    photos = [taught.photos(A)[0].id]
    trash.remove_photos(*taught.at, photos)
    with pytest.raises(UnicError, match="in the trash already"):
        trash.remove_photos(*taught.at, photos)


def test_a_model_that_is_only_out_of_date_has_no_photos_to_discard(taught, leaves):
    curate.relabel(*taught.at, [taught.photos(A)[0].id], B)
    assert taught.plan.pending and not trash.any_waiting(*taught.at)
    taught.add(leaves([3], [0]))
    assert trash.any_waiting(*taught.at)

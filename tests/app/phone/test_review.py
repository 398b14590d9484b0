"""Approving collected shots, and correcting their outlines."""

import pytest
from PIL import ImageFilter

from app.workflows.answering import history
from app.workflows.correcting import curate, trash, undo_stack
from app.workflows.walking import deletion, review, sheets, shots
from storage.schema import Cultivar
from tests.app.station import A, B, C
from tests.scenery import LEFT, RIGHT, side_of, two_leaves
from unic.errors import UnicError
from unic.files.photos import checksum
from unic.samples import draw_leaf


def shown(field):
    return review.begin(*field.at, field.walked.walk.id)


def collected(station):
    return [(photo.plant, photo) for photo in station.photos() if photo.trial == "North"]


def test_a_shot_that_was_moved_during_the_review_is_taught_where_it_lies(field, taught, leaf):
    phone = field.phone("collect")
    wrong = phone.shoot(0, leaf(B))
    stale = shown(field)
    phone.remove(wrong)
    phone.shoot(1, leaf(B))
    with pytest.raises(UnicError, match="have changed"):
        review.approve(stale)
    assert not collected(taught)
    review.approve(shown(field))
    assert ([plot for plot, _ in collected(taught)], taught.counts[B]) == (["2"], 9)


@pytest.mark.parametrize("sheet_came", ["before", "since"])
@pytest.mark.parametrize("walk_is", ["kept", "deleted"])
def test_shots_approved_since_a_merge_go_with_their_plots(
    field_of, taught, leaf, sheet_came, walk_is
):
    if sheet_came == "since":
        curate.merge(*taught.at, A, B)
    field = field_of(taught)
    if sheet_came == "before":
        curate.merge(*taught.at, A, B)
    phone = field.phone("collect")
    phone.shoot(0, leaf(A))
    phone.shoot(1, leaf(B))
    review.approve(shown(field))
    if walk_is == "deleted":
        deletion.delete_walk(*field.at, field.walked.walk.id)
    undo_stack.undo(*field.at)
    assert (taught.counts[A], taught.counts[B]) == (9, 9)
    assert [plot.tag for plot in sheets.every(*field.at)[0].plots][:2] == [A, B]


@pytest.mark.parametrize("walk_is", ["kept", "deleted"])
def test_a_shot_stays_with_its_plot_when_a_name_changes_hands_again(field, taught, leaf, walk_is):
    curate.rename(*field.at, Cultivar, A, "Ak")
    curate.rename(*field.at, Cultivar, B, A)
    field.phone("collect").shoot(1, leaf(B))
    review.approve(shown(field))
    if walk_is == "deleted":
        deletion.delete_walk(*field.at, field.walked.walk.id)
    undo_stack.undo(*field.at)
    assert (taught.counts["Ak"], taught.counts[B]) == (8, 9)


def test_a_shot_follows_its_plot_through_undos_after_its_sheet_has_gone(field, taught, leaf):
    curate.merge(*field.at, B, A)
    curate.rename(*field.at, Cultivar, C, B)
    phone = field.phone("collect")
    phone.shoot(1, leaf(B))
    phone.shoot(2, leaf(C))
    review.approve(shown(field))
    deletion.delete_walk(*field.at, field.walked.walk.id)
    sheets.remove(*field.at, field.sheet.id)
    for _ in range(2):
        undo_stack.undo(*field.at)
    assert taught.counts == {A: 8, B: 9, C: 9}


def test_a_rename_during_the_review_teaches_no_old_name(field, taught, leaf):
    field.phone("collect").shoot(0, leaf(A))
    stale = shown(field)
    curate.rename(*field.at, Cultivar, A, "Williams")
    curate.rename(*field.at, Cultivar, B, A)
    with pytest.raises(UnicError, match="have changed"):
        review.approve(stale)


def test_a_review_of_a_walk_that_was_deleted_adds_nothing(field, leaf):
    field.phone("collect").shoot(0, leaf(A))
    stale = shown(field)
    deletion.delete_walk(*field.at, field.walked.walk.id)
    with pytest.raises(UnicError, match="have changed"):
        review.approve(stale)


def test_a_shot_that_was_not_shown_goes_on_waiting(field, taught, leaf):
    (phone := field.phone("collect")).shoot(0, leaf(A))
    earlier = shown(field)
    phone.shoot(1, leaf(B))
    review.approve(earlier)
    assert [plot for plot, _ in collected(taught)] == ["1"]
    assert [entry.plant for entry in shown(field).found.entries] == ["2"]


def test_one_photo_at_two_plots_is_taught_at_neither(field, leaf):
    phone = field.phone("collect")
    wrong = phone.shoot(0, leaf(B))
    phone.shoot(1, leaf(B))
    assert not review.approve(shown(field)).entries
    phone.remove(wrong)
    assert [entry.cultivar for entry in shown(field).found.entries] == [B]


def test_an_approved_shot_stays_and_the_phone_says_so(field, taught, leaf):
    phone = field.phone("collect")
    shot = phone.shoot(0, leaf(A))
    review.approve(shown(field))
    phone.remove(shot)
    assert "has been approved, so it stays" in phone.notices[-1]
    assert ([one.fate["state"] for one in phone.shots], field.placed) == (["approved"], [("1", A)])
    trash.remove_photos(*field.at, [photo.id for _, photo in collected(taught)])
    shots.remove(*field.at, shot.key)
    assert not field.placed


def test_a_tap_on_a_plants_shot_answers_again(field, tmp_path):
    phone, photo = field.phone(), two_leaves(tmp_path / "two.jpg")
    phone.identify("plant", photo)
    shot = {"plant": "plant", "checksum": checksum(photo)}
    tapped = phone.ask("outline", shot | {"how": "tap", "x": LEFT[0], "y": LEFT[1]}).json()
    assert side_of(tapped["outlines"]) == [RIGHT]
    assert [past.answer.cultivar for past in history.recent(*field.at, 9)] == [B]
    assert len(phone.ask("outline", shot | {"how": "find"}).json()["outlines"]) == 2


def test_a_poor_shot_is_not_taught_and_a_tap_is(field_of, station, leaves, tmp_path):
    station.add(leaves([0]))
    field = field_of(station)
    draw_leaf(5, size=512).filter(ImageFilter.GaussianBlur(5.5)).save(soft := tmp_path / "soft.jpg")
    phone = field.phone("collect")
    poor = phone.shoot(0, soft)
    assert phone.said(0)["words"] == "No good shot yet"
    good = phone.shoot(0, two_leaves(tmp_path / "sharp.jpg"))
    tap = {"key": good.key, "how": "tap", "x": RIGHT[0], "y": RIGHT[1]}
    assert side_of(phone.ask("outline", tap).json()["outlines"]) == [LEFT]

    added = review.approve(shown(field))
    assert [one.reason for one in added.left_out] == poor.fate["advice"] != []
    [(_, photo)] = collected(station)
    assert (side_of(photo.outlines["polygons"]), review.waiting(*field.at)) == ([LEFT], [])

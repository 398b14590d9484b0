"""Findings while a walk goes on, and the results that it saves."""

from dataclasses import replace

import pytest

from app.cli import command
from app.workflows import saved_results
from app.workflows.answering import verify
from app.workflows.correcting import curate
from app.workflows.walking import deletion, results, shots, walks
from storage.schema import Cultivar
from tests.app.station import A, B, C
from unic import verification


def saved(field):
    """The earliest first."""
    rows = saved_results.every(*field.at)[::-1]
    return [saved_results.reopen(*field.at, row.id) for row in rows]


def photos_in(result):
    return {plant.name: len(plant.files) for plant in result.plants if plant.files}


def test_a_finding_follows_the_plots_shots_and_the_names(field, leaf):
    phone = field.phone("verify")
    wrong = phone.shoot(0, leaf(B))
    assert B in phone.said(0)["reason"]
    curate.rename(*field.at, Cultivar, B, "Williams")
    phone.exchange()
    assert phone.known["plots"]["0"]["due"] and B not in str(phone.said(0))
    phone.ask("judge", {"walk": phone.outset["walk"], "place": 0})
    phone.exchange()
    assert "Williams" in phone.said(0)["reason"]
    phone.remove(wrong)
    assert phone.said(0) is None


@pytest.mark.parametrize(
    ("finding", "more", "words"),
    [
        ("cannot tell", 2, "Photograph 2 more leaves."),
        ("suspect", 0, "More leaves will not help."),
        ("matches", 0, ""),
    ],
)
def test_the_phone_asks_for_more_leaves_while_they_help(
    field, leaf, monkeypatch, finding, more, words
):
    found = verification.verify
    monkeypatch.setattr(
        verification,
        "verify",
        lambda *given: [replace(one, finding=finding, more_leaves=more) for one in found(*given)],
    )
    (phone := field.phone("verify")).shoot(0, leaf(A))
    assert phone.said(0)["more"] == words


def test_a_second_walk_of_a_sheet_has_a_result_of_its_own(field, leaf):
    phone = field.phone("verify")
    phone.shoot(0, leaf(A))
    assert not results.so_far(*field.at, field.walked.walk.id).id and not saved(field)
    phone.finish()
    assert "1 shot of 1 of its 3 plots. Not photographed: 2; 3." in phone.notices[-1]
    [first] = saved(field)
    assert phone.known["walks"][0]["finished"] and not field.phone().known["walks"]

    phone.begin("verify")
    phone.shoot(0, leaf(A, 21))
    phone.shoot(1, leaf(B))
    phone.finish()
    for walked in walks.every(*field.at):
        results.so_far(*field.at, walked.walk.id)
        results.renew(*field.at, walked.walk.id)
    assert saved(field)[0] == first
    assert [photos_in(one) for one in saved(field)] == [{"1": 1}, {"1": 1, "2": 1}]


def test_a_late_shot_is_kept_and_makes_a_new_result_beside_the_old(field, leaf, capsys):
    def told(result):
        command(["results", str(result.id)], standalone_mode=False)
        return capsys.readouterr().err

    first = field.phone("verify")
    early = first.shoot(0, leaf(A))
    second = field.phone()
    second.choose(second.known["walks"][0])
    second.is_offline = True
    second.shoot(2, leaf(C))
    second.finish()
    first.finish()
    [before] = saved(field)
    second.is_offline = False
    second.exchange()
    assert saved(field) == [before]
    assert "1 shot added. The laptop offers a new result." in second.notices[-1]

    assert "Note: Since this result was saved: 1 shot added." in told(before)

    walk = field.walked.walk.id
    shots.move(*field.at, early.key, walk, "2")
    assert results.standing(field.walked).news.endswith("1 shot added, 1 shot corrected.")
    for _ in range(2):
        results.renew(*field.at, walk)
    assert (saved(field)[0], results.standing(field.walked).news) == (before, "")
    assert [photos_in(one) for one in saved(field)] == [{"1": 1}, {"2": 1, "3": 1}]
    assert "This walk has a newer result." in told(before)
    assert "result" not in told(saved(field)[1]).replace("unic results", "")


@pytest.mark.parametrize(
    ("renewed", "marks"),
    [
        (False, ["Since this result was saved: 1 shot corrected."]),
        (True, ["This walk has a newer result.", None]),
    ],
)
def test_a_result_stays_out_of_date_when_its_walk_is_deleted(field, leaf, renewed, marks):
    phone = field.phone("verify")
    shot = phone.shoot(0, leaf(A))
    phone.finish()
    shots.move(*field.at, shot.key, walk := field.walked.walk.id, "2")
    if renewed:
        results.renew(*field.at, walk)
    before = saved(field)
    deletion.delete_walk(*field.at, walk)
    assert saved(field) == before
    expected = [mark and results.Outdated(mark, renewable=None) for mark in marks]
    assert [results.outdated(*field.at, one.id) for one in before] == expected


def test_a_shot_whose_file_comes_back_makes_a_new_result(field, leaf):
    phone = field.phone("verify")
    phone.shoot(0, leaf(A))
    phone.shoot(1, leaf(B))
    lost, walk = field.home.photos.path(field.walked.shots[1].checksum), field.walked.walk.id
    lost.unlink()
    results.finish(*field.at, walk)
    assert not results.standing(field.walked).news
    phone.exchange()
    assert results.standing(field.walked).news.endswith(": 1 shot usable again.")
    results.renew(*field.at, walk)
    assert [photos_in(one) for one in saved(field)] == [{"1": 1}, {"1": 1, "2": 1}]
    lost.unlink()
    assert not results.standing(field.walked).news


def test_a_finish_that_breaks_off_leaves_the_walk_open_and_is_tried_again(field, leaf, monkeypatch):
    add = saved_results.add

    def breaking_off(*given):
        add(*given)
        raise OSError(5, "Stopped")

    (phone := field.phone("verify")).shoot(0, leaf(A))
    with monkeypatch.context() as patch:
        patch.setattr(saved_results, "add", breaking_off)
        phone.finish()
    assert (field.walked.walk.finished, saved(field)) == (False, [])
    phone.exchange()
    assert (field.walked.walk.finished, len(saved(field))) == (True, 1)


def test_two_finishes_at_once_save_one_result_which_says_what_it_missed(field, leaf, monkeypatch):
    (phone := field.phone("verify")).shoot(0, leaf(A))
    walk, judge = field.walked.walk.id, verify.judge

    def with_another_finish(*given):
        monkeypatch.setattr(verify, "judge", with_another_shot)
        results.finish(*field.at, walk)
        return judge(*given)

    def with_another_shot(*given):
        phone.shoot(1, leaf(B))
        return judge(*given)

    monkeypatch.setattr(verify, "judge", with_another_finish)
    assert "1 shot added" in results.finish(*field.at, walk)
    assert [photos_in(one) for one in saved(field)] == [{"1": 1}]

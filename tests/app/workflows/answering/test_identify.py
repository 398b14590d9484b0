import shutil

import pytest

from app.display.answers import naming
from app.workflows.answering import history, identify
from app.workflows.correcting import curate
from storage.schema import Cultivar
from tests.app.station import A, B, C, D
from unic import UnicError


def test_each_photo_gets_a_verdict_and_a_broken_one_its_reason(taught, leaves, tmp_path):
    shutil.copytree(leaves([0, 4], [20]), tmp_path, dirs_exist_ok=True)
    (tmp_path / "z.jpg").write_text("no photo")
    known, stranger, broken = taught.identify(tmp_path).each
    assert (known.answer.verdict, known.answer.cultivar) == ("identified", A)
    assert stranger.answer.verdict == "unknown"
    assert (broken.answer.verdict, broken.answer.cultivar, broken.id) == ("unreadable", None, None)
    assert identify.outlined(broken) is None


def test_too_few_photos_claim_no_certainty(station, leaves):
    station.teach(leaves(range(2), range(2)))
    [one] = station.identify(leaves([0], [20])).each
    assert one.answer.verdict == "uncertain"
    assert naming(one.answer) == f"Most like {A}. The nearest 2: {A}, {B}."
    assert "not been able to test itself" in one.answer.notes[0]


def test_candidates_can_be_limited(taught, leaves):
    [one] = taught.identify(leaves([0], [20]), among=[B.lower(), C]).each
    assert {candidate.cultivar for candidate in one.answer.candidates} == {B, C}
    assert one.answer.verdict != "identified"
    with pytest.raises(UnicError, match="no cultivar “Nazli”"):
        taught.identify(leaves([0], [20]), among=["Nazli"])


def test_a_leaf_from_outside_the_list_is_named_so_everywhere(taught, leaves):
    found = taught.identify(leaves([0, 1, 4], [20]), among=[B, C])
    table = found.table()
    outsider, member, stranger = (dict(zip(table.header, row, strict=True)) for row in table.rows)
    said = f"Looks like {A}, which is not in this trial"
    assert list(outsider.values())[:3] == ["Not in this trial", said, None]
    assert found.each[0].answer.probability < 0.05
    assert (outsider["Short list"], outsider["Trial's list"]) == ("", f"{B}; {C}")
    assert not {A, B, C} & {*outsider.values(), *stranger.values()}
    assert not any(isinstance(cell, float) for cell in stranger.values())
    assert (member["Answer"], member["Name"], member["Chance"] > 0.85) == ("Identified", B, True)
    assert list(stranger.values())[:3] == ["Not one of yours", "Unlike any cultivar here", None]
    assert found.as_json()[0]["outside"]["cultivar"] == A

    curate.rename(*taught.at, Cultivar, B, "Renamed")
    assert identify.listed_now(*taught.at, found.among) == ["Renamed", C]
    past = [naming(one.answer) for one in history.recent(*taught.at, 3)]
    assert past == ["Unlike any cultivar here", "Renamed", said]


def test_leaves_of_one_plant_give_one_answer(taught, leaves):
    assert taught.identify(leaves([1], [20, 21])).together is None
    found = taught.identify(leaves([1], [20, 21]), one_plant=True)
    assert (found.together.verdict, found.together.cultivar) == ("identified", B)
    assert found.as_json()[0]["plant"]["cultivar"] == found.table().rows[-1][1] == B
    mixed = taught.identify(leaves([0, 1], [20]), one_plant=True).together
    assert (mixed.verdict, mixed.leaves_disagree) == ("uncertain", True)


def test_the_evidence_is_other_leaves_of_each_candidate(taught, leaves):
    [one] = taught.identify(leaves([0], [0])).each
    shown = identify.evidence(*taught.at, one.photo, one.answer)
    assert identify.outlined(one) and len(shown.own) == 1
    [ends] = one.answer.ends  # A generated leaf stands with its tip up.
    assert ends.tip[1] < ends.base[1]
    assert shown.references.keys() == {A, B, C}
    for name, pictures in shown.references.items():
        others = [p.checksum for p in taught.photos(name) if p.checksum != one.photo.checksum]
        kept = [
            file for key in others for file in taught.home.thumbnails.folder.rglob(f"{key}.leaf*")
        ]
        assert len(set(pictures) & {file.read_bytes() for file in kept}) == 3


def test_uploads_stay_in_the_history_and_can_be_filed_for_the_next_training(
    taught, leaves, tmp_path
):
    uploads = shutil.copytree(leaves([3], range(3)), tmp_path / "uploads")
    found = taught.identify(uploads, keep=True).each
    shutil.rmtree(uploads)
    for one in found:
        history.file_as(*taught.at, one.id, D, "V3")
    past = history.recent(*taught.at, limit=2)
    assert [(one.entry.id, one.filed_as) for one in past] == [(found[2].id, D), (found[1].id, D)]
    assert history.thumbnail(taught.home, past[0].entry)
    assert taught.tasks == [("VC", "learned"), ("VC", "pending")]

    taught.train()
    [one] = taught.identify(leaves([3], [20])).each
    assert one.answer.cultivar == D
    history.file_as(*taught.at, one.id, D)
    assert [task.state for task in taught.overview.tasks] == ["learned", "learned", "pending"]


def test_filing_a_photo_of_the_collection_relabels_it(taught, leaves):
    [one] = taught.identify(leaves([0], [0])).each
    history.file_as(*taught.at, one.id, D, "R1")
    assert taught.overview.search(D)[0].photos == [0, 1]
    assert (taught.overview.photos, taught.plan.out_of_date) == (24, True)


def test_a_photo_that_has_since_been_moved_cannot_be_filed(taught, leaves, tmp_path):
    [one] = taught.identify(shutil.copytree(leaves([3], [0]), tmp_path / "in")).each
    shutil.rmtree(tmp_path / "in")
    with pytest.raises(UnicError, match="no longer there"):
        history.file_as(*taught.at, one.id, D)
    assert (D not in taught.counts, history.recent(*taught.at, 1)[0].filed_as) == (True, None)

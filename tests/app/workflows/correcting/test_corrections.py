"""Corrections say what they will do, touch nothing else, and can be undone."""

import shutil

import pytest

from app.records import lineage
from app.workflows import browse
from app.workflows.answering import history, verify
from app.workflows.correcting import curate, trash, undo_stack
from app.workflows.keeping import model_merge, share, versions
from storage.schema import Cultivar, Stage
from tests.app.station import A, B, C, D, write_sheet
from tests.app.workflows.correcting.test_curate import labels
from unic import UnicError


@pytest.fixture
def numbered(station, leaves, tmp_path):
    """Plants 1 to 4 within each cultivar, of two leaves each."""
    folder = shutil.copytree(leaves(range(3)), tmp_path / "2025")
    rows = [(f"{name}/s0-{n}.jpg", name, n // 2 + 1) for name in (A, B, C) for n in range(8)]
    write_sheet(folder / "labels.csv", "file,cultivar,plant", rows)
    station.teach(folder)
    return station


def bundle_of(station, leaves, tmp_path):
    station.teach(leaves([3]))
    share.export(*station.at, tmp_path / "theirs.unic", share.Packing())
    return tmp_path / "theirs.unic"


def test_a_plant_is_of_one_cultivar(numbered, tmp_path):
    first, mate, *_ = numbered.photos(A)
    assert curate.whole_plots(*numbered.at, [first.id]) == [first.id, mate.id]
    with pytest.raises(UnicError, match="Row 2 is ambiguous"):
        curate.apply_sheet(
            *numbered.at, write_sheet(tmp_path / "a.csv", "plant,cultivar", [(1, D)])
        )
    found = verify.verify(*numbered.at, numbered.read(tmp_path / "2025", trial="2025"))
    assert [plant.finding.independent for plant in found.plants] == [True] * 12


def test_loose_photos_of_two_imports_are_of_two_trials(station, leaves, tmp_path):
    for number in range(2):
        sheet = write_sheet(tmp_path / "a.csv", "file,cultivar,plot", [("a.jpg", A, 101)])
        station.add({"a.jpg": leaves([0]) / A / f"s0-{number}.jpg", "a.csv": sheet})
    first, second = station.photos()
    assert first.trial != second.trial
    assert curate.whole_plots(*station.at, [first.id]) == [first.id]


def test_two_names_can_be_swapped(taught, leaves):
    curate.rename(*taught.at, Cultivar, A, "tmp")
    assert f"“{A}” stops being an old name of “tmp”" in str(
        curate.rename(*taught.at, Cultivar, B, A)
    )
    curate.rename(*taught.at, Cultivar, "tmp", B)
    assert (taught.names(leaves(range(3), [20])), taught.plan.needed) == ([B, A, C], False)
    assert browse.old_names(*taught.at)["cultivars"] == {"tmp": B}
    curate.forget_name(*taught.at, Cultivar, "TMP")
    assert browse.old_names(*taught.at)["cultivars"] == {}
    assert taught.add(leaves([3]), cultivar="tmp").tasks[0].summary.kind == "VC"
    with pytest.raises(UnicError, match="present name"):
        curate.forget_name(*taught.at, Cultivar, A)


def test_a_merged_cultivars_name_can_be_given_away_while_a_version_still_knows_it(taught, leaves):
    curate.merge(*taught.at, A, B)
    curate.rename(*taught.at, Cultivar, C, A)
    former, second, third = taught.names(leaves(range(3), [20]))
    assert (former.startswith(f"{A} (no. "), second, third) == (True, B, A)


def test_each_correction_is_rehearsed_without_a_trace_and_undone_in_turn(taught, leaves, tmp_path):
    [new] = taught.identify(leaves([3], [0])).each
    sheet = write_sheet(tmp_path / "a.csv", "plot,cultivar,stage", [(300, "Ak", "R5")])
    first = [photo.id for photo in taught.photos(A)[:2]]
    steps = [
        (curate.relabel, (first, B), f"Relabel 2 photos: 2 from “{A}” to “{B}”."),
        (curate.rename, (Cultivar, A, "Ak"), f"Rename “{A}” to “Ak”, on 6 photos."),
        (curate.rename, (Stage, "V3", "V4"), "Rename “V3” to “V4”, on 24 photos."),
        (
            curate.apply_sheet,
            (sheet,),
            f"Relabel 2 photos: 2 from “{C}” to “Ak”; 2 to the stage “R5”.",
        ),
        (curate.merge, (B, A), f"Merge “{B}” (10 photos) into “Ak” (8 photos)."),
        (
            curate.forget_name,
            (Cultivar, B),
            f"Remove “{B}” as an old name of “Ak”. No photo changes.",
        ),
        (
            history.file_as,
            (new.id, B),
            f"File 1 photo, {new.name}, under “{B}” for the next training.",
        ),
    ]
    states = []
    for change, given, description in steps:
        states.append((labels(taught), browse.old_names(*taught.at)))
        assert change.rehearse(*taught.at, *given).description == description
        assert (labels(taught), browse.old_names(*taught.at)) == states[-1]
        assert change(*taught.at, *given).description == description
    for (*_, description), state in zip(steps[::-1], states[::-1], strict=True):
        assert undo_stack.undo(*taught.at).description == description
        assert (labels(taught), browse.old_names(*taught.at)) == state
    assert not taught.plan.needed
    with pytest.raises(UnicError, match="nothing to undo"):
        undo_stack.undo(*taught.at)


def test_a_merge_with_an_imported_cultivar_can_be_undone_after_training(
    taught, other, leaves, tmp_path
):
    share.bring_in(taught.home, taught.name, bundle_of(other, leaves, tmp_path))
    curate.merge(*taught.at, D, A)
    taught.train()
    undo_stack.undo(*taught.at)
    taught.train()
    assert taught.names(leaves(range(4), [20])) == [A, B, C, D]


def test_a_removal_names_what_it_takes(taught):
    effect = trash.remove_photos.rehearse(*taught.at, [photo.id for photo in taught.photos()[:9]])
    assert str(effect) == (
        f"Move 9 photos to the trash: 8 of “{A}”; 1 of “{B}”. "
        f"No photo of “{A}” is left to learn from."
    )
    assert taught.overview.photos == 24


def test_a_misspelt_name_is_warned_of_and_leaves_no_trace_once_mended(taught, leaves):
    [one] = taught.identify(leaves([0], [20])).each
    for _ in range(2):
        assert f"“Generatd A” is nearly “{A}”" in str(
            history.file_as(*taught.at, one.id, "Generatd A")
        )
        history.file_as(*taught.at, one.id, A)
        assert browse.names(*taught.at) == browse.learned_names(*taught.at) == [A, B, C]


def test_filing_a_test_photo_promises_no_training(taught, leaves, tmp_path):
    taught.add(shutil.copytree(leaves([0], [20]), tmp_path / "test").parent)
    [one] = taught.identify(tmp_path).each
    said = str(history.file_as(*taught.at, one.id, B))
    assert ("never learned" in said, "next training" in said) == (True, False)


@pytest.mark.parametrize("how", ["going back", "importing"])
def test_cultivars_without_photos_are_named_before_they_go_and_their_version_is_kept(
    taught, other, leaves, tmp_path, monkeypatch, how
):
    share.export(*taught.at, tmp_path / "own.unic", share.Packing())
    with taught.working():
        model_merge.carry_out(
            *taught.at, model_merge.prepare(*taught.at, bundle_of(other, leaves, tmp_path))
        )
    if how == "going back":
        warnings = [versions.warning(*taught.at, "v1")]
        versions.activate(*taught.at, "v1")
    else:
        share.bring_in(
            taught.home, taught.name, tmp_path / "own.unic", warn=(warnings := []).append
        )
    assert f"1 cultivar with no photos here: “{D}”" in warnings[0]
    monkeypatch.setattr(lineage, "KEPT", 1)
    taught.train(rebuild=True)
    versions.activate(*taught.at, "v3")
    taught.train(rebuild=True)
    assert taught.names(leaves([3], [20])) == [D]

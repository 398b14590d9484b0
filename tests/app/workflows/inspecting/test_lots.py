import shutil

import pytest

from app.workflows import saved_results
from app.workflows.inspecting import lot_updates, purity
from tests.app.station import A, B, write_sheet
from unic import UnicError
from unic.intake import Options
from unic.purity import Standard


@pytest.fixture
def undecided(taught, leaves, tmp_path):
    """A lot of B with two untaught plants, beside a small one of A. Its photos are then gone."""
    shutil.copytree(leaves([1], range(20, 28)), folder := tmp_path / "lots")
    shutil.copytree(leaves([0], [21, 22]), folder, dirs_exist_ok=True)
    for number, photo in enumerate(sorted(leaves([5], [0, 3]).rglob("*.jpg"))):
        shutil.copy(photo, folder / B / f"odd {number}.jpg")
    result = purity.judge_lots(*taught.at, taught.read(folder), Standard())
    shutil.rmtree(folder)
    return result


def test_an_undecided_lot_names_its_plants_and_their_leaves_update_it(taught, undecided, leaves):
    small, lot = undecided.as_json()
    assert (small["decision"], lot["decision"]) == ("undecided", "undecided")
    assert "at least 6 plants" in small["note"]
    assert sorted(lot["photograph_again"]) == [f"{B}/odd 0.jpg", f"{B}/odd 1.jpg"]
    result = undecided
    for number, decision in enumerate(["undecided", "reject"]):
        more, plant = leaves([5], [3 * number + 1, 3 * number + 2]), f"odd {number}"
        found = lot_updates.read(*taught.at, result, plant, more, more, Options())
        result = lot_updates.add_leaves(*taught.at, result, found, plant)
        _, lot = result.as_json()
        assert (lot["decision"], lot["off_types"], lot["total"]) == (decision, number + 1, 10)
        assert len(lot["plants"][0]["files"]) == 3


def test_leaves_that_cannot_be_added_say_why_and_change_nothing(taught, undecided, leaves):
    found = taught.read(leaves([5], [1, 2]), cultivar=A)
    with pytest.raises(UnicError, match="Nothing says which plant"):
        lot_updates.add_leaves(*taught.at, undecided, found)
    with pytest.raises(UnicError, match="no plant “odd 7”"):
        lot_updates.add_leaves(*taught.at, undecided, found, "odd 7")
    with pytest.raises(UnicError, match=r"is a photo of .*s0-20\.jpg already"):
        lot_updates.add_leaves(*taught.at, undecided, taught.read(leaves([1], [20])), "odd 0")
    shutil.rmtree(taught.home.features.folder)
    with pytest.raises(UnicError, match=r"no longer here\. Count the lot again"):
        lot_updates.add_leaves(*taught.at, undecided, found, "odd 0")
    assert len(saved_results.every(*taught.at)) == 1


def test_a_plant_whose_photo_is_lost_keeps_its_lot_undecided(taught, leaves, tmp_path):
    folder = shutil.copytree(leaves([1], range(20, 28)), tmp_path / "lot")
    (folder / B / "cut.jpg").write_bytes(b"")
    files = [*(f"s0-{number}.jpg" for number in range(20, 28)), "cut.jpg", "gone.jpg"]
    rows = [(file, B, f"P{number}") for number, file in enumerate(files)]
    write_sheet(folder / "lot.csv", "file,cultivar,plant", rows)
    result = purity.judge_lots(*taught.at, taught.read(folder), Standard())
    [lot] = result.as_json()
    assert (lot["decision"], lot["photograph_again"]) == ("undecided", ["P8", "P9"])
    assert len(result.tables()[1].rows) == 10
    found = taught.read(leaves([1], range(30, 33)))
    assert lot_updates.add_leaves(*taught.at, result, found, "P8").lots[0].decision == "accept"

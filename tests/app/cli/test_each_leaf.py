import pytest

from app.records.serving import active_model
from app.workflows.answering import claims
from tests.app.station import A, B, C
from tests.scans import write_scan


@pytest.fixture
def lot(tmp_path):
    """Five leaves under the tag A, of which the fourth is B's."""
    write_scan(tmp_path / "Lot" / A / "scan.png", [0, 0, 0, 1, 0], first=30)
    return tmp_path / "Lot"


def test_identify_answers_each_leaf_in_reading_order(unic, taught, lot):
    (lot / "broken.jpg").write_text("no photo")
    *leaves, broken = unic("identify", lot, "--each-leaf", "--json")
    assert [leaf["cultivar"] for leaf in leaves] == [A, A, A, B, A]
    assert leaves[3]["file"].endswith("scan.png, leaf 4.png")
    assert broken["verdict"] == "unreadable"
    assert "Choose one" in str(unic("identify", lot, "--each-leaf", "--one-plant", fails=True))


def test_verify_and_purity_judge_each_leaf_as_a_plant(unic, taught, lot):
    [whole] = unic("verify", lot, "--json")
    assert whole["leaves"] == 5
    plants = unic("verify", lot, "--each-leaf", "--json")
    assert [plant["leaves"] for plant in plants] == [1] * 5
    assert plants[0]["plant"] == f"{A}/scan.png, leaf 4"
    [counted] = unic("purity", lot, "--each-leaf", "--json")
    assert counted["total"] == 5


def test_leaves_of_a_learned_scan_are_verified_without_it(unic, taught, tmp_path):
    write_scan(tmp_path / "Lot" / C / "scan.png", [2] * 3, first=30)
    added = unic("add", tmp_path / "Lot", "--each-leaf")
    assert f"1 {C}; 2 {C}; 3 {C}" in added.out
    [case] = claims.cases(active_model(*taught.at), [taught.read(tmp_path / "Lot").entries])
    assert len(case.without) == 3

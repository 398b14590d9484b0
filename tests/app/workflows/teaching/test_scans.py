import zipfile

import pytest

from app.records import damage
from app.workflows.correcting import trash
from app.workflows.keeping import backup, photo_export
from app.workflows.reporting.report import report
from tests.app.station import A, B, write_sheet
from tests.scans import write_scan
from unic.files.photos import checksum


@pytest.fixture
def scans(tmp_path):
    """One scan of four leaves for each of two cultivars."""
    for cultivar, name in enumerate([A, B]):
        write_scan(tmp_path / "Scans" / name / "scan.png", [cultivar] * 4)
    return tmp_path / "Scans"


def test_each_leaf_is_counted_and_measured_and_the_figure_says_what_they_share(station, scans):
    job = station.teach(scans, each_leaf=True, scale="20 px/cm")
    assert station.counts == {A: 4, B: 4}
    assert {photo.scale for photo in station.photos()} == {20}
    measured = station.job(job.result["measuring"]).outcome
    assert "of 8 held-out photos" in measured
    assert (caveat := "For 8 of these photos only the leaf was held out") in measured
    assert any(caveat in note for note in report(*station.at).notes)


def test_a_scan_is_kept_for_as_long_as_one_of_its_leaves(station, scans, tmp_path):
    station.add(scans, each_leaf=True)
    home, scan = station.home, checksum(scans / A / "scan.png")
    backup.backup(home, tmp_path / "backup.zip")
    assert f"photos/{scan[:2]}/{scan}" in zipfile.ZipFile(tmp_path / "backup.zip").namelist()

    first, *others = (photo.id for photo in station.photos(A))
    for photos, is_kept in ((others, True), ([first], False)):
        trash.remove_photos(*station.at, photos)
        trash.empty(*station.at)
        assert home.photos.holds(scan) == is_kept
    assert not damage.strays(home)


def test_a_photo_export_brings_the_scans_along(station, other, scans, tmp_path):
    station.add(scans, each_leaf=True)
    photo_export.export(*station.at, tmp_path / "export")
    assert not other.add(tmp_path / "export").left_out
    here, there = ({(p.name, p.plant, p.scan) for p in one.photos()} for one in (station, other))
    assert here == there
    assert other.home.photos.holds(checksum(scans / A / "scan.png"))


@pytest.mark.parametrize("first", [False, True])
@pytest.mark.parametrize("second", [False, True])
def test_a_scan_is_never_added_twice(station, scans, first, second):
    station.add(scans, each_leaf=first)
    again = station.add(scans, each_leaf=second)
    assert not again.entries
    assert all("in the collection already" in one.reason for one in again.left_out)
    assert not damage.strays(station.home)


def test_each_position_gets_its_own_leaf(taught, tmp_path):
    cultivars = [2, 0, 1, 1, 2]
    write_scan(tmp_path / "scan.png", cultivars, first=30)
    rows = [("scan.png", n, f"Generated {'ABC'[c]}") for n, c in enumerate(cultivars, 1)]
    write_sheet(tmp_path / "sheet.csv", "file,position,cultivar", rows)
    for entry in taught.add(tmp_path).entries:
        assert taught.names(taught.home.photos.path(entry.checksum)) == [entry.cultivar]
    assert sum(taught.counts.values()) == 24 + 5

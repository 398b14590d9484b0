import shutil

import pytest
from openpyxl import load_workbook
from PIL import Image

from app.workflows.answering import history
from tests.app.station import A, B, C
from unic.samples import draw_leaf, write_leaves


def saved_again(unic, number, folder):
    """The result in every form, and its JSON."""
    for suffix in ("xlsx", "csv", "html"):
        assert unic("results", number, "--out", folder / f"result.{suffix}").out
    page = (folder / "result.html").read_text("utf-8")
    assert "model v" in page and "data:image/jpeg" in page and "<button" not in page
    return unic("results", number, "--json")


def test_purity(unic, taught, leaves, tmp_path):
    lot = shutil.copytree(leaves([1], range(20, 30)) / B, tmp_path / B)
    for file in leaves([5], [0, 1]).rglob("*.jpg"):
        shutil.copy(file, lot)
    [first] = unic("purity", lot, "--json")
    assert (first["decision"], first["total"]) == ("undecided", 12)
    assert sorted(first["photograph_again"]) == ["s0-0.jpg", "s0-1.jpg"]
    for number in (0, 1):
        more = leaves([5], [2 + 2 * number, 3 + 2 * number])
        [found] = unic("purity", more, "--add-to", number + 1, "--plant", f"s0-{number}", "--json")
    assert (found["decision"], found["off_types"], found["total"]) == ("reject", 2, 12)
    assert saved_again(unic, 3, tmp_path) == [found]
    assert "accept. 0 off-types in 12" in unic("purity", lot, "--standard", "7,5%").out
    assert "without --add-to" in unic("purity", lot, "--plant", "1", fails=True).error
    assert "no percentage" in unic("purity", lot, "--standard", "low", fails=True).error


def test_similar_and_same(unic, taught, leaves, tmp_path):
    taught.teach(leaves([1], range(8, 16), names=["<007>"]))
    first, second, *_ = pairs = unic("similar", "--json")
    assert (first["cultivars"], first["alike"], second["alike"]) == ([B, "<007>"], True, False)
    assert saved_again(unic, 1, tmp_path) == pairs
    assert "&lt;007&gt;</text>" in (tmp_path / "result.html").read_text("utf-8")

    assert f"<007> = {B}" in unic("same", B, "<007>").out
    assert "already" in unic("same", B, "<007>", fails=True).error
    assert unic("identify", leaves([1], [20]), "--json")[0]["variety"] == f"<007> = {B}"
    assert "Marked as one variety" in unic("similar").out
    unic("same", C, "<007>")
    unic("same", "--separate", B)
    assert unic("status", "--json")["varieties"] == [[C, "<007>"]]


def test_measure_needs_neither_a_collection_nor_a_cultivar(unic, tmp_path):
    [leaf] = write_leaves(tmp_path, [1], [0])
    plain, scaled = (
        unic("measure", leaf, "--json", *scale)["leaves"][0] for scale in ([], ["--scale=2px/mm"])
    )
    assert (plain["unit"], scaled["unit"]) == ("px", "mm")
    assert scaled["length"] == pytest.approx(plain["length"] / 2, abs=0.01)


def test_measure_gives_each_leafs_ends_and_each_photos_area_whatever_the_labels(unic, tmp_path):
    sheet = Image.new("RGB", (640, 320))
    sheet.paste(draw_leaf(0), (0, 0))
    sheet.paste(draw_leaf(5).rotate(180), (320, 0))
    for year in ("2024", "2025"):  # An import would ask what these folders are.
        (tmp_path / "scans" / year).mkdir(parents=True)
        sheet.save(tmp_path / "scans" / year / "sheet.jpg", quality=int(year) - 1934)
    found = unic("measure", tmp_path / "scans", "--json")

    left, right = sorted(found["leaves"][:2], key=lambda leaf: leaf["tip"])
    assert left["tip"][1] < 0.2 < 0.5 < left["base"][1]
    assert right["base"][1] < 0.5 < 0.8 < right["tip"][1]
    assert [(photo["cultivar"], photo["leaves"]) for photo in found["photos"]] == [
        ("Unnamed", 2)
    ] * 2
    assert found["photos"][0]["total_area"] == pytest.approx(left["area"] + right["area"])
    assert any("seem to be years" in note for note in found["notes"])


def test_measure_and_why(unic, taught, leaves, tmp_path):
    found = unic("measure", "--json")
    assert [(one["cultivar"], one["leaves"]) for one in found["cultivars"]] == [
        (A, 8),
        (B, 8),
        (C, 8),
    ]
    assert saved_again(unic, 1, tmp_path) == found
    assert load_workbook(tmp_path / "result.xlsx").sheetnames[:2] == ["Leaves", "Cultivars"]

    found = unic("why", next(leaves([1], [20]).rglob("*.jpg")), "--json")
    gaps = [abs(one["lobing"]["mean"] - found["leaf"]["lobing"]) for one in found["candidates"]]
    assert (found["candidates"][0]["cultivar"], min(gaps)) == (B, gaps[0])
    assert saved_again(unic, 2, tmp_path) == found
    assert (tmp_path / "result.html").read_text("utf-8").count('class="overlay"') == 3

    unic("results", 1, "--delete", "--yes")
    assert [one["kind"] for one in unic("results", "--json")] == ["explanation"]
    assert "no such" in unic("results", 1, fails=True).error


def test_a_photo_whose_row_has_no_cultivar_is_measured_too(unic, tmp_path):
    (folder := tmp_path / "scans").mkdir()
    for number in range(3):
        draw_leaf(1, leaf=number, size=96).save(folder / f"{number}.jpg")
    (folder / "labels.csv").write_text("file,cultivar\n0.jpg,Ak\n1.jpg,Nazli\n2.jpg,\n")
    found = unic("measure", folder, "--json")
    assert [photo["cultivar"] for photo in found["photos"]] == ["Ak", "Nazli", "Unnamed"]


def test_no_export_says_where_the_photos_lie(unic, taught, leaves, tmp_path):
    folder = shutil.copytree(leaves([0, 1], [20]), tmp_path / "Private" / "Field")
    (broken := folder / A / "broken.jpg").write_text("no photo")
    photo = folder / B / "s0-20.jpg"
    answers = unic("identify", folder, "--json", "--out", tmp_path / "identify.csv")
    assert answers[0]["file"] == str(broken)  # A program finds the file by it.
    assert f'"{B}/s0-20.jpg"' in (tmp_path / "identify.csv").read_text("utf-8-sig")
    for verb, source in {
        "why": photo,
        "verify": folder,
        "purity": folder,
        "measure": folder,
    }.items():
        unic(verb, source, "--out", tmp_path / f"{verb}.csv")
    for number in range(1, 5):
        for suffix in ("html", "json"):
            unic("results", number, "--out", tmp_path / f"{number}.{suffix}")
    history.file_as(*taught.at, history.recent(*taught.at, 1)[0].entry.id, B)
    unic("export-photos", tmp_path / "photos")

    exports = [*tmp_path.glob("*.*"), tmp_path / "photos" / "labels.csv"]
    assert len(exports) == 14
    assert [file.name for file in exports if "Private" in file.read_text("utf-8")] == []

import numpy as np
import pytest
from PIL import Image

from tests.scans import write_scan
from tests.unic.intake.builders import asked, reasons
from unic import Task
from unic.errors import UnicError
from unic.intake import HeldBack, Options, Question, read, read_labels
from unic.intake.sources.scans import in_reading_order, leaf_files, outlines_of
from unic.leaves import markers, printout
from unic.leaves.decoder import decode
from unic.outlines import Outlines
from unic.samples import draw_leaf

ROWS = "a.png,1,W\na.png,3,Y\na.png,2,X\nb.png,1,Z\nb.png,2,W"


@pytest.fixture
def scans(tmp_path):
    """Reads a scan of three leaves and one of two, with a sheet."""
    source = tmp_path / "Genebank"
    write_scan(source / "a.png", [1, 3, 5], dpi=(300, 300))
    write_scan(source / "b.png", [5, 1], first=10)

    def reading(sheet, **options):
        (source / "sheet.csv").write_text(sheet)
        return read(source, tmp_path / "scratch", Options(**options))

    reading.source = source
    return reading


def named(found):
    return {entry.name.removesuffix(".png"): entry.cultivar for entry in found.entries}


@pytest.mark.parametrize(
    "sheet",
    [
        f"File,Position,Accession\n{ROWS}",
        f"Image,Leaf no.,Variety\n{ROWS}",
        f"Scan,Order,Accession\n{ROWS}".replace(".png", ""),
        "File,Order,Accession\na.png,1,W\na.png,2,X\na.png,3,Y\nb.png,4,Z\nb.png,5,W",
        "Scan,Position,Accession\na.png,1,W\n,2,X\n,3,Y\nb.png,1,Z\n,2,W",
    ],
)
def test_each_row_labels_the_leaf_at_its_position(scans, sheet):
    found = scans(sheet)
    assert named(found) == {
        "a.png, leaf 1": "W",
        "a.png, leaf 2": "X",
        "a.png, leaf 3": "Y",
        "b.png, leaf 1": "Z",
        "b.png, leaf 2": "W",
    }
    assert [scan.labels for scan in found.scans] == [{1: "W", 2: "X", 3: "Y"}, {1: "Z", 2: "W"}]
    assert not found.left_out


def test_any_column_can_be_made_the_position_and_the_cultivar_is_still_asked_for(scans):
    found = scans(f"File,Slot,Name\n{ROWS}", roles={"Slot": "position", "Name": "cultivar"})
    assert named(found)["a.png, leaf 3"] == "Y"
    question = asked(scans.source, Options(roles={"Slot": "position"}))
    assert [one.labels["cultivar"] for one in question.examples({"cultivar": "Name"})] == [*"WYXZ"]


@pytest.mark.parametrize(
    ("rows", "why"),
    [
        ("a.png,1,W\na.png,2,X", "3 leaves were found, and its rows are for 1, 2"),
        ("a.png,1,W\na.png,2,X\na.png,4,Y", "3 leaves were found, and its rows are for 1, 2, 4"),
        ("a.png,1,W", "3 leaves were found, and its rows are for 1"),
        ("a.png,1,W\na.png,2,X\na.png,2,Y", "row 3 needs a “Leaf” of its own, from 1 up"),
        ("a.png,1,W\na.png,,X\na.png,3,Y", "row 3 needs a “Leaf” of its own, from 1 up"),
    ],
)
def test_a_scan_whose_rows_do_not_pair_with_its_leaves_is_held_back(scans, rows, why):
    found = scans(f"File,Leaf,Accession\n{rows}\nb.png,1,Z\nb.png,2,W")
    assert reasons(found) == {"a.png": f"held back: {why}"}
    assert list(named(found).values()) == ["Z", "W"]


def test_two_columns_that_number_the_leaves_differently_take_a_question(scans):
    sheet = "Scan,Leaf,Position,Accession\nb.png,2,1,Z\nb.png,1,2,W"
    with pytest.raises(Question, match="“Leaf”, “Position” number the leaves differently"):
        scans(sheet)
    assert named(scans(sheet, roles={"Position": "position"}))["b.png, leaf 1"] == "Z"


def test_the_cause_is_named_when_every_scan_is_refused(scans):
    with pytest.raises(UnicError, match="needs a “Leaf” of its own, from 1 up"):
        scans("File,Leaf,Accession\na.png,0,W\na.png,1,X\nb.png,0,Z\nb.png,1,W")


def test_a_corrected_sheet_may_name_its_scans_as_the_import_did(scans):
    found = scans("Scan,Position,Accession\nb.png,1,Z\n,2,W")
    rows = read_labels(scans.source / "sheet.csv", photos=[one.name for one in found.entries])
    assert [row.file for row in rows] == ["b.png, leaf 1", "b.png, leaf 2"]


def test_the_users_outlines_release_a_scan(scans):
    sheet = "File,Leaf,Accession\na.png,1,W\na.png,2,Y"
    with pytest.raises(HeldBack, match="3 leaves were found") as raised:
        scans(sheet)
    [scan] = raised.value.found.scans
    first, _, third = scan.outlines.polygons
    found = scans(sheet, outlines={scan.checksum: Outlines([third, first], "user")})
    assert found.scans[0].outlines.polygons == [first, third]
    assert list(named(found).values()) == ["W", "Y"]


@pytest.mark.parametrize(
    "sheet",
    [
        "File,Order,Accession\na.png,1,W\nb.png,2,Z",
        "File,Leaf,Accession\na.png,1,W\na.png,2,W\nb.png,1,Z",
    ],
)
def test_such_a_heading_divides_no_photo_that_has_one_label(scans, sheet):
    found = scans(sheet)
    assert (named(found), list(found.scans)) == ({"a": "W", "b": "Z"}, [])


@pytest.mark.parametrize("heading", ["cultivar", "label"])
def test_the_first_of_several_cultivars_is_never_taken(scans, heading):
    found = scans(f"file,{heading}\na.png,W\na.png,X\nb.png,Z")
    assert named(found) == {"b": "Z"}
    assert "different cultivars" in reasons(found)["a.png"]


def test_each_leaf_is_a_plant_of_its_own_even_within_a_plot(scans):
    sheet = "file,cultivar,plot\na.png,W,101\nb.png,W,101"
    found = scans(sheet, each_leaf=True, scale="file")
    assert len({entry.plant for entry in found.entries}) == 5
    assert found.entries[1].plant == "101/a.png, leaf 2"
    assert [entry.scale for entry in found.entries] == [300 / 2.54] * 3 + [None] * 2
    assert not found.absent


def test_the_library_leaves_such_a_scan_out_and_a_corrected_sheet_finds_its_leaves(scans):
    found = scans("File,Leaf,Accession\na.png,1,W\na.png,2,X\na.png,3,Y\nb.png,,Z")
    with pytest.warns(UserWarning, match="a.png: its rows go by position"):
        assert Task.from_folder(scans.source).cultivars == ["Z"]
    rows = read_labels(scans.source / "sheet.csv", photos=[one.name for one in found.entries])
    assert [row.file for row in rows] == [*(f"a.png, leaf {n}" for n in (1, 2, 3)), "b.png"]


@pytest.mark.parametrize(
    "boxes",  # left, top, width and height, in reading order
    [
        [(0, 0, 2, 4), (3, 2, 2, 4), (6, 4, 2, 4), (0, 6, 2, 4), (3, 8, 2, 4), (6, 10, 2, 4)],
        [(0, 5, 2, 1), (3, 0, 2, 6), (6, 4, 2, 2), (4, 8, 2, 3)],
        [(0, 0, 2, 6), (3, 0, 2, 1), (6, 5, 2, 1), (1, 8, 2, 3), (5, 7, 2, 3)],
        [(3, 0, 2, 4), (0, 5, 2, 4), (6, 4, 2, 4)],
        [(1, 0, 4, 4), (0, 3.5, 4, 4), (2, 7, 4, 4)],
    ],
    ids=["sloping", "on their bases", "small beside tall", "a short first row", "a column"],
)
def test_reading_order_in_ragged_rows(boxes):
    polygons = [[[x, y], [x + w, y], [x + w, y + h], [x, y + h]] for x, y, w, h in boxes]
    polygons = (np.array(polygons) / 16).tolist()
    assert in_reading_order(Outlines(polygons[::-1], "plain")).polygons == polygons


def test_a_leafs_file_has_its_own_pixels_and_no_neighbour(tmp_path):
    pixels = np.full((300, 300, 3), 245, np.uint8)
    y, x = np.indices((300, 300))
    left, right = (((x - middle) / 40) ** 2 + ((y - 150) / 110) ** 2 < 1 for middle in (100, 195))
    pixels[left], pixels[right] = (40, 120, 40), (90, 140, 30)
    Image.fromarray(pixels).save(scan := tmp_path / "scan.png")
    first, _ = leaf_files(scan, in_reading_order(outlines_of(scan)), tmp_path)
    colours = {colour: count for count, colour in decode(first.path).getcolors()}
    assert colours.keys() == {(245, 245, 245), (40, 120, 40)}
    assert colours[40, 120, 40] == left.sum()
    assert first.outlines is None


def test_a_leaf_on_the_marker_page_keeps_the_markers(tmp_path):
    page = printout.page(dpi=80).convert("RGB")
    for leaf, corner in enumerate([(80, 300), (360, 320)]):
        page.paste(draw_leaf(1, leaf=leaf, size=220), corner)
    page.save(scan := tmp_path / "scan.png")
    files = leaf_files(scan, outlines_of(scan), tmp_path)
    assert len(files) == 2
    assert all(markers.MarkerPage.find(decode(one.path)) for one in files)

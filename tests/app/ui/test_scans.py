import openpyxl
from playwright.sync_api import expect

from tests.scans import RAGGED, SIDE, write_scan


def test_scans_of_several_accessions_are_taught_by_position(visitor, three, tmp_path):
    source = tmp_path / "Genebank"
    write_scan(source / "first.png", [3, 4, 5, 3])
    write_scan(source / "second.png", [4, 5, 3], first=10)
    book = openpyxl.Workbook()
    book.active.append(["Scan", "Position", "Accession", "Flower"])
    flowers = {"007": "white", "中黄13": "purple", "<b>": "white"}
    for scan, names in {"first": [*flowers, "007"], "second": ["中黄13", "<b>"]}.items():
        for position, name in enumerate(names, 1):
            book.active.append([scan, position, name, flowers[name]])
    book.save(source / "passport.xlsx")

    visitor.open("teach", three.id)
    visitor.choose("Choose a folder", source)
    visitor.sees("4 new photos in Genebank")
    held_back, whole = visitor.page.locator("#scans figure").all()
    expect(held_back).to_contain_text("held back 3 leaves were found, and its rows are for 1, 2")
    expect(whole.locator(".place")).to_have_text(["1 007", "2 中黄13", "3 <b>", "4 007"])

    zoom = held_back.locator("img").bounding_box()["width"] / 380
    x, y = (zoom * (start + SIDE / 2) for start in RAGGED[2])
    with visitor.acting():
        held_back.locator("img").click(position={"x": x, "y": y})
    visitor.sees("6 new photos in Genebank")
    with three.working():
        visitor.press("Add and train")
    assert [three.counts[name] for name in flowers] == [2, 2, 2]
    assert {photo.name for photo in three.photos("007")} == {
        f"Genebank/first.png, leaf {number}.png" for number in (1, 4)
    }

    write_scan(tmp_path / "More" / "007" / "third.png", [3, 3, 3], first=20)
    visitor.tick("Each leaf of a scan is a plant of its own")
    visitor.choose("Choose a folder", tmp_path / "More")
    visitor.sees("3 new photos in More")

    visitor.tab("Identify")
    visitor.tick("Each leaf of a scan is a plant of its own")
    visitor.choose("Choose photos", source / "first.png")
    visitor.sees("first.png, leaf 4.png")

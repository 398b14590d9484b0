"""A germplasm collection: from an Excel sheet with traits to an answer that a trait narrows."""

from openpyxl import Workbook
from playwright.sync_api import expect

from tests.app.station import A, B, C, D, write_sheet
from tests.scans import write_scan

PASSPORTS = {
    A: ("PI 548402", "white", "grey"),
    B: ("PI 548631", "purple", "tawny"),
    C: ("PI 518671", None, "tawny"),
}


def write_scans_and_their_sheet(folder):
    book = Workbook()
    book.active.append(
        ["File", "Position", "Cultivar", "Accession number", "Flower colour", "Pubescence"]
    )
    for scan, first in (("first.png", 30), ("second.png", 40)):
        write_scan(folder / scan, range(3), first)
        for position, (name, traits) in enumerate(PASSPORTS.items(), 1):
            book.active.append([scan, position, name, *traits])
    book.save(folder / "accessions.xlsx")


def test_an_accession_is_found_by_its_number_and_a_trait_narrows_an_answer(
    visitor, three, leaf, tmp_path
):
    write_scans_and_their_sheet(folder := tmp_path / "Scans")
    visitor.open("teach", three.id)
    visitor.choose("Choose a folder", folder)
    with three.working():
        visitor.press("Add and train")
    assert (three.counts, three.plan.active.name) == (dict.fromkeys(PASSPORTS, 10), "v2")

    visitor.tab("Collection")
    visitor.fill("Find a cultivar", "pi548631")
    visitor.press("Find")
    expect(visitor.page.locator("#cultivars tbody th")).to_contain_text(["number: PI 548631"])
    visitor.press(B)
    visitor.sees("purple", "#record dl")
    visitor.unfold("Edit its record")
    visitor.fill("Pubescence", "light tawny")
    visitor.fill("Another name for it", "<b>Beta")
    visitor.press("Save the record")
    expect(visitor.page.locator("#record dd")).to_have_text(
        ["PI 548631", "purple", "light tawny", "<b>Beta"]
    )
    visitor.unfold("Passport data and traits")
    sheet = write_sheet(tmp_path / "passport.csv", "Cultivar,Origin", [(B, "USA"), (D, "China")])
    visitor.choose("Load a passport sheet", sheet)
    visitor.agree("Record 2 values")
    visitor.sees("USA", "#record dl")

    visitor.tab("Identify")
    visitor.choose("Choose photos", leaf(B))
    captions = visitor.page.locator("#answer .beside figcaption")
    expect(captions).to_have_count(4)
    small = (reference := visitor.page.locator(".beside figure + figure img").first).bounding_box()
    reference.click()
    yours = visitor.page.locator(".beside img").first
    assert min(one.bounding_box()["height"] for one in (yours, reference)) > 2 * small["height"]
    visitor.page.keyboard.press("Escape")
    assert reference.bounding_box()["height"] == small["height"]

    visitor.unfold("What you see on the plant")
    visitor.panel.get_by_label("Flower colour").select_option("purple")
    visitor.press("Narrow the answer")
    expect(captions).to_have_text(["Yours", B, C])
    visitor.panel.get_by_label("Flower colour").select_option("white")
    visitor.press("Narrow the answer")
    visitor.sees(f"Looks like {B}, whose record has Flower colour: purple", "#answer")

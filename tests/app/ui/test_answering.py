import shutil

from openpyxl import load_workbook
from playwright.sync_api import expect

from app.workflows import curate
from storage.schema import Cultivar
from tests.app.station import A, B, C, F, write_sheet
from tests.app.ui.driving import Visitor


def test_many_photos_are_sorted_combined_exported_and_filed(visitor, three, leaves, tmp_path):
    (tmp_path / "notes.jpg").write_text("not a photo")
    (tmp_path / "Thumbs.db").write_text("clutter")
    photos = [*sorted((leaves([1], range(20, 22)) / B).iterdir()), *tmp_path.iterdir()]
    visitor.open("identify", three.id)
    visitor.choose("Choose photos", photos)
    names = visitor.page.locator("#answers tbody button")
    expect(names).to_have_text(["notes.jpg", "s0-20.jpg", "s0-21.jpg"])
    visitor.press("Sort by photo")
    expect(names).to_have_text(["s0-21.jpg", "s0-20.jpg", "notes.jpg"])
    rows = list(load_workbook(visitor.download("Save for Excel", tmp_path)).active.values)
    assert [row[5] for row in rows[1:]] == [B, B, None]

    with visitor.acting():
        visitor.panel.get_by_label("from one plant").click()
    visitor.sees(B, "#plant .name")
    visitor.unfold("Only the cultivars in this trial")
    visitor.tick(A)
    visitor.tick(C)
    visitor.press("Answer again")
    visitor.sees(f"Looks like {B}, which is not in this trial", "#plant")

    visitor.press("Show earlier identifications")
    visitor.fill("This is really", "Newcomer")
    visitor.press("File it")
    visitor.agree("This makes a new cultivar: “Newcomer”")
    visitor.sees("1 task not learned yet")
    assert three.counts["Newcomer"] == 1
    visitor.fill("This is really", "New")
    suggested = visitor.panel.locator("datalist option").evaluate_all(
        "all => all.map(o => o.value)"
    )
    assert sorted(suggested) == sorted([A, B, C, "Newcomer"])


def test_verify_puts_the_doubtful_first_beside_references(visitor, three, leaves, tmp_path):
    new = leaves(range(3), range(20, 21))
    shutil.copytree(new / A, tmp_path / "Tags" / A)
    shutil.copytree(new / B, tmp_path / "Tags" / C)
    visitor.open("verify", three.id)
    visitor.choose("Choose a folder", tmp_path / "Tags")
    plants = visitor.page.locator(".plant")
    expect(plants).to_contain_text([f"Looks like: {B}", "Matches"])
    expect(plants.first.locator("img")).to_have_count(7)
    assert "does not match" in visitor.download("Save as CSV", tmp_path).read_text("utf-8-sig")


def test_the_report_saves_as_one_file_and_compares_methods(visitor, three, leaves, tmp_path):
    three.teach(leaves(range(3), stage=1, plots=True), stage="R1", trial="2026")
    visitor.open("report", three.id)
    visitor.sees("before it learned them", "[role=tabpanel]:visible h2 >> nth=0")
    visitor.sees("of 48 photos", "#accuracy")
    file = visitor.download("Save as one page", tmp_path)
    assert "of 48 photos" in (text := file.read_text("utf-8"))
    assert not any(link in text for link in ("<link", "<script", 'src="http', "<button"))

    with visitor.acting():
        visitor.panel.get_by_label("Version", exact=False).first.select_option("v1")
    visitor.sees("of 24 photos", "#accuracy")
    visitor.press("See how long it would take")
    visitor.panel.get_by_label("FACET, about").uncheck()
    with three.working():
        visitor.press("Start the comparison")
    with three.working():
        visitor.press("Switch to unic")
    assert three.plan.active.recipe["method"] == "unic"


def test_the_report_offers_to_take_in_new_test_photos(visitor, three, leaves, tmp_path):
    shutil.copytree(leaves([0], [8, 9]), tmp_path, dirs_exist_ok=True)
    rows = [(file.relative_to(tmp_path), A, "test") for file in tmp_path.rglob("*.jpg")]
    write_sheet(tmp_path / "labels.csv", "file,cultivar,split", rows)
    three.add(tmp_path)
    visitor.open("report", three.id)
    with three.working():
        visitor.press("Complete the report")
    visitor.open("report", three.id)
    visitor.sees("Test split, never learned")
    expect(visitor.panel).not_to_contain_text("Complete the report")


def test_a_phone_is_offered_the_camera_and_nothing_overflows(browser, app, three):
    phone = {"viewport": {"width": 375, "height": 700}, "is_mobile": True, "has_touch": True}
    with browser.new_context(**phone) as context:
        visitor = Visitor(context.new_page(), app[1])
        for tab in ("collection", "models", "identify"):
            visitor.open(tab, three.id)
            assert visitor.page.evaluate("document.documentElement.scrollWidth") <= 375
        expect(visitor.panel.get_by_text("Take a photo")).to_be_visible()
        expect(visitor.panel.get_by_label("Take a photo")).to_have_attribute(
            "capture", "environment"
        )


def test_results_are_filed_and_open_again(visitor, three, leaves, tmp_path):
    lot = shutil.copytree(leaves([0], range(20, 30)) / A, tmp_path / A)
    shutil.copy(leaves([5], [0, 1]) / F / "s0-0.jpg", lot)
    visitor.open("verify", three.id)
    with visitor.acting():
        visitor.tick("Count a lot’s off-types")
    with visitor.acting():
        visitor.fill("Population standard", "0,1")
        visitor.page.keyboard.press("Tab")
    visitor.choose("Choose a folder", lot)
    visitor.sees("Rejected", ".lot")
    visitor.sees("1 off-type in 11 plants")
    visitor.press("Close")
    visitor.press(f"Purity: {A}")
    assert "0.1% population" in visitor.download("Save as one page", tmp_path).read_text("utf-8")

    visitor.tab("Collection")
    visitor.press("Find duplicates")
    expect(visitor.panel.locator(".tree text")).to_have_count(3)
    visitor.press(f"Mark {A} and {B} as one variety")
    visitor.agree(f"answers will say “{A} = {B}”")
    visitor.tab("Identify")
    visitor.choose("Choose photos", lot / "s0-20.jpg")
    visitor.sees(f"{A} = {B}", "#answer .name")
    visitor.press("Why? Compare its measurements")
    expect(visitor.panel.locator(".overlay")).to_have_count(2)


def test_a_trials_list_survives_a_rename(visitor, three, leaves):
    visitor.open("identify", three.id)
    visitor.unfold("Only the cultivars in this trial")
    visitor.tick(A)
    visitor.choose("Choose photos", leaves([1], [20]) / B / "s0-20.jpg")
    visitor.sees(f"Looks like {B}, which is not in this trial", "#answer")
    curate.rename(*three.at, Cultivar, A, "Renamed")
    visitor.press("Show earlier identifications")
    expect(visitor.panel.get_by_label("Renamed")).to_be_checked()

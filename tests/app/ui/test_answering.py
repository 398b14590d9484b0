import shutil

from openpyxl import load_workbook
from playwright.sync_api import expect

from app.workflows.answering import history
from app.workflows.correcting import curate
from storage.schema import Cultivar
from tests.app.station import A, B, C, F, write_sheet
from tests.app.ui.driving import PHONE, Visitor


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
    assert [row[0] for row in rows] == ["Answer", "Identified", "Identified", "Unreadable"]
    assert [row[1] for row in rows[:3]] == ["Name", B, B]

    visitor.press("Combine the photos below as one plant")
    visitor.sees(B, "#plant .name")
    visitor.sees("All 2 photos", "#plant")
    visitor.unfold("Only the cultivars in this trial")
    visitor.tick(A)
    visitor.tick(C)
    visitor.press("Answer again")
    visitor.sees(f"Looks like {B}, which is not in this trial", "#plant")
    assert len(history.recent(*three.at, 10)) == 2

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


def test_ticking_one_plant_leaves_the_earlier_batch_out_of_it(visitor, three, leaf):
    visitor.open("identify", three.id)
    visitor.choose("Choose photos", [leaf(A), leaf(C, 21)])
    visitor.tick("from one plant")
    visitor.unfold("Only the cultivars in this trial")
    visitor.press("Answer again")
    expect(visitor.page.locator("#plant")).to_have_count(0)
    for number in (22, 23):
        visitor.choose("Choose photos", leaf(B, number))
    visitor.sees("All 2 photos", "#plant")
    expect(visitor.page.locator("#answers tbody button")).to_have_text(["s0-22.jpg", "s0-23.jpg"])

    visitor.press("Next plant")
    visitor.panel.get_by_label("from one plant").uncheck()
    visitor.choose("Choose photos", leaf(A, 21))
    visitor.press("Add more leaves of this plant")
    visitor.choose("Choose photos", leaf(A, 22))
    visitor.sees(A, "#plant .name")


def test_verify_puts_the_doubtful_first_beside_references(visitor, three, leaves, tmp_path):
    new = leaves(range(3), range(20, 21))
    shutil.copytree(new / A, tmp_path / "Tags" / A)
    shutil.copytree(new / B, tmp_path / "Tags" / C)
    visitor.open("verify", three.id)
    visitor.choose("Choose a folder", tmp_path / "Tags")
    plants = visitor.page.locator(".plant")
    expect(plants).to_contain_text([f"Looks like: {B}", "Matches"])
    expect(plants.first.locator("img")).to_have_count(7)
    assert "Does not match" in visitor.download("Save as CSV", tmp_path).read_text("utf-8-sig")


def test_the_report_saves_as_one_file_and_compares_methods(visitor, three, leaves, tmp_path):
    three.teach(leaves(range(3), stage=1, plots=True), stage="R1", trial="2026")
    visitor.open("report", three.id)
    visitor.sees("is good for", "[role=tabpanel]:visible h2 >> nth=0")
    visitor.sees("before it learned them", "[role=tabpanel]:visible h2 >> nth=1")
    visitor.sees("of 48 photos", "#accuracy")
    file = visitor.download("Save as one page", tmp_path)
    assert "of 48 photos" in (text := file.read_text("utf-8"))
    assert not any(link in text for link in ("<link", "<script", 'src="http', "<button"))

    with visitor.acting():
        visitor.panel.get_by_label("Version", exact=False).first.select_option("v1")
    visitor.sees("of 24 photos", "#accuracy")
    visitor.tab("Advanced")
    visitor.unfold("Compare methods")
    visitor.press("See how long it would take")
    for title in ("Unic, the paper's form", "FACET, our hybrid", "FACET, the paper's form"):
        visitor.panel.get_by_role("checkbox", name=title).uncheck()
    with three.working():
        visitor.press("Start the comparison")
    with three.working():
        visitor.press("Switch to Unic, our hybrid")
    assert (three.learner.name, three.learner.settings.routing) == ("unic", "statistics")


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


SIDEWAYS = """[document.documentElement, ...document.querySelectorAll(".scroll, .chart")]
    .filter(one => one.scrollWidth > one.clientWidth + 1).map(one => one.innerText)"""


def test_at_phone_width_shots_add_up_and_nothing_scrolls_sideways(browser, app, three, leaves):
    three.teach(leaves(range(3), stage=1), stage="Beginning of flowering", trial="North, 2026")
    with browser.new_context(**PHONE) as context:
        visitor = Visitor(context.new_page(), app[1])
        for tab in ("collection", "advanced", "report", "verify", "teach", "identify"):
            visitor.open(tab, three.id)
            assert visitor.page.evaluate(SIDEWAYS) == []
        camera = visitor.panel.get_by_label("Take a photo")
        expect(camera).to_have_attribute("capture", "environment")
        shots = [
            {"name": f"{'IMG_2026' * 4}.jpg", "mimeType": "image/jpeg", "buffer": file.read_bytes()}
            for file in sorted((leaves([1], range(20, 23)) / B).iterdir())
        ]
        visitor.tick("from one plant")
        for shot in (*shots, shots[0]):
            visitor.choose("Take a photo", shot)
        visitor.sees("All 3 photos, as one plant")
        assert (visitor.page.evaluate(SIDEWAYS), len(history.recent(*three.at, 10))) == ([], 3)
        visitor.press("Next plant")
        visitor.choose("Take a photo", shots[1])
        expect(visitor.panel.locator("#answers")).to_have_count(0)


def test_answers_and_ticks_outlast_a_reload_and_a_break(visitor, three, leaves):
    visitor.open("identify", three.id)
    visitor.choose("Choose photos", leaves([1], [20]) / B / "s0-20.jpg")
    visitor.unfold("Only the cultivars in this trial")
    visitor.tick(C)
    visitor.unfold("Wrong? Teach it")
    visitor.fill("This is really", "Half typ")
    visitor.page.reload()
    visitor.sees(B, "#answer .name")
    visitor.page.context.set_offline(True)
    expect(visitor.page.locator("#lost")).to_be_visible()
    with visitor.page.expect_navigation():
        visitor.page.context.set_offline(False)
    visitor.sees(B, "#answer .name")
    expect(visitor.panel.get_by_role("checkbox", name=C)).to_be_checked()
    expect(visitor.panel.get_by_label("This is really")).to_have_value("Half typ")
    visitor.press("Answer again")
    visitor.sees(f"Looks like {B}, which is not in this trial", "#answer")


def test_results_are_filed_and_open_again(visitor, three, leaves, tmp_path):
    lot = shutil.copytree(leaves([0], range(20, 30)) / A, tmp_path / A)
    shutil.copy(leaves([5], [0, 1]) / F / "s0-1.jpg", lot)
    visitor.open("verify", three.id)
    with visitor.acting():
        visitor.tick("Count a lot’s off-types")
    visitor.fill("Population standard", "0,1")
    visitor.choose("Choose a folder", lot)
    visitor.sees("Undecided", ".lot")
    with visitor.acting():
        first = visitor.panel.locator(".lot figure", has_text="s0-1.jpg")
        first.locator("input[type=file]").set_input_files(list(leaves([5], [2, 4]).rglob("*.jpg")))
    visitor.sees("Rejected", ".lot")
    visitor.sees("1 off-type in 11 plants")
    visitor.press("Close")
    with visitor.acting():
        visitor.panel.get_by_role("button", name=f"Purity: {A}").first.click()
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
    expect(visitor.panel.locator("#explanation")).to_be_in_viewport()


def test_a_trials_list_survives_a_rename(visitor, three, leaves):
    visitor.open("identify", three.id)
    visitor.unfold("Only the cultivars in this trial")
    visitor.tick(A)
    visitor.choose("Choose photos", leaves([1], [20]) / B / "s0-20.jpg")
    visitor.sees(f"Looks like {B}, which is not in this trial", "#answer")
    curate.rename(*three.at, Cultivar, A, "Renamed")
    visitor.press("Show earlier identifications")
    expect(visitor.panel.get_by_label("Renamed")).to_be_checked()


def test_leaves_are_measured_in_a_collection_without_a_model(visitor, own, leaves, tmp_path):
    own.add(leaves([0], range(2)))
    visitor.open("verify", own.id)
    visitor.sees("No model yet")
    visitor.press("Measure leaves")
    visitor.choose("Choose a folder", leaves([0, 1], range(20, 22)))
    visitor.sees("4 leaves of 2 cultivars", "#measurements")
    book = load_workbook(visitor.download("Save for Excel", tmp_path))
    assert len(list(book["Leaves"].values)) == 1 + 4

    visitor.tab("Collection")
    visitor.press("Measure all leaves")
    visitor.sees("2 leaves of 1 cultivar", "#measurements")
    assert own.versions == []

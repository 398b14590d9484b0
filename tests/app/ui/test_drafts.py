"""What is typed on screen is what an action uses, and a redraw never discards it."""

import shutil

from playwright.sync_api import expect

from app.workflows import browse
from app.workflows.correcting import trash
from tests.app.station import A, B, C, D
from tests.app.ui.test_teaching import give_role


def field(visitor, label):
    return visitor.panel.get_by_label(label).locator("visible=true").first


def test_labels_typed_in_the_preview_outlast_a_role_and_are_added(visitor, three, leaves, tmp_path):
    shutil.copytree(leaves([3], range(2)), tmp_path / "Season" / "North")
    visitor.open("teach", three.id)
    visitor.choose("Choose a folder", tmp_path / "Season")
    visitor.unfold("Give all of them")
    visitor.fill("Growth stage", "R1")
    give_role(visitor, "folder 0", "none")
    visitor.sees("R1", "#counts thead")
    expect(field(visitor, "Growth stage")).to_have_value("R1")

    visitor.fill("Growth stage", "R5")
    visitor.fill("Trial", "2027")
    with three.working():
        visitor.press("Add and train")
    added = {(stage, photo.trial) for photo, stage in browse.gallery(*three.at, D)}
    assert added == {("R5", "2027")}
    expect(field(visitor, "Growth stage")).to_have_value("")


def test_a_changed_standard_keeps_the_form_and_counts_at_the_next_click(visitor, three, leaves):
    visitor.open("verify", three.id)
    with visitor.acting():
        visitor.tick("Count a lot’s off-types")
    visitor.fill("Cultivar", A)
    visitor.fill("Or the path", str(leaves([0], range(20, 22)) / A))
    visitor.fill("Population standard", "two")
    visitor.press("Read it")
    visitor.is_told("“two” is no percentage")
    visitor.fill("Population standard", "2")
    visitor.press("Read it")
    visitor.sees("A 2% population standard", ".lot")


def test_ticks_outlast_a_row_and_a_tab_and_text_stays_with_its_photo(visitor, three, leaf):
    visitor.open("identify", three.id)
    visitor.choose("Choose photos", [leaf(B, 20), leaf(B, 21)])
    visitor.unfold("Only the cultivars in this trial")
    visitor.tick(C)
    visitor.unfold("Wrong? Teach it")
    visitor.fill("This is really", "Half typ")
    visitor.press("s0-21.jpg")
    expect(field(visitor, "This is really")).to_have_value("")
    visitor.tab("Report")
    visitor.tab("Identify")
    visitor.press("s0-20.jpg")
    expect(field(visitor, "This is really")).to_have_value("Half typ")
    expect(visitor.panel.get_by_role("checkbox", name=C)).to_be_checked()
    visitor.press("Answer again")
    visitor.sees(f"Looks like {B}, which is not in this trial", "#answer")


def test_a_tick_stays_with_its_photo_when_the_gallery_moves(visitor, three):
    first, second, *_ = three.photos(A)
    ticked = visitor.page.locator("#gallery .gallery input:checked")
    visitor.open("collection", three.id)
    visitor.press(A)
    visitor.page.locator(f"#gallery .gallery input[value='{second.id}']").check()
    visitor.press(B)
    expect(ticked).to_have_count(0)
    trash.remove_photos(*three.at, [first.id])
    visitor.press(A)
    expect(ticked).to_have_attribute("value", str(second.id))
    visitor.unfold("Rename it, or merge")
    visitor.fill("New name", "Williams")
    visitor.press("Rename")
    visitor.agree()
    visitor.sees("Williams", "#gallery h2")
    expect(ticked).to_have_attribute("value", str(second.id))


def test_typing_goes_on_in_its_field_when_a_drawing_moves_it(visitor, three, leaf):
    visitor.open("identify", three.id)
    visitor.choose("Choose photos", leaf(A))
    visitor.press("Show earlier identifications")
    fields = visitor.page.locator("#history").get_by_label("This is really")
    fields.fill("Wil")
    three.identify(leaf(B))  # As a phone or a terminal would, which puts a card above.
    with visitor.acting():
        visitor.panel.get_by_role("button", name="Answer again", include_hidden=True).evaluate(
            "button => button.click()"  # It leaves the caret where it is.
        )
    visitor.page.keyboard.type("liams")
    assert fields.evaluate_all("all => all.map(one => one.value)") == ["", "Williams"]


def test_a_confirmation_holds_only_for_the_form_as_it_was_shown(visitor, three):
    visitor.open("advanced", three.id)
    visitor.unfold("Export or publish")
    visitor.tick("let anyone see it")
    visitor.fill("Or publish", "someone/leaves")
    visitor.press("See what would be sent")
    visitor.panel.get_by_label("let anyone see it").uncheck()
    visitor.press("Publish")
    visitor.is_told("nothing is done yet")
    visitor.sees("To someone/leaves, privately")
    visitor.press("Not now")
    expect(field(visitor, "Or publish")).to_have_value("someone/leaves")

    visitor.unfold("Method and quality")
    visitor.fill("For researchers", "image_size=48")
    visitor.press("See how long the change would take")
    visitor.fill("For researchers", "image_size=64")
    visitor.press("Change and rebuild")
    visitor.is_told("nothing is done yet")
    with three.working():
        visitor.press("Change and rebuild")
    assert three.learner.settings.image_size == 64

import pytest
from PIL import ImageFilter
from playwright.sync_api import expect

from tests.app.station import A, B
from tests.app.ui.driving import Visitor
from tests.scenery import LEFT, RIGHT, side_of, two_leaves
from unic.samples import draw_leaf


@pytest.fixture
def quick(own, leaves):
    own.teach(leaves(range(2), range(3)), values={"quality": "quick", "features": "depths"})
    return own


def tap(visitor, photo, point, how="click"):
    box = photo.locator("img").bounding_box()
    with visitor.acting():
        position = {"x": point[0] * box["width"], "y": point[1] * box["height"]}
        getattr(photo.locator("img"), how)(position=position)


def test_a_tap_in_the_preview_and_in_the_gallery_is_kept_after_a_rebuild(visitor, quick, tmp_path):
    two_leaves(tmp_path / "Trial" / A / "sheet.jpg")
    visitor.open("teach", quick.id)
    visitor.choose("Choose a folder", tmp_path / "Trial")
    expect(photo := visitor.page.locator("#preview .outlined")).to_have_attribute(
        "data-leaves", "2"
    )
    tap(visitor, photo, RIGHT)
    visitor.unfold("Give all of them")
    visitor.fill("Growth stage", "R1")  # So the photo is read once more.
    with quick.working():
        visitor.press("Add and train")
    assert side_of(quick.photos(A)[-1].outlines["polygons"]) == [LEFT]

    visitor.tab("Collection")
    visitor.press(A)
    visitor.press(f"Outline of Trial/{A}/sheet.jpg")
    photo = visitor.page.locator("#outline .outlined")
    for point in (RIGHT, LEFT):
        tap(visitor, photo, point)
    visitor.press("Done")
    with quick.working():
        visitor.press("Rebuild the model")
    visitor.open("identify", quick.id)
    visitor.choose("Choose photos", tmp_path / "Trial" / A / "sheet.jpg")
    expect(visitor.page.locator("#answer .outlined")).to_have_attribute("data-leaves", "1")
    assert (side_of(quick.photos(A)[-1].outlines["polygons"]), quick.versions[0]) == ([RIGHT], "v3")


def test_an_answer_is_corrected_by_touch_and_by_keyboard(browser, app, quick, tmp_path):
    with browser.new_context(viewport={"width": 390, "height": 800}, has_touch=True) as context:
        visitor = Visitor(context.new_page(), app[1])
        visitor.open("identify", quick.id)
        visitor.choose("Choose photos", two_leaves(tmp_path / "sheet.jpg"))
        photo, best = visitor.page.locator("#answer .outlined"), "#answer .chances dt >> nth=0"
        tap(visitor, photo, LEFT, "tap")
        visitor.sees(B, best)
        visitor.press("Find the leaf again")
        photo.locator(".tap").focus()
        for _ in range(10):
            visitor.page.keyboard.press("ArrowRight")
        with visitor.acting():
            visitor.page.keyboard.press("Enter")
        visitor.sees(A, best)
        visitor.press("Use the whole photo")
        expect(photo).to_have_attribute("data-leaves", "0")
    assert not visitor.troubles


def test_a_poor_photo_leads_with_why(visitor, quick, tmp_path):
    draw_leaf(0, leaf=20).filter(ImageFilter.GaussianBlur(4)).save(tmp_path / "leaf.jpg")
    visitor.open("identify", quick.id)
    visitor.choose("Choose photos", tmp_path / "leaf.jpg")
    visitor.sees("The leaf is blurred. Hold it still", "#answer h2")

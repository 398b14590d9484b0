import zipfile

from playwright.sync_api import expect

from app.workflows import collections
from app.workflows.correcting import curate, trash
from app.workflows.keeping import share
from tests.app.station import A, B, C, D, Station, write_sheet

HOSTILE = ["<img src=x onerror=alert(1)>", "${alert(1)}{{value}}`", "'><b>=B73", "中黄13"]


def test_relabel_remove_undo_and_rebuild(visitor, three):
    visitor.open("collection", three.id)
    visitor.fill("Find a cultivar", "ated b")
    visitor.press("Find")
    expect(visitor.page.locator("#cultivars tbody th")).to_have_text([B])
    visitor.press(B)
    photos = visitor.page.locator("#gallery .gallery input")

    photos.first.check()
    visitor.tick("Include all photos")
    visitor.fill("Right cultivar", C)
    visitor.press("Relabel the ticked")
    visitor.agree()
    assert three.counts == {A: 8, B: 6, C: 10}
    expect(photos.first).not_to_be_checked()

    photos.first.check()
    visitor.press("Remove the ticked")
    visitor.agree()
    assert three.counts[B] == 5
    visitor.unfold("Trash")
    visitor.press("Bring back")
    assert three.counts[B] == 6

    with three.working():
        visitor.press("Check my data")
    visitor.press(f"Relabel as {B}")
    visitor.agree()
    assert three.counts == {A: 8, B: 8, C: 8}

    visitor.unfold("Rename it, or merge")
    visitor.fill("It is the same cultivar as", A)
    visitor.press("Merge")
    visitor.agree()
    visitor.sees("The model is out of date")
    with three.working():
        visitor.press("Rebuild the model")
    assert sorted(three.learner.cultivars) == [A, C]


def test_a_correction_waits_for_a_yes_and_can_be_undone(visitor, three):
    visitor.open("collection", three.id)
    visitor.press(A)
    (photo := visitor.page.locator("#gallery .gallery input").first).check()
    visitor.fill("Right cultivar", "Generatd B")
    visitor.press("Relabel the ticked")
    visitor.sees(f"is nearly “{B}”", "#question")
    visitor.press("No")
    expect(photo).to_be_checked()
    assert three.counts == {A: 8, B: 8, C: 8}

    visitor.unfold("Rename it, or merge")
    visitor.fill("New name", "Ak")
    visitor.press("Rename")
    visitor.agree("on 8 photos")
    visitor.unfold("Old names (1)")
    visitor.press(f"Remove the old name {A}")
    visitor.agree()
    for _ in range(2):
        visitor.press("Undo this correction")
        visitor.agree("Undo this?")
    assert three.counts == {A: 8, B: 8, C: 8}


def test_undo_says_what_it_will_do_and_takes_back_a_removal_too(visitor, three, leaves):
    curate.merge(*three.at, A, B)
    three.add(leaves([0], [20, 21]))
    visitor.open("collection", three.id)
    visitor.press("Remove task 1")
    visitor.agree()
    visitor.sees("Move 24 photos to the trash", "#changes")
    visitor.press("Undo this correction")
    visitor.agree("brings 24 photos back")
    assert three.counts == {B: 18, C: 8}

    visitor.press("Undo this correction")
    visitor.sees(f"2 photos that came since as “{A}” from “{B}” to “{A}”", "#question")
    visitor.press("No")
    assert three.counts == {B: 18, C: 8}
    visitor.press("Undo this correction")
    visitor.agree()
    assert three.counts == {A: 10, B: 8, C: 8}

    visitor.press(A)
    visitor.page.locator("#gallery .gallery input").first.check()
    visitor.fill("Right cultivar", A)
    visitor.press("Relabel the ticked")
    visitor.is_told("Nothing to change")
    expect(visitor.page.locator("#question")).to_have_count(0)

    visitor.tab("Teach")
    visitor.choose("Choose a folder", leaves([1], [20]))
    visitor.press("Discard the waiting photos")
    visitor.agree()
    visitor.press("Undo this correction")
    visitor.agree("brings 2 photos back")
    assert three.counts == {A: 10, B: 8, C: 8}
    expect(visitor.panel.locator("#changes")).to_have_count(0)


def test_stages_sheets_and_deleting(visitor, three, leaves, tmp_path):
    three.add(leaves([0], stage=1), stage="R1")
    visitor.open("collection", three.id)
    visitor.unfold("Rename or reorder")
    visitor.press("Move R1 up")
    visitor.fill("Stage 2", "Seedling")
    visitor.press("Rename V3")
    visitor.agree()
    assert three.overview.stages == ["R1", "Seedling"]

    visitor.unfold("Correct labels in Excel")
    write_sheet(tmp_path / "right.csv", "plot,cultivar", [("100", D)])
    visitor.choose("Apply a corrected sheet", tmp_path / "right.csv")
    visitor.agree("Relabel 2 photos")
    visitor.is_told("Done")
    visitor.unfold("Rename or delete this collection")
    visitor.fill("Name of the collection", " new COLLECTION")
    visitor.press("Rename it")
    visitor.is_told("Name the crop")
    visitor.fill("Name of the collection", "Soja/2026: été")
    visitor.press("Rename it")
    assert visitor.download("Save the label sheet", tmp_path).name == "Soja-2026-été-labels.xlsx"
    with zipfile.ZipFile(visitor.download("Export photos and labels", tmp_path)) as archive:
        assert sum(name.endswith(".jpg") for name in archive.namelist()) == 32

    visitor.press("Delete for good")
    assert not collections.find(three.home, "Soja/2026: été")


def test_roll_back_export_import_and_merge(visitor, three, other, leaves, tmp_path):
    three.teach(leaves([3]))
    visitor.open("advanced", three.id)
    visitor.press("Make v1 active")
    visitor.sees("Set aside: New cultivars")
    visitor.unfold("Export or publish")
    bundle = visitor.download("Export as a file", tmp_path)
    visitor.fill("Or publish", "someone/leaves")
    visitor.page.keyboard.press("Enter")
    visitor.sees("To someone/leaves, privately")
    visitor.press("Not now")

    visitor.unfold("Bring in a model")
    visitor.press("Pull")
    visitor.is_told("Name the model to pull first")
    visitor.fill("Name of the new collection", "Elsewhere")
    visitor.choose("Choose a model file", bundle)
    elsewhere = Station(three.home, three.settings, "Elsewhere")
    assert elsewhere.learner.cultivars == [A, B, C]

    other.teach(leaves([3]))
    share.export(*other.at, tmp_path / "theirs.unic", share.Packing())
    visitor.unfold("Bring in a model")
    visitor.tick("Merged with")
    visitor.choose("Choose a model file", tmp_path / "theirs.unic")
    visitor.sees(f"New cultivars (1): {D}")
    expect(visitor.panel.get_by_label("Merged with")).to_be_checked()
    visitor.press("Merge them")
    assert elsewhere.learner.cultivars == [A, B, C, D]


def test_names_stay_text_on_every_tab(visitor, app, settings, leaves):
    station = Station(app[0], settings, HOSTILE[0])
    folder = leaves(range(4), names=HOSTILE)
    station.teach(folder, stage=HOSTILE[0], trial=HOSTILE[0])
    visitor.page.on("dialog", visitor.troubles.append)

    def shows_names():
        for name in HOSTILE:
            visitor.sees(name)
        expect(visitor.page.locator("img[src=x]")).to_have_count(0)

    visitor.open("identify", station.id)
    visitor.choose("Choose photos", folder / A / "s0-0.jpg")
    shows_names()
    for tab in ("Verify", "Teach"):
        visitor.tab(tab)
        visitor.choose("Choose a folder", leaves(range(4), range(20, 21), names=HOSTILE))
        shows_names()
    for tab in ("Report", "Collection"):
        visitor.tab(tab)
        shows_names()
    visitor.press(HOSTILE[2])
    visitor.unfold("Rename it")
    visitor.fill("New name", HOSTILE[0])
    visitor.press("Rename")
    visitor.is_told(f"The name “{HOSTILE[0]}” is taken")
    expect(visitor.panel.get_by_label("New name")).to_have_value(HOSTILE[0])


def test_the_switch_changes_the_collection_on_the_same_tab(visitor, three, leaves):
    second = Station(three.home, three.settings, "Second crop")
    second.add(leaves([3]))
    visitor.open("collection", three.id)
    visitor.page.get_by_label("Collection", exact=True).first.click()
    visitor.page.get_by_role("option", name="Second crop").click()
    visitor.sees("1 cultivar, 8 photos")
    visitor.page.reload()
    visitor.sees("1 cultivar, 8 photos")


def test_the_trash_follows_a_removal_made_elsewhere_and_is_emptied(visitor, three):
    visitor.open("collection", three.id)
    trash.remove_photos(*three.at, [three.photos(A)[0].id])
    visitor.unfold("Trash (1)")
    visitor.press("Empty the trash")
    visitor.sees("The trash is empty")

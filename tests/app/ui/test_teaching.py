import shutil

from PIL import Image
from playwright.sync_api import expect

from app.jobs import queue
from app.workflows import collections
from tests.app.station import A, B, C, D


def typed(settings):
    return "\n".join(f"{key}={value}" for key, value in settings.items())


def test_teach_reload_during_training_and_identify(visitor, own, leaves, settings):
    """With the real worker, and a method that takes gradient steps: a VC task, then an HC task."""
    visitor.open("identify")
    visitor.press("Teach my own leaves")
    visitor.choose("Choose a folder", leaves(range(3)))
    visitor.sees("24 new photos in Field")
    visitor.sees(collections.device().split(",")[0])
    visitor.fill("Name of the new collection", own.name)
    visitor.unfold("Advanced: method")
    visitor.tick("Unic, our hybrid")
    visitor.fill("For researchers", typed(settings | {"epochs": 10_000}))
    visitor.press("Add and train")

    expect(visitor.panel.get_by_role("img", name="error (loss)")).to_be_visible()
    visitor.page.reload()
    visitor.sees("Task 1 of 1: New cultivars")
    expect(visitor.panel.get_by_role("img", name="error (loss)")).to_be_visible()
    visitor.press("Cancel")
    visitor.sees("Training was cancelled")

    visitor.tab("Advanced")
    visitor.unfold("Method and quality")
    visitor.fill("For researchers", typed(settings | {"epochs": 2}))
    visitor.press("See how long the change would take")
    visitor.press("Change and rebuild")
    visitor.sees("v1 is ready and active")

    visitor.tab("Teach")
    visitor.fill("Growth stage", "R1")
    visitor.choose("Choose a folder", leaves(range(2), stage=1))
    visitor.sees("New growth stage, R1 HC")
    visitor.sees(f"No photos at “R1” of 1 known cultivar: “{C}”")
    visitor.press("Add and train")
    visitor.sees("v2 is ready and active")
    assert (own.plan.recipe.method, own.tasks) == ("unic", [("VC", "learned"), ("HC", "learned")])

    visitor.press("Identify a leaf")
    visitor.choose("Choose photos", leaves([1], [20], stage=1) / B / "s1-20.jpg")
    visitor.sees(B, "#answer .chances dt >> nth=0")


def test_loose_photos_need_a_name_but_no_second_upload(visitor, three, leaves):
    visitor.open("teach", three.id)
    visitor.choose("Choose photos or a ZIP", sorted((leaves([3]) / D).iterdir()))
    visitor.sees("no cultivar", "#unsettled")
    visitor.fill("Cultivar", "007")
    visitor.press("Go on with the same files")
    with three.working():
        visitor.press("Add and train")
    assert three.counts["007"] == 8


def test_a_zip_and_a_path_preview_alike_and_store_nothing(visitor, three, leaves, tmp_path):
    folder = shutil.copytree(leaves([0, 3], range(10, 12)), tmp_path / "Trial")
    (folder / A / "cut.jpg").write_bytes(b"")
    visitor.open("teach", three.id)
    visitor.choose("Choose photos or a ZIP", shutil.make_archive(folder, "zip", folder))
    for _ in ("the ZIP", "the path"):
        for words in ("4 new photos", "New cultivars VC", "More photos HC", f"{A}/cut.jpg"):
            visitor.sees(words)
        visitor.press("Start again")
        visitor.fill("Or the path", f'"{folder}"')
        visitor.press("Read it")
    assert three.overview.photos == 24


def give_role(visitor, fact, role):
    with visitor.acting():
        visitor.panel.get_by_label(f"Role of {fact}").select_option(role)


def test_a_changed_role_outlasts_a_reload_and_is_remembered(visitor, three, leaves, tmp_path):
    for year, cultivars in (("One", [3, 4]), ("Two", [5, 6])):
        for stage, site in enumerate(("North", "South")):
            shutil.copytree(leaves(cultivars, [0], stage), tmp_path / year / site)
    visitor.open("teach", three.id)
    visitor.choose("Choose a folder", tmp_path / "One")
    visitor.sees("North", "#counts tbody")
    give_role(visitor, "folder 1", "trial")
    visitor.sees("Which of these names the cultivar?", "#unsettled")
    with visitor.acting():
        visitor.tick("The folders 2 levels down")
    visitor.sees("Generated D", "#examples")
    visitor.press("Go on")
    visitor.page.reload()
    visitor.sees("Generated D", "#counts tbody")
    with three.working():
        visitor.press("Add and train")
    assert [photo.trial for photo in three.photos("Generated D")] == ["North", "South"]

    visitor.tab("Teach")
    visitor.choose("Choose a folder", tmp_path / "Two")
    expect(visitor.panel.get_by_label("Role of folder 1")).to_have_value("trial")
    visitor.sees("Generated F", "#counts tbody")
    visitor.choose("Choose another folder", tmp_path / "One")
    visitor.sees("0 new photos in One")


def test_a_folder_of_2000_files_keeps_its_structure(visitor, tmp_path):
    for number in range(2000):
        file = tmp_path / "Season" / f"Line {number % 10}" / f"IMG_{number // 10:04}.png"
        file.parent.mkdir(parents=True, exist_ok=True)
        Image.new("RGB", (32, 32), (number % 256, number // 256, 0)).save(file)
    visitor.open("teach")
    visitor.choose("Choose a folder", tmp_path / "Season")
    visitor.sees("2,000 new photos in Season")
    expect(visitor.page.locator("#counts tbody td")).to_have_text(["200"] * 10)
    visitor.fill("Name of the new collection", "")
    visitor.press("Start again")
    visitor.sees("Start a collection")


def test_the_sample_is_learned_by_the_real_backbone(visitor, app):
    visitor.open("identify")
    visitor.press("Try it with sample leaves")
    visitor.sees("unseen generated leaf")
    with visitor.acting():
        visitor.panel.get_by_role("button", name=f"Identify test/{C}").first.click()
    visitor.sees(C, "#answer .name")
    collection = int(visitor.page.evaluate("new URL(location).searchParams.get('collection')"))
    for job in queue.unfinished(app[0], collection):
        queue.cancel(app[0], job.id)


def test_an_older_model_is_offered_an_upgrade_with_an_estimate(visitor, own, leaves):
    own.teach_as_released(leaves(range(2), range(3)))
    visitor.open("advanced", own.id)
    visitor.sees("It takes about", "#upgrade")
    with own.working():
        visitor.press("Upgrade and rebuild")
    visitor.open("advanced", own.id)
    expect(visitor.page.locator("#upgrade")).to_have_count(0)
    assert (own.learner.settings.preprocessing, own.versions) == (3, ["v2", "v1"])

"""Takes the manual's screenshots, of the real app and generated leaves.

Run `python -m docs.pictures.take` in the checkout, with what the tests need installed.
"""

import io
import shutil
import tempfile
from pathlib import Path

from PIL import Image
from playwright.sync_api import sync_playwright

from app.home import Home
from app.jobs import queue
from tests.app.station import write_sheet
from tests.app.ui.driving import Visitor, serving
from unic.samples import cultivar_name, draw_leaf, write_leaves

PICTURES = Path(__file__).parent
WINDOW = {"width": 1000, "height": 1600}
CULTIVARS, PLOTS, LEAVES_OF_A_PLOT, SIDE = range(6), 4, 3, 480
MARGIN, COLOURS = 8, 128
COLLECTION = 1  # The first of a new home.


def write_trial(folder: Path) -> Path:
    rows = []
    for cultivar in CULTIVARS:
        leaves = write_leaves(folder, [cultivar], range(PLOTS * LEAVES_OF_A_PLOT), size=SIDE)
        for number, leaf in enumerate(leaves):
            plot = 100 * (number // LEAVES_OF_A_PLOT + 1) + cultivar + 1
            rows.append((leaf.relative_to(folder), cultivar_name(cultivar), plot, "V3"))
    write_sheet(folder / "labels.csv", "file,cultivar,plot,stage", rows)
    return folder


def write_field(folder: Path) -> Path:
    """Two rows of plots, in which two neighbours were sown in each other's place."""
    tagged, sown = [[0, 1, 2, 3, 4], [3, 4, 5, 0, 1]], [[0, 2, 1, 3, 4], [3, 4, 5, 0, 1]]
    folder.mkdir()
    rows = []
    for row, cultivars in enumerate(sown):
        for column, cultivar in enumerate(cultivars):
            plot, tag = 100 * (row + 1) + column + 1, cultivar_name(tagged[row][column])
            for number in range(10 * plot, 10 * plot + LEAVES_OF_A_PLOT):
                name = f"IMG_{number}.jpg"
                draw_leaf(cultivar, leaf=number, size=SIDE).save(folder / name, quality=92)
                rows.append((name, tag, plot, row + 1, column + 1))
    write_sheet(folder / "labels.csv", "file,cultivar,plot,row,column", rows)
    return folder


def shoot(visitor: Visitor, file: Path, down_to: str) -> None:
    """From the top of the page to the foot of an element, in few colours to keep it small."""
    page = visitor.page
    page.evaluate("scrollTo(0, 0)")
    last = visitor.panel.locator(down_to).first.bounding_box()
    clip = {"x": 0, "y": 0, "width": WINDOW["width"], "height": last["y"] + last["height"] + MARGIN}
    whole = page.screenshot(clip=clip, full_page=True, style="#strip { display: none }")
    image = Image.open(io.BytesIO(whole)).convert("RGB")
    image.quantize(COLOURS, Image.Quantize.MAXCOVERAGE, kmeans=1).save(file, optimize=True)


def teach(visitor: Visitor, home: Home, folder: Path) -> None:
    visitor.open("teach")
    visitor.choose("Choose a folder", write_trial(folder / "North 2026"))
    shoot(visitor, PICTURES / "preview.png", down_to="#preview .timeline")
    visitor.fill("Name of the new collection", "Generated leaves")
    visitor.press("Add and train")
    while jobs := queue.unfinished(home, COLLECTION):
        queue.wait(home, jobs[0].id)


def ask(visitor: Visitor, folder: Path) -> None:
    visitor.open("report", COLLECTION)
    visitor.sees("On held-out photos")
    shoot(visitor, PICTURES / "report.png", down_to="#accuracy")

    visitor.tab("Identify")
    visitor.choose("Choose photos", write_leaves(folder, [0], [50], size=SIDE))
    shoot(visitor, PICTURES.parent / "screenshot.png", down_to=".beside figure")

    visitor.tab("Verify")
    visitor.choose("Choose a folder", write_field(folder / "South 2027"))
    shoot(visitor, PICTURES / "verify.png", down_to=".plant")


def main() -> None:
    with tempfile.TemporaryDirectory() as temporary, sync_playwright() as playwright:
        folder = Path(temporary)
        browser = playwright.chromium.launch(executable_path=shutil.which("chromium"))
        with serving(home := Home(folder / "home")) as address:
            visitor = Visitor(browser.new_page(viewport=WINDOW), address)
            teach(visitor, home, folder)
            ask(visitor, folder)


if __name__ == "__main__":
    main()

"""The running app, in a real browser."""

import math
import shutil
import uuid
from collections.abc import Iterator
from contextlib import contextmanager
from functools import partial
from importlib.util import find_spec
from pathlib import Path
from typing import Any

from unic.benchmark.speed.bench import Bench, Figure, bare_pass, interleaved, seconds
from unic.benchmark.speed.commands import add, many, start

PANEL = "[role=tabpanel]:visible"


def in_a_browser(bench: Bench) -> Iterator[Figure]:
    if not find_spec("playwright"):
        yield Figure("The running app", math.nan, "", "it needs Playwright and Chromium")
        return
    (home, size), leaf = many(bench), bench.photos("taught", 20)[0].path
    with _visiting(home) as page:
        _identify(page, leaf)  # Waits for the model, which the app loads as it starts.
        first, *others = page.get_by_role("tab").all()
        times = {tab.inner_text(): seconds(partial(_open, page, tab)) for tab in (*others, first)}
    detail = ", ".join(f"{tab} {time:.2f}" for tab, time in times.items())
    yield Figure(f"The slowest tab at {size}", max(times.values()), "s", detail, most=1)

    add(bench, home := bench.folder / "home-app", "taught")
    with _visiting(home) as page:
        [time] = interleaved([partial(_identify, page, leaf)], bench.count(15))
    passes = time / bare_pass(bench.learner("instant"), bench.count(15))
    yield Figure("Identifying a photo in the browser", passes, "bare passes", f"{time:.2f} s")


@contextmanager
def _visiting(home: Path) -> Iterator[Any]:
    from playwright.sync_api import sync_playwright

    with start(home, "serve", "--no-browser") as server, sync_playwright() as playwright:
        try:
            address = next(line for line in server.stdout or [] if "running" in line).split()[-1]
            page = playwright.chromium.launch(executable_path=shutil.which("chromium")).new_page()
            page.set_default_timeout(120_000)
            page.goto(address)
            page.wait_for_selector(f"{PANEL} .stack")
            yield page
        finally:
            server.terminate()


def _open(page: Any, tab: Any) -> None:
    place = page.locator("[data-place]").get_attribute("data-place")
    tab.click()
    page.wait_for_function(f"document.querySelector('[data-place]').dataset.place != '{place}'")


def _identify(page: Any, photo: Path) -> None:
    """With a few bytes after its end, so that the app has never seen it."""
    name = f"{uuid.uuid4()}.jpg"
    upload = {"name": name, "mimeType": "image/jpeg", "buffer": photo.read_bytes() + name.encode()}
    page.locator("input[data-action=identify]").first.set_input_files(upload)
    page.wait_for_function(f"document.querySelector('#answer')?.textContent.includes('{name}')")

"""The running app, in a real browser."""

import math
import os
import shutil
import time
from collections.abc import Iterator
from contextlib import contextmanager
from functools import partial, wraps
from importlib.util import find_spec
from pathlib import Path
from statistics import median
from typing import Any

import torch

from unic.benchmark.speed.bench import SMALLEST, Bench, Figure, Row, interleaved, seconds, unseen
from unic.benchmark.speed.commands import add, many, run, small, start

PANEL = "[role=tabpanel]:visible"
SLOW_LINK = {
    "offline": False,
    "latency": 40,
    "downloadThroughput": 250e3,
    "uploadThroughput": 250e3,
}
# A timer that is set in an animation frame fires once that frame has been painted.
_STOPWATCH = """name => {
  let began;
  addEventListener("change", () => { began = performance.now(); }, { capture: true, once: true });
  const painted = (part) => new Promise((done) => new MutationObserver((_, observer) => {
    const answer = document.querySelector("#answer");
    if (!answer?.textContent.includes(name) || !answer.querySelector(part)) return;
    observer.disconnect();
    requestAnimationFrame(() => setTimeout(() => done((performance.now() - began) / 1000)));
  }).observe(document.body, { childList: true, characterData: true, subtree: true }));
  window.shown = Promise.all([painted(".verdict"), painted(".beside img")]);
}"""


def _needs_playwright(row: Row) -> Row:
    lacking = Figure("The running app", math.nan, "", "it needs Playwright and Chromium")
    return wraps(row)(lambda bench: row(bench) if find_spec("playwright") else iter([lacking]))


@_needs_playwright
def in_a_browser(bench: Bench) -> Iterator[Figure]:
    (home, size), leaf = many(bench), bench.photos("taught", 1)[0].path
    with _visiting(home) as (page, _):
        _identify(page, leaf)  # Waits for the model, which the app loads as it starts.
        first, *others = page.get_by_role("tab").all()
        times = {tab.inner_text(): seconds(partial(_open, page, tab)) for tab in (*others, first)}
    detail = ", ".join(f"{tab} {time:.2f}" for tab, time in times.items())
    yield Figure(f"The slowest tab at {size}", max(times.values()), "s", detail)
    yield Figure(f"Opening Advanced for the first time, at {size}", times["Advanced"], "s", most=1)


@_needs_playwright
def among_many_records(bench: Bench) -> Iterator[Figure]:
    """Neither finding nor narrowing reads the taught photos, so each accession has only one."""
    photos = bench.photos("recorded", bench.count(2000, least=4), each=1, megapixels=0.004)
    rows = [
        f"{photo.path},{photo.cultivar},PI {548000 + number},{('white', 'purple')[number % 2]},"
        f"{('grey', 'tawny', '')[number % 3]},Region {number % 25},"
        f"Line {number} x Line {number + 1},Breeder's {number}"
        for number, photo in enumerate(photos)
    ]
    header = "file,cultivar,Accession number,Flower colour,Pubescence,Origin,Pedigree,Synonyms"
    sheet = bench.folder / "recorded" / "labels.csv"
    sheet.write_text("\n".join([header, *rows]), encoding="utf-8")
    add(bench, home := bench.folder / "home-recorded", sheet, **SMALLEST)
    run(home, "train")
    with _visiting(home) as (page, server):

        def pressing(button: str, work: str) -> Figure:
            rounds, before = 5, _used_by(server)
            [taken] = interleaved([partial(_press, page, button)], rounds)
            used = (_used_by(server) - before) / (rounds + 1)  # One more warms up.
            work = f"{work}, among {len(photos):,} in the browser"
            return Figure(work, taken, "s", f"{used:.2f} s of the server's processor", most=1)

        _identify(page, photos[0].path)
        page.get_by_text("What you see on the plant").click()
        page.get_by_label("Flower colour").select_option("white")
        yield pressing("Narrow the answer", "Narrowing an answer by a trait")
        _open(page, page.get_by_role("tab", name="Collection"))
        page.get_by_label("Find a cultivar").fill(f"PI{548000 + len(photos) - 1}")
        yield pressing("Find", "Finding an accession by its number")
        taken = seconds(partial(_open, page, page.get_by_role("tab", name="Advanced")))
        work = f"Opening Advanced for the first time, among {len(photos):,}"
        yield Figure(work, taken, "s", most=1)


@_needs_playwright
def one_page(bench: Bench) -> Iterator[Figure]:
    (home, leaf), encoder = small(bench, "page"), bench.learner("instant").encoder
    shape = len(encoder.identifying), 3, encoder.size, encoder.size
    images = torch.rand(shape, device=encoder.backbone.device)
    passes = torch.no_grad()(lambda: encoder.describer.see(images, images[:, :1]).cpu())
    with _visiting(home) as (page, server):
        _identify(page, leaf)
        rounds = [
            (*_identify(page, leaf), *interleaved([passes], rounds=1))
            for _ in range(bench.count(15))
        ]
        answered, referenced, bare = map(median, zip(*rounds, strict=True))
        work = "One photo in the browser, against its network passes"
        yield Figure(work, answered / bare, "×", f"{answered:.2f} s; {bare:.2f} s", most=2)
        yield Figure("The same until its reference leaves are shown too", referenced, "s")

        browser = page.context.browser.new_browser_cdp_session()

        def idling() -> list[float]:
            """The per cent of a core that the server uses, and the browser."""
            time.sleep(bench.count(15))  # Both tidy up after work.
            before = _used_by(server), _used_by_all(browser)
            idle = seconds(partial(time.sleep, bench.count(40)))
            after = _used_by(server), _used_by_all(browser)
            return [100 * (late - early) / idle for early, late in zip(before, after, strict=True)]

        serving, showing = idling()
        yield Figure("An open, idle page: the server", serving, "% of a core", most=1)
        page.goto("about:blank")
        blank = idling()[1]
        work, detail = "The browser, beyond a blank page", f"{showing:.1f}; {blank:.1f}"
        yield Figure(work, showing - blank, "% of a core", detail, most=1)


@_needs_playwright
def on_a_slow_link(bench: Bench) -> Iterator[Figure]:
    home, _ = small(bench, "phone")
    shots = bench.photos("shots", bench.count(5), megapixels=12)
    with _visiting(home) as (page, _):
        _open(page, page.get_by_role("tab", name="Verify"))
        page.get_by_role("button", name="Connect a phone").click()
        page.get_by_label("Network").select_option("127.0.0.1")
        page.goto(page.locator("#link", has_text="127.0.0.1").inner_text())
        network = page.context.new_cdp_session(page)
        network.send("Network.enable")
        network.send("Network.emulateNetworkConditions", SLOW_LINK)
        page.get_by_role("button", name="Identify a plant").click()
        added = [_shoot(page, shot.path) for shot in shots]
    work = "What 2 Mbit/s and the phone add to a shot of 12 megapixels"
    yield Figure(work, median(added), "s", f"at most {max(added):.2f} s", most=2)


@contextmanager
def _visiting(home: Path) -> Iterator[tuple[Any, int]]:
    """The page, and the server's process id."""
    from playwright.sync_api import sync_playwright

    with start(home, "serve", "--no-browser") as server, sync_playwright() as playwright:
        try:
            address = next(line for line in server.stdout or [] if "running" in line).split()[-1]
            page = playwright.chromium.launch(executable_path=shutil.which("chromium")).new_page()
            page.set_default_timeout(120_000)
            page.goto(address)
            page.wait_for_selector(f"{PANEL} .stack")
            yield page, server.pid
        finally:
            server.terminate()


def _open(page: Any, tab: Any) -> None:
    """Until the tab's own panel is there."""
    name = tab.inner_text().lower()
    tab.click()
    page.wait_for_function(f"document.querySelector('[data-tab^={name}]')")


def _press(page: Any, name: str) -> None:
    """Until the page holds the result."""
    turn = "document.querySelector('[data-place]').dataset.actions"
    before = page.evaluate(turn)
    page.get_by_role("button", name=name, exact=True).click()
    page.wait_for_function(f"{turn} != '{before}' && !document.body.dataset.busy")


def _identify(page: Any, photo: Path) -> tuple[float, float]:
    """The seconds from choosing it until its answer is painted, and until its references are."""
    name, content = unseen(photo)
    page.evaluate(_STOPWATCH, name)
    upload = {"name": name, "mimeType": "image/jpeg", "buffer": content}
    page.locator("input[data-action=identify]").first.set_input_files(upload)
    answered, referenced = page.evaluate("shown")
    page.wait_for_function("!document.body.dataset.busy")
    page.wait_for_timeout(300)  # Nobody chooses the next while the last is being painted.
    return answered, referenced


def _shoot(page: Any, photo: Path) -> float:
    """The seconds until the phone has its answer, less those that the laptop worked."""
    with page.expect_response("**/identify?*") as answer:
        began = time.perf_counter()
        page.locator("#plant-camera").set_input_files(photo)
    whole, worked = time.perf_counter() - began, answer.value.headers["server-timing"]
    page.get_by_role("button", name="Next plant").click()
    return whole - float(worked.partition("=")[2]) / 1000


def _used_by(process: int) -> float:
    """The seconds of processor time so far. Only Linux tells it this way."""
    if not (stat := Path(f"/proc/{process}/stat")).exists():
        return math.nan
    user, system = stat.read_text().rpartition(")")[2].split()[11:13]
    return (int(user) + int(system)) / os.sysconf("SC_CLK_TCK")


def _used_by_all(browser: Any) -> float:
    return sum(one["cpuTime"] for one in browser.send("SystemInfo.getProcessInfo")["processInfo"])

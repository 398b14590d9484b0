"""The running app, in a real browser. Times are the page's own, up to the frame that shows it."""

import shutil
import socket
import subprocess
import time
import uuid
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path

from playwright.sync_api import Page, sync_playwright

from app.home import Home
from app.speed.processes import failure, start

_STOPWATCH = """([event, awaited]) => {
  const shown = () => [...document.querySelectorAll(awaited)].some((one) => one.checkVisibility());
  window.elapsed = new Promise((resolve) => document.addEventListener(event, () => {
    const start = performance.now();
    const look = () => shown() ? resolve(performance.now() - start) : requestAnimationFrame(look);
    requestAnimationFrame(look);
  }, { capture: true, once: true }));
}"""


@dataclass(frozen=True)
class Visitor:
    page: Page
    address: str
    server: subprocess.Popen[bytes]

    def arrive(self) -> float:
        """Seconds to load the whole page, on its first tab."""
        began = time.perf_counter()
        self.page.goto(self.address, wait_until="commit")
        self.page.wait_for_selector("[role=tabpanel] .stack")
        return time.perf_counter() - began

    def open(self, tab: str) -> float:
        """Seconds from the click to the tab's content."""
        mark = "all => all.forEach(one => one.toggleAttribute('data-left', one.checkVisibility()))"
        self.page.locator("[role=tabpanel]").evaluate_all(mark)
        click = self.page.get_by_role("tab", name=tab).click
        return self._timed(click, "click", "[role=tabpanel]:not([data-left]) .stack")

    def identify(self, photo: Path) -> float:
        """Seconds from choosing a photo that the app has never seen to its answer's references."""
        answer = self.page.query_selector("#answer")
        last = answer.get_attribute("data-subject") if answer else ""
        fresh = photo.read_bytes() + uuid.uuid4().bytes
        (upload := photo.parents[2] / "upload.jpg").write_bytes(fresh)
        chooser = self.page.locator("input[data-action=identify]").first
        awaited = f"#answer:not([data-subject='{last}']) .compare > :nth-child(2) img"
        return self._timed(lambda: chooser.set_input_files(upload), "change", awaited)

    def _timed(self, act: Callable[[], None], event: str, awaited: str) -> float:
        time.sleep(0.3)  # For the last thing to have died down.
        self.page.evaluate(_STOPWATCH, [event, awaited])
        act()
        late = "new Promise((_, fail) => setTimeout(fail, 120_000, 'Nothing was shown'))"
        return self.page.evaluate(f"Promise.race([window.elapsed, {late}])") / 1000


@contextmanager
def visiting(home: Home, collection: int) -> Iterator[Visitor]:
    with socket.create_server(("127.0.0.1", 0)) as probe:
        port = probe.getsockname()[1]
    server = start(home, "serve", "--no-browser", "--port", port)
    try:
        while not _answers(port):
            if server.poll() is not None:
                raise failure(home)
            time.sleep(0.2)
        with sync_playwright() as playwright:
            page = playwright.chromium.launch(executable_path=shutil.which("chromium")).new_page()
            page.set_default_timeout(120_000)
            yield Visitor(page, f"http://127.0.0.1:{port}/?collection={collection}", server)
    finally:
        server.terminate()
        server.wait()


def _answers(port: int) -> bool:
    with suppress(OSError), socket.create_connection(("127.0.0.1", port)):
        return True
    return False

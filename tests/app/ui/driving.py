"""The app as a process of its own, and a visitor in a real browser."""

import os
import subprocess
import sys
from contextlib import contextmanager
from pathlib import Path

from playwright.sync_api import expect

PATIENCE = 180_000  # Milliseconds, and only so that a hang ends.
LAPTOP = "laptop.test"  # The browser takes it for this computer, but not for a secure origin.
PHONE = {"viewport": {"width": 390, "height": 780}, "is_mobile": True, "has_touch": True}


def serve_command(*flags):
    return [sys.executable, "-P", "-m", "app", "serve", "--no-browser", *flags]


@contextmanager
def serving(home, *flags, env=None):
    """The address of the app, once it answers."""
    env = os.environ | {"UNIC_HOME": str(home.root)} | (env or {})
    command = serve_command(*flags)
    with subprocess.Popen(command, env=env, stdout=subprocess.PIPE, text=True) as process:
        try:
            line = process.stdout.readline()
            assert "http" in line, "the app did not start"
            yield line.split()[-1]
        finally:
            process.terminate()


class Visitor:
    def __init__(self, page, address):
        self.page, self.address, self.troubles = page, address, []
        page.set_default_timeout(PATIENCE)
        page.on("dialog", lambda dialog: dialog.accept())
        page.on("pageerror", self.troubles.append)
        page.on("request", self._note_if_elsewhere)

    def _note_if_elsewhere(self, request):
        if not request.url.startswith((self.address, "data:", "blob:")):
            self.troubles.append(f"loaded {request.url}")

    @property
    def panel(self):
        return self.page.locator("[role=tabpanel]:visible")

    def open(self, tab, collection=0):
        self.page.goto(f"{self.address}?tab={tab}&collection={collection}")
        self._arrive(tab)

    def tab(self, name):
        self.page.get_by_role("tab", name=name).click()
        self._arrive(name.lower())

    def _arrive(self, tab):
        self.page.locator(f"[data-place$='tab={tab}']").wait_for(state="attached")
        self.panel.locator(".stack").first.wait_for()

    @contextmanager
    def acting(self):
        """Waits until what the block sets off has been answered and drawn."""
        turn = "document.querySelector('[data-place]').dataset.actions"
        before = self.page.evaluate(turn)
        yield
        self.page.wait_for_function(f"{turn} != '{before}' && !document.body.dataset.busy")

    def press(self, name):
        with self.acting():
            self.panel.get_by_role("button", name=name, exact=True).first.click()

    def agree(self, to=""):
        self.sees(to, "#question")
        self.press("Yes, do it")

    def choose(self, label, files):
        with self.acting():
            self.panel.get_by_label(label).set_input_files(files)

    def fill(self, label, text):
        self.panel.get_by_label(label).locator("visible=true").first.fill(text)

    def tick(self, label):
        self.panel.get_by_label(label).first.check()

    def unfold(self, title):
        self.panel.locator("summary", has_text=title).click()

    def download(self, name, folder):
        with self.page.expect_download() as coming:
            self.press(name)
        coming.value.save_as(file := Path(folder, coming.value.suggested_filename))
        return file

    def sees(self, text, where=None):
        expect(self.page.locator(where) if where else self.panel).to_contain_text(text)

    def is_told(self, text):
        self.sees(text, "#strip")

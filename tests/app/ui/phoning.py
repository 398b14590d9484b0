"""The phone's page in a real browser."""

from contextlib import contextmanager

from playwright.sync_api import expect

from app.phone import passes
from tests.app.ui.driving import LAPTOP, PATIENCE, PHONE

KEPT = """async () => JSON.stringify([
  await store.transact("readonly", (shelf) => shelf.getAll()), document.body.textContent,
])"""


def link_to(home):
    given = passes.latest(home)
    return f"http://{LAPTOP}:{given.port}/{given.token}/"


class Phone:
    def __init__(self, page, link):
        self.page, self.link, self.asked = page, link, []
        page.set_default_timeout(PATIENCE)
        page.on("dialog", self._agree)
        page.goto(link)

    def _agree(self, dialog):
        self.asked.append(dialog.message)
        dialog.accept()

    @property
    def screen(self):
        return self.page.locator("main:visible")

    @property
    def kept(self):
        """All that the page stores or holds, as text."""
        return self.page.evaluate(KEPT)

    def press(self, name, exact=True):
        self.page.get_by_role("button", name=name, exact=exact).first.click()

    def sees(self, text, where="main:visible"):
        expect(self.page.locator(where)).to_contain_text(text)

    def is_told(self, text):
        self.sees(text, "main:visible .finding")

    def has_shots(self, *states):
        expect(self.screen.locator("figcaption span")).to_have_text(list(states))

    def shoot(self, photo):
        before = self.screen.locator("figure").count()
        self.screen.get_by_label("Take a photo").set_input_files(photo)
        expect(self.screen.locator("figure")).to_have_count(before + 1)

    def another_tab(self):
        return Phone(self.page.context.new_page(), self.link)


@contextmanager
def phone_at(browser, home):
    """Fails the test if the page throws."""
    with browser.new_context(**PHONE) as context:
        context.on("weberror", lambda thrown: errors.append(thrown.error))
        errors = []
        yield Phone(context.new_page(), link_to(home))
    assert not errors

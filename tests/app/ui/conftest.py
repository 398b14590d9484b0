import shutil

import pytest
from playwright.sync_api import expect, sync_playwright

from tests.app.station import Station
from tests.app.ui.driving import LAPTOP, PATIENCE, Visitor, serving


@pytest.fixture(scope="package")
def browser():
    expect.set_options(timeout=PATIENCE)
    found = next(filter(None, map(shutil.which, ["chromium", "google-chrome"])), None)
    if not found:
        pytest.skip("Chromium is not on the PATH")
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(
            executable_path=found,
            args=[f"--host-resolver-rules=MAP {LAPTOP} 127.0.0.1", "--no-proxy-server"],
        )


@pytest.fixture(scope="package")
def app(new_home):
    """One app for these tests, which keep apart by having a collection each."""
    with serving(home := new_home()) as address:
        yield home, address


@pytest.fixture
def visitor(browser, app):
    """Fails the test if the page throws, or loads anything from elsewhere."""
    with browser.new_context() as context:
        yield (visitor := Visitor(context.new_page(), app[1]))
    assert not visitor.troubles


@pytest.fixture
def own(app, settings, request):
    return Station(app[0], settings, request.node.name)


@pytest.fixture
def three(own, leaves):
    """The test's own collection, where v1 knows Generated A, B and C at V3."""
    own.teach(leaves(range(3), plots=True), stage="V3", trial="2025")
    return own

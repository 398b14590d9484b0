"""A phone in the field and the laptop that it reports to, each in a real browser."""

import socket
from contextlib import contextmanager, suppress
from urllib.parse import urlsplit

import httpx2 as httpx
import pytest
from PIL import Image
from playwright.sync_api import Error, expect

from app.phone import passes
from app.workflows import saved_results
from app.workflows.walking import sheets, walks
from tests.app.station import A, B, C, D, write_sheet
from tests.app.ui.driving import LAPTOP, PATIENCE, PHONE, serving
from tests.scenery import with_label
from unic.intake import Options
from unic.leaves.barcodes import labels_in

TAGS = {"101": A, "102": B, "103": C, "104": A, "105": B, "106": C}


class Phone:
    def __init__(self, page, home):
        given = passes.latest(home)
        self.page, self.link = page, f"http://{LAPTOP}:{given.port}/{given.token}/"
        page.set_default_timeout(PATIENCE)
        page.on("dialog", lambda dialog: dialog.accept())
        page.goto(self.link)

    def press(self, name):
        self.page.get_by_role("button", name=name, exact=True).click()

    def sees(self, text, where):
        expect(self.page.locator(where)).to_contain_text(text)

    def shoot(self, photo):
        before = self.page.locator("figure").count()
        self.page.get_by_label("Take a photo").set_input_files(photo)
        expect(self.page.locator("figure")).to_have_count(before + 1)


@contextmanager
def phone_at(browser, home):
    with browser.new_context(**PHONE) as context:
        (page := context.new_page()).on("pageerror", (errors := []).append)
        yield Phone(page, home)
    assert not errors


@pytest.fixture
def shot(leaves):
    return lambda name, n=20: leaves(range(4), range(20, 24)) / name / f"s0-{n}.jpg"


def connect(visitor, station, tags, tmp_path):
    visitor.open("verify", station.id)
    with visitor.acting():
        visitor.tick("Walk a trial")
    visitor.press("Connect a phone")
    sheet = write_sheet(tmp_path / "North.csv", "plot,cultivar", tags.items())
    visitor.choose("Add a trial’s sheet", sheet)
    visitor.sees(f"“North” has {len(tags)} plots")


def test_six_plots_with_two_swapped_and_one_out_of_reach(browser, visitor, three, shot, tmp_path):
    connect(visitor, three, TAGS, tmp_path)
    with phone_at(browser, three.home) as phone:
        assert not phone.page.evaluate("isSecureContext")
        phone.press("Verify")
        phone.shoot(shot(A))
        phone.sees("Matches", "#finding")
        phone.shoot(shot(B, 23))
        phone.page.get_by_role("button", name="Remove").first.click()
        expect(phone.page.locator("figure")).to_have_count(1)
        phone.shoot(shot(A, 21))
        phone.press("Next")
        phone.sees("102", "#plot")
        phone.shoot(shot(C))
        phone.sees(f"Looks like {C}", "#finding")
        phone.page.get_by_label("Scan label").set_input_files(with_label(tmp_path / "l.png", "103"))
        phone.sees("103", "#plot")
        phone.shoot(shot(B))
        phone.sees(f"Looks like {B}", "#finding")

        phone.page.context.set_offline(True)
        phone.press("Next")
        phone.shoot(shot(A, 22))
        phone.sees("Kept on this phone: 1 shot", "#status")
        visitor.sees("3 of 6 plots, 4 photos")
        with suppress(Error):
            phone.page.reload()
        phone.page.context.set_offline(False)
        phone.page.goto(phone.link)
        phone.sees("104", "#plot")
        phone.sees("Matches", "#finding")

        def lose_the_answer(route):
            route.fetch(url=route.request.url.replace(LAPTOP, "127.0.0.1"))
            route.abort()

        phone.page.route("**/shot?*", lose_the_answer, times=1)
        for plot in ("105", "106"):
            phone.page.get_by_label("Go to plot").fill(f"0{plot}")
            phone.press("Go")
            phone.sees(plot, "#plot")
            phone.shoot(shot(TAGS[plot], 22))
            phone.sees("Matches", "#finding")
        assert phone.page.evaluate("document.documentElement.scrollWidth") <= 390
        phone.press("Finish")
        visitor.sees("6 of 6 plots, 7 photos")
        visitor.sees("Verification: North", "#filings")

    [saved] = saved_results.every(*three.at)
    plants = saved_results.reopen(*three.at, saved.id).plants
    found = {one.name: (one.finding.finding, len(one.files)) for one in plants}
    assert found == dict.fromkeys(TAGS, ("matches", 1)) | {
        "101": ("matches", 2),
        **dict.fromkeys(("102", "103"), ("does not match", 1)),
    }
    visitor.press("See the result")
    expect(visitor.panel.locator(".plant")).to_have_count(6)


def test_collected_shots_wait_for_approval_and_become_tasks(
    browser, visitor, three, shot, tmp_path
):
    connect(visitor, three, {"1": A, "2": D}, tmp_path)
    with phone_at(browser, three.home) as phone:
        phone.page.get_by_label("Today’s growth stage").fill("R1")
        phone.press("Collect")
        for name, then in ((A, "Next"), (D, "Finish")):
            for number in (20, 21):
                phone.shoot(shot(name, number))
            phone.sees("2 on the laptop", "#finding")
            phone.press(then)
    visitor.press("Review its shots under Teach")
    visitor.press("Review North, R1")
    visitor.sees("4 new photos")
    assert three.counts == {A: 8, B: 8, C: 8}
    with three.working():
        visitor.press("Add and train")
    assert sorted(three.tasks[1:]) == [("HC", "learned"), ("VC", "learned")]
    assert {(photo.plant, photo.trial) for photo in three.photos(D)} == {("2", "North")}
    assert not walks.waiting(*three.at)


def test_the_code_holds_the_link_and_withdrawing_closes_the_port(visitor, three, tmp_path):
    connect(visitor, three, TAGS, tmp_path)
    given = passes.latest(three.home)
    if (code := visitor.panel.get_by_alt_text("The code for the phone")).count():  # On a network.
        code.screenshot(path=tmp_path / "code.png")
        [link] = labels_in(tmp_path / "code.png")
        assert (urlsplit(link).port, urlsplit(link).path) == (given.port, f"/{given.token}/")
    own = f"http://127.0.0.1:{given.port}/{given.token}/"
    assert httpx.get(own, trust_env=False).status_code == 200
    visitor.press("Withdraw the access")
    with pytest.raises(httpx.ConnectError):
        httpx.get(own, trust_env=False)


def test_a_walk_outlasts_a_restart_and_a_large_shot_is_reduced(browser, taught, shot, tmp_path):
    sheet = write_sheet(tmp_path / "North.csv", "plot,cultivar", TAGS.items())
    sheets.add(*taught.at, sheet.name, sheet, Options())
    Image.open(shot(A)).resize((4000, 3000)).save(large := tmp_path / "large.jpg", quality=98)
    with socket.create_server(("127.0.0.1", 0)) as free:
        passes.issue(taught.home, taught.id, free.getsockname()[1])
    with browser.new_context(**PHONE) as context:
        with serving(taught.home):
            phone = Phone(context.new_page(), taught.home)
            phone.press("Verify")
        phone.shoot(large)
        phone.sees("Kept on this phone: 1 shot", "#status")
        with serving(taught.home):
            phone.sees("Sent", "figure")
    [[stored]] = [walked.shots for walked in walks.every(*taught.at)]
    assert Image.open(taught.home.photos.path(stored.checksum)).size == (1600, 1200)


def test_shots_of_one_plant_add_up(browser, visitor, three, shot, tmp_path):
    connect(visitor, three, TAGS, tmp_path)
    with phone_at(browser, three.home) as phone:
        phone.press("Identify a plant")
        for number in (20, 21):
            phone.shoot(shot(B, number))
        expect(phone.page.locator("figcaption span")).to_have_text(["Sent", "Sent"])
        phone.sees(B, "#finding")
        phone.press("Next plant")
        phone.sees("No photo yet", "#finding")
        phone.shoot(shot(C))
        phone.sees(C, "#finding")

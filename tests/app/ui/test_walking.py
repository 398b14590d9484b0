"""A phone in the field and the laptop that it reports to, each in a real browser."""

import re
import socket
from contextlib import suppress

import httpx2 as httpx
import pytest
from PIL import Image
from playwright.sync_api import Error, expect

from app.phone import passes
from app.phone.networks import THIS_COMPUTER
from app.workflows import collections, saved_results
from app.workflows.walking import review, shots, walks
from tests.app.phone.handset import Handset, Laptop, add_sheet
from tests.app.station import A, B, C, D, Station, write_sheet
from tests.app.ui.driving import LAPTOP, PHONE, serving
from tests.app.ui.phoning import Phone, link_to, phone_at
from tests.scenery import LEFT, RIGHT, side_of, two_leaves, with_label
from unic.leaves.barcodes import labels_in

TAGS = {"101": A, "102": B, "103": C, "104": A, "105": B, "106": C}
ONE_OUTLINE = re.compile("^M[^M]+$")


def connect(visitor, station, tags, tmp_path):
    visitor.open("verify", station.id)
    visitor.press("Connect a phone")
    choose_network_and_sheet(visitor, tags, tmp_path)


def choose_network_and_sheet(visitor, tags, tmp_path):
    with visitor.acting():
        visitor.panel.get_by_label("Network").select_option(THIS_COMPUTER.address)
    sheet = write_sheet(tmp_path / "North.csv", "plot,cultivar", tags.items())
    visitor.choose("Add a trial’s sheet", sheet)
    visitor.sees(f"“North” has {len(tags)} plots")


def tap(picture, point):
    box = picture.bounding_box()
    picture.click(position={"x": point[0] * box["width"], "y": point[1] * box["height"]})


def test_six_plots_with_two_swapped_and_one_out_of_reach(browser, visitor, three, leaf, tmp_path):
    connect(visitor, three, TAGS, tmp_path)
    with phone_at(browser, three.home) as phone:
        assert not phone.page.evaluate("isSecureContext")
        phone.press("Verify")
        phone.shoot(leaf(A))
        phone.is_told("Matches")
        phone.shoot(leaf(B, 23))
        phone.press("Remove")
        phone.has_shots("Sent")
        phone.shoot(leaf(A, 21))
        phone.press("Next")
        phone.sees("102", "#plot")
        phone.shoot(leaf(C))
        phone.is_told(f"Looks like {C}")
        phone.page.get_by_label("Scan label").set_input_files(with_label(tmp_path / "l.png", "103"))
        phone.sees("103", "#plot")
        phone.shoot(leaf(B))
        phone.is_told(f"Looks like {B}")

        phone.page.context.set_offline(True)
        phone.press("Next")
        phone.shoot(leaf(A, 22))
        phone.sees("Kept on this phone: 1 shot", "#status")
        visitor.sees("3 of 6 plots, 4 photos")
        with suppress(Error):
            phone.page.reload()
        phone.page.context.set_offline(False)
        phone.page.goto(phone.link)
        phone.sees("104", "#plot")
        phone.is_told("Matches")

        def lose_the_answer(route):
            route.fetch(url=route.request.url.replace(LAPTOP, "127.0.0.1"))
            route.abort()

        phone.page.route("**/shot?*", lose_the_answer, times=1)
        phone.page.get_by_label("Go to plot").fill("0106")
        phone.press("Go")
        phone.shoot(leaf(C, 22))
        phone.has_shots("Sent")
        assert phone.page.evaluate("document.documentElement.scrollWidth") <= 390
        phone.press("Finish")
        phone.sees("6 shots of 5 of its 6 plots. Not photographed: 105.", "#notice")
        assert "No shot yet of 1 plot: 105" in phone.asked[-1]
        visitor.sees("Verification: North", "#filings")

    [saved] = saved_results.every(*three.at)
    plants = saved_results.reopen(*three.at, saved.id).plants
    found = {one.name: (one.finding.finding, len(one.files)) for one in plants}
    assert found == dict.fromkeys(TAGS, ("matches", 1)) | {
        "101": ("matches", 2),
        "105": ("not photographed", 0),
        **dict.fromkeys(("102", "103"), ("does not match", 1)),
    }
    visitor.press("See the result")
    expect(visitor.panel.locator(".plant")).to_have_count(6)


def test_a_new_station_collects_its_first_photos(browser, visitor, app, settings, leaf, tmp_path):
    visitor.open("identify")
    visitor.press("Collect leaves with a phone")
    visitor.fill("Name of the new collection", "First")
    visitor.press("Connect a phone")
    station = Station(app[0], settings, "First")
    collections.configure(*station.at, None, settings)
    choose_network_and_sheet(visitor, {"1": A, "2": D}, tmp_path)
    with phone_at(browser, station.home) as phone:
        phone.sees("no model yet")
        phone.page.get_by_label("Today’s growth stage").fill("R1")
        phone.press("Collect")
        for photo in (leaf(A), leaf(A, 21), leaf(B), leaf(D)):
            phone.shoot(photo)
        phone.is_told("4 shots on the laptop")
        visitor.press("Review its shots under Teach")
        visitor.press("Review North, R1")
        visitor.sees("4 new photos")
        with visitor.acting():
            visitor.panel.get_by_role("button", name="Reject").nth(2).click()
        phone.has_shots("Sent", "Sent", "Sent")

        phone.press("Remove")  # While the review is open.
        phone.press("Next")
        phone.shoot(leaf(D))
        visitor.sees(f"Plot 2, {D}")
        visitor.sees("3 new photos")
        with station.working():
            visitor.press("Add and train")
        phone.has_shots("Approved")
    assert (station.counts, station.tasks) == ({A: 2, D: 1}, [("VC", "learned")])
    assert {(photo.plant, photo.trial) for photo in station.photos(D)} == {("2", "North")}
    assert not review.waiting(*station.at)


def test_a_tap_corrects_an_outline_on_the_phone_and_in_the_result(
    browser, visitor, own, leaves, tmp_path
):
    own.teach(leaves(range(2), range(3)))
    connect(visitor, own, {"1": A, "2": B}, tmp_path)
    with phone_at(browser, own.home) as phone:
        phone.press("Verify")
        for then in ("Next", "Finish"):
            phone.shoot(two_leaves(tmp_path / "two.jpg", leaf=len(then)))
            phone.has_shots("Sent")
            if then == "Next":
                phone.press("Your shot")
                tap(phone.screen.locator(".picture"), RIGHT)
                expect(phone.screen.locator("path")).to_have_attribute("d", ONE_OUTLINE)
                phone.press("Back")
            phone.press(then)
        phone.sees("is finished", "#notice")

    visitor.press("See the result")
    visitor.press("Correct the shots of 2")
    with visitor.acting():
        tap(visitor.panel.locator(".outlined img"), LEFT)
    visitor.press("Back")
    visitor.sees("1 shot corrected", "#outdated")
    visitor.press("Save a new result beside it")
    [walked] = walks.every(*own.at)
    assert [side_of(one.outlines["polygons"]) for one in walked.shots] == [[LEFT], [RIGHT]]
    results = [saved_results.reopen(*own.at, id) for id in walked.walk.filings]
    judged = [{one.name: one.finding.leaves for one in result.plants} for result in results]
    assert judged == [{"1": 1, "2": 2}, {"1": 1, "2": 1}]


def test_a_replaced_sheets_shots_are_moved_on_the_phone_or_the_laptop(
    browser, visitor, three, leaf, tmp_path
):
    connect(visitor, three, {"1": A, "2": B, "3": C}, tmp_path)
    with phone_at(browser, three.home) as phone:
        phone.press("Collect")
        phone.page.context.set_offline(True)
        for name in (A, B):
            phone.shoot(leaf(name))
            phone.press("Next")
        phone.shoot(leaf(C))
        visitor.press("Remove the sheet North")
        add_sheet(three, tmp_path, [(7, A), (2, B), (9, C)])
        phone.page.context.set_offline(False)
        phone.sees("3 shots without a plot", "#strays")
        phone.press("Collect")
        phone.press("See")
        phone.press("Your shot")
        phone.page.get_by_role("combobox", name="Plot").select_option(label=f"7, {A}")
        phone.press("Move it there")
        visitor.sees("1 of 3 plots")
        visitor.press("Move all whose plot and tag agree")
        visitor.sees(f"Taken as plot 3, tagged {C}", "#unplaced")
        visitor.fill("Move to plot", "9")
        visitor.press("Move")
        phone.has_shots()
    [walked] = walks.every(*three.at)
    placed = {entry.plant: entry.cultivar for entry in map(walked.entry, walked.shots)}
    assert (placed, len(walked.shots)) == ({"7": A, "2": B, "9": C}, 3)
    assert not shots.unplaced(*three.at)


def test_a_corrected_sheet_takes_shots_and_nothing_goes_unasked(visitor, three, leaf, tmp_path):
    add_sheet(three, tmp_path, [(1, A), (2, B)])
    add_sheet(three, tmp_path, [(2, B)], "South")
    laptop = Laptop(three.home)
    (phone := Handset(laptop, laptop.show_code(three.id))).begin("collect", sheet=1)
    phone.shoot(0, leaf(C))
    phone.begin("collect")
    phone.is_offline = True
    phone.shoot(0, leaf(B))
    visitor.open("verify", three.id)
    asked = []
    visitor.page.on("dialog", lambda dialog: asked.append(dialog.message))
    visitor.panel.get_by_role("button", name="Remove the sheet North").dispatch_event(
        "click", {"detail": 2}
    )
    visitor.press("Remove the sheet South")
    assert asked == ["Remove the sheet “South” for good?"]
    phone.is_offline = False
    phone.exchange()
    passes.withdraw(three.home)

    corrected = add_sheet(three, tmp_path, [(1, C), (2, B)], "Corrected")
    walk = walks.begin(*three.at, walks.Outset(sheet=corrected.uid, purpose="collect"))
    visitor.sees("Collecting: Corrected", "#unplaced")
    visitor.press("See its shots")
    visitor.panel.get_by_role("combobox", name="Walk").select_option(str(walk))
    visitor.fill("Move to plot", "1")
    visitor.press("Move")
    visitor.press("Back")
    visitor.press("Move all whose plot and tag agree")
    visitor.agree("1 shot taken in “South”, not in “Corrected”.")
    visitor.press("Delete the walk North")
    [walked] = walks.every(*three.at)
    assert [walked.entry(shot).cultivar for shot in walked.shots] == [C, B]


def test_withdrawing_closes_the_port_and_clears_the_phone(browser, visitor, three, leaf, tmp_path):
    connect(visitor, three, TAGS, tmp_path)
    given = passes.latest(three.home)
    visitor.panel.get_by_alt_text("The code for the phone").screenshot(path=tmp_path / "code.png")
    assert labels_in(tmp_path / "code.png") == [given.link]
    with phone_at(browser, three.home) as phone:
        phone.press("Collect")
        phone.shoot(leaf(A))
        phone.has_shots("Sent")
        assert A in phone.kept and B in phone.kept
        visitor.press("Withdraw the access")
        phone.sees("This connection has ended", "#status")
        assert not any(name in phone.kept for name in (A, B, "North"))
    with pytest.raises(httpx.ConnectError):
        httpx.get(given.link, trust_env=False)


def test_a_walk_outlasts_a_restart_and_a_large_shot_is_reduced(browser, taught, leaf, tmp_path):
    add_sheet(taught, tmp_path, TAGS.items())
    Image.open(leaf(A)).resize((4000, 3000)).save(large := tmp_path / "large.jpg", quality=98)
    with socket.create_server((THIS_COMPUTER.address, 0)) as free:
        passes.issue(*taught.at, *free.getsockname())
    with browser.new_context(**PHONE) as context:
        with serving(taught.home):
            phone = Phone(context.new_page(), link_to(taught.home))
            phone.press("Verify")
        phone.shoot(large)
        phone.sees("Kept on this phone: 1 shot", "#status")
        with serving(taught.home):
            phone.has_shots("Sent")
    [[stored]] = [walked.shots for walked in walks.every(*taught.at)]
    assert Image.open(taught.home.photos.path(stored.checksum)).size == (1600, 1200)

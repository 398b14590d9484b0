"""What the phone's page does by itself: its storage, its tabs, its camera and its Back."""

import socket
from datetime import datetime, timedelta

import pytest
from playwright.sync_api import expect

from app.phone import passes
from app.phone.door import Door
from app.phone.networks import THIS_COMPUTER
from app.workflows.answering import history
from app.workflows.correcting import curate, passports
from app.workflows.keeping import backup, restoration
from app.workflows.walking import review, shot_files, shots, walks
from storage.schema import Cultivar
from tests.app.phone.handset import add_sheet
from tests.app.station import A, B, C, Station
from tests.app.ui.phoning import link_to, phone_at
from tests.app.ui.test_walking import ONE_OUTLINE, tap
from tests.scenery import LEFT, RIGHT, side_of, two_leaves

AS_RELEASED = """async (bytes) => {
  const photo = new Uint8Array(bytes).buffer;
  const query = { sheet: 1, purpose: "collect", stage: "R1", plot: 1 };
  const plots = [["1", "Generated A", "Essex x Lee"], ["2", "Generated B", "Clark x Kent"]];
  await store.put({
    known: { collection: "My collection", trials: [{ id: 1, name: "Hill", plots }] },
    "item a": { key: "a", made: 1, route: "shot", query, photo },
    "item b": { key: "b", made: 1, route: "shot", query, photo: "sent", result: { advice: [] } },
    "item c": { key: "c", made: 1, route: "identify", query: { plot: "p" }, photo },
  });
}"""


@pytest.fixture
def door(taught, tmp_path):
    rows = [(1, A, "Hill"), (2, B, "Hill"), (1, C, "Vale")]
    add_sheet(taught, tmp_path, rows, header="plot,cultivar,trial")
    (door := Door(taught.home)).open(taught.id, THIS_COMPUTER.address)
    yield door
    door.close()


@pytest.fixture
def phone(browser, taught, door):
    with phone_at(browser, taught.home) as phone:
        yield phone


def tags_of_shots(station):
    return [one.entry(shot).cultivar for one in walks.every(*station.at) for shot in one.shots]


def test_shots_of_one_plant_add_up(phone, leaf):
    phone.press("Identify a plant")
    for number in (20, 21):
        phone.shoot(leaf(B, number))
    phone.has_shots("Sent", "Sent")
    phone.is_told(B)
    phone.press("Next plant")
    phone.is_told("No photo yet")
    phone.shoot(leaf(C))
    phone.is_told(C)


def test_what_is_seen_narrows_the_answer_and_only_field_traits_are_sent(phone, taught, leaf):
    for name, flower, hairs in ((A, "white", "grey"), (B, "purple", "tawny"), (C, "white", "grey")):
        traits = {"Flower": flower, "Hairs": hairs, "Pedigree": f"Secret {flower}"}
        passports.edit(*taught.at, name, traits)
    passports.show_in_the_field(*taught.at, ["Flower", "Hairs"])
    phone.press("Identify a plant")
    phone.shoot(leaf(B))
    phone.is_told(B)
    phone.page.get_by_label("Flower").select_option("white")
    phone.is_told(f"Looks like {B}, whose record has Flower: purple")
    phone.page.get_by_label("Flower").select_option("purple")
    phone.page.get_by_label("Hairs").select_option("grey")
    phone.is_told(f"Looks like {B}, whose record has Hairs: tawny")
    phone.has_shots("Sent")
    assert len(history.recent(*taught.at, 9)) == 1
    assert "Secret" not in phone.kept and "Pedigree" not in phone.kept
    phone.press("Next plant")
    expect(phone.page.get_by_label("Flower")).to_have_value("")


def test_a_second_phone_joins_and_sees_what_is_left(browser, phone, taught, leaf):
    phone.page.get_by_label("Today’s growth stage").fill("R3")
    phone.press("Collect")
    phone.shoot(leaf(A))
    with phone_at(browser, taught.home) as second:
        second.press("Collecting R3 1 of 3 plots", exact=False)
        second.sees("from another phone")
        second.press("Plots")
        expect(second.page.locator("#left button")).to_have_text(["2 (Hill)", "1 (Vale)"])
        second.press("1 (Vale)")
        second.sees("Vale", "#trial")
        second.shoot(leaf(C))
        second.has_shots("Sent")
    phone.press("Plots")
    phone.sees("1 plot left")
    for screen in ("#walk", "#start", "#start"):
        phone.page.evaluate("history.back()")
        expect(phone.page.locator(screen)).to_be_visible()
    assert phone.page.url == phone.link
    assert (len(walks.every(*taught.at)), tags_of_shots(taught)) == (1, [A, C])


def test_a_removal_holds_in_every_tab_and_one_that_is_refused_is_told(phone, taught, leaf):
    phone.press("Collect")
    phone.shoot(leaf(A))
    phone.has_shots("Sent")
    phone.page.context.set_offline(True)
    phone.sees("No connection", "#status")
    review.approve(review.begin(*taught.at, walks.every(*taught.at)[0].walk.id))
    phone.press("Remove")
    phone.has_shots("Being removed")
    phone.page.context.set_offline(False)
    phone.sees("has been approved, so it stays", "#notice")
    phone.has_shots("Approved")

    second = phone.another_tab()
    second.has_shots("Approved")
    phone.page.context.set_offline(True)
    phone.shoot(leaf(B))
    second.has_shots("Waiting", "Approved")
    second.press("Remove")
    phone.has_shots("Approved")
    with phone.page.context.expect_event("response", lambda one: "/remove?" in one.url):
        phone.page.context.set_offline(False)
    assert len(tags_of_shots(taught)) == 1


def test_closed_storage_is_reopened_and_broken_storage_sends_from_memory(phone, taught, leaf):
    phone.press("Collect")
    phone.page.context.set_offline(True)
    phone.page.evaluate("store.opening.then((database) => database.close())")
    phone.shoot(leaf(A))
    phone.sees("Kept on this phone: 1 shot", "#status")
    phone.page.context.set_offline(False)
    phone.has_shots("Sent")

    phone.page.context.set_offline(True)
    phone.page.evaluate("() => { IDBDatabase.prototype.transaction = () => { throw Error(); }; }")
    phone.shoot(leaf(A, 21))
    phone.sees("keep this page open", "#status")
    phone.page.context.set_offline(False)
    phone.has_shots("Sent", "Sent")
    assert tags_of_shots(taught) == [A, A]


def test_an_expired_code_clears_the_sheet_out_of_reach_and_keeps_what_waits(phone, leaf):
    phone.press("Collect")
    phone.page.context.set_offline(True)
    phone.shoot(leaf(A))
    phone.page.clock.set_system_time(datetime.now() + passes.LASTS + timedelta(minutes=1))
    phone.sees("ended. Scan the code on the laptop again. Kept on this phone: 1 shot", "#status")
    assert (A in phone.kept, B in phone.kept) == (True, False)


def test_a_page_that_was_discarded_behind_the_camera_says_so(phone):
    phone.press("Collect")
    with phone.page.expect_file_chooser():
        phone.screen.get_by_label("Take a photo").click()
    phone.page.reload()
    phone.sees("that shot was not kept", "#notice")
    phone.sees(A, "#tag")


def test_shots_under_an_old_address_come_over_as_a_file(phone, door, taught, leaf, tmp_path):
    phone.press("Collect")
    phone.page.context.set_offline(True)
    phone.shoot(leaf(A))
    door.close()
    phone.page.context.set_offline(False)
    with socket.create_server((THIS_COMPUTER.address, passes.latest(taught.home).port)):
        door.open(taught.id, THIS_COMPUTER.address)  # Another port, and so another origin.
    phone.page.goto("about:blank")
    phone.page.goto(phone.link)  # From the browser's cache.
    with phone.page.expect_download() as coming:
        phone.press("Save as a file")
    coming.value.save_as(file := tmp_path / coming.value.suggested_filename)

    phone.page.goto(link_to(taught.home))
    phone.sees("North")
    phone.page.get_by_label("Send a saved file of shots").set_input_files(file)
    phone.sees("1 of 3 plots")
    assert "1 shot placed" in shot_files.take_in(*taught.at, file.name, file)
    assert tags_of_shots(taught) == [A]


def test_a_shot_waits_through_another_collections_code(phone, door, taught, leaves, leaf):
    (second := Station(taught.home, taught.settings, "Second")).add(leaves([3], [0]))
    phone.press("Identify a plant")
    phone.page.context.set_offline(True)
    phone.shoot(leaf(A))
    phone.page.goto("about:blank")
    phone.page.context.set_offline(False)
    door.open(second.id, THIS_COMPUTER.address)
    phone.page.goto(link_to(taught.home))
    phone.press("See")
    phone.sees("For “My collection”")
    assert not history.recent(*taught.at, 9)
    door.open(taught.id, THIS_COMPUTER.address)
    with phone.page.expect_response("**/identify?*"):
        phone.page.goto(link_to(taught.home))
    assert len(history.recent(*taught.at, 9)) == 1


def test_what_waits_from_the_last_releases_page_arrives(phone, taught, leaf):
    phone.page.evaluate(AS_RELEASED, list(leaf(B).read_bytes()))
    with phone.page.expect_response("**/identify?*"):
        phone.page.reload()
    phone.sees("1 shot without a plot", "#strays")
    assert "Essex" not in phone.kept and len(history.recent(*taught.at, 9)) == 1
    sheet = phone.page.evaluate("laptop.known.sheets[0].uid")
    walk = walks.begin(*taught.at, walks.Outset(sheet=sheet, purpose="collect", stage="R1"))
    assert (shots.move_agreeing(*taught.at, walk), tags_of_shots(taught)) == (1, [B])


def test_a_shot_keeps_its_corrections_through_a_move_a_restore_and_a_file(phone, taught, tmp_path):
    def lies():
        [walked] = walks.every(*taught.at)
        return [(one.plot, side_of(one.outlines["polygons"])) for one in walked.shots]

    def move_to(plot):
        phone.page.get_by_role("combobox", name="Plot").select_option(label=plot)
        phone.press("Move it there")

    backup.backup(taught.home, earlier := tmp_path / "earlier.zip")
    phone.press("Collect")
    phone.shoot(two_leaves(tmp_path / "two.jpg"))
    phone.has_shots("Sent")
    phone.press("Your shot")
    tap(phone.screen.locator(".picture"), RIGHT)
    expect(phone.screen.locator("path")).to_have_attribute("d", ONE_OUTLINE)
    move_to(f"2, {B}, Hill")
    phone.press("Next")
    phone.has_shots("Sent")
    assert lies() == [(1, [LEFT])]

    [walked] = walks.every(*taught.at)
    shots.move(*taught.at, walked.shots[0].key, walked.walk.id, f"1, Vale, {C}")
    phone.has_shots()
    phone.press("Next")
    with phone.page.expect_response("**/outline?*"):
        restoration.restore(taught.home, earlier)
    assert lies() == [(2, [LEFT])]

    phone.sees("1 shot on the laptop")
    phone.page.context.set_offline(True)
    phone.press("Your shot")
    move_to(f"1, {A}, Hill")
    phone.press("Finish")
    phone.sees("once the laptop hears of it", "#status")
    with phone.page.expect_download() as coming:
        phone.press("Save as a file")
    said = shot_files.take_in(*taught.at, "shots.jsonl", coming.value.path())
    assert lies() == [(0, [LEFT])] and "North is finished, with 1 shot" in said


def test_a_file_of_shots_has_what_was_seen(phone, taught, leaf):
    for name, flower in ((A, "white"), (B, "purple")):
        passports.edit(*taught.at, name, {"Flower": flower})
    passports.show_in_the_field(*taught.at, ["Flower"])
    phone.press("Identify a plant")
    phone.page.get_by_label("Flower").select_option("white")
    phone.page.context.set_offline(True)
    phone.shoot(leaf(B))
    with phone.page.expect_download() as coming:
        phone.press("Save as a file")
    shot_files.take_in(*taught.at, "shots.jsonl", coming.value.path())
    [past] = history.recent(*taught.at, 9)
    assert past.answer.outside.cultivar == B


def test_a_typed_stage_outlasts_news_and_a_double_click_begins_one_walk(phone, taught, tmp_path):
    stages = phone.page.get_by_label("Today’s growth stage")
    stages.fill("R3")
    curate.rename(*taught.at, Cultivar, C, "Williams")
    add_sheet(taught, tmp_path, [(1, A)], "South")
    phone.sees("South")
    verify = phone.page.get_by_role("button", name="Verify").last
    with phone.page.expect_response("**/begin?*"):
        verify.evaluate("button => { button.click(); button.click(); }")
    phone.page.wait_for_function("() => !outbox.orders.size")
    assert [walked.title for walked in walks.every(*taught.at)] == ["North, R3"]


def test_an_unreadable_shot_leaves_its_plot_to_do_and_the_end_clears_what_was_said(
    phone, door, leaf, tmp_path
):
    (junk := tmp_path / "junk.jpg").write_bytes(b"\xff\xd8junk" * 50)
    phone.press("Verify")
    phone.shoot(junk)
    phone.has_shots("Poor")
    phone.press("Next")
    phone.shoot(leaf(C))
    phone.is_told(f"Looks like {C}")
    phone.press("Plots")
    phone.press("Finish")
    assert "No shot yet of 2 plots: 1 (Hill), 1 (Vale)" in phone.asked[-1]
    phone.sees("North is finished", "#notice")
    door.close()
    phone.sees("This connection has ended", "#status")
    expect(phone.page.locator("body")).not_to_contain_text("North")
    assert not any(name in phone.page.evaluate("document.body.textContent") for name in (B, C))

"""What a visitor's tab does when the collection changes underneath it."""

import shutil

import pytest

from app.home import Home
from app.phone.networks import THIS_COMPUTER
from app.records import lineage
from app.ui import page, sequel
from app.ui.drafts import Screen
from app.ui.site import Site
from app.ui.visit import RESTORED, Visit
from app.workflows import browse, collections
from app.workflows.correcting import curate, passports, trash
from app.workflows.keeping import backup, model_merge, restoration, share, versions
from app.workflows.teaching import teach
from app.workflows.walking import walks
from storage.schema import Cultivar, Job
from tests.app.phone.handset import Handset, Laptop, add_sheet
from tests.app.station import A, B, D, Station


def test_the_report_returns_to_the_active_version_when_its_own_is_gone(
    taught, tmp_path, monkeypatch
):
    visit = Visit(Site(taught.home, tmp_path, local=True, collection=None), {"tab": "report"})
    visit.act("choose", {"version": "v1"})
    monkeypatch.setattr(lineage, "KEPT", 1)
    taught.train(rebuild=True)
    assert taught.versions == ["v2"]
    shown = visit.panel()
    assert ("v2" in shown, "is gone" in shown) == (True, False)


def test_the_running_job_comes_before_one_that_made_way_for_it(taught, tmp_path):
    visit = Visit(Site(taught.home, tmp_path, local=True, collection=None), {})
    with taught.home.db.write() as session:
        for kind, state in (("measure", "queued"), ("train", "running"), ("check", "queued")):
            session.add(Job(collection_id=taught.id, kind=kind, state=state, arguments={}))
    visit.poll()
    assert [job.kind for job in visit.unfinished] == ["train", "measure", "check"]


def visiting(station, tmp_path, tab):
    return Visit(Site(station.home, tmp_path, local=True, collection=None), {"tab": tab})


def test_a_poll_while_the_training_is_drawn_does_not_break_it(taught, tmp_path, monkeypatch):
    visit, render = visiting(taught, tmp_path, "teach"), page.render
    monkeypatch.setattr(page, "render", lambda *a, **k: (visit.poll(), render(*a, **k))[1])
    with taught.working():
        teach.train(*taught.at, rebuild=True)
        assert "Waiting for the training process" in visit.panel()


def test_a_yes_holds_only_for_what_was_asked(taught, leaves, tmp_path):
    visit = visiting(taught, tmp_path, "collection")
    visit.act("choose", {"cultivar": A})
    visit.act("merge", {"into": B})
    taught.add(leaves([0], [20]))
    visit.act("agree", {})
    assert (visit.notice.failed, taught.counts[A]) == (True, 9)


def test_going_back_past_a_merge_and_replacing_a_model_wait_for_a_yes(
    taught, other, leaves, tmp_path, monkeypatch
):
    monkeypatch.setenv("GRADIO_TEMP_DIR", str(tmp_path))
    share.export(*taught.at, own := tmp_path / "own.unic", share.Packing())
    other.teach(leaves([3]))
    share.export(*other.at, theirs := tmp_path / "theirs.unic", share.Packing())
    with taught.working():
        model_merge.carry_out(*taught.at, model_merge.prepare(*taught.at, theirs))
    visit = visiting(taught, tmp_path, "advanced")
    replace = "bring_in", {"how": "replace", "files": {"own.unic": str(own)}}
    for action, then in ((("activate", {"version": "v1"}), "v1"), (replace, "v4")):
        versions.activate(*taught.at, "v3")
        visit.act(*action)
        assert (D in visit.panel(), taught.plan.active.name) == (True, "v3")
        visit.act("agree", {})
        assert taught.plan.active.name == then


def test_a_home_without_its_records_says_so_on_the_page(taught, tmp_path):
    taught.home.db.path.write_bytes(b"")
    emptied = Station(Home(taught.home.root), {})
    assert "holds 24 photos and 1 version" in visiting(emptied, tmp_path, "identify").panel()


def test_a_waiting_job_says_what_it_waits_for(taught, leaves, tmp_path):
    (second := Station(taught.home, taught.settings, "Second")).add(leaves([3]))
    measuring = {"kind": "measure", "arguments": {"version": taught.plan.active.id}}
    with taught.home.db.write() as session:
        session.add(Job(collection_id=taught.id, state="running", **measuring))
        session.add(Job(collection_id=second.id, kind="train", state="queued", arguments={}))
    shown = visiting(second, tmp_path, "teach").panel()
    assert f"Waiting for another job in “{taught.name}”: Measuring v1" in shown


def test_the_coverage_names_the_trials_and_marks_only_a_stage_as_lacking(taught, leaves, tmp_path):
    taught.add(leaves([0], [20, 21]), stage="R1", trial="2026")
    taught.add(leaves([0, 1], [22]), stage="R1")  # Its folder's name stands for the trial.
    taught.add(leaves([1], [23]))
    coverage = browse.coverage(*taught.at)
    assert set(coverage.stages) == {None, "V3", "R1"}
    later = {name: cell for (name, stage), cell in coverage.cells.items() if stage == "R1"}
    assert {name: (cell.photos, cell.trials) for name, cell in later.items()} == {
        A: (3, ["2026", "Field"]),
        B: (1, ["Field"]),
    }
    assert later[A].checksum == taught.photos(A)[-3].checksum
    assert visiting(taught, tmp_path, "collection").panel().count('class="cell hole"') == 1


def test_references_are_begun_only_once_the_browser_has_the_answer(
    taught, leaf, tmp_path, monkeypatch
):
    def drawn_at_rest():
        sequel._WORKER.submit(lambda: None).result()
        return visit.panel()

    monkeypatch.setenv("GRADIO_TEMP_DIR", str(tmp_path))
    visit = visiting(taught, tmp_path, "identify")
    visit.act("identify", {"files": {"mine.jpg": shutil.copy(leaf(B), tmp_path)}})
    first = drawn_at_rest()
    assert all(part in first for part in (f'class="name">{B}<', "data-awaited"))
    assert 'class="beside"' not in first
    visit.has_news()
    later = drawn_at_rest()
    assert ('class="beside"' in later, "data-awaited" in later) == (True, False)


@pytest.mark.parametrize("backup_is", ["its own", "another home's"])
def test_a_tab_does_nothing_after_a_restore_until_it_is_reloaded(
    taught, other, leaves, tmp_path, backup_is
):
    other.add(leaves([3], [0]))
    backup.backup((taught if backup_is == "its own" else other).home, file := tmp_path / "b.zip")
    for _ in range(2):  # The second time, the same backup replaces itself.
        visit = visiting(taught, tmp_path, "collection")
        visit.act("search", {"query": A})
        visit.panel()
        restoration.restore(Home(taught.home.root), file)
        assert visit.has_news() and RESTORED in visit.panel()
        visit.act("delete", {})
        assert (visit.notice.text, len(collections.every(taught.home))) == (RESTORED, 1)
        reloaded = Visit(visit.site, {"tab": "collection", "visit": visit.token})
        assert RESTORED not in reloaded.panel() and not reloaded.page.query


def test_a_slow_drawing_is_not_asked_for_again_while_it_is_under_way(taught, tmp_path, monkeypatch):
    (visit := visiting(taught, tmp_path, "collection")).strip()
    visit.open("report")
    html, news = visit.page.html, []
    monkeypatch.setattr(visit.page, "html", lambda: news.append(visit.has_news()) or html())
    visit.panel()
    assert (news, visit.has_news()) == ([False], True)  # The strip is still the last tab's.


def test_the_trash_is_emptied_only_as_it_was_shown(taught, tmp_path):
    trash.remove_photos(*taught.at, [taught.photos(A)[0].id])
    [(shown, _)] = trash.contents(*taught.at)
    (visit := visiting(taught, tmp_path, "collection")).panel()
    trash.remove_task(*taught.at, taught.overview.tasks[0].id)
    assert visit.has_news()
    visit.act("empty_trash", {"removals": [shown.id]})
    assert (visit.notice.failed, len(trash.contents(*taught.at))) == (True, 2)


def test_the_chosen_cultivar_stays_itself_when_its_name_changes_hands(taught, tmp_path):
    (visit := visiting(taught, tmp_path, "collection")).act("choose", {"cultivar": A})
    curate.rename(*taught.at, Cultivar, A, "Williams")
    curate.rename(*taught.at, Cultivar, B, A)
    assert visit.page.cultivar == "Williams"


def test_a_record_is_saved_only_where_it_was_changed(taught, tmp_path):
    (visit := visiting(taught, tmp_path, "collection")).act("choose", {"cultivar": A})
    passports.edit(*taught.at, A, {"Flower": "purple", "Hilum": "black"})
    form = {"headings": ["Flower", "Hilum"], "shown": ["white", "black"]}
    visit.act("save_record", form | {"values": ["white", "brown"]})
    assert browse.catalogue(*taught.at).traits_of(A) == {"Flower": "purple", "Hilum": "brown"}


def test_typed_labels_outlast_a_network_and_a_review(taught, leaf, tmp_path):
    add_sheet(taught, tmp_path, [(1, A)])
    laptop = Laptop(taught.home)
    (phone := Handset(laptop, laptop.show_code(taught.id))).begin("collect")
    phone.shoot(0, leaf(A))
    typed = Screen(standing={"note_labels": {"trial": "2027 east"}})
    (visit := visiting(taught, tmp_path, "verify")).act("ask", {"purpose": "walk"})
    visit.act("connect", {"address": THIS_COMPUTER.address}, typed)
    visit.act("withdraw", {})
    assert 'value="2027 east"' in visit.panel()
    visit.open("teach")
    visit.act("review_walk", {"walk": walks.every(*taught.at)[0].walk.id}, typed)
    visit.act("forget", {})
    assert 'value="2027 east"' in visit.panel()

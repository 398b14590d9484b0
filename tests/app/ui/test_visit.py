"""What a visitor's tab does when the collection changes underneath it."""

import shutil

from app.home import Home
from app.records import lineage
from app.ui import page, sequel
from app.ui.site import Site
from app.ui.visit import Visit
from app.workflows import browse
from app.workflows.keeping import model_merge, share, versions
from app.workflows.teaching import teach
from storage.schema import Job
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

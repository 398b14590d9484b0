"""What a visitor's tab does when the collection changes underneath it."""

from app import lineage
from app.ui.site import Site
from app.ui.visit import Visit
from storage.schema import Job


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

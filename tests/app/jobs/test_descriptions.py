from app.ui.site import Site
from app.ui.visit import Visit
from app.workflows.correcting import trash
from app.workflows.keeping import versions


def teach_tab(station):
    site = Site(station.home, station.home.root / "exports", local=True, collection=station.id)
    return Visit(site, {"tab": "teach"}).panel()


def test_teach_calls_no_version_active_but_the_one_that_is(taught, leaves):
    taught.teach(leaves([3]))
    shown = teach_tab(taught)
    assert "v2 is ready and active" in shown and "v1 is ready and active" not in shown
    versions.activate(*taught.at, "v1")
    shown = teach_tab(taught)
    assert "v2 is ready and active" not in shown
    assert "v2 was trained, but is not the active version now. It knows 4 cultivars." in shown

    trash.remove_task(*taught.at, taught.overview.tasks[0].id)
    taught.train()
    assert "no version is active" in teach_tab(taught)
    versions.activate(*taught.at, "v2")
    assert "no version is active" not in teach_tab(taught)

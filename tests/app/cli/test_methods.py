def test_a_papers_form_is_described_trained_compared_and_named(unic, station, leaves, settings):
    described = unic("configure", "--methods").out
    assert "unic: Unic, our hybrid." in described and "facet-paper: FACET, the paper" in described
    assert "alone" in unic("configure", "--methods", "--method", "unic", fails=True).error
    assert "unic-paper" in unic("add", leaves([0]), "--method", "magic", fails=True).error

    flags = [f"--set={key}={value}" for key, value in (settings | {"epochs": 1}).items()]
    unic("add", leaves(range(2)), "--method", "unic-paper", *flags)
    assert (station.learner.settings.routing, station.learner.settings.head) == ("keys", "linear")
    assert "v1 (Unic, the paper's form)" in unic("status").out
    for command in (["versions"], ["configure"], ["compare", "unic-paper", "--yes"]):
        assert "unic-paper" in unic(*command).out

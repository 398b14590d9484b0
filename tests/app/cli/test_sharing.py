from app.display import words
from app.workflows import collections
from app.workflows.correcting import curate
from storage.schema import Cultivar
from tests.app.station import A, B
from tests.hub_server import USER, local_hub


def test_what_is_pushed_is_listed_with_its_crop_and_figures(unic, taught, tmp_path):
    awkward = '中黄: "13" #{🌿'
    curate.rename(*taught.at, Cultivar, A, awkward)
    figures = taught.learner.calibration.abilities[0]
    collections.rename(*taught.at, "Grapevine")
    with local_hub(tmp_path) as hub:
        assert "no Unic model yet" in unic("pull").out
        assert "“Grapevine”" in unic("push", f"{USER}/vines", "--yes").err
        unic("push", f"{USER}/other", "--crop", "Vitis\n---\nx", "--yes")
        _, vines, other = unic("pull").out.splitlines()
        assert "Name the model" in unic("pull", "--collection", "New", fails=True).error
        files = hub.repos[f"{USER}/vines"].files
        hub.go_offline()
        assert "Connect to the internet" in unic("pull", fails=True).error
    size = words.size(len(files["unic.json"]) + len(files["model.safetensors"]))
    for part in (f"{USER}/vines", "Grapevine", f"3: {awkward}, {B}", size, "24 photos"):
        assert part in vines
    assert f"names {figures.named:.0%} and misnames {figures.misnamed:.0%}" in vines
    assert "Vitis --- x" in other

"""From the benchmark into the app, and on to the Hub."""

import json

import pytest

from tests.hub_server import USER, local_hub
from tests.unic.benchmark.running import read_csv
from unic.samples import write_leaves


@pytest.fixture
def kept(unic, tiny, tmp_path):
    write_leaves(tmp_path / "data" / "train", range(4), range(3), size=64)
    write_leaves(tmp_path / "data" / "test", range(4), [20], size=64)

    def model(method, **settings):
        flags = [f"--set={key}={value}" for key, value in (tiny | settings).items()]
        flags += ["--method", method, "--tasks", 2, "--out", tmp_path / "out"]
        said = unic("bench", "run", tmp_path / "data", *flags).out
        [result] = json.loads((tmp_path / "out" / "results.json").read_bytes())
        assert str(tmp_path / "out" / result["model"]) in said
        return tmp_path / "out" / result["model"]

    return model


@pytest.mark.parametrize("method", ["instant", "unic-paper", "facet-paper"])
def test_a_kept_model_answers_in_the_app_and_is_pushed(unic, kept, tmp_path, method):
    model = kept(method) if method == "instant" else kept(method, epochs=1)
    unic("import", model)
    with local_hub(tmp_path) as hub:
        unic("push", f"{USER}/kept", "--yes")
        assert "predictions.csv" not in hub.repos[f"{USER}/kept"].files
        unic("pull", f"{USER}/kept", "--collection", "Pulled")
    rows = read_csv(model / "predictions.csv")
    for collection in ("My collection", "Pulled"):
        photos = [row["photo"] for row in rows]
        answers = unic("identify", *photos, "--collection", collection, "--json")
        best = [answer["candidates"][0]["cultivar"] for answer in answers]
        assert best == [row["predicted"] for row in rows]


def test_a_rivals_model_is_refused_with_what_can_be_done(unic, kept):
    refused = unic("import", kept("fecam"), fails=True)
    assert "no method 'fecam'" in refused.error and "unic bench test" in refused.error

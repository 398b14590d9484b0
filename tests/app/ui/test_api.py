import shutil

import pytest
from gradio_client import Client, handle_file
from gradio_client.exceptions import AppError

from tests.app.station import A, B, C, Station
from tests.manual import examples


@pytest.fixture(scope="module")
def client(app):
    client = Client(app[1], verbose=False, analytics_enabled=False)
    yield client
    client.close()


def test_only_identify_and_verify_are_offered(client):
    endpoints = client.view_api(return_format="dict")["named_endpoints"]
    assert list(endpoints) == ["/identify", "/verify"]
    assert [
        [one["parameter_name"] for one in each["parameters"]] for each in endpoints.values()
    ] == [
        ["photos", "collection", "one_plant", "among"],
        ["files", "collection", "cultivar", "stage", "roles", "encoding"],
    ]
    assert "verdict" in endpoints["/identify"]["description"]


def test_identify(client, three, leaves):
    photos = [handle_file(leaves(range(2), [20]) / name / "s0-20.jpg") for name in (A, B)]
    answers = client.predict(photos, three.name, api_name="/identify")
    assert [(one["cultivar"], one["model"]) for one in answers] == [(A, "v1"), (B, "v1")]
    answers = client.predict(photos, three.name, True, [C], api_name="/identify")
    assert answers[0]["plant"]["cultivar"] == C
    with pytest.raises(AppError, match="There is no collection “Rye”"):
        client.predict(photos, "Rye", api_name="/identify")


def test_verify(client, three, leaves, tmp_path):
    folder = leaves(range(2), [20])
    archive = handle_file(shutil.make_archive(tmp_path / "tags", "zip", folder))
    found = client.predict([archive], three.name, api_name="/verify")
    assert [one["finding"] for one in found] == ["matches", "matches"]
    photo = handle_file(folder / A / "s0-20.jpg")
    (found,) = client.predict([photo], three.name, cultivar=B, api_name="/verify")
    assert (found["finding"], found["looks_like"]) == ("suspect", A)  # From a single leaf.


def test_the_documented_example(app, settings, leaves, tmp_path, monkeypatch, capsys):
    Station(app[0], settings, "Soybean").teach(leaves(range(2)))
    shutil.copy(leaves([1]) / B / "s0-0.jpg", tmp_path / "leaf.jpg")
    monkeypatch.chdir(tmp_path)
    (example,) = examples("docs/commands.md", "python")
    exec(example.replace("http://127.0.0.1:7860", app[1]), names := {})
    names["client"].close()
    assert capsys.readouterr().out.endswith(f"{B}\n")

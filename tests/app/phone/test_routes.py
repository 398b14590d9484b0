"""What the pass opens, what a phone is told, and what it may send."""

import shutil
import threading
from concurrent.futures import ThreadPoolExecutor
from datetime import timedelta
from types import SimpleNamespace

import pytest

from app.phone import passes, routes
from app.workflows.answering import history
from app.workflows.walking import shots, walks
from storage.schema import now
from tests.app.phone.handset import add_sheet
from tests.app.station import A, B, Station
from tests.scenery import with_label


def every_route(home):
    return [one.path.removeprefix("/{token}/") for one in routes.build(home).routes]


def test_the_pass_opens_no_other_route_or_file(field, taught):
    photo, client = taught.home.photos.path(taught.photos()[0].checksum), field.laptop.client
    own = ["config", "login", "pulse/1", "gradio_api/upload", "gradio_api/queue/join", "exports/a"]
    files = [f"gradio_api/file={photo}", "phone.json", "..%2Fphone.json", "routes.py", str(photo)]
    for path in (*own, *files):
        for method in ("GET", "POST"):
            alone = client.request(method, f"/{path}", follow_redirects=False)
            assert alone.status_code in (307, 404)
            assert client.request(method, f"/{field.token}/{path}").status_code == 404
    for route in every_route(taught.home):
        assert field.laptop.ask("x" * len(field.token), route).status_code == 403


def test_the_pass_reaches_no_other_collection(field, taught, leaves, leaf, tmp_path):
    (second := Station(taught.home, taught.settings, "Second")).add(leaves([3]))
    secret = add_sheet(second, tmp_path, [(1, "Hidden")], "Secret")
    phone = field.phone("verify")
    assert [sheet["name"] for sheet in phone.sheets] == ["North"]
    claim = phone.claim(0) | {"key": "k", "sheet": secret.uid, "cultivar": secret.plots[0].cultivar}
    sent = phone.ask("shot", claim | {"trial": "Secret"}, content=leaf(A).read_bytes())
    assert (sent.json()["fate"]["state"], walks.every(*second.at)) == ("unplaced", [])


@pytest.mark.parametrize("end", ["withdrawn", "expired", "replaced"])
def test_an_ended_pass_opens_nothing(field, taught, monkeypatch, end):
    if end == "expired":
        monkeypatch.setattr(passes, "now", lambda: now() + passes.LASTS + timedelta(seconds=1))
    elif end == "withdrawn":
        passes.withdraw(taught.home)
    else:
        field.laptop.show_code(taught.id)
    for route in every_route(taught.home):
        assert field.laptop.ask(field.token, route).status_code == 403


def test_only_plots_tags_and_labels_leave_the_laptop(field, taught, tmp_path):
    rows = [(7, A, "Essex x Lee", "S-1", "N0007"), (8, B, "Clark x Kent", "S-2", "N0008")]
    sheet = add_sheet(taught, tmp_path, rows, "South", "plot,cultivar,Pedigree,Source,Barcode")
    phone = field.phone("verify")
    told = str([phone.sheets, phone.known])
    assert [plot["labels"] for plot in phone.sheets[0]["plots"]] == [["N0007"], ["N0008"]]
    assert not any(secret in told for secret in ("Essex", "Pedigree", "S-1"))
    label = with_label(tmp_path / "label.png", "S-2").read_bytes()
    assert phone.ask("label", {"sheet": sheet.uid}, content=label).json()["place"] == 1


def test_a_shot_is_stored_once_however_often_it_is_sent(field, taught, leaf):
    phone = field.phone("verify")
    for shot in (phone.shoot(0, leaf(A)), phone.identify("plant", leaf(A))):
        shot.is_sent = False
        phone.exchange()
    assert (field.placed, len(history.recent(*taught.at, 10))) == ([("1", A)], 1)


def test_bad_requests_name_their_cause_and_store_nothing(field, leaf, monkeypatch):
    phone = field.phone("verify")
    claim, photo = phone.claim(0) | {"key": "k"}, leaf(A).read_bytes()
    assert phone.ask("shot", claim, content=b"no photo").status_code == 422
    assert phone.ask("shot", claim | {"key": "../a"}, content=photo).status_code == 400
    assert "another collection" in phone.ask("shot", claim | {"collection": ""}, content=photo).text
    monkeypatch.setattr(routes, "MOST_BYTES", 100)
    assert "larger than" in phone.ask("shot", claim, content=photo).text
    assert not field.placed and not shots.unplaced(*field.at)


def test_a_nearly_full_disk_takes_no_shot_and_the_phone_keeps_it(field, leaf, monkeypatch):
    phone, usage = field.phone("collect"), shutil.disk_usage
    nearly_full = SimpleNamespace(free=shots.RESERVE)
    with monkeypatch.context() as patch:
        patch.setattr(
            shutil,
            "disk_usage",
            lambda path: nearly_full if path == field.home.root else usage(path),
        )
        phone.shoot(0, leaf(A))
    assert ("Free some space" in phone.refusals[0], field.placed) == (True, [])
    phone.exchange()
    assert field.placed == [("1", A)]


def test_uploads_are_decoded_one_at_a_time(field, leaf, monkeypatch):
    phone, threads, decode = field.phone("collect"), set(), shots.decode

    def noting(*given, **named):
        threads.add(threading.get_ident())
        return decode(*given, **named)

    def send(number):
        claim = phone.claim(0) | {"key": str(number)}
        phone.ask("shot", claim, content=leaf(A).read_bytes()).raise_for_status()

    monkeypatch.setattr(shots, "decode", noting)
    with ThreadPoolExecutor(6) as pool:
        list(pool.map(send, range(6)))
    assert (len(threads), len(field.placed)) == (1, 6)

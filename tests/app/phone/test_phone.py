"""The phone's port: what its pass opens, and what becomes of the shots."""

from datetime import timedelta

import httpx2 as httpx
import pytest
from PIL import ImageFilter

from app.phone import passes, routes
from app.phone.door import Door
from app.workflows import collections
from app.workflows.answering import history
from app.workflows.correcting import curate
from app.workflows.keeping import backup, doctor, restoration
from app.workflows.walking import sheets, walks
from storage.schema import Cultivar, now
from tests.app.station import A, B, C, Station, write_sheet
from tests.scenery import two_leaves
from unic.errors import UnicError
from unic.intake import Options
from unic.samples import draw_leaf


class Field:
    """A station whose door is open, with a trial of three plots."""

    def __init__(self, station, folder):
        self.station, self.door = station, Door(station.home)
        sheet = write_sheet(folder / "North.csv", "plot,cultivar", [(1, A), (2, B), (3, C)])
        sheets.add(*station.at, sheet.name, sheet, Options())
        self.sheet = sheets.every(*station.at)[0][0].id
        self.door.open(station.id)
        given = self.door.open_to
        self.root, self.token = f"http://127.0.0.1:{given.port}/", given.token

    def ask(self, method, path, content=None, **query):
        address = self.root + path.format(self.token)
        return httpx.request(
            method, address, params=query, content=content, trust_env=False, timeout=None
        )

    def post(self, route, photo=None, **query):
        query = {"sheet": self.sheet, "purpose": "verify", "plot": 0, "key": "k"} | query
        return self.ask("POST", f"{{}}/{route}", photo and photo.read_bytes(), **query)

    @property
    def shots(self):
        return [shot for walked in walks.every(*self.station.at) for shot in walked.shots]


@pytest.fixture
def field(taught, tmp_path):
    yield (field := Field(taught, tmp_path))
    field.door.close()


@pytest.fixture
def leaf(leaves):
    return leaves([0], [20]) / A / "s0-20.jpg"


def every_route(home):
    return [
        (min(one.methods), one.path[1:].replace("token", "")) for one in routes.build(home).routes
    ]


def test_the_pass_opens_no_other_route_or_file(field, taught):
    photo = taught.home.photos.path(taught.photos()[0].checksum)
    own = ["config", "login", "pulse/1", "gradio_api/upload", "gradio_api/queue/join", "exports/a"]
    files = [f"gradio_api/file={photo}", "phone.json", "..%2Fphone.json", "routes.py", str(photo)]
    for path in (*own, *files):
        for method in ("GET", "POST"):
            assert field.ask(method, path).status_code in (307, 404)
            assert field.ask(method, "{}/" + path).status_code == 404
    for method, path in every_route(taught.home):
        assert field.ask(method, path.format("x" * len(field.token))).status_code == 403


def test_the_pass_reaches_no_other_collection(field, taught, leaves, leaf, tmp_path):
    (second := Station(taught.home, taught.settings, "Second")).add(leaves([3]))
    sheet = write_sheet(tmp_path / "Secret.csv", "plot,cultivar", [(1, "Hidden")])
    sheets.add(*second.at, sheet.name, sheet, Options())
    assert "Secret" not in field.ask("GET", "{}/trials").text
    assert field.post("shot", leaf, sheet=sheets.every(*second.at)[0][0].id).status_code == 409
    assert not field.shots and not walks.every(*second.at)


@pytest.mark.parametrize("end", ["withdrawn", "expired", "replaced"])
def test_an_ended_pass_opens_nothing(field, taught, leaf, monkeypatch, end):
    if end == "expired":
        monkeypatch.setattr(passes, "now", lambda: now() + passes.LASTS + timedelta(seconds=1))
    else:
        passes.withdraw(taught.home) if end == "withdrawn" else field.door.open(taught.id)
    for method, path in every_route(taught.home):
        assert field.ask(method, path).status_code == 403
    assert (field.post("shot", leaf).status_code, field.shots) == (403, [])


def test_a_shot_is_stored_once_however_it_is_sent_again(field, taught, leaf):
    said = [field.post("shot", leaf, key=key).json()["said"] for key in ("a", "a", "b")]
    assert ([one["words"] for one in said], len(field.shots)) == (["Matches"] * 3, 1)
    for key in ("a", "a"):
        field.post("identify", leaf, key=key, plot="plant").raise_for_status()
    assert len(history.recent(*taught.at, 10)) == 1


def test_bad_requests_name_their_cause_and_store_nothing(field, leaf, tmp_path, monkeypatch):
    (text := tmp_path / "a.jpg").write_text("no photo")
    assert field.post("shot", text).status_code == 422
    assert field.post("shot", leaf, key="../a").status_code == 400
    assert "no such plot" in field.post("shot", leaf, plot=-1).text
    monkeypatch.setattr(routes, "MOST_BYTES", 100)
    assert "larger than" in field.post("shot", leaf).text
    assert not field.shots


def test_a_finding_follows_the_plots_shots_and_a_finished_walk_is_saved_once(field, taught, leaves):
    wrong = leaves([1], [20]) / B / "s0-20.jpg"
    assert field.post("shot", wrong).json()["said"]["reason"].startswith(f"Looks like {B}")
    assert field.post("discard", shot="k").json() == {"said": None}
    field.post("shot", wrong, plot=1)
    for _ in range(2):
        field.post("finish")
    [walked] = walks.every(*taught.at)
    result = walks.close(*taught.at, walked.walk.id)
    assert (result.id, result.counts["matches"], len(result.plants)) == (
        walked.walk.filing_id,
        1,
        3,
    )
    assert field.post("discard", shot="k").status_code == 409
    field.post("shot", wrong, key="later")
    assert len(walks.every(*taught.at)) == 2


def test_a_poor_shot_asks_for_a_retake_and_is_not_taught(station, leaves, tmp_path):
    station.add(leaves([0]), values={"quality": "quick"})
    field = Field(station, tmp_path)
    two_leaves(tmp_path / "sharp.jpg")
    draw_leaf(5, size=512).filter(ImageFilter.GaussianBlur(5.5)).save(soft := tmp_path / "soft.jpg")
    try:
        good = field.post("shot", tmp_path / "sharp.jpg", purpose="collect", key="a").json()
        poor = field.post("shot", soft, purpose="collect", key="b").json()
    finally:
        field.door.close()
    assert (len(good["outlines"]), good["advice"], bool(poor["advice"])) == (2, [], True)
    found, _ = walks.to_review(*station.at, field.shots[0].walk_id)
    assert (len(found.entries), [one.reason for one in found.left_out]) == (1, poor["advice"])


def test_shots_outlast_a_rename_a_mend_and_a_backup_and_go_with_their_walk(
    field, taught, other, leaf, tmp_path
):
    field.post("shot", leaf, purpose="collect", stage="v3")
    curate.rename(*taught.at, Cultivar, A, "Renamed")
    doctor.mend(taught.home)
    backup.backup(taught.home, tmp_path / "backup.zip")
    restoration.restore(other.home, tmp_path / "backup.zip")
    [walked] = walks.waiting(*other.at)
    [entry] = walks.to_review(*other.at, walked.walk.id)[0].entries
    assert (entry.cultivar, entry.stage, entry.path.read_bytes()) == (
        "Renamed",
        "V3",
        leaf.read_bytes(),
    )
    assert not passes.latest(other.home)
    with pytest.raises(UnicError, match="has been walked"):
        sheets.remove(*other.at, field.sheet)
    walks.remove(*other.at, walked.walk.id)
    collections.remove(*taught.at)
    assert not entry.path.exists() and not taught.home.photos.path(entry.checksum).exists()

"""A phone without a browser: it keeps, sends and forgets as app/phone/page/outbox.js does."""

import uuid
from dataclasses import dataclass

from starlette.testclient import TestClient

from app.phone import passes, routes
from app.workflows.walking import sheets
from tests.app.station import write_sheet
from unic.intake import Options


class OutOfReach(Exception):
    pass


def add_sheet(station, folder, rows, name="North", header="plot,cultivar"):
    file = write_sheet(folder / f"{name}.csv", header, rows)
    sheets.add(*station.at, file.name, file, Options())
    return sheets.every(*station.at)[0]


class Laptop:
    """The phone's routes of a home, with no socket in between."""

    def __init__(self, home):
        self.home, self.client = home, TestClient(routes.build(home))

    def show_code(self, collection):
        return passes.issue(self.home, collection, "127.0.0.1", 7980).token

    def ask(self, token, route, query=None, **body):
        method = "GET" if route in ("", "wait", "sheets") else "POST"
        return self.client.request(method, f"/{token}/{route}", params=query, **body)


@dataclass
class Kept:
    """A shot or an order."""

    key: str
    route: str
    collection: str
    query: dict
    photo: bytes = b""
    is_sent: bool = False
    fate: dict | None = None


class Handset:
    def __init__(self, laptop, token):
        self.kept, self.notices, self.refusals = {}, [], []
        self.known = self.sheets = self.outset = None
        self.is_offline = False
        self.scan(laptop, token)

    def scan(self, laptop, token):
        self.laptop, self.token, self.known = laptop, token, None
        self.exchange()

    @property
    def collection(self):
        return self.known["collection"]["uid"]

    @property
    def shots(self):
        return [one for one in self.kept.values() if one.photo]

    @property
    def unplaced(self):
        """What the page lists as without a plot."""
        return [
            shot
            for shot in self.shots
            if (shot.collection != self.collection and not shot.is_sent)
            or (shot.fate and shot.fate["state"] == "unplaced")
        ]

    def said(self, place):
        return self.known["plots"].get(str(place), {}).get("said")

    def begin(self, purpose="verify", stage="", sheet=0):
        uid = self.sheets[sheet]["uid"]
        self.outset = {"walk": uuid.uuid4().hex, "sheet": uid, "purpose": purpose, "stage": stage}
        self._post("begin", self.outset)

    def choose(self, walk):
        self.outset = {name: walk[name] for name in ("walk", "sheet", "purpose", "stage")}

    def claim(self, place):
        [sheet] = (one for one in self.sheets if one["uid"] == self.outset["sheet"])
        plot = {name: value for name, value in sheet["plots"][place].items() if name != "labels"}
        return self.outset | plot | {"place": place}

    def shoot(self, place, photo):
        return self._post("shot", self.claim(place), photo.read_bytes())

    def identify(self, plant, photo):
        return self._post("identify", {"plant": plant}, photo.read_bytes())

    def remove(self, shot):
        if not shot.is_sent:
            del self.kept[shot.key]
        self._post("remove", {"key": shot.key}, collection=shot.collection)

    def finish(self):
        self._post("finish", {"walk": self.outset["walk"]})

    def _post(self, route, query, photo=b"", collection=None):
        kept = Kept(uuid.uuid4().hex, route, collection or self.collection, query, photo)
        self.kept[kept.key] = kept
        self.exchange()
        return kept

    def ask(self, route, query=None, **body):
        if self.is_offline:
            raise OutOfReach
        own = {"collection": self.collection} if self.known else {}
        response = self.laptop.ask(self.token, route, own | (query or {}), **body)
        if response.status_code == 403:
            self.known = self.sheets = None
            self.kept = {key: one for key, one in self.kept.items() if not one.is_sent}
            raise OutOfReach
        return response

    def exchange(self):
        paused = set()
        try:
            if not self.known or not self._next(paused):
                self._look()
            while due := self._next(paused):
                if not self._send(due):
                    paused.add(due.key)
                self._look()
        except OutOfReach:
            pass

    def _next(self, paused):
        due = [o for o in self.kept.values() if o.collection == self.collection and not o.is_sent]
        unsent = {one.query["walk"] for one in due if one.route == "shot"}
        for one in due:
            if one.key not in paused and not (
                one.route == "finish" and one.query["walk"] in unsent
            ):
                return one
        return None

    def _send(self, one):
        response = self.ask(one.route, {"key": one.key} | one.query, content=one.photo)
        if response.is_success and one.photo:
            one.is_sent, one.fate = True, response.json().get("fate")
        elif response.is_success or (response.status_code == 409 and not one.photo):
            del self.kept[one.key]
            self.notices.append(
                response.json().get("notice") if response.is_success else response.text
            )
            if response.is_success and one.route == "remove":
                self.kept.pop(one.query["key"], None)
        else:
            self.refusals.append(response.text)
            return False
        return True

    def _look(self):
        keys = [one.key for one in self.shots if one.is_sent and one.route == "shot"]
        walk = {"walk": self.outset["walk"]} if self.outset else {}
        state = self.ask("state", walk, json=keys).raise_for_status().json()
        if not self.known or state["sheets_mark"] != self.known["sheets_mark"]:
            self.sheets = self.ask("sheets").json()["sheets"]
        self.known = state
        for key, fate in state["fates"].items():
            shot = self.kept[key]
            if fate["state"] == "removed" or shot.collection != self.collection:
                del self.kept[key]
            elif fate["state"] == "missing":
                shot.query = (shot.fate or {}).get("claim") or shot.query
                shot.is_sent, shot.fate = False, None
            else:
                shot.fate = fate
        if self.outset and all(one["uid"] != self.outset["sheet"] for one in self.sheets):
            self.outset = None

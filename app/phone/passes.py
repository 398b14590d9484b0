"""The one pass that lets phones in. It lies beside the records, so that no backup holds it."""

import secrets
from contextlib import suppress
from dataclasses import dataclass, replace
from datetime import datetime, timedelta
from pathlib import Path

from pydantic import TypeAdapter

from app.home import Home
from app.workflows import collections
from storage.schema import Collection, now
from unic.files.staging import staged

LASTS = timedelta(hours=24)


@dataclass(frozen=True)
class Pass:
    """A phone keeps its waiting shots under the address and port, so those outlast the pass."""

    token: str
    port: int
    expires: datetime
    address: str = ""  # The last release's pass has none, and so admits nobody.
    collection_uid: str = ""  # Not its id, which another home or a restored backup gives anew.
    earlier_link: str | None = None  # The last one under another address.

    @property
    def link(self) -> str:
        return f"http://{self.address}:{self.port}/{self.token}/"

    @property
    def is_valid(self) -> bool:
        return bool(self.address) and now() < self.expires

    def admits(self, token: str) -> bool:
        return self.is_valid and secrets.compare_digest(token.encode(), self.token.encode())

    def collection_in(self, home: Home) -> Collection | None:
        return next((c for c in collections.every(home) if c.uid == self.collection_uid), None)


_FORM = TypeAdapter(Pass)


def latest(home: Home) -> Pass | None:
    """Whether or not it is still valid."""
    with suppress(OSError, ValueError):
        return _FORM.validate_json(_file(home).read_bytes())
    return None


def issue(home: Home, collection: int, address: str, port: int) -> Pass:
    earlier_link = None
    if (last := latest(home)) and last.address:
        has_moved = (last.address, last.port) != (address, port)
        earlier_link = last.link if has_moved else last.earlier_link
    uid = collections.get(home, collection).uid
    given = Pass(secrets.token_urlsafe(16), port, now() + LASTS, address, uid, earlier_link)
    _keep(home, given)
    return given


def withdraw(home: Home) -> None:
    if last := latest(home):
        _keep(home, replace(last, expires=datetime.min))


def _keep(home: Home, one: Pass) -> None:
    with staged(_file(home)) as draft:
        draft.write_bytes(_FORM.dump_json(one))
        draft.chmod(0o600)


def _file(home: Home) -> Path:
    return home.root / "phone.json"

"""The one pass that lets phones in. It lies beside the records, so that no backup holds it."""

import secrets
from contextlib import suppress
from dataclasses import dataclass, replace
from datetime import datetime, timedelta
from pathlib import Path

from pydantic import TypeAdapter

from app.home import Home
from storage.schema import now
from unic.files.staging import staged

LASTS = timedelta(hours=24)


@dataclass(frozen=True)
class Pass:
    token: str
    collection: int
    port: int  # It outlasts the pass: a phone keeps its waiting shots under the address.
    expires: datetime

    @property
    def is_valid(self) -> bool:
        return now() < self.expires

    def admits(self, token: str) -> bool:
        return self.is_valid and secrets.compare_digest(token.encode(), self.token.encode())


_FORM = TypeAdapter(Pass)


def latest(home: Home) -> Pass | None:
    """Whether or not it is still valid."""
    with suppress(OSError, ValueError):
        return _FORM.validate_json(_file(home).read_bytes())
    return None


def issue(home: Home, collection: int, port: int) -> None:
    _keep(home, Pass(secrets.token_urlsafe(16), collection, port, now() + LASTS))


def withdraw(home: Home) -> None:
    if last := latest(home):
        _keep(home, replace(last, expires=datetime.min))


def _keep(home: Home, one: Pass) -> None:
    with staged(_file(home)) as draft:
        draft.write_bytes(_FORM.dump_json(one))
        draft.chmod(0o600)


def _file(home: Home) -> Path:
    return home.root / "phone.json"

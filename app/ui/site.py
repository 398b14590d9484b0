"""What all visitors share: the home, and the files that go in and out through the browser."""

import secrets
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path
from typing import Annotated, Any
from urllib.parse import quote
from weakref import WeakValueDictionary

from gradio.utils import get_upload_folder
from pydantic import AfterValidator

from app.home import Home
from app.phone.door import Door
from unic.errors import UnicError

EXPORTS = "exports"


@dataclass(frozen=True)
class Site:
    home: Home
    exports: Path  # The only folder that the server hands files out of.
    local: bool  # Only this computer can connect, so its paths may be typed in.
    collection: int | None  # The one to open with.
    visits: WeakValueDictionary[str, Any] = field(default_factory=WeakValueDictionary)  # By token.
    recent: dict[str, Any] = field(default_factory=dict)  # Those that a reload can go on from.

    @cached_property
    def door(self) -> Door:
        return Door(self.home)

    def new_export(self, name: str) -> Path:
        (folder := self.exports / secrets.token_hex(16)).mkdir(parents=True)
        return folder / name

    def address_of(self, export: Path) -> str:
        return f"{EXPORTS}/{quote(export.relative_to(self.exports).as_posix())}"


def _uploaded(path: Path) -> Path:
    """The browser says where its upload went, and is not taken at its word."""
    if not (path.is_file() and path.resolve().is_relative_to(Path(get_upload_folder()).resolve())):
        raise UnicError("The upload is no longer there. Choose the files again.")
    return path


Uploads = dict[str, Annotated[Path, AfterValidator(_uploaded)]]
"""Each file's name, with its folders, and where it lies."""

"""A collection's photos and labels as a folder that `unic add` reads back."""

import json
import shutil
from pathlib import Path, PurePosixPath
from typing import Any

from app.display import tables
from app.display.tables import Table
from app.home import Home
from app.records import accessions
from app.records.names import Names
from app.records.queries import live, photos_where
from storage.schema import Cultivar, Photo, Stage
from unic.accessions import Accession
from unic.errors import UnicError
from unic.files.photos import PHOTO_SUFFIXES
from unic.files.staging import staged
from unic.intake.paths import ACCESSIONS, OUTLINES, SCANS
from unic.progress import Progress, Step, quiet
from unic.task import digest_of

_HEADER = [
    "file",
    "cultivar",
    "stage",
    "plant",
    "trial",
    "split",
    "checksum",
    "original",
    "pixels per cm",
]


def labels(home: Home, collection: int) -> tuple[list[Photo], Table]:
    """The photos and their sheet, which can also be corrected and applied."""
    with home.db.read() as session:
        cultivars, stages = Names(session, Cultivar, collection), Names(session, Stage, collection)
        photos = photos_where(session, live(collection))
    rows = [
        (
            _file(photo.checksum, photo.name),
            cultivars[photo.cultivar_id],
            stages.get(photo.stage_id),
            photo.plant,
            photo.trial,
            photo.split,
            photo.checksum,
            photo.name,
            photo.scale,
        )
        for photo in photos
    ]
    return photos, Table("Labels", _HEADER, rows).with_columns([p.columns or {} for p in photos])


def export(home: Home, collection: int, folder: Path, progress: Progress = quiet) -> int:
    """Returns the number of photos. No name of the user's becomes part of a path."""
    home.check_export(folder)
    if folder.is_file() or any(folder.glob("*")):
        raise UnicError(f"“{folder}” exists and is not an empty folder. Give a new one.")
    photos, sheet = labels(home, collection)
    if lost := [photo for photo in photos if not home.photos.path(photo.checksum).exists()]:
        raise UnicError(f"The stored file of {lost[0].name} is missing. Run `unic doctor`.")
    with staged(folder, durable=False) as draft:
        (draft / "photos").mkdir(parents=True)
        for done, photo in enumerate(photos):
            progress(Step("Copying photos", done, len(photos)))
            shutil.copyfile(
                home.photos.path(photo.checksum), draft / _file(photo.checksum, photo.name)
            )
        tables.write([sheet], draft / "labels.csv")
        _export_scans(home, photos, draft)
        if outlines := _outlines(home, photos):
            (draft / OUTLINES).write_text(json.dumps(outlines))
        records = _records(home, collection)
        if records or any(photo.columns for photo in photos):
            text = json.dumps(records, ensure_ascii=False, default=vars)
            (draft / ACCESSIONS).write_text(text, encoding="utf-8")
    return len(photos)


def _export_scans(home: Home, photos: list[Photo], folder: Path) -> None:
    """Those that leaves were cut from. A leaf is exported even if its scan has been lost."""
    leaves: dict[str, list[str]] = {}
    for photo in photos:
        if photo.scan and (stored := home.photos.path(photo.scan)).exists():
            file = _file(photo.scan, photo.name.rpartition(",")[0])
            if file not in leaves:
                shutil.copyfile(stored, folder / file)
            leaves.setdefault(file, []).append(photo.checksum)
    if leaves:
        (folder / SCANS).write_text(json.dumps(leaves))


def _records(home: Home, collection: int) -> dict[str, Accession]:
    with home.db.read() as session:
        every = accessions.every(session, collection)
    return {name: one for name, one in every.items() if one != Accession()}


def _outlines(home: Home, photos: list[Photo]) -> dict[str, Any]:
    """The user's, and the segmenter's, so that another computer cuts out the same leaves."""
    found = {photo.checksum: home.features.outlines(digest_of(photo.checksum)) for photo in photos}
    chosen = {photo.checksum: photo.outlines for photo in photos if photo.outlines}
    return {checksum: one.as_json() for checksum, one in found.items() if one} | chosen


def _file(checksum: str, name: str) -> str:
    suffix = PurePosixPath(name).suffix.lower()
    return f"photos/{checksum[:20]}{suffix if suffix in PHOTO_SUFFIXES else ''}"

"""Checking that everything is in order, and saying how to mend what is not."""

import shutil
from collections.abc import Iterator
from dataclasses import dataclass

from sqlalchemy import select

from app import words
from app.home import Home
from app.workflows import collections
from models.versions import REMEDY
from storage.schema import Collection, Photo, Version
from unic.names import some
from unic.photo_files import checksum
from unic.progress import Progress, Step, quiet

LOW_SPACE = 10**9


@dataclass(frozen=True)
class Check:
    subject: str
    finding: str
    remedy: str | None = None  # None if all is well.


def examine(home: Home, progress: Progress = quiet) -> list[Check]:
    if problems := home.db.problems():
        remedy = f"Move {home.db.path} away, then bring back a backup with `unic restore FILE`."
        return [Check("Database", f"damaged: {'; '.join(problems[:3])}", remedy)]
    free = shutil.disk_usage(home.root).free
    return [
        Check("Database", f"{home.db.path} is sound"),
        _photos(home, progress),
        *_versions(home, progress),
        *_backbones(home),
        _device(),
        Check("Disk", f"{words.size(free)} free", "Free some space." if free < LOW_SPACE else None),
    ]


def _photos(home: Home, progress: Progress) -> Check:
    with home.db.read() as session:
        photos = session.execute(
            select(Photo.checksum, Photo.name).filter_by(removal_id=None)
        ).all()
    lost = []
    for done, (digest, name) in enumerate(photos):
        progress(Step("Checking photos", done, len(photos)))
        if not home.photos.holds(digest):
            lost.append(name)
    if not lost:
        return Check("Photos", f"all {len(photos):,} are whole")
    remedy = "Add the original files again with `unic add`, which mends them, or restore a backup."
    return Check("Photos", f"{len(lost):,} missing or damaged: {some(lost, 10)}", remedy)


def _versions(home: Home, progress: Progress) -> list[Check]:
    with home.db.read() as session:
        query = select(Version, Collection.name).join(Collection)
        kept = session.execute(query.where(Version.folder.is_not(None))).all()
    broken = []
    for done, (version, name) in enumerate(kept):
        progress(Step("Checking versions", done, len(kept)))
        if not home.versions.is_whole(str(version.folder)):
            broken.append(Check("Versions", f"{version.name} of “{name}” is damaged", REMEDY))
    return broken or [Check("Versions", f"all {len(kept)} are whole")]


def _backbones(home: Home) -> Iterator[Check]:
    from unic import weights

    used = (one.recipe["backbone"] for one in collections.every(home))
    for name, sha256 in sorted({(one["name"], one["sha256"]) for one in used if one["sha256"]}):
        if not (folder := weights.find(name, sha256)):
            remedy = "Train once while online, or install its folder with `unic backbone FOLDER`."
            yield Check("Backbone", f"{name} is not on this computer", remedy)
        elif checksum(folder / "model.safetensors") != sha256:
            damaged = (folder / "model.safetensors").resolve()
            yield Check("Backbone", f"{name} is damaged", f"Delete {damaged} and fetch it again.")
        else:
            yield Check("Backbone", f"{name} is here, so no network is needed")


def _device() -> Check:
    device = collections.device()
    if "GPU" not in device and shutil.which("nvidia-smi"):
        remedy = "Install torch's CUDA build, as https://pytorch.org/get-started/locally/ says."
        return Check("Device", f"{device}; torch cannot use the NVIDIA card", remedy)
    return Check("Device", device)

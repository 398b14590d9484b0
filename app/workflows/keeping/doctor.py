"""Checking that everything is in order, saying how to mend what is not, and mending what it can."""

import os
import shutil
from collections.abc import Iterator
from dataclasses import dataclass

from sqlalchemy import func, select

from app.display import words
from app.home import Home, old_homes
from app.records import damage, leftovers
from app.workflows import collections
from app.workflows.keeping import backup, networks
from storage.schema import Version
from unic.files.photos import checksum
from unic.files.staging import rename
from unic.names import some
from unic.progress import Progress, quiet

LOW_SPACE = 10**9
MEND = "`unic doctor --mend` clears them away."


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
        _database(home),
        *_other_homes(home),
        _photos(home, progress),
        *_versions(home, progress),
        *_caches(home, progress),
        *_backbones(home),
        _device(),
        Check("Disk", f"{words.size(free)} free", "Free some space." if free < LOW_SPACE else None),
    ]


def mend(home: Home, progress: Progress = quiet) -> str:
    """Delete damaged caches and litter, and move aside whatever else is in the way."""
    for file in home.features.damaged(progress):
        file.unlink(missing_ok=True)
    for folder in leftovers.litter(home):
        shutil.rmtree(folder, ignore_errors=True)
    with home.files_lock():
        with home.db.read() as session:
            broken = [version.id for version in damage.broken_versions(home, session, progress)]
        with home.db.write() as session:
            for version in session.scalars(select(Version).where(Version.id.in_(broken))):
                if not damage.is_relied_on(session, version):
                    version.folder = None
        strays, aside = damage.strays(home), home.root / f"set-aside-{backup.timestamp()}"
        for path in (*strays.photos, *strays.versions):
            (target := aside / path.relative_to(home.root)).parent.mkdir(
                parents=True, exist_ok=True
            )
            rename(path, target)
    return f"Moved {strays} to {aside}." if strays else "There was nothing to move aside."


def _database(home: Home) -> Check:
    if not home.db.is_writable():
        remedy = (
            "Allow yourself to write to it and to its folder, or copy the home folder elsewhere."
        )
        return Check("Database", f"{home.db.path} is read-only", remedy)
    if strays := damage.strays(home):
        finding = f"the home folder holds {strays} that the records do not name"
        return Check("Database", finding, damage.RESTORE_OR_SET_ASIDE)
    return Check("Database", f"{home.db.path} is sound")


def _other_homes(home: Home) -> Iterator[Check]:
    for other in old_homes.beside(home.root):
        yield Check("Another home", f"{other} has collections of its own; UNIC_HOME can name it")


def _photos(home: Home, progress: Progress) -> Check:
    with home.db.read() as session:
        lost = damage.lost_photos(home, session, progress)
        total = len(damage.needed_photos(session))
    if not lost:
        return Check("Photos", f"all {total:,} are whole")
    remedy = (
        f"Put them back in {home.photos.folder}, add the original files again with `unic add`, "
        "or restore a backup. A shot that is gone for good can be removed from its walk."
    )
    return Check("Photos", f"{len(lost):,} missing or damaged: {some(lost, 10)}", remedy)


def _versions(home: Home, progress: Progress) -> list[Check]:
    with home.db.read() as session:
        broken = damage.broken_versions(home, session, progress)
        total = session.scalar(select(func.count(Version.folder)))
    return [
        Check("Versions", f"{name} is damaged", damage.remedy(home, version))
        for version, name in broken.items()
    ] or [Check("Versions", f"all {total} are whole")]


def _caches(home: Home, progress: Progress) -> Iterator[Check]:
    if damaged := home.features.damaged(progress):
        finding = f"{words.count(len(damaged), 'cached file')} damaged"
        yield Check("Features", finding, f"They are computed again when needed. {MEND}")
    if litter := leftovers.litter(home):
        finding = f"{words.count(len(litter), 'staging folder')} left by writes that were stopped"
        yield Check("Litter", finding, MEND)


def _backbones(home: Home) -> Iterator[Check]:
    from unic.backbone import weights

    for name, sha256 in ((origin.name, origin.sha256) for origin in networks.needed(home)):
        folder = weights.find(name, sha256)
        if not folder and name == weights.SEGMENTER:  # Scans and sheets never need it.
            yield Check(
                "Backbone", f"{name}, for leaves on the plant, is fetched when it is needed"
            )
        elif not folder:
            remedy = "Run `unic backbone` while online, or install its folder with that command."
            yield Check("Backbone", f"{name} is not on this computer", remedy)
        elif checksum(folder / "model.safetensors") != sha256:
            damaged = (folder / "model.safetensors").resolve()
            yield Check("Backbone", f"{name} is damaged", f"Delete {damaged} and fetch it again.")
        else:
            yield Check("Backbone", f"{name} is here, so no network is needed")


def _device() -> Check:
    import torch

    from unic.backbone import devices

    device = collections.device()
    remedy = (
        "Install the build of torch that https://pytorch.org/get-started/locally/ gives for it."
    )
    if devices.faults:
        return Check("Device", " ".join(devices.faults.values()).rstrip("."), remedy)
    if (
        not torch.cuda.is_available()
        and shutil.which("nvidia-smi")
        and not os.environ.get("UNIC_DEVICE")
    ):
        return Check("Device", f"{device}; torch cannot use the NVIDIA card", remedy)
    return Check("Device", device)

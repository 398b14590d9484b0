"""Reading and writing a model's folder."""

import dataclasses
from collections.abc import Iterator, Mapping
from contextlib import contextmanager, suppress
from pathlib import Path

import numpy as np
from safetensors import SafetensorError
from safetensors.numpy import load_file

from unic.checkpoint.card import model_card
from unic.checkpoint.manifest import CARD, MANIFEST, MEMBER, NEXT, TENSORS, Manifest, parse
from unic.checkpoint.upgrades import with_later_tensors
from unic.encoder.pipeline import MEASURED
from unic.errors import DamagedModel, UnicError
from unic.files.archives import unpack
from unic.files.photos import checksum
from unic.files.staging import flush, rename, scratch
from unic.progress import Progress, quiet


def write_manifest(folder: Path, manifest: Manifest, crop: str = "") -> None:
    """Describe the files in `folder`, with their checksums and a model card."""
    files = sorted(filter(Path.is_file, folder.rglob("*")))
    names = (path.relative_to(folder).as_posix() for path in files)
    checksums = {name: checksum(folder / name) for name in names if name not in (MANIFEST, CARD)}
    text = dataclasses.replace(manifest, checksums=checksums).as_json()
    (folder / MANIFEST).write_text(text, encoding="utf-8")
    size = sum((folder / name).stat().st_size for name in (MANIFEST, *checksums))
    (folder / CARD).write_text(model_card(manifest, size, crop), encoding="utf-8")


def replace_model(folder: Path, draft: Path) -> None:
    """Put the model in `draft` in place of the one in `folder`, and touch no other file there.

    Renaming the tensors makes the change. Before that the old description fits them, and after it
    the new one, which waits as `NEXT`. So whenever this is killed, the folder holds a model.
    """
    flush(draft)
    outdated = []
    with suppress(UnicError):
        current, old = _current(folder)
        outdated = [name for name in old.checksums if name != TENSORS]
        rename(current, folder / MANIFEST)
    rename(draft / MANIFEST, folder / NEXT)
    rename(draft / TENSORS, folder / TENSORS)
    rename(folder / NEXT, folder / MANIFEST)
    rename(draft / CARD, folder / CARD)
    for name in outdated:
        (folder / name).unlink(missing_ok=True)
        with suppress(OSError):  # Its folder goes with the last file in it.
            (folder / name).parent.rmdir()


def is_model(folder: Path) -> bool:
    return (folder / MANIFEST).is_file() or (folder / NEXT).is_file()


def read_manifest(folder: Path) -> Manifest:
    """Read a saved model's description, and check every file that it names."""
    return _current(folder)[1]


def read_tensors(folder: Path, manifest: Manifest) -> dict[str, np.ndarray]:
    """A model's numbers, checked as far as they can be without its method and backbone."""
    try:
        tensors = load_file(folder / TENSORS)
    except (SafetensorError, TypeError) as error:
        raise DamagedModel(f"{TENSORS} cannot be read ({error})") from error
    for name, values in tensors.items():
        if not np.isfinite(values).all():
            raise DamagedModel(f"{name} holds something that is not a number")
        owner, _, part = name.rpartition(".")
        if part == "counts" and not _are_statistics(tensors, owner):
            raise DamagedModel(f"the parts of {owner} do not fit together")
    # Every expert has seen every cultivar. A cultivar may lack a measure, such as its size.
    experts = [f"frozen.{block}" for block in manifest.features.blocks if block not in MEASURED]
    for expert in ("frozen", *experts):
        counts = tensors.get(f"{expert}.counts")
        if counts is not None and (len(counts) != len(manifest.cultivars) or not counts.all()):
            raise DamagedModel("its numbers do not fit its cultivars")
    return with_later_tensors(tensors)


def _are_statistics(tensors: Mapping[str, np.ndarray], owner: str) -> bool:
    counts = tensors[f"{owner}.counts"]
    means = tensors.get(f"{owner}.means", np.empty(0))
    scatter = tensors.get(f"{owner}.scatter", np.empty(0))
    if means.ndim != 2 or counts.shape != means.shape[:1] or (counts < 0).any():
        return False
    size = means.shape[1]
    return scatter.shape == (size * (size + 1) // 2,)


def _current(folder: Path) -> tuple[Path, Manifest]:
    if not is_model(folder):
        raise UnicError(f"This is not a Unic model: it has no {MANIFEST}.")
    with suppress(DamagedModel):
        return folder / NEXT, _read(folder / NEXT)
    return folder / MANIFEST, _read(folder / MANIFEST)


def _read(file: Path) -> Manifest:
    if not file.is_file():
        raise DamagedModel(f"{file.name} is missing")
    manifest = parse(file.read_bytes())
    for name, expected in manifest.checksums.items():
        if not (path := file.parent / name).is_file() or checksum(path) != expected:
            raise DamagedModel(f"{name} is missing or has changed")
    return manifest


@contextmanager
def opened(source: str | Path, progress: Progress = quiet) -> Iterator[Path]:
    """The folder of a model given as a folder, a bundle file or `hf://OWNER/NAME[@REVISION]`."""
    if str(source).startswith("hf://"):
        from unic.files import hub

        repository, revision = hub.parse(str(source))
        hub.download(repository, revision, [MANIFEST], progress)  # Before gigabytes of another's.
        yield hub.download(repository, revision, None, progress)
    elif Path(source).is_dir():
        yield Path(source)
    else:
        with scratch() as folder:
            unpack(Path(source), folder, MEMBER, "model")
            yield folder

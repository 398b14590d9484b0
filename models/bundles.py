"""A version as it travels: under its real names, with what the user chose to send along."""

import shutil
import zipfile
from collections.abc import Mapping, Sequence
from itertools import count, takewhile
from pathlib import Path

from unic import checkpoint
from unic.backbone.weights import FILES
from unic.checkpoint import BACKBONE, NETWORKS, REFERENCES, TENSORS, Manifest
from unic.files.staging import staged


def assemble(
    source: Path,
    target: Path,
    manifest: Manifest,
    references: Mapping[int, Sequence[bytes]],
    networks: Mapping[str, Path] = {},
    crop: str = "",
) -> None:
    """Write the model in `source` to `target`, described by `manifest`.

    `references` holds JPEG thumbnails by each cultivar's position in the manifest. `networks`
    holds the folders of pretrained weights to send along, by name, the backbone first.
    The card names the `crop`.
    """
    with staged(target) as draft:
        draft.mkdir()
        shutil.copyfile(source / TENSORS, draft / TENSORS)
        _write_references(draft, references)
        for place, (network, folder) in enumerate(networks.items()):
            (copy := draft / NETWORKS / network if place else draft / BACKBONE).mkdir(parents=True)
            for name in FILES:
                shutil.copyfile(folder / name, copy / name)
        checkpoint.write_manifest(draft, manifest, crop)


def add_references(folder: Path, references: Mapping[int, Sequence[bytes]]) -> None:
    """To a model that nothing reads yet."""
    if any(references.values()):
        _write_references(folder, references)
        checkpoint.write_manifest(folder, checkpoint.read_manifest(folder))


def _write_references(folder: Path, references: Mapping[int, Sequence[bytes]]) -> None:
    for label, thumbnails in references.items():
        for number, thumbnail in enumerate(thumbnails):
            (folder / REFERENCES).mkdir(exist_ok=True)
            (folder / REFERENCES / f"{label}-{number}.jpg").write_bytes(thumbnail)


def references_of(folder: Path, label: int) -> list[Path]:
    paths = (folder / REFERENCES / f"{label}-{number}.jpg" for number in count())
    return list(takewhile(Path.exists, paths))


def references_in(folder: Path, manifest: Manifest) -> dict[int, list[bytes]]:
    """All of a model's thumbnails, as `assemble` takes them."""
    labels = range(len(manifest.cultivars))
    return {label: [p.read_bytes() for p in references_of(folder, label)] for label in labels}


def contents(folder: Path) -> dict[str, int]:
    """Each file's name and size."""
    files = sorted(filter(Path.is_file, folder.rglob("*")))
    return {file.relative_to(folder).as_posix(): file.stat().st_size for file in files}


def pack(folder: Path, bundle: Path) -> None:
    with staged(bundle) as draft, zipfile.ZipFile(draft, "w") as archive:
        for name in contents(folder):
            archive.write(folder / name, name)

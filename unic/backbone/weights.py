"""Where a backbone's published files are: installed here, on the Hub, or in a folder."""

import shutil
from dataclasses import dataclass
from pathlib import Path

from unic.errors import UnicError
from unic.files.photos import checksum
from unic.files.staging import staged
from unic.progress import Progress, quiet

FILES = ("config.json", "model.safetensors")


@dataclass(frozen=True)
class Origin:
    """Which weights a backbone has. `sha256` is that of its `model.safetensors`."""

    name: str
    revision: str | None = None
    sha256: str | None = None

    @property
    def identity(self) -> str:
        """The same for the same weights, whatever their folder was called."""
        return (self.sha256 or self.name)[:32]


@dataclass(frozen=True)
class Published:
    """Pinned, because every cached feature and trained model depends on these exact weights."""

    repository: str
    revision: str
    sha256: str
    width: int = 0  # These two are a ViT's.
    patch: int = 0


BACKBONES = {
    "dinov2-small": Published(
        "facebook/dinov2-small",
        "ed25f3a31f01632728cabb09d1542f84ab7b0056",
        "ae1e99fcefd534ed978cdeb8326f08030c96e28b7a81ffcbc98a857c84d14be1",
        width=384,
        patch=14,
    ),
    "dinov2-base": Published(
        "facebook/dinov2-base",
        "f9e44c814b77203eaa57a6bdbbd535f21ede1415",
        "d73036b56966966d07975d696bde331762f37297e2f095de8cea0040c3aa0841",
        width=768,
        patch=14,
    ),
    "vit-base-in21k": Published(
        "google/vit-base-patch16-224-in21k",
        "b4569560a39a0f1af58e3ddaf17facf20ab919b0",
        "fd4e1169c7aa6c2dbfa8a6448be13b35abc0ee256190857c90009d12c094619b",
        width=768,
        patch=16,
    ),
}

SEGMENTER = "sam2.1-hiera-tiny"
OTHERS = {
    "convnext-tiny": Published(
        "timm/convnext_tiny.fb_in22k",
        "342f2588bb2ea79d793d0712c9be16ec6ae0149a",
        "2b40f8d53b566a8c08c0c75f93ff5ac6fa33bd213afb27ee40766af7ffe5943b",
    ),
    SEGMENTER: Published(
        "facebook/sam2.1-hiera-tiny",
        "de431c4043854a71d8101e17995dfe596bf101a5",
        "48c14467e5cf9e51870511feb72c89688e82dd74523142c0538b663e193ac2a7",
    ),
}

DEFAULTS = ("dinov2-small", *OTHERS)  # What a new collection may need.


def published_as(name: str) -> Published | None:
    return BACKBONES.get(name) or OTHERS.get(name)


def pinned(name: str) -> Origin:
    published = published_as(name)
    assert published
    return Origin(name, published.revision, published.sha256)


def install(folder: Path) -> str:
    """Keep a copy of a backbone's folder, so that it is never downloaded. Returns its SHA-256."""
    if not all((folder / name).is_file() for name in FILES):
        raise UnicError(f"{folder} is not a backbone: it needs {' and '.join(FILES)}.")
    sha256 = checksum(folder / "model.safetensors")
    if not _installed(sha256).exists():
        with staged(_installed(sha256)) as copy:
            copy.mkdir()
            for name in FILES:
                shutil.copyfile(folder / name, copy / name)
    return sha256


def find(name: str, sha256: str | None = None) -> Path | None:
    """The folder of a backbone that is already on this computer."""
    from huggingface_hub import try_to_load_from_cache

    published = published_as(name)
    if published and not sha256:
        sha256 = published.sha256
    if sha256 and _installed(sha256).exists():
        return _installed(sha256)
    if published and published.sha256 == sha256:
        repository, revision = published.repository, published.revision
        files = [try_to_load_from_cache(repository, file, revision=revision) for file in FILES]
        if all(isinstance(file, str) for file in files):
            return Path(str(files[0])).parent
    return None


def fetch(name: str, sha256: str | None = None, progress: Progress = quiet) -> Path:
    if folder := find(name, sha256):
        return folder
    from unic.files import hub

    advice = "install its folder with `unic backbone FOLDER`, or import a bundle that includes it."
    published = published_as(name)
    if not published or sha256 not in (None, published.sha256):
        raise UnicError(f"The backbone {name} is not on this computer: {advice}")
    try:
        return hub.download(published.repository, published.revision, FILES, progress)
    except UnicError as error:
        page = hub.page_of(published.repository, published.revision)
        by_hand = f"save {' and '.join(FILES)} from {page} in one folder on another computer"
        error.args = (f"{error} To bring {name} by hand, {by_hand}. Then {advice}",)
        raise


def _installed(sha256: str) -> Path:
    from huggingface_hub import cached_assets_path

    return cached_assets_path("unic", "backbones") / sha256

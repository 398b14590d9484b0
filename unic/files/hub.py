"""Fetches backbones and published models from the Hugging Face Hub, into its client's cache."""

import errno
import glob
import json
import re
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from multiprocessing.pool import ThreadPool
from pathlib import Path
from threading import Event
from typing import Any

import huggingface_hub as hf
from huggingface_hub import constants, errors
from huggingface_hub.utils import build_hf_headers, httpx
from huggingface_hub.utils.tqdm import tqdm

from unic.errors import Cancelled, UnicError
from unic.progress import Progress, Step, quiet

SUFFIXES = (".json", ".safetensors", ".md", ".jpg")  # what a model is made of: never a pickle
LOG_IN = "log in with `hf auth login` (or set HF_TOKEN)"
MIRROR = "If the Hub is blocked where you are, set HF_ENDPOINT to a mirror's address."
ADDRESS = r"\w[\w.-]*/\w[\w.-]*"
MOST_LISTED = 500
UNREACHABLE = (httpx.TransportError, errors.OfflineModeIsEnabled, errors.LocalEntryNotFoundError)


def parse(address: str) -> tuple[str, str | None]:
    """The repository and the revision in `[hf://]OWNER/NAME[@REVISION]`."""
    match = re.fullmatch(rf"(?:hf://)?({ADDRESS})(?:@(\S+))?", address.strip())
    if not match:
        raise UnicError(
            f"'{address}' is not an address on the Hugging Face Hub. "
            "Write OWNER/NAME or OWNER/NAME@REVISION."
        )
    return match[1], match[2]


def download(
    repo: str, revision: str | None, files: Sequence[str] | None, progress: Progress = quiet
) -> Path:
    """The folder that holds `files`, or with None every file whose name ends in one of `SUFFIXES`.

    A commit that is cached needs no network. A branch is brought up to date if the Hub answers.
    """
    with explained(repo):
        cached = _cached(repo, revision, files)
        if cached and re.fullmatch("[0-9a-f]{40}", revision or ""):
            return cached
        api = hf.HfApi()
        try:
            commit = api.model_info(
                repo, revision=revision, timeout=constants.HF_HUB_ETAG_TIMEOUT
            ).sha
        except Exception as error:
            if cached and _is_outage(error):
                return cached
            raise

        tree = api.list_repo_tree(repo, revision=commit, recursive=True)
        sizes = {entry.path: entry.size for entry in tree if isinstance(entry, hf.RepoFile)}
        names = _model_files(sizes) if files is None else files
        if not names or not set(names) <= set(sizes):
            lacks = ", ".join(name for name in names if name not in sizes) or "model files"
            raise UnicError(f"{repo} has no {lacks}. Check the name and the revision.")
        _fetch(repo, commit, {name: sizes[name] for name in names}, progress)

        # This records the listing, and where the branch points. It comes last so that an update
        # that is cut short leaves the earlier, complete copy as the one to use offline.
        patterns = [glob.escape(name) for name in names]
        return Path(
            hf.snapshot_download(repo, revision=revision, allow_patterns=patterns, tqdm_class=_Bar)
        )


def tagged(tag: str) -> dict[str, object]:
    """The models that have a tag, the most downloaded first, each with its card's metadata.

    The client's `list_models` would stop at the first odd card, and waits long when offline.
    """
    with explained("the list of models"):
        response = hf.get_session().get(
            f"{constants.ENDPOINT}/api/models",
            params={"filter": tag, "expand": "cardData", "sort": "downloads", "limit": MOST_LISTED},
            headers=build_hf_headers(),
            timeout=constants.HF_HUB_ETAG_TIMEOUT,
        )
        hf.hf_raise_for_status(response)
        found = response.json()
    if not isinstance(found, list):
        raise UnicError(f"{constants.ENDPOINT} gave no list of models. Check HF_ENDPOINT.")
    models = (one for one in found if isinstance(one, dict) and isinstance(one.get("id"), str))
    return {one["id"]: one.get("cardData") for one in models if re.fullmatch(ADDRESS, one["id"])}


def page_of(repo: str, revision: str) -> str:
    """Where a person finds the files in a browser."""
    return f"{constants.ENDPOINT}/{repo}/tree/{revision}"


@contextmanager
def explained(repo: str) -> Iterator[None]:
    """Turn the Hub client's failures into errors that say what to do."""
    try:
        yield
    except errors.HFValidationError as error:
        raise UnicError(f"'{repo}' is not a valid name on the Hub. {error}") from error
    except errors.GatedRepoError as error:
        raise UnicError(
            f"{repo} is gated. Ask for access at {constants.ENDPOINT}/{repo}, then {LOG_IN}."
        ) from error
    except errors.RepositoryNotFoundError as error:
        raise UnicError(
            f"{repo} was not found on the Hugging Face Hub. Check the name. "
            f"If it is private, {LOG_IN}."
        ) from error
    except errors.RevisionNotFoundError as error:
        raise UnicError(
            f"{repo} has no such revision. Check it, or leave it out to get the latest."
        ) from error
    except errors.HfHubHTTPError as error:
        status = error.response.status_code
        advice = f"Check your access, and {LOG_IN}" if status in (401, 403) else "Try again later"
        raise UnicError(
            f"The Hugging Face Hub refused the request for {repo} "
            f"({error.server_message or f'HTTP {status}'}). {advice}. {MIRROR}"
        ) from error
    except (httpx.RemoteProtocolError, httpx.ReadError, httpx.WriteError) as error:
        raise UnicError(
            f"The transfer of {repo} was cut off. Check the connection and try again. {MIRROR}"
        ) from error
    except UNREACHABLE as error:
        raise UnicError(
            f"The Hugging Face Hub could not be reached for {repo}. "
            f"Connect to the internet, see that HF_HUB_OFFLINE is not set, and try again. {MIRROR}"
        ) from error
    except json.JSONDecodeError as error:
        raise UnicError(
            f"A web page answered for {repo} in place of the Hugging Face Hub. This network may "
            f"want you to log in: open any site in a browser, then try again. {MIRROR}"
        ) from error
    except (OSError, RuntimeError) as error:  # the client's Xet transfers raise RuntimeError
        if isinstance(error, OSError) and error.errno in (errno.ENOSPC, errno.EDQUOT):
            raise UnicError(
                f"There is no room for {repo} in {constants.HF_HUB_CACHE}. "
                "Free some space, or set HF_HOME to a folder on another disk."
            ) from error
        raise UnicError(
            f"The transfer of {repo} failed ({error}). "
            f"Check the connection and the disk, and try again. {MIRROR}"
        ) from error


def _is_outage(error: Exception) -> bool:
    """Whether the Hub gave no answer, as opposed to a refusal."""
    if isinstance(error, errors.HfHubHTTPError):
        return error.response.status_code >= 500 or error.response.status_code in (407, 429)
    return isinstance(error, (*UNREACHABLE, json.JSONDecodeError))


def _model_files(names: Iterable[str]) -> list[str]:
    return [name for name in names if name.endswith(SUFFIXES)]


def _cached(repo: str, revision: str | None, files: Sequence[str] | None) -> Path | None:
    """The snapshot folder, if all that is wanted is there already."""
    if files is None:
        try:
            files = _model_files(f.path for f in hf.get_cached_repo_tree(repo, revision=revision))
        except errors.CachedRepoTreeNotFoundError:
            return None
    folder = None
    for name in files:
        path = hf.try_to_load_from_cache(repo, name, revision=revision)
        if not isinstance(path, str):
            return None
        folder = Path(path).parents[name.count("/")]
    return folder


class _Bar(tqdm):
    """A progress bar for the client that draws nothing."""

    def __init__(self, **options: Any) -> None:
        super().__init__(**options | {"disable": True})

    def update_transfer(self, *_: Any, **__: Any) -> None:
        """Without this, a Xet download opens a second bar and its bytes are counted twice."""

    set_transfer_postfix_str = update_transfer


def _fetch(repo: str, commit: str | None, sizes: dict[str, int], progress: Progress) -> None:
    """Download in the background while this thread reports.

    The client itself reports only every 10 MB, or from threads of its own: too seldom, and in the
    wrong place, for a callback that may cancel.
    """
    done = {name: size for name, size in sizes.items() if _cached(repo, commit, [name])}
    missing = [name for name in sizes if name not in done]
    if not missing:
        return
    done |= dict.fromkeys(missing, 0)
    abandoned = Event()

    def fetch(name: str) -> None:
        class Counter(_Bar):
            def update(self, n: float | None = 1) -> None:
                if abandoned.is_set():
                    raise Cancelled
                done[name] += int(n or 0)

        hf.hf_hub_download(repo, name, revision=commit, tqdm_class=Counter)
        done[name] = sizes[name]

    def report() -> None:
        progress(Step(f"Downloading {repo}", sum(done.values()), sum(sizes.values())))

    report()
    with ThreadPool(4) as pool:  # unlike an executor's, its threads do not hold up a Ctrl-C
        try:
            work = pool.map_async(fetch, missing)
            while not work.ready():
                report()
                work.wait(0.25)
            work.get()
        finally:
            abandoned.set()
    report()

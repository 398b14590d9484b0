"""Where the home lies, and where Unic refuses to keep it."""

import os
import sys
from pathlib import Path

from platformdirs import user_data_path

from app.home import old_homes
from app.home.hazards import hazard
from unic.errors import UnicError

WINDOWS = sys.platform == "win32"


def chosen_root() -> Path:
    """`UNIC_HOME`, or the usual place. On Windows, an earlier release's home moves there first."""
    if named := os.environ.get("UNIC_HOME"):
        return Path(named)
    root = usual_root()
    if WINDOWS and old_homes.places():
        if (danger := hazard(root.resolve())) and (earlier := old_homes.find()):
            raise UnicError(
                f"Unic now keeps its data in {root}, but that is {danger}. {_way_out(earlier[0])}"
            )
        old_homes.move_all(root)
    return root


def usual_root() -> Path:
    if WINDOWS:  # Not "unic", which is where a clone of the project may lie.
        return Path.home() / ".unic"
    return user_data_path("unic", appauthor=False)


def require_safe(root: Path) -> None:
    if danger := hazard(root):
        raise UnicError(f"Unic's home folder {root} is {danger}. {_way_out(root)}")


def _way_out(root: Path) -> str:
    target = _free_safe_place()
    place = target or "a folder on this computer's own disk that nothing syncs"
    steps = []
    if root.is_dir() and any(root.iterdir()):
        steps += [
            "Close Unic on every computer that uses this data, and let any syncing finish.",
            f"Copy the whole folder {root}, so that the copy is {place}.",
        ]
    steps += [
        f"Set UNIC_HOME to {place}: {_setting(target or 'FOLDER')}",
        "Open a new terminal, and start Unic again. `unic doctor` checks that all is there.",
    ]
    numbered = (f"{number}. {step}" for number, step in enumerate(steps, 1))
    advice = "For a copy on a server or in the cloud, save a backup there."
    return "\n".join(["Nothing there was changed. To go on:", *numbered, advice])


def _free_safe_place() -> Path | None:
    place = Path.home().resolve() / "unic-home"
    return None if place.exists() or hazard(place) else place


def _setting(folder: Path | str) -> str:
    if WINDOWS:
        return f'run setx UNIC_HOME "{folder}"'
    profile = "~/.zshrc" if sys.platform == "darwin" else "~/.bashrc"
    return f'end {profile} with the line export UNIC_HOME="{folder}"'

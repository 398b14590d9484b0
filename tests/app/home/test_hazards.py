import re
import shutil
from pathlib import Path, PureWindowsPath
from types import SimpleNamespace

import pytest

from app.home import Home, hazards
from app.workflows import collections
from tests.app.station import files_in
from tests.manual import ROOT
from unic import UnicError


def mount(monkeypatch, *mounts):
    listed = [SimpleNamespace(mountpoint=str(at), fstype=kind) for at, kind in mounts]
    monkeypatch.setattr("psutil.disk_partitions", lambda all: listed if all else [])


@pytest.mark.parametrize("system", ["nfs4", "cifs", "smbfs", "fuse.sshfs"])
def test_a_home_on_a_network_drive_is_refused_and_not_made(user, monkeypatch, system):
    share = user / "lab share"
    mount(monkeypatch, ("/", "ext4"), (share, "autofs"), (share, system), (share / "usb", "vfat"))
    with pytest.raises(UnicError, match="on a network drive"):
        Home(share / "unic")
    assert not share.exists()
    assert hazards.hazard(share / "usb/unic") is hazards.hazard(user / "lab shared") is None


@pytest.mark.parametrize(
    ("folder", "remote"),
    [
        (r"\\server\lab\unic", True),
        (r"\\?\UNC\server\lab\unic", True),
        (r"C:\Users\me\.unic", False),
        (r"\\?\C:\Users\me\.unic", False),
        (r"\\?\Volume{26a21bda-a627-11d7-9931-806e6f6e6963}\unic", False),
    ],
)
def test_a_windows_share_is_known_by_its_path(folder, remote):
    assert hazards._is_on_a_share(PureWindowsPath(folder)) == remote


@pytest.mark.parametrize(
    ("folder", "sign", "cause"),
    [
        ("Work", "Work/.dropbox.cache", "Dropbox"),
        ("G/Meine Ablage", "G/.shortcut-targets-by-id", "Google Drive"),
        ("Station", "Station/.849C9593-D756-4E56-8D6E-42412F2A707B", "OneDrive"),
        ("Library/CloudStorage/Box-Box", "", "a cloud service"),
        ("Library/Mobile Documents/com~apple~CloudDocs", "", "iCloud"),
        ("Packages/PythonSoftwareFoundation.Python.3.12_q/LocalCache/Local", "", "Microsoft Store"),
    ],
)
def test_a_synced_or_doomed_folder_is_refused_even_through_a_link(user, folder, sign, cause):
    (user / folder).mkdir(parents=True)
    (user / sign).mkdir(exist_ok=True)
    (user / "link").symlink_to(user / folder)
    with pytest.raises(UnicError, match=cause):
        Home(user / "link/leaves/unic")


def test_a_folder_is_refused_only_while_it_is_synced(user, monkeypatch):
    (user / ".dropbox").mkdir()  # Its settings, which lie in every user's folder.
    assert hazards.hazard(user / "OneDrive/unic") is hazards.hazard(user / "Documents/unic") is None
    monkeypatch.setenv("OneDriveCommercial", str(user / "OneDrive"))
    (cloud := user / "Library/Mobile Documents/com~apple~CloudDocs").mkdir(parents=True)
    (cloud / "Documents").symlink_to(user / "Documents")
    assert "OneDrive" in hazards.hazard(user / "OneDrive/unic")
    assert "iCloud" in hazards.hazard(user / "Documents/unic")


def test_following_the_refusal_gets_a_released_home_out(user, monkeypatch):
    (user / "Dropbox/.dropbox.cache").mkdir(parents=True)
    shutil.unpack_archive(ROOT / "tests/frozen/home-2.zip", old := user / "Dropbox/unic")
    before = files_in(old)
    monkeypatch.setenv("UNIC_HOME", str(old))
    with pytest.raises(UnicError) as refusal:
        Home()
    assert files_in(old) == before

    steps = str(refusal.value)
    shutil.copytree(*re.search(r"whole folder (.*), so that the copy is (.*)\.", steps).groups())
    monkeypatch.setenv("UNIC_HOME", re.search(r'UNIC_HOME[ =]"(.*)"', steps)[1])
    assert "field" in [one.name for one in collections.every(Home())]


def test_no_place_is_suggested_that_would_be_refused_too(user, monkeypatch):
    mount(monkeypatch, (user, "nfs"))
    with pytest.raises(UnicError, match="this computer's own disk") as refusal:
        Home(Path("~/data"))
    assert "unic-home" not in str(refusal.value)

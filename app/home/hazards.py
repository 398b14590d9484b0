"""Recognising the places where a home would come to harm.

SQLite's write-ahead log needs memory that all its users share, which a network cannot give. A
syncing program copies the database and its log at different moments, and may put back either.
"""

import os
from contextlib import suppress
from pathlib import Path, PurePath

import psutil

STORE_PYTHON = "Packages/PythonSoftwareFoundation.*/LocalCache/Local"
_NETWORK_SYSTEMS = {
    *("nfs", "nfs4", "cifs", "smb3", "smbfs", "afpfs", "afs", "webdav", "davfs"),
    *("ceph", "glusterfs", "lustre", "gpfs", "beegfs"),
    *("sshfs", "rclone", "gvfsd-fuse", "s3fs", "gcsfuse"),
}
# What each program keeps at the top of a folder that it syncs.
_SIGNS = {
    ".849C9593-D756-4E56-8D6E-42412F2A707B": "OneDrive",
    ".dropbox.cache": "Dropbox",
    ".shortcut-targets-by-id": "Google Drive",
    ".tmp.driveupload": "Google Drive",
    ".nextcloudsync.log": "Nextcloud",
    ".owncloudsync.log": "ownCloud",
    ".stfolder": "Syncthing",
}
_ONEDRIVE_VARIABLES = ("OneDrive", "OneDriveConsumer", "OneDriveCommercial")
_ICLOUD = "Library/Mobile Documents"


def hazard(folder: Path) -> str | None:
    """What is wrong with keeping a home in this resolved folder, which need not exist."""
    if _is_on_a_share(folder) or _file_system(folder) in _NETWORK_SYSTEMS:
        return "on a network drive, which can corrupt the database"
    if program := _synced_by(folder):
        return f"in a folder that {program} syncs, which can corrupt the database"
    if any(parent.match(STORE_PYTHON) for parent in folder.parents):
        return "inside Python from the Microsoft Store, and would be deleted along with it"
    return None


def _is_on_a_share(folder: PurePath) -> bool:
    r"""Windows resolves a mapped letter to \\server\share. Its long form is \\?\UNC\server."""
    path = str(folder)
    return path.startswith("\\\\?\\UNC\\") or (path.startswith("\\\\") and path[2] != "?")


def _file_system(folder: Path) -> str | None:
    if folder.drive:  # Listing the drives of Windows would wait for any that is out of reach.
        return None
    # Of two mounts in one place, the later hides the earlier.
    systems = {Path(one.mountpoint): one.fstype for one in psutil.disk_partitions(all=True)}
    for place in (folder, *folder.parents):
        if place in systems:
            return systems[place].removeprefix("fuse.")
    return None


def _synced_by(folder: Path) -> str | None:
    for top, program in _known_synced_folders().items():
        if folder.is_relative_to(top):
            return program
    for place in (folder, *folder.parents):
        for sign, program in _SIGNS.items():
            with suppress(PermissionError):
                if (place / sign).exists():
                    return program
    return None


def _known_synced_folders() -> dict[Path, str]:
    user = Path.home().resolve()
    known = {
        user / "Library/CloudStorage": "a cloud service",
        user / _ICLOUD: "iCloud",
        user / "iCloudDrive": "iCloud",
    }
    for name in ("Desktop", "Documents"):  # iCloud Drive links to these when it syncs them.
        with suppress(PermissionError):
            if (user / _ICLOUD / "com~apple~CloudDocs" / name).is_symlink():
                known[user / name] = "iCloud"
    for variable in _ONEDRIVE_VARIABLES:
        if top := os.environ.get(variable):
            known[Path(top).resolve()] = "OneDrive"
    return known

"""Unpacking the archives that Unic itself writes: bundles and backups."""

import re
import shutil
import zipfile
import zlib
from pathlib import Path

from unic.errors import UnicError
from unic.progress import Progress, Step, quiet


def unpack(
    file: Path, folder: Path, wanted: re.Pattern[str], kind: str, progress: Progress = quiet
) -> set[str]:
    """Write the members whose whole name is `wanted`, and return their names."""
    if not file.is_file():
        raise UnicError(f"There is no {kind} at {file}.")
    try:
        with zipfile.ZipFile(file) as archive:
            members = [info for info in archive.infolist() if wanted.fullmatch(info.filename)]
            if sum(info.file_size for info in members) > shutil.disk_usage(folder).free:
                raise UnicError(f"{file.name} is larger than the free disk space.")
            for done, member in enumerate(members):
                progress(Step(f"Unpacking the {kind}", done, len(members)))
                archive.extract(member, folder)
    except (zipfile.BadZipFile, zlib.error, EOFError, NotImplementedError, RuntimeError) as error:
        raise UnicError(f"{file.name} is damaged, or is not a Unic {kind}: {error}.") from error
    return {member.filename for member in members}

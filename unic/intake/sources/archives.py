"""ZIP archives, expanded under names of our own choosing."""

import lzma
import shutil
import stat
import tempfile
import zlib
from pathlib import Path
from zipfile import BadZipFile, ZipFile, ZipInfo

from unic.errors import UnicError
from unic.files.photos import MAX_BYTES, TOO_MANY_BYTES
from unic.intake.paths import portable, suffix
from unic.intake.records import Remarks
from unic.intake.sheets.text import Decoder
from unic.intake.sources.listing import Listing
from unic.progress import Progress, Step

MAX_FILES = 200_000
_ENCRYPTED, _UTF8_NAME = 0x1, 0x800  # bits of an entry's flags


def expand(
    path: Path, name: str, scratch: Path, decoder: Decoder, remarks: Remarks, progress: Progress
) -> Listing:
    """Write an archive's photos and sheets into a new folder under `scratch`."""
    scratch.mkdir(parents=True, exist_ok=True)
    try:
        archive = ZipFile(path)
    except (BadZipFile, OSError, ValueError, NotImplementedError) as error:
        raise UnicError(f"“{name}” is not a complete ZIP file. Make or copy it again.") from error

    with archive:
        listing = Listing(name, folder=name)
        members = _choose(archive, listing, Path(tempfile.mkdtemp(dir=scratch)), decoder, remarks)
        needed = sum(member.file_size for member in members.values())
        if needed > (free := shutil.disk_usage(scratch).free):
            raise UnicError(
                f"“{name}” expands to {needed / 1e6:,.0f} MB, but the disk has only "
                f"{free / 1e6:,.0f} MB free. Make room, or add it in parts."
            )
        for done, (file, member) in enumerate(members.items(), 1):
            if problem := _extract(archive, member, listing.files[file]):
                remarks.leave_out(file, problem)
                del listing.files[file]
            progress(Step("Unpacking", done, len(members)))
    return listing


def _choose(
    archive: ZipFile, listing: Listing, folder: Path, decoder: Decoder, remarks: Remarks
) -> dict[str, ZipInfo]:
    """The members worth writing, each given its place in the listing."""
    members = [m for m in archive.infolist() if not m.filename.endswith(("/", "\\"))]
    if len(members) > MAX_FILES:
        raise UnicError(
            f"“{listing.name}” holds {len(members):,} files, and the limit is {MAX_FILES:,} an "
            "archive. Add it in parts."
        )
    if any(member.flag_bits & _ENCRYPTED for member in members):
        raise UnicError(f"“{listing.name}” has a password. Unpack it, then add the folder.")

    chosen = {}
    names = _legacy_names(members, listing, decoder)
    for number, member in enumerate(members):
        if not (name := listing.admit(names.get(member, member.filename), remarks)):
            continue
        if stat.S_ISLNK(member.external_attr >> 16):
            remarks.leave_out(name, "a link, which is not followed")
        elif member.file_size > MAX_BYTES:
            remarks.leave_out(name, TOO_MANY_BYTES)
        else:
            listing.files[name] = folder / f"{number}{suffix(name)}"
            chosen[name] = member
    return chosen


def _legacy_names(members: list[ZipInfo], listing: Listing, decoder: Decoder) -> dict[ZipInfo, str]:
    """Names whose encoding the archive does not state, and which `zipfile` took for cp437."""
    legacy = [
        member
        for member in members
        if not member.flag_bits & _UTF8_NAME
        and not member.filename.isascii()
        and portable(member.filename) == portable(member.orig_filename)  # no Unicode extra field
        and "\n" not in member.filename
    ]
    if not legacy:
        return {}
    data = "\n".join(member.orig_filename for member in legacy).encode("cp437")
    text, listing.guess = decoder.decode(data, listing.name, "ZIP")
    return dict(zip(legacy, text.split("\n"), strict=True))


def _extract(archive: ZipFile, member: ZipInfo, target: Path) -> str | None:
    """Write one member, or say why not. `zipfile` stops at the size that the entry declares."""
    try:
        with archive.open(member) as source, target.open("wb") as copy:
            shutil.copyfileobj(source, copy)
    except NotImplementedError:
        return "packed by a method that is not supported; unpack the ZIP and add the folder"
    except (BadZipFile, EOFError, zlib.error, lzma.LZMAError):
        return "damaged inside the ZIP"
    except OSError as error:
        raise UnicError(f"The ZIP could not be unpacked: {error.strerror or error}.") from error
    return None

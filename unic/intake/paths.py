"""Paths as they arrive in archives, uploads and sheets: text to check, never to open."""

import re
import unicodedata
from collections.abc import Sequence
from itertools import takewhile
from pathlib import PurePath, PurePosixPath

from unic.files.photos import may_be_photo

OUTLINES = "unic-outlines.json"  # A photo export has them there, by checksum.
ACCESSIONS = "unic-accessions.json"  # And there the records, by cultivar.
SCANS = "unic-scans.json"  # And there its scans' files, each with the checksums of its leaves.
OUTSIDE = "its path leads outside the folder it came with"
WORKBOOK_SUFFIXES = (".xlsx", ".xlsm", ".xls", ".ods", ".numbers")
ANNOTATION_SUFFIXES = (".json", ".xml", ".yaml", ".yml")  # Labelling tools write these.
SHEET_SUFFIXES = (".csv", ".tsv", ".txt", ".jsonl", *WORKBOOK_SUFFIXES)


def portable(text: str) -> PurePosixPath:
    """A path written on any system, with forward slashes and in NFC."""
    return PurePosixPath(unicodedata.normalize("NFC", text).replace("\\", "/"))


def leads_outside(path: PurePosixPath) -> bool:
    return path.is_absolute() or ".." in path.parts or bool(re.match(r"[A-Za-z]:/", str(path)))


def without_root(names: Sequence[str]) -> list[str]:
    """Absolute paths lose the folders that they share, which tell of one computer and its user."""
    folders = [PurePath(name).parent.parts for name in names if PurePath(name).is_absolute()]
    alike = takewhile(lambda level: len(set(level)) == 1, zip(*folders, strict=False))
    shared = max(len(list(alike)), 1)  # At least the drive.
    return [
        "/".join(PurePath(name).parts[shared:]) if PurePath(name).is_absolute() else name
        for name in names
    ]


def suffix(name: str) -> str:
    return PurePosixPath(name).suffix.lower()


def is_sheet(name: str) -> bool:
    return suffix(name) in SHEET_SUFFIXES


def is_photo(name: str) -> bool:
    return may_be_photo(PurePosixPath(name)) or suffix(name) == ".pdf"

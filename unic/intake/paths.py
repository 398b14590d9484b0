"""Paths as they arrive in archives, uploads and sheets: text to check, never to open."""

import re
import unicodedata
from pathlib import PurePosixPath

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


def suffix(name: str) -> str:
    return PurePosixPath(name).suffix.lower()


def is_sheet(name: str) -> bool:
    return suffix(name) in SHEET_SUFFIXES


def is_photo(name: str) -> bool:
    return may_be_photo(PurePosixPath(name)) or suffix(name) == ".pdf"

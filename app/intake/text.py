"""Bytes to text, for sheets and for the names in archives."""

from charset_normalizer import from_bytes

_EAST_ASIAN = ["gb18030", "cp932", "cp949", "cp950"]
_UNICODE = ["ascii", "utf_8", "utf_16", "utf_16_le", "utf_16_be", "utf_32"]
# The code pages in which Windows saves a sheet, and those in which it names an archive's files.
SHEET_ENCODINGS = [*_UNICODE, *(f"cp{page}" for page in (874, *range(1250, 1259))), *_EAST_ASIAN]
ZIP_ENCODINGS = ["ascii", "utf_8", "cp437", "cp850", "cp852", "cp857", "cp866", *_EAST_ASIAN]


def as_text(data: bytes, encodings: list[str]) -> str | None:
    """The text in the likeliest of the encodings, or None if the bytes are no text."""
    match = from_bytes(data, cp_isolation=encodings).best()
    return None if match is None else str(match)

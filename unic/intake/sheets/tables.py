"""The cells of a CSV, TSV, JSON Lines or workbook file, as text."""

import csv
import json
import re
from collections import deque
from collections.abc import Iterator
from pathlib import Path
from typing import Any, NamedTuple

from unic.errors import UnicError
from unic.files.photos import MAX_BYTES
from unic.intake.paths import WORKBOOK_SUFFIXES, suffix
from unic.intake.questions import Question
from unic.intake.sheets.text import Decoder, Guess, Text
from unic.intake.sheets.workbooks import NotLabels, check_size, shown, worksheets
from unic.names import trim

Rows = Iterator[list[str]]
_BARE_NA = re.compile(r"(^|[,;\t])NA([,;\t\r]|$)", re.MULTILINE)

csv.field_size_limit(MAX_BYTES)  # Under the wrong separator, a whole line is one field.


class Table(NamedTuple):
    rows: Rows
    fault: str | None = None
    guess: Guess | None = None  # If its encoding is one.
    bare_na: bool = False  # Text is quoted and an NA is not, which is how R writes an empty cell.


def tables(path: Path, name: str, decoder: Decoder) -> dict[str, list[Table]]:
    """By worksheet, the ways to read it: for a text, one for each separator."""
    if suffix(name) in WORKBOOK_SUFFIXES:
        found = worksheets(_read(path, name), name)
        return {title: [Table(iter(rows))] for title, rows in found.items()}
    text, guess = read_text(path, name, decoder)
    if suffix(name) == ".jsonl":
        ways = [_json_lines(text, name)]
    else:
        ways = [_separated(text, one, name) for one in ",;\t|" if one in text or one == ","]
    bare_na = text.startswith('"') and bool(_BARE_NA.search(text))
    return {"": [table._replace(guess=guess, bare_na=bare_na) for table in ways]}


def read_text(path: Path, name: str, decoder: Decoder) -> Text:
    try:
        return decoder.decode(_read(path, name), name)
    except Question as error:  # A label sheet must stop the import; a stray text file need not.
        raise NotLabels(str(error)) if suffix(name) == ".txt" else error from None


def _read(path: Path, name: str) -> bytes:
    if not path.is_file():
        raise NotLabels(f"There is no file “{name}”.")
    check_size(path.stat().st_size, name)
    try:
        return path.read_bytes()
    except OSError as error:
        raise UnicError(f"“{name}” cannot be opened. If it is open in Excel, close it.") from error


def _separated(text: str, separator: str, name: str) -> Table:
    """A quotation mark that is left open swallows the rest, which is then read without them."""

    def rows(quoting: Any) -> Rows:
        lines = (line[0] for line in re.finditer(r"[^\r\n]*(?:\r*\n|\r)|[^\r\n]+", f"{text}\n\n"))
        reader = csv.reader(lines, delimiter=separator, skipinitialspace=True, quoting=quoting)
        return ([trim(cell) for cell in cells] for cells in reader)

    if '"' not in text or not deque(rows(csv.QUOTE_MINIMAL), maxlen=1)[0]:
        return Table(rows(csv.QUOTE_MINIMAL))
    fault = f"In “{name}”, a quotation mark is left open. Close it, or take it out."
    return Table(([cell.strip('"') for cell in cells] for cells in rows(csv.QUOTE_NONE)), fault)


def _json_lines(text: str, name: str) -> Table:
    try:
        lines = filter(str.strip, text.split("\n"))
        records = [{**json.loads(line, parse_int=str, parse_float=str)} for line in lines]
    except (ValueError, TypeError, RecursionError) as error:
        problem = UnicError if name.endswith("metadata.jsonl") else NotLabels
        raise problem(f"“{name}” must have one JSON object on each line.") from error
    keys = list(dict.fromkeys(key for record in records for key in record))
    return Table(iter([keys, *([shown(record.get(key)) for key in keys] for record in records)]))

"""Bytes to text, for sheets and for the names in archives."""

import codecs
import re
from collections.abc import Iterable, Mapping
from contextlib import suppress
from dataclasses import dataclass, field
from typing import Literal, NamedTuple

from charset_normalizer import from_bytes

from unic.errors import UnicError
from unic.intake.questions import Choice, Question
from unic.intake.records import Remarks
from unic.names import some

Kind = Literal["sheet", "ZIP"]
REMEMBERED = "encodings"  # Where `Known.readings` has them, by kind.
# What the user can pick from: the code page of a sheet, and that of the names in a ZIP.
LANGUAGES = {
    "Western European": ("cp1252", "cp850"),
    "Central European": ("cp1250", "cp852"),
    "Cyrillic": ("cp1251", "cp866"),
    "Greek": ("cp1253", "cp737"),
    "Turkish": ("cp1254", "cp857"),
    "Arabic": ("cp1256", "cp720"),
    "Baltic": ("cp1257", "cp775"),
    "Chinese, simplified": ("gb18030", "gb18030"),
    "Chinese, traditional": ("cp950", "cp950"),
    "Japanese": ("cp932", "cp932"),
    "Korean": ("cp949", "cp949"),
}
_ONLY_IN_ZIPS = {"cp437"} | {zipped for own, zipped in LANGUAGES.values() if zipped != own}


@dataclass(frozen=True)
class Guess:
    """That a file was decoded by a guess, which the user must confirm before names are stored."""

    name: str
    data: bytes
    encoding: str
    kind: Kind
    earlier: str | None  # What was chosen for the ZIP that a sheet lies in.

    def spellings(self, text: str) -> list[str]:
        """What a piece of a sheet would be in each language's encoding."""
        data = text.encode(self.encoding, "replace")
        return [data.decode(encoding, "replace") for encoding, _ in LANGUAGES.values()]

    def question(self, texts: Iterable[str]) -> Question:
        """Shows how each language would spell some texts that depend on the guess."""
        samples = [text.encode(self.encoding, "replace") for text in dict.fromkeys(texts)][:4]
        choices = []
        for language, (of_sheets, of_zips) in LANGUAGES.items():
            encoding = of_zips if self.kind == "ZIP" else of_sheets
            if _decoded(self.data, encoding) is not None:
                spelled = [sample.decode(encoding, "replace") for sample in samples]
                answer = f"{self.earlier},{encoding}" if self.earlier else encoding
                choices.append(Choice(language, spelled, encoding=answer))
        return Question(
            f"“{self.name}” does not state its encoding.",
            "Which of these is spelled rightly?",
            choices=choices,
            flags=f"--encoding, such as {choices[0].encoding}",
        )


class Text(NamedTuple):
    text: str
    guess: Guess | None = None


@dataclass
class Decoder:
    """For one import. `chosen` is an encoding, or a ZIP's and its sheets' with a comma between."""

    chosen: str | None = None
    readings: Mapping[str, Mapping[str, str]] = field(default_factory=dict)
    remarks: Remarks = field(default_factory=Remarks)
    _of_zip: str | None = None  # What was chosen for a ZIP's names, if they needed it.

    def decode(self, data: bytes, name: str, kind: Kind = "sheet") -> Text:
        """Unicode is read as that. Anything else as the user says or once said, or by a guess."""
        if b"\0" not in data and (text := _decoded(data, "utf-8-sig")) is not None:
            return Text(text)
        matches = from_bytes(data, threshold=1)  # Names look like noise to the default.
        lines = data.count(b"\n") if b"\0" not in data else None
        guessed = next((one for one in matches if lines in (None, str(one).count("\n"))), None)
        if guessed and guessed.encoding.startswith("utf") and b"\0" in data:
            return Text(str(guessed))
        remembered = self.readings.get(REMEMBERED, {})
        if chosen := self._chosen_for(kind):
            if (text := _decoded(data, chosen)) is None:
                raise UnicError(f"“{name}” cannot be read in the encoding {chosen!r}.")
            self.remarks.readings.setdefault(REMEMBERED, dict(remembered))[kind] = chosen
            return Text(text)
        if kind in remembered and (text := _decoded(data, remembered[kind])) is not None:
            self._note(name, text, f"the encoding that you chose before, {remembered[kind]}")
            return Text(text)
        if guessed is None:
            bytewise = Guess(name, data, "latin-1", kind, self._of_zip)
            raise bytewise.question(foreign_words(data[:10_000].decode("latin-1")))
        self._note(name, str(guessed), "a guessed encoding")
        return Text(str(guessed), Guess(name, data, guessed.encoding, kind, self._of_zip))

    def _chosen_for(self, kind: Kind) -> str | None:
        if not self.chosen:
            return None
        try:
            given = [codecs.lookup(one.strip()).name for one in self.chosen.split(",")]
        except LookupError as error:
            raise UnicError(f"There is no encoding {self.chosen!r}.") from error
        if kind == "ZIP":
            self._of_zip = given[0]
            return given[0]
        is_the_zips = given == [self._of_zip] and self._of_zip in _ONLY_IN_ZIPS
        return None if is_the_zips else given[-1]

    def _note(self, name: str, text: str, how: str) -> None:
        self.remarks.notes.append(
            f"“{name}” is read in {how}, as having {some(foreign_words(text))}. "
            "If that looks wrong, choose another (--encoding)."
        )


def foreign_words(text: str) -> list[str]:
    """Those that another encoding would spell otherwise."""
    words = re.split(r'[\r\n\t,;/"]+', text)
    return list(dict.fromkeys(word for word in words if not word.isascii()))


def _decoded(data: bytes, encoding: str) -> str | None:
    with suppress(UnicodeError, LookupError):
        return data.decode(encoding)
    return None

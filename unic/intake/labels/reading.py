"""A reading: all the facts of a source's photos, each with its role."""

import re
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from pathlib import PurePosixPath

from unic.errors import UnicError
from unic.intake.labels import roles
from unic.intake.labels.columns import Sheet
from unic.intake.labels.folders import OWN, telling_names
from unic.intake.labels.joins import Join, best_join
from unic.intake.records import LABELS, Fact, Known, Options, Question, Remarks, Row, Unlabelled
from unic.names import looks_like_stage, name_key, some

_NO_CULTIVAR = "These photos have no cultivar."
_GENERIC = re.compile(r"(photo|foto|image|img|picture|scan|data|dcim|file|leave|leaf)s?", re.I)


def shape_of(sheets: Sequence[Sheet], paths: Sequence[Fact] = ()) -> str:
    """What two imports have in common if one's roles are to hold for the other."""
    if headings := sorted({one.name for sheet in sheets for one in sheet.columns}):
        return "\n".join(headings)
    levels = {f.name: roles.are_stages(f.distinct, Known()) for f in paths if f.kind == "folder"}
    return f"{levels} {any(telling_names(list(one.values), '', Known()) for one in paths[:1])}"


def with_roles(sheet: Sheet, chosen: Mapping[str, str], known: Known) -> Sheet:
    guessed = roles.guess_columns(sheet.columns, known)
    return replace(sheet, columns=roles.as_chosen(guessed, chosen))


def check_names(sheets: Sequence[Sheet], paths: Sequence[Fact], chosen: Iterable[str]) -> None:
    names = [one.name for one in paths]
    names += [name for sheet in sheets for one in sheet.columns for name in (one.name, sheet.name)]
    keys = set(map(name_key, names))
    if unknown := [name for name in chosen if name_key(name) not in keys]:
        there = some(dict.fromkeys(names), most=30)
        raise UnicError(f"There is no fact {some(unknown)}. There are: {there}.")


def choice_for(name: str, chosen: Mapping[str, str]) -> str | None:
    return next((role for key, role in chosen.items() if name_key(key) == name_key(name)), None)


@dataclass
class Reading:
    photos: list[str]
    paths: list[Fact]  # With the roles that they would have if there were no sheet.
    options: Options
    known: Known
    remarks: Remarks
    sheets: list[Fact] = field(default_factory=list)
    columns: dict[str, Fact] = field(default_factory=dict)  # Sheets share those of one heading.
    idle: dict[str, Fact] = field(default_factory=dict)  # Those of sheets that are not used.
    places: dict[str, str] = field(default_factory=dict)  # Each photo's row, in the sheets' order.
    doubts: list[str] = field(default_factory=list)  # Why the folders may not be the cultivars.
    unjoined: list[Sheet] = field(default_factory=list)  # The used ones, with the rows left over.
    only_named: bool = False  # Whether a photo needs a row, even if the user gives its cultivar.

    def take(self, sheet: Sheet, pointed_at: bool) -> None:
        """Add a sheet's columns to the facts, if it is about these photos."""
        chosen, choice = self.options.roles, choice_for(sheet.name, self.options.roles)
        sheet = with_roles(sheet, chosen, self.known)
        told = {choice_for(one.name, chosen) for one in sheet.columns} - {None, "none"}
        asked_for = pointed_at or choice == "sheet" or bool(told)
        paths = roles.as_chosen(self.paths, chosen)
        plots = next((one.values for one in paths if one.role == "plot"), {})
        join = Join() if choice == "none" else best_join(sheet, self.photos, "file" in told, plots)
        used = join.rows and (asked_for or self._is_about_them(sheet, join))
        headings = {one.name: one.name for one in sheet.columns}
        self.sheets.append(Fact(sheet.name, headings, "sheet" if used else "none", "sheet"))
        if used:
            self._add(sheet, join)
            return
        self.idle |= {one.name: replace(one, role="none") for one in sheet.columns}
        self.remarks.leave_out(sheet.name, "not used as a label sheet")
        names, missing = sheet.column("cultivar"), join.remarks.left_out[: not join.rows]
        lone = self._says_little(sheet.file) and not self._lists_the_folders(sheet)
        if choice != "none" and (
            asked_for or (names and missing) or (lone and (names or join.rows))
        ):
            cause = "".join(f" ({one.name}: {one.reason})" for one in missing)
            self.doubts.append(
                sheet.fault or f"“{sheet.name}” cannot be joined to the photos{cause}."
            )

    def miss(self, file: str, reason: str) -> None:
        """Hear of a workbook that cannot be opened."""
        numbered = all(map(str.isdigit, self._by_folders.distinct))
        self.doubts += [reason] if numbered or self._says_little(file) else []

    def rows(self) -> tuple[list[Fact], list[Row]]:
        """The facts, and the labels that they give. Raises `Question` in place of a guess."""
        facts = roles.as_chosen(self._guessed(), self.options.roles)
        naming = [one for one in facts if one.role == "cultivar"]
        by_rows = any(one.name in self.columns for one in naming)
        if not (by_rows or self.options.cultivar):
            self._vouch_for(naming, facts)
        staged = self.options.stage or any(one.role == "stage" for one in facts)
        for one in (f for f in facts if f.kind == "folder" and f.role == "none" and not staged):
            numbers = {
                photo: value.rpartition(" ")[2].lstrip("0") for photo, value in one.values.items()
            }
            fits = one, replace(one, values=numbers)
            repeated = any(_same(c.values, fit) for c in self.columns.values() for fit in fits)
            if (
                len(one.distinct) > 1
                and not repeated
                and not choice_for(one.name, self.options.roles)
            ):
                self.remarks.notes.append(
                    f"The folders {some(one.distinct)} have no role. Are they stages?"
                )
        by_rows |= self.only_named and bool(self.options.cultivar)
        photos = list(self.places) if by_rows else self.photos
        accounted = {*photos, *(item.name for item in self.remarks.left_out)}
        used = ", ".join(one.name for one in facts if one.role == "sheet")
        for photo in (photo for photo in self.photos if photo not in accounted):
            self.remarks.leave_out(photo, f"no row of {used} names it")
        rows = zip(photos, roles.labelled(photos, facts, self.places), strict=True)
        return facts, [replace(row, file=photo) for photo, row in rows]

    @property
    def _by_folders(self) -> Fact:
        return next((one for one in self.paths if one.role == "cultivar"), Fact(OWN, {}))

    def _says_little(self, sheet: str) -> bool:
        """Whether the one folder may be no cultivar's: it holds the sheet, or is generic."""
        names = self._by_folders.distinct
        wraps = self._by_folders.name == OWN or set(names) <= set(sheet.split("/")[:-1])
        return len(names) < 2 and (wraps or bool(_GENERIC.fullmatch("".join(names))))

    def _is_about_them(self, sheet: Sheet, join: Join) -> bool:
        """An unrelated sheet may match photos that are numbered, or a folder for each cultivar."""
        folders, names = self._by_folders, sheet.column("cultivar")
        agreeing = [one for one in sheet.columns if _same(join.by_photo(one), folders)]
        words = any(roles.could_name_cultivars(c) for c in sheet.columns if c not in agreeing)
        if join.among < len(self.photos) and (names in agreeing or not (names or words)):
            return False  # It is one cultivar's own, and the other photos have none.
        if join.is_sure:
            return True
        if self._lists_the_folders(sheet):
            return names in agreeing
        if join.column in agreeing:  # The folders are its plots, or cultivars that it tells of.
            return bool(names) or (words and all(re.search(r"\d", v) for v in folders.distinct))
        if 2 * len(join.rows) < join.among:
            return False
        numbered = any(PurePosixPath(photo).stem.lstrip("0") in ("", "1") for photo in self.photos)
        if (by_chance := numbered and not self._says_little(sheet.file)) and len(join.rows) > 1:
            self.doubts += [f"“{sheet.name}” may label the photos by their numbers."] * bool(names)
        return not by_chance

    def _lists_the_folders(self, sheet: Sheet) -> bool:
        """Whether the folders' names are cultivars, to the collection or to the sheet."""
        listed = {name_key(v): v for c in sheet.columns if c.role == "cultivar" for v in c.distinct}
        return (
            roles.share_known(self._by_folders.distinct, {**listed, **self.known.cultivars}) >= 0.5
        )

    def _add(self, sheet: Sheet, join: Join) -> None:
        if sheet.fault:
            raise UnicError(sheet.fault)
        if join.rivals and not self.options.cultivar:
            ways = some([join.column.name, *join.rivals])
            text = f"Rows can be joined to these photos in several ways: by {ways}."
            raise Question(text, [*self.paths, *sheet.columns], "--as COLUMN=file, or FACT=plot")
        self.only_named |= join.is_sure and sum(one.role != "none" for one in sheet.columns) > 1
        join = join.without_conflicts(sheet, self.remarks)
        self.doubts += [] if join.rows else [f"“{sheet.name}” has several labels for each plot."]
        joined = {rows[0] for rows in join.rows.values()}
        self.unjoined.append(replace(sheet, rows=[r for r in sheet.rows if r not in joined]))
        self.places |= {p: f"Row {rows[0]} of “{sheet.name}”" for p, rows in join.rows.items()}
        if sheet.column("cultivar") or self.options.cultivar:
            self.remarks.left_out += join.remarks.left_out
        for one in sheet.columns:
            earlier, values = self.columns.get(one.name, Fact("", {})), join.by_photo(one)
            role = earlier.role if one.role == "none" else one.role
            if one is join.column and role in ("none", "file"):
                groups = len({*values.values()}) < len(values) and not sheet.column("plot")
                role = "plot" if groups else "file"
            shared = {photo: value for photo, value in values.items() if photo in earlier.values}
            if role in LABELS and shared and not _same(shared, earlier):
                text = f"Several sheets label these photos, and differ in “{one.name}”."
                raise Question(text, self.sheets, "--as SHEET=none")
            self.columns[one.name] = Fact(one.name, {**values, **earlier.values}, role)

    def _guessed(self) -> list[Fact]:
        """Folders give what the sheets do not, if their names show what they are."""
        columns = self._with_a_cultivar([one for one in self.columns.values() if one.values])
        given, facts = {one.role for one in columns}, list[Fact]()
        for one in self.paths:
            if (
                "cultivar" in given
                and one.kind == "folder"
                and one.role in ("cultivar", "stage", "none")
            ):
                staged = one.name != OWN and roles.are_stages(one.distinct, self.known)
                repeated = any(_same(column.values, one) for column in columns)
                one = replace(one, role="stage" if staged and not repeated else "none")
            said = {p for c in (*columns, *facts) if c.role == one.role != "none" for p in c.values}
            rest = {photo: value for photo, value in one.values.items() if photo not in said}
            facts.append(replace(one, values=rest) if rest else replace(one, role="none"))
        idle = (one for name, one in self.idle.items() if name not in self.columns)
        return [one for one in (*facts, *self.sheets, *columns, *idle) if one.values]

    def _with_a_cultivar(self, columns: list[Fact]) -> list[Fact]:
        """A column of words is a doubt, unless the folders are more like cultivars than it is."""
        folders, rivals = self._by_folders, list(filter(roles.could_name_cultivars, columns))
        if self.options.cultivar or roles.share_known(folders.distinct, self.known.cultivars):
            return columns
        series = len({re.sub(r"\d", "", name) for name in folders.distinct}) < 2
        foreign = not any(roles.headed(one.name) for one in columns)
        rivals = [c for c in rivals if series or foreign or roles.hints_at_cultivars(c, self.known)]
        if rivals and not any(_same(one.values, folders) for one in columns if one.role == "none"):
            self.doubts.append(f"A sheet gives these photos {some(one.name for one in rivals)}.")
        return (
            roles.with_likely_cultivar(columns, self.known)
            if len(folders.distinct) < 2
            else columns
        )

    def _vouch_for(self, naming: list[Fact], facts: list[Fact]) -> None:
        """Ask unless the user has chosen, or nothing speaks against the folders."""
        names = naming[0].distinct if naming and naming[0].kind != "column" else []
        if names and choice_for(naming[0].name, self.options.roles):
            return
        if len(names) < 2 and (words := telling_names(self.photos, "".join(names), self.known)):
            self.doubts.append(f"The files' names group by {some(words)}, which may be cultivars.")
        if not names:
            self.doubts.append(_NO_CULTIVAR)
        known = roles.share_known(names, self.known.cultivars)
        in_plots = any(one.role == "plot" for one in self.paths) and self._by_folders.name == OWN
        if not known and (in_plots or (self.columns and _GENERIC.fullmatch("".join(names)))):
            self.doubts.append(f"{some(names)} seems to be no cultivar's name.")
        if roles.are_years(names) and not known:
            self.doubts.append(f"The folders {some(names)} seem to be years.")
        if self.doubts:
            undecided = [replace(one, role="none") if one in naming else one for one in facts]
            kind = Unlabelled if self.doubts == [_NO_CULTIVAR] else Question
            raise kind(f"{self.doubts[0]} Which fact is the cultivar?", undecided)
        if len(names) == 1 and naming[0].name != "folder 1":
            self.remarks.notes.append(
                f"The folder's name, {some(names)}, is taken as the cultivar."
            )
        elif all(map(looks_like_stage, names)) and not known:
            self.remarks.notes.append(f"The folders {some(names)} are read as cultivars. Are they?")


def _same(values: Mapping[str, str], fact: Fact) -> bool:
    pairs = [(value, fact.values.get(photo, "")) for photo, value in values.items()]
    return bool(pairs) and all(name_key(a) == name_key(b) for a, b in pairs)

"""A reading: all the facts of a source's photos, each with its role."""

import re
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from pathlib import PurePosixPath

from unic.errors import UnicError
from unic.intake.labels import doubts, places, positions, roles
from unic.intake.labels.columns import Sheet
from unic.intake.labels.folders import OWN, telling_names
from unic.intake.labels.headings import headed, heading_of
from unic.intake.labels.matching import Match, match
from unic.intake.labels.offers import Offers
from unic.intake.labels.positions import Leaf, Positions
from unic.intake.labels.roles import choice_for
from unic.intake.questions import WHICH_CULTIVAR, Choice, Question, Unlabelled, choices_of
from unic.intake.records import LABELS, Fact, Known, LeftOut, Options, Remarks, Row
from unic.names import looks_like_stage, name_key, some


def shape_of(sheets: Sequence[Sheet], paths: Sequence[Fact] = ()) -> str:
    """What two imports have in common if one's roles are to hold for the other."""
    if headings := sorted({one.name for sheet in sheets for one in sheet.columns}):
        return "\n".join(headings)
    levels = {f.name: roles.are_stages(f.distinct, Known()) for f in paths if f.kind == "folder"}
    return f"{levels} {any(telling_names(list(one.values), '', Known()) for one in paths[:1])}"


def check_names(sheets: Sequence[Sheet], paths: Sequence[Fact], chosen: Iterable[str]) -> None:
    names = [one.name for one in paths]
    names += [name for sheet in sheets for one in sheet.columns for name in (one.name, sheet.name)]
    pairs = (one.name for sheet in sheets for one in sheet.pairs)
    keys = set(map(name_key, [*names, *pairs, roles.NA]))
    if unknown := [name for name in chosen if name_key(name) not in keys]:
        there = some(dict.fromkeys(names), most=30)
        raise UnicError(f"There is no fact {some(unknown)}. There are: {there}.")


@dataclass
class Reading:
    photos: list[str]
    paths: list[Fact]  # With the roles that they would have if there were no sheet.
    options: Options
    known: Known
    remarks: Remarks
    annotation: str | None = None  # A labelling tool's file, which we cannot read.
    scans: Positions = field(default_factory=Positions)
    disputed: dict[str, list[str]] = field(default_factory=dict)  # Photos, by idle column.
    sheets: list[Fact] = field(default_factory=list)
    columns: dict[str, Fact] = field(default_factory=dict)  # Sheets share those of one heading.
    idle: dict[str, Fact] = field(default_factory=dict)  # Those of sheets that are not used.
    places: dict[str, str] = field(default_factory=dict)  # Each photo's row, in the sheets' order.
    doubts: list[str] = field(default_factory=list)  # Why the folders may not be the cultivars.
    offers: list[Choice] = field(default_factory=list)  # Joins that the user could vouch for.
    unjoined: list[Sheet] = field(default_factory=list)  # The used ones, with the rows left over.
    unmatched: list[LeftOut] = field(default_factory=list)  # Rows that name no photo.
    only_named: bool = False  # Whether a photo needs a row, even if the user gives its cultivar.

    def take(self, sheet: Sheet, pointed_at: bool) -> None:
        """Add a sheet's columns to the facts, if it is about these photos."""
        chosen, choice = self.options.roles, choice_for(sheet.name, self.options.roles)
        told = {choice_for(one.name, chosen) for one in (*sheet.columns, *sheet.pairs)}
        asked_for = pointed_at or choice == "sheet" or bool(told - {None, "none"})
        found = Match()
        if choice != "none":
            paths = roles.as_chosen(self.paths, chosen)
            left_out = [one.name for one in self.remarks.left_out]
            found = match(sheet, self.photos, paths, left_out, chosen="file" in told)
        by_paths = self._paths_are_chosen
        if found.rivals and (by_paths or (not asked_for and self._lists_the_folders(sheet))):
            found = Match()  # The paths give the cultivar, so the sheet can be done without.
        by_chosen_plots = "plot" in chosen.values() and 2 * len(found.best.rows) > found.among
        used = bool(found.best.rows) and (
            asked_for or by_chosen_plots or self._is_about_them(sheet, found)
        )
        headings = {one.name: one.name for one in sheet.columns}
        self.sheets.append(Fact(sheet.name, headings, "sheet" if used else "none", "sheet"))
        if used:
            self._add(sheet, found)
            return
        self.idle |= {one.name: replace(one, role="none") for one in sheet.columns}
        self.remarks.leave_out(sheet.name, "not used as a label sheet")
        if choice != "none":
            self._doubt_unused(sheet, found, asked_for)

    def miss(self, file: str, reason: str) -> None:
        """Hear of a workbook that cannot be opened, or a label sheet with no rows."""
        are_numbers = all(map(str.isdigit, self._by_folders.distinct))
        need_it = doubts.named_by_plots(self.photos, "") and not self._folders_are_known
        if are_numbers or need_it or self._says_little(file):
            self.doubts.append(reason)

    def rows(self) -> tuple[list[Fact], list[Row]]:
        """The facts, and the labels that they give. Raises `Question` in place of a guess."""
        if self.scans.leaves:
            self._turn_to_leaves()
        if not self.photos:  # Every scan is held back.
            return [], []
        chosen = {  # A column of plots that was chosen to join by still gives the plots.
            name: role
            for name, role in self.options.roles.items()
            if (role, headed(name)) != ("file", "plot")
        }
        facts = roles.as_chosen(self._guessed(), chosen)
        if sum(one.role == "sheet" for one in self.sheets) > 1:
            facts = roles.as_chosen(places.with_site(facts), chosen)
        naming = [one for one in facts if one.role == "cultivar"]
        by_rows = any(one.name in self.columns for one in naming)
        if by_rows or self.options.cultivar:
            self.remarks.left_out += self.unmatched
        if by_rows and not self.options.cultivar:
            self._vouch_for_column(naming[-1], facts)
        elif not self.options.cultivar:
            self._vouch_for_paths(naming, facts)
        self._note_idle_folders(facts)
        by_rows |= self.only_named and bool(self.options.cultivar)
        photos = list(self.places) if by_rows else self.photos
        photos = photos if self.options.cultivar else self._undisputed(photos, naming)
        accounted = {*photos, *(item.name for item in self.remarks.left_out)}
        used = ", ".join(one.name for one in facts if one.role == "sheet")
        for photo in (photo for photo in self.photos if photo not in accounted):
            self.remarks.leave_out(photo, f"no row of {used} names it")
        rows = zip(photos, roles.labelled(photos, facts, self.places), strict=True)
        return facts, [_of(photo, row) for photo, row in rows]

    def _turn_to_leaves(self) -> None:
        """From here on, the leaves of a scan with positions stand among the photos."""

        def spread(fact: Fact) -> Fact:
            return replace(fact, values=self.scans.spread(fact.values))

        self.photos = self.scans.among(self.photos)
        self.places = self.scans.spread(self.places)
        self.paths = list(map(spread, self.paths))
        self.columns = {name: spread(one) for name, one in self.columns.items()}

    def _undisputed(self, photos: list[str], naming: list[Fact]) -> list[str]:
        """A column may have become the cultivar only after the rows were compared."""
        disputed = {photo for one in naming for photo in self.disputed.get(one.name, ())}
        for photo in (photo for photo in photos if photo in disputed):
            self.remarks.leave_out(photo, "conflict: its rows give it different cultivars")
        return [photo for photo in photos if photo not in disputed]

    @property
    def _by_folders(self) -> Fact:
        return next((one for one in self.paths if one.role == "cultivar"), Fact(OWN, {}))

    @property
    def _paths_are_chosen(self) -> bool:
        return any(choice_for(one.name, self.options.roles) == "cultivar" for one in self.paths)

    @property
    def _folders_are_known(self) -> bool:
        return bool(roles.share_known(self._by_folders.distinct, self.known.cultivars))

    def _says_little(self, sheet: str) -> bool:
        """Whether the one folder may be no cultivar's: it holds the sheet, or is generic."""
        names = self._by_folders.distinct
        wraps = self._by_folders.name == OWN or set(names) <= set(sheet.split("/")[:-1])
        return len(names) < 2 and (wraps or bool(doubts.GENERIC.fullmatch("".join(names))))

    def _is_about_them(self, sheet: Sheet, found: Match) -> bool:
        """An unrelated sheet may match photos that are numbered, or a folder for each cultivar."""
        folders, names, join = self._by_folders, sheet.column("cultivar"), found.best
        if join.column.role == "cultivar":
            return not self._lists_the_folders(sheet) and 2 * len(join.rows) >= found.among
        agreeing = [one for one in sheet.columns if _same(join.by_photo(one), folders)]
        words = any(roles.could_name_cultivars(c) for c in sheet.columns if c not in agreeing)
        if found.among < len(self.photos) and (names in agreeing or not (names or words)):
            return False  # It is one cultivar's own, and the other photos have none.
        if join.is_sure:
            return True
        if self._lists_the_folders(sheet):
            return names in agreeing
        if join.column in agreeing:  # The folders are its plots, or cultivars that it tells of.
            are_plots = join.rank or all(re.search(r"\d", name) for name in folders.distinct)
            return bool(names or (words and are_plots))
        if 2 * len(join.rows) < found.among:
            return False
        numbered = any(PurePosixPath(photo).stem.lstrip("0") in ("", "1") for photo in self.photos)
        by_chance = numbered and join.by != "folder" and not self._says_little(sheet.file)
        if by_chance and len(join.rows) > 1 and names:
            self.doubts.append(f"“{sheet.name}” may label the photos by their numbers.")
        return not by_chance

    def _lists_the_folders(self, sheet: Sheet) -> bool:
        """Whether the folders' names are cultivars, to the collection or to the sheet."""
        named = (c for c in sheet.columns if "cultivar" in (c.role, headed(c.name)))
        listed = {name_key(value): value for column in named for value in column.distinct}
        names = {**listed, **self.known.cultivars}
        return roles.share_known(self._by_folders.distinct, names) >= 0.5

    def _doubt_unused(self, sheet: Sheet, found: Match, asked_for: bool) -> None:
        names, join = sheet.column("cultivar"), found.best
        missing = [] if join.rows else join.remarks.left_out[:1]
        is_lone = self._says_little(sheet.file) and not self._lists_the_folders(sheet)
        may_join = bool(join.rows or (found.possible and sheet.column("plot")))
        doubt = None if self._folders_are_known else doubts.about_unused(sheet, self._by_folders)
        words = list(filter(roles.could_name_cultivars, sheet.columns))
        hints = any(is_lone or roles.hints_at_cultivars(one, self.known) for one in words)
        has_labels = names or (hints and not self._folders_are_known)
        if asked_for or (has_labels and missing) or (is_lone and (names or may_join)):
            cause = "".join(f" ({one.name}: {one.reason})" for one in missing)
            doubt = f"“{sheet.name}” cannot be joined to the photos{cause}."
        if not doubt:
            return
        self.doubts.append(sheet.fault or doubt)
        possible = [one for one in (join, *found.possible) if one.rows and one.column is not names]
        self.offers += self._offers(sheet).choices(possible)

    def _offers(self, sheet: Sheet) -> Offers:
        return Offers(sheet, self.photos, roles.as_chosen(self.paths, self.options.roles))

    def _add(self, sheet: Sheet, found: Match) -> None:
        if sheet.fault:
            raise UnicError(sheet.fault)
        if found.rivals and not self.options.cultivar:
            raise self._offers(sheet).question([found.best, *found.rivals])
        join = found.best
        self.only_named |= join.is_sure and sum(one.role != "none" for one in sheet.columns) > 1
        sheet = positions.with_role(sheet, join, self.options)
        if by_position := sheet.column("position"):
            join = self.scans.divide(join, by_position, self.remarks)
        is_given = self.options.cultivar or self._paths_are_chosen
        overruled = [one for one in sheet.columns if one.role == "cultivar" and is_given]
        compared = replace(sheet, columns=[one for one in sheet.columns if one not in overruled])
        join = join.without_conflicts(compared, self.remarks)
        if not join.rows and not by_position:
            each = "photo" if join.by == "file" else "plot"
            self.doubts.append(f"“{sheet.name}” has several labels for each {each}.")
        joined = {row for rows in join.rows.values() for row in rows}
        self.unjoined.append(replace(sheet, rows=[r for r in sheet.plot_rows if r not in joined]))
        self.places |= {p: f"Row {rows[0]} of “{sheet.name}”" for p, rows in join.rows.items()}
        self.unmatched += join.remarks.left_out
        for one in (*sheet.columns, *(pair for pair in sheet.pairs if pair is join.column)):
            earlier, values = self.columns.get(one.name, Fact("", {})), join.by_photo(one)
            role = earlier.role if one.role == "none" else one.role
            if one.role == "none":
                self.disputed.setdefault(one.name, []).extend(join.disputed(one))
            if one is join.column and role in ("none", "file"):
                files = {photo.scan if isinstance(photo, Leaf) else photo for photo in values}
                groups = len({*values.values()}) < len(files) or headed(one.name) == "plot"
                role = "plot" if groups and not sheet.column("plot") else "file"
            shared = {photo: value for photo, value in values.items() if photo in earlier.values}
            if role in LABELS and shared and not _same(shared, earlier):
                raise Question(
                    f"Several sheets label these photos, and differ in “{one.name}”.",
                    "Which of them should be left out?",
                    self.sheets,
                    choices_of([used for used in self.sheets if used.role == "sheet"], "none"),
                    flags="--as SHEET=none",
                )
            self.columns[one.name] = Fact(one.name, {**values, **earlier.values}, role, one.kind)

    def _guessed(self) -> list[Fact]:
        """Folders give what the sheets do not, if their names show what they are."""
        columns = self._with_a_cultivar([one for one in self.columns.values() if one.values])
        has_cultivar, facts = any(one.role == "cultivar" for one in columns), list[Fact]()
        for one in self.paths:
            if one.kind == "folder" and one.role in ("cultivar", "stage", "none"):
                repeated = [column for column in columns if doubts.repeats(one, column)]
                if has_cultivar:
                    staged = one.name != OWN and roles.are_stages(one.distinct, self.known)
                    one = replace(one, role="stage" if staged and not repeated else "none")
                elif one.role == "stage" and any(map(doubts.is_no_cultivar, repeated)):
                    one = replace(one, role="none")
            said = {p for c in (*columns, *facts) if c.role == one.role != "none" for p in c.values}
            rest = {photo: value for photo, value in one.values.items() if photo not in said}
            facts.append(replace(one, values=rest) if rest else replace(one, role="none"))
        idle = (one for name, one in self.idle.items() if name not in self.columns)
        return [one for one in (*facts, *self.sheets, *columns, *idle) if one.values]

    def _with_a_cultivar(self, columns: list[Fact]) -> list[Fact]:
        """A column of words is a doubt, unless the folders are more like cultivars than it is."""
        folders = self._by_folders
        repeated = [one for one in columns if doubts.repeats(folders, one)]
        if names := [one for one in repeated if headed(one.name) == "cultivar"]:
            is_usual = (heading_of(c.name).rank == 0 for c in columns if c.role == "cultivar")
            if not any(is_usual):  # Of an accession's name and number, the folders choose.
                return roles.as_chosen(columns, {names[0].name: "cultivar"})
        if self.options.cultivar or self._folders_are_known:
            return columns
        rivals = [c for c in filter(roles.could_name_cultivars, columns) if c not in repeated]
        if other := next(filter(doubts.is_no_cultivar, repeated), None):
            self.doubts.append(f"The folders {some(folders.distinct)} are the “{other.name}”.")
        elif repeated:
            if any(roles.hints_at_cultivars(one, self.known) for one in repeated):
                rivals = []
            has_plots = any(one.role == "plot" for one in columns)
            rivals = [
                c for c in rivals if has_plots and doubts.varies_within(c.values, folders.values)
            ]
        elif not doubts.is_series(folders.distinct) and any(map(_has_usual_heading, columns)):
            rivals = [one for one in rivals if roles.hints_at_cultivars(one, self.known)]
        if rivals:
            self.doubts.append(f"A sheet gives these photos {some(one.name for one in rivals)}.")
        if len(folders.distinct) < 2 or other:
            return roles.with_likely_cultivar(columns, self.known)
        return columns

    def _vouch_for_column(self, column: Fact, facts: list[Fact]) -> None:
        """Ask if its values speak against its heading."""
        folders = self._by_folders
        if choice_for(column.name, self.options.roles) or not folders.values:
            return
        repeated = any(doubts.repeats(folders, one) for one in self.columns.values())
        if not repeated and doubts.may_be_no_names(column, folders, self.known):
            why = f"“{column.name}” holds {some(column.distinct)}, and the folders have names."
            raise Question(why, WHICH_CULTIVAR, facts, choices_of([folders, column], "cultivar"))

    def _vouch_for_paths(self, naming: list[Fact], facts: list[Fact]) -> None:
        """Ask unless the user has chosen, or nothing speaks against the folders."""
        names = naming[0].distinct if naming and naming[0].kind != "column" else []
        if names and choice_for(naming[0].name, self.options.roles):
            return
        known = roles.share_known(names, self.known.cultivars)
        if len(names) < 2 and (words := telling_names(self.photos, "".join(names), self.known)):
            self.doubts.append(f"The files' names group by {some(words)}, which may be cultivars.")
        if roles.are_years(names) and not known:
            self.doubts.append(f"The folders {some(names)} seem to be years.")
        lacking = None if known else self._why_unlabelled(names)
        if self.doubts or lacking:
            undecided = [replace(one, role="none") if one in naming else one for one in facts]
            kind = Question if self.doubts else Unlabelled
            why = self.doubts[0] if self.doubts else str(lacking)
            raise kind(why, WHICH_CULTIVAR, undecided, self._cultivar_choices(undecided))
        if len(names) == 1 and naming[0].name != "folder 1":
            self.remarks.notes.append(
                f"The folder's name, {some(names)}, is taken as the cultivar."
            )
        elif all(map(looks_like_stage, names)) and not known:
            self.remarks.notes.append(f"The folders {some(names)} are read as cultivars. Are they?")

    def _why_unlabelled(self, names: list[str]) -> str | None:
        if not names:
            return "These photos have no cultivar."
        if self.annotation:
            return (
                f"“{self.annotation}” seems to hold these photos' labels, in a form that Unic does "
                "not read. Export them as CSV, or as a folder for each class."
            )
        in_plots = any(one.role == "plot" for one in self.paths) and self._by_folders.name == OWN
        if in_plots or doubts.GENERIC.fullmatch("".join(names)):
            return f"{some(names)} seems to be no cultivar's name."
        if doubts.are_attachments(self.photos, self._by_folders):
            return f"{some(names)} seem to be Field Book's traits, and no sheet lists the plots."
        if len(names) == 1 and doubts.named_by_plots(self.photos, names[0]):
            return (
                f"The photos in {some(names)} seem to be named by plots, and no sheet lists them."
            )
        return None

    def _cultivar_choices(self, facts: list[Fact]) -> list[Choice]:
        """Of the facts that each photo has, those that are likelier to be it come first."""
        free = [
            one
            for one in facts
            if one.kind != "sheet"
            and one.role in (("none",) if one.kind == "column" else ("none", "stage"))
        ]
        free = [one for one in free if one.kind != "column" or one.name in self.columns]
        free.sort(key=lambda one: (one.kind != "column", all(map(str.isdecimal, one.distinct))))
        return [*self.offers, *choices_of(free, "cultivar")]

    def _note_idle_folders(self, facts: list[Fact]) -> None:
        if self.options.stage or any(one.role == "stage" for one in facts):
            return
        for one in facts:
            if one.kind != "folder" or one.role != "none" or len(one.distinct) < 2:
                continue
            repeated = any(doubts.repeats(one, column) for column in self.columns.values())
            are_cultivars = roles.share_known(one.distinct, self.known.cultivars) > 0.5
            if not (repeated or are_cultivars or choice_for(one.name, self.options.roles)):
                note = f"The folders {some(one.distinct)} have no role. Are they stages?"
                self.remarks.notes.append(note)


def _of(photo: str, row: Row) -> Row:
    if isinstance(photo, Leaf):
        return replace(row, file=photo.scan, position=photo.position)
    return replace(row, file=photo)


def _has_usual_heading(column: Fact) -> bool:
    """In another language, any unknown heading may mean the cultivar."""
    heading = heading_of(column.name)
    return bool(heading.meaning) and heading.rank == 0


def _same(values: Mapping[str, str], fact: Fact) -> bool:
    pairs = [(value, fact.values.get(photo, "")) for photo, value in values.items()]
    return bool(pairs) and all(name_key(a) == name_key(b) for a, b in pairs)

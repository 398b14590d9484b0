"""The laptop's side of a walk: the phone's pass, the trials' sheets, the walks and their shots."""

from collections import Counter
from dataclasses import dataclass
from typing import Any

from app.display import words
from app.phone import networks
from app.records.recipes import Recipe
from app.ui.filing import FilingPage
from app.ui.page import Question, action
from app.ui.shots import ShotsPage
from app.ui.site import Uploads
from app.ui.source import ReadingPage
from app.workflows import collections
from app.workflows.walking import deletion, findings, results, sheets, shot_files, shots, walks
from app.workflows.walking.findings import PlotFinding
from app.workflows.walking.walks import Outset, Purpose, Walked
from storage.schema import Shot


@dataclass(frozen=True)
class Card:
    """What is shown of a walk."""

    walked: Walked
    findings: dict[int, PlotFinding]
    standing: results.Standing
    could_join: list[Walked]

    @property
    def counts(self) -> Counter[str]:
        return Counter(found.finding for found in self.findings.values())


@dataclass(frozen=True)
class Selection:
    """A walk's shots, or those of one of its plots."""

    walk: str  # Its uid.
    plot: str | None
    trial: str | None


class WalkingPage(ReadingPage, FilingPage, ShotsPage):
    sheet_added = ""  # What was read of the last one.
    selection: Selection | None = None
    unsaved_walk: int | None = None  # The one whose result so far was last opened.

    def stamp(self) -> object:
        door = self.site.door
        return walks.changes(self.home, self.id), door.given, door.is_open

    def walking(self) -> dict[str, Any]:
        """The values of walks.html."""
        admitted, every = self.site.door.admitted, self.every_walk()
        shown = self.paged("walks", every, 5)
        return {
            "door": self.site.door,
            "admitted": collections.get(self.home, admitted) if admitted else None,
            "networks": networks.every(),
            "sheets": sheets.every(self.home, self.id),
            "walks": shown,
            "cards": [_card(walked, every) for walked in shown.items],
            "every_walk": every,
            "unplaced": shots.unplaced(self.home, self.id),
        }

    @property
    def walk_shown(self) -> Walked | None:
        """The walk whose shots are open."""
        return walks.named(self.home, self.id, self.selection.walk) if self.selection else None

    def shots_shown(self, walked: Walked) -> list[Shot]:
        assert self.selection
        wanted, plots = (self.selection.plot, self.selection.trial), walked.sheet.plots
        return [
            shot
            for place, own in walked.by_plot.items()
            if self.selection.plot is None or (plots[place].name, plots[place].trial) == wanted
            for shot in own
        ]

    def walk_of_result(self) -> int | None:
        assert self.filed
        if not self.filed.id:
            return self.unsaved_walk
        return results.walk_of(self.home, self.id, self.filed.id)

    def take_in_sheet(self) -> None:
        assert isinstance(self.source, dict)
        [(name, file), *_] = self.source.items()
        said = sheets.add(self.home, self.id, name, file, self.options)
        self.forget()
        self.sheet_added = said

    @action
    def connect(self, address: str = "") -> None:
        self.site.door.open(self.id, address)

    @action
    def start_collection(self, name: str) -> None:
        self.check_name(name)
        collection = collections.create(self.home, name, Recipe.make(None, {}))
        self.visit.open("verify", collection)
        self.visit.page.act("connect", {})

    @action
    def withdraw(self) -> str:
        self.site.door.close()
        return "No phone can reach Unic now."

    @action
    def add_sheet(self, files: Uploads) -> None:
        self.begin_with(files)
        self.sheet_added = ""
        self.read_with(self.options)

    @action
    def remove_sheet(self, sheet: int) -> None:
        sheets.remove(self.home, self.id, sheet)
        self.sheet_added = ""

    @action
    def begin_walk(self, sheet: str, purpose: Purpose, stage: str = "") -> None:
        walks.begin(self.home, self.id, Outset(sheet=sheet, purpose=purpose, stage=stage))

    @action
    def join_walk(self, walk: int, to: int) -> None:
        walks.join(self.home, self.id, walk, to)

    @action
    def show_so_far(self, walk: int) -> None:
        self.show(results.so_far(self.home, self.id, walk, self.progress))
        self.unsaved_walk = walk

    @action
    def finish_walk(self, walk: int) -> str:
        said = results.finish(self.home, self.id, walk, self.progress)
        self._show_latest(walk)
        return said

    @action
    def renew_walk(self, walk: int) -> None:
        results.renew(self.home, self.id, walk, self.progress)
        self._show_latest(walk)

    def _show_latest(self, walk: int) -> None:
        if saved := results.standing(walks.get(self.home, self.id, walk)).saved:
            self.open_filed(saved[0].id)

    @action
    def delete_walk(self, walk: int, shown: tuple[int, ...]) -> None:
        deletion.delete_walk(self.home, self.id, walk, shown)

    @action
    def show_shots(self, walk: int, plot: str | None = None, trial: str | None = None) -> None:
        self.selection = Selection(walks.get(self.home, self.id, walk).walk.uid, plot, trial)
        self.starts["shots"] = 0

    @action
    def close_shots(self) -> None:
        walked, self.selection = self.walk_shown, None
        if walked and self.filed and not self.filed.id:
            self.show_so_far(walked.walk.id)

    @action
    def move_agreeing(self, walk: int) -> str | None:
        otherwise = shots.taken_otherwise(self.home, self.id, walk)

        def move() -> str:
            moved = words.count(shots.move_agreeing(self.home, self.id, walk, otherwise), "shot")
            return f"Moved {moved} whose plot and tag are in that walk's sheet."

        if not otherwise:
            return move()
        ways = Counter(otherwise.values())
        notes = [f"{words.count(number, 'shot')} taken {how}." for how, number in ways.items()]
        asked = "Some were taken for another trial, stage or purpose. Move them all the same?"
        self.question = Question(asked, notes, move)
        return None

    @action
    def take_in_shots(self, files: Uploads) -> str:
        return " ".join(
            shot_files.take_in(self.home, self.id, name, file, self.progress)
            for name, file in files.items()
        )


def _card(walked: Walked, every: list[Walked]) -> Card:
    others = [one for one in every if walks.can_join(walked.walk, one.walk)]
    return Card(walked, findings.current(walked), results.standing(walked), others)

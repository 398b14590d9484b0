"""Putting names back as they were, when photos have come since under the names as they are.

Such a photo goes where the name that it came with leads once the names are back. If that name was
only its cultivar's new one, it stays with the cultivar.
"""

from collections import Counter
from dataclasses import dataclass
from functools import cached_property
from typing import Any

from sqlalchemy import select, update

from app.display import words
from app.records import plot_tags
from app.records.corrections import Desk, Entries, put_back
from app.records.names import Names
from app.records.plan import make_plan
from app.records.queries import photos_where, touch
from app.workflows.correcting import curate
from storage.schema import Change, Cultivar, Photo, Stage, TrialSheet
from unic.errors import UnicError
from unic.names import name_key


@dataclass(frozen=True)
class Arrival:
    """A photo that came after the correction, as the undo finds it."""

    photo: Photo
    label: int  # Its cultivar or stage.
    called: str  # The name of that.
    given: str | None  # The name that it came with, if that is known.
    tag: int | None  # For a shot, the id that its plot or walk has.


class FormerNames:
    """Takes back what one correction did to the cultivars' names, or to the stages'."""

    def __init__(self, desk: Desk, table: curate.Table, change: Change) -> None:
        self._desk, self._table, self._change = desk, table, change
        self._names: Names[Any] = desk.cultivars if table is Cultivar else desk.stages
        self._noun = table.__name__.lower()
        self._before: Entries = change.before["rows"][table.__tablename__]
        self._restored = {int(id): values for id, values in self._before.items() if values}
        # As things are before the undo.
        self._parts = {id: self._names.present(id) for id in self._names.rows}  # What each is of.
        self._meanings = {key: self._parts[row.id] for key, row in self._names.by_key.items()}
        self._arrivals = self._find_arrivals()
        self.joins = False

    def restore(self) -> None:
        self._put_rows_back()
        self._settle_what_it_made()
        if self._table is Cultivar:
            self._move_synonyms()
        self._move_photos()
        parted = {whole for id, whole in self._parts.items() if self._has_left(id)}
        self._tell_of_photos(parted)
        if self._table is Cultivar:
            self._tell_of_an_imported_model(parted)

    @cached_property
    def _tagged(self) -> set[int]:
        query = select(TrialSheet.plots).filter_by(collection_id=self._desk.collection)
        return {plot[self._noun] for plots in self._desk.session.scalars(query) for plot in plots}

    def _find_arrivals(self) -> list[Arrival]:
        """A shot goes with its plot, whatever that was called when it was approved."""
        is_ours = Photo.collection_id == self._desk.collection
        came_since = Photo.id > self._change.before["last"]["photos"]
        tags, arrivals = plot_tags.since(self._desk.session, self._change), []
        for photo in photos_where(self._desk.session, is_ours, came_since):
            if label := getattr(photo, f"{self._noun}_id"):
                given = getattr(photo, f"given_{self._noun}")
                tag = tags.get(str(photo.id), {}).get(self._noun)
                if tag and self._parts[tag] != label:  # It was added from a file, otherwise named.
                    tag = None
                arrivals.append(Arrival(photo, label, self._names[label], given, tag))
        return arrivals

    def _put_rows_back(self) -> None:
        names = self._names
        newer = {}  # By the row that gets its name back, the one that has that name now.
        for id, values in self._restored.items():
            if (holder := names.by_key.get(values["key"])) and holder.id not in self._restored:
                newer[id] = holder
        for id in [*self._restored, *(row.id for row in newer.values())]:
            names.release(id)
        for id, values in self._restored.items():
            put_back(names.rows[id], values)
        names.reindex()
        for id, row in newer.items():
            if not row.alias_of:
                self._join(row.id, id)
            row.alias_of = names.present(id)
            if self._table is Cultivar:
                row.given_cultivar = names[id]  # So that it follows that name in a further undo.
            names.retire(row.id)

    def _join(self, newer: int, older: int) -> None:
        """What was made since under a name that was free becomes what the name stood for."""
        desk, names = self._desk, self._names
        kept = names.present(older)
        if curate.is_needed(desk, self._table, newer) or newer in self._tagged:
            self.joins = True
            desk.notes.append(
                f"A new {self._noun} has been called “{names[older]}” since. That name means "
                f"“{names[kept]}” again, so the two become one. This cannot be undone."
            )
        if self._table is Stage:
            for photo in (photos := photos_where(desk.session, Photo.stage_id == newer)):
                photo.stage_id = kept
            touch(desk.session, desk.collection, (photo.task_id for photo in photos))
            desk.session.execute(update(Stage).filter_by(alias_of=newer).values(alias_of=kept))
            return
        try:
            curate.absorb(desk, newer, kept)
        except UnicError as refusal:
            raise UnicError(
                f"Undoing this would make the newer “{names[older]}” part of “{names[kept]}”. "
                f"{refusal}"
            ) from refusal

    def _settle_what_it_made(self) -> None:
        """A synonym goes, unless something has come under it: then it is a cultivar of its own.

        A cultivar or stage stays, since a version may have learned it.
        """
        used = {name_key(one.given) for one in self._arrivals if one.given}
        for id in map(int, self._before):
            row = self._names.rows[id]
            if id in self._restored or not row.alias_of or self._names.is_retired(id):
                continue
            if row.key in used or id in self._tagged:
                row.alias_of = None
                self._desk.notes.append(f"“{row.name}” becomes a {self._noun} of its own.")
            else:
                self._names.release(id)

    def _leads_to(self, given: str | None, label: int) -> int:
        """Where a name leads now, if it led to `label` before the undo."""
        key = name_key(given or "")
        holder = self._names.by_key.get(key)
        if not holder or self._meanings.get(key) != label:
            return self._names.present(label)
        if self._parts[holder.id] == holder.id:  # A rename took it from a row that nothing used.
            return self._names.present(label)
        return self._names.present(holder.id)

    def _move_synonyms(self) -> None:
        for row in self._desk.cultivars.rows.values():
            came_since = row.id > self._change.before["last"]["cultivars"]
            was_one = self._parts[row.id] != row.id
            if came_since and was_one and row.alias_of and row.given_cultivar:
                row.alias_of = self._leads_to(row.given_cultivar, self._parts[row.id])

    def _move_photos(self) -> None:
        tasks = []
        for one in self._arrivals:
            now = self._names.present(one.tag) if one.tag else self._leads_to(one.given, one.label)
            if now != one.label:
                setattr(one.photo, f"{self._noun}_id", now)
                tasks.append(one.photo.task_id)
        touch(self._desk.session, self._desk.collection, tasks)

    def _has_left(self, id: int) -> bool:
        """Whether a row is no longer part of the one that it was part of."""
        return self._names.present(id) != self._names.present(self._parts[id])

    def _tell_of_photos(self, parted: set[int]) -> None:
        told: Counter[tuple[str, str]] = Counter()
        for one in (one for one in self._arrivals if not one.photo.removal_id):
            label = getattr(one.photo, f"{self._noun}_id")
            now, came_as = self._names[label], f"as “{one.given or one.called}”"
            if label != one.label:
                told["moves", f"{came_as} from “{one.called}” to “{now}”."] += 1
            elif label in parted and not (one.given or one.tag):
                told["leaves", f"with “{now}”. What name each came with is not on record."] += 1
            elif label in parted or now != one.called:
                told["leaves", f"{came_as} with “{now}”."] += 1
        self._desk.notes += [
            f"This {verb} {words.count(number, 'photo')} that came since {how}"
            for (verb, how), number in told.items()
        ]

    def _tell_of_an_imported_model(self, parted: set[int]) -> None:
        base = make_plan(self._desk.session, self._desk.collection).base
        if not base or base.created < self._change.created:
            return
        for id in sorted(parted & base.cultivars.keys()):
            self._desk.notes.append(
                f"The model that was imported since keeps its “{self._names[id]}”. If it came "
                "under another name, import the model again."
            )

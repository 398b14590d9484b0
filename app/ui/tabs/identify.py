"""Identify: photos in, answers and their evidence out."""

from collections.abc import Mapping, Sequence
from functools import partial
from pathlib import Path, PurePath
from typing import Any, Literal

import unic
from app import errors
from app.display import tables
from app.records.recipes import Recipe
from app.ui.filing import FilingPage
from app.ui.outlining import OutlinePage
from app.ui.page import action
from app.ui.sequel import Sequel
from app.ui.site import Uploads
from app.workflows import browse, collections
from app.workflows.answering import history, identify
from app.workflows.answering.identify import Evidence, Identifications, Identified
from app.workflows.teaching import sample
from unic.files.photos import is_clutter
from unic.names import natural_key
from unic.outlines import Outlines

ROWS, REMEMBERED = 25, 240
Column = Literal["photo", "verdict", "cultivar", "probability"]
Files = Sequence[tuple[str, Path]]


class Identify(OutlinePage, FilingPage):
    needs = "model"
    kinds = ("explanation",)
    files: Files = ()
    among: tuple[int, ...] = ()
    one_plant = False  # Whether the photos that come next are.
    combined = False  # Whether those that are shown are.
    each_leaf = False
    scale = ""
    found: Identifications | None = None
    where: Mapping[str, str] = {}
    picture: bytes | None = None  # The chosen photo, outlined.
    evidence: Sequel[Evidence] | None = None
    chosen = 0
    order: tuple[Column, bool] = ("photo", False)  # And whether it is reversed.
    with_history = False

    def stamp(self) -> object:
        return self.evidence and self.evidence.is_done

    def follow_up(self) -> None:
        if self.evidence:
            self.evidence.start()

    def content(self) -> dict[str, Any]:
        generated = collections.get(self.home, self.id).generated
        past = history.recent(self.home, self.id, REMEMBERED) if self.with_history else []
        return {
            "names": browse.names(self.home, self.id),
            "learned": browse.learned_names(self.home, self.id),
            "among": identify.listed_now(self.home, self.id, self.among),
            "traits": browse.catalogue(self.home, self.id).choices,
            **self._evidence(),
            "samples": sample.kept_aside(self.home, self.id) if generated else [],
            "rows": self.paged("rows", self._sorted(), ROWS),
            "past": self.paged("past", past, 8),
            "thumbnail": partial(history.thumbnail, self.home),
        }

    def _evidence(self) -> dict[str, Any]:
        """The groups of leaves, or why there are none. With neither, they are on their way."""
        if not (self.evidence and self.evidence.is_done):
            return {"groups": [], "failure": ""}
        try:
            found = self.evidence.result()
        except Exception as error:  # The answer still stands.
            return {"groups": [], "failure": errors.explain(error)}
        return {"groups": [("Yours", found.own), *found.references.items()], "failure": ""}

    @property
    def recipe(self) -> Recipe:
        """That of the version that answers, which a change of settings does not touch."""
        plan = browse.plan(self.home, self.id)
        return Recipe(**plan.active.recipe) if plan.active else plan.recipe

    def shown_photo(self, photo: int) -> unic.Photo:
        assert self.found
        return self.found.each[photo].photo

    def keep_outlines(self, photo: int, chosen: Outlines | None) -> None:
        assert self.found
        self.found = identify.outline(self.home, self.id, self.found, photo, chosen)
        self.choose(photo)

    def _sorted(self) -> list[tuple[int, Identified]]:
        keys: dict[str, Any] = {
            "photo": lambda one: natural_key(one.name),
            "verdict": lambda one: one.answer.verdict,
            "cultivar": lambda one: natural_key(one.answer.cultivar or ""),
            "probability": lambda one: one.answer.probability or 0,
        }
        column, reverse = self.order
        rows = enumerate(self.found.each if self.found else [])
        return sorted(rows, key=lambda row: keys[column](row[1]), reverse=reverse)

    @action
    def identify(
        self,
        files: Uploads | None = None,
        sample_leaf: int | None = None,
        one_plant: bool = False,
        combine: bool = False,
        each_leaf: bool = False,
        among: tuple[str, ...] = (),
        listed: str = "",
        scale: str = "",
        traits: tuple[str, ...] = (),
        seen: tuple[str, ...] = (),
    ) -> None:
        """New photos replace the last ones, or join them while all are from one plant.

        Photos that were answered one by one are taken for one plant only on `combine`.
        """
        new = [one for one in (files or {}).items() if not is_clutter(PurePath(one[0]))]
        if sample_leaf is not None:
            new = [sample.kept_aside(self.home, self.id)[sample_leaf]]
        has_new, goes_on = bool(files or new), one_plant and self.combined
        earlier = self.found if goes_on or not has_new else None
        combined = one_plant if has_new else goes_on or combine
        every = _joined(self.files if earlier else (), new)
        among = (*among, *filter(str.strip, listed.splitlines()))
        where = {trait: state for trait, state in zip(traits, seen, strict=True) if state}
        self.found = identify.identify(
            self.home,
            self.id,
            every,
            among,
            one_plant=combined,
            keep=True,
            progress=self.progress,
            scale=scale,
            again=earlier.entries if earlier else None,
            where=where,
            each_leaf=each_leaf,
        )
        self.files, self.scale = every, scale
        self.one_plant, self.combined = one_plant or combine, combined
        self.where, self.each_leaf = self.found.where, each_leaf
        self.among, self.starts = tuple(self.found.among), {}
        self.choose(len(self.found.each) - 1 if earlier and new else 0)

    @action
    def next_plant(self) -> None:
        self.found = self.filed = None
        self.where = {}

    @action
    def choose(self, row: int) -> None:
        assert self.found
        one, self.chosen, self.filed = self.found.each[row], row, None
        if self.evidence:
            self.evidence.cancel()
        self.picture = identify.outlined(one)
        self.evidence = Sequel(partial(self._gather, one)) if self.picture else None

    def _gather(self, one: Identified) -> Evidence:
        self.outliner.expect_tap(one.photo)
        return identify.evidence(self.home, self.id, one.photo, one.answer)

    @action
    def why(self) -> None:
        from app.workflows.inspecting.explanations import explain

        assert self.found
        self.filed = explain(self.home, self.id, self.found.each[self.chosen], self.progress)

    @action
    def sort(self, by: Column) -> None:
        self.order, self.starts = (by, self.order == (by, False)), {}

    @action
    def export(self, kind: Literal["xlsx", "csv"]) -> Path:
        assert self.found
        tables.write([self.found.table()], file := self.new_export(f"identifications.{kind}"))
        return file

    @action
    def file_as(self, entry: int, cultivar: str, stage: str = "") -> None:
        self.propose(history.file_as, entry, cultivar, stage)

    @action
    def toggle_history(self) -> None:
        self.with_history = not self.with_history

    @action
    def clear_history(self) -> None:
        history.clear(self.home, self.id)
        self.found = None


def _joined(earlier: Files, new: Files) -> Files:
    """A camera may give every shot the same name."""
    joined, paths = dict(earlier), {path for _, path in earlier}
    for name, path in new:
        if path not in paths:
            joined[f"{name} ({len(joined) + 1})" if name in joined else name] = path
    return list(joined.items())

"""Advanced: versions, methods and settings, sharing, and backups."""

from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass
from datetime import date
from pathlib import Path
from typing import Any

from app.display import listings, words
from app.records.plan import Plan
from app.records.recipes import Recipe
from app.ui.comparing import ComparingPage
from app.ui.page import Question, action
from app.ui.recipe_form import settings_of
from app.ui.site import Uploads
from app.workflows import browse, collections
from app.workflows.inspecting import studies
from app.workflows.keeping import (
    backup,
    doctor,
    model_merge,
    networks,
    restoration,
    share,
    versions,
)
from app.workflows.keeping.share import Packing
from app.workflows.reporting.comparison import last_comparison
from app.workflows.teaching.preview import NO_COLLECTION
from unic.errors import Cancelled, UnicError

CHANGED_SINCE = "You have changed the form, so nothing is done yet. Look again, and confirm."


@dataclass(frozen=True)
class Rebuild:
    recipe: Recipe
    values: dict[str, object]
    seconds: float


@dataclass(frozen=True)
class Push:
    repository: str
    packing: Packing
    public: bool
    files: dict[str, int]


class Advanced(ComparingPage):
    """A rebuild, a push and a merge are each shown first, and carried out once confirmed."""

    needs = None
    rebuild: Rebuild | None = None
    push: Push | None = None
    merge: model_merge.Merge | None = None
    checks: list[doctor.Check] | None = None
    on_the_hub: list[list[str]] | None = None  # The Hub is asked only when the visitor says so.

    @property
    def awaits_a_yes(self) -> bool:
        return bool(self.question or self.rebuild or self.push or self.merge)

    def content(self) -> dict[str, Any]:
        plan = browse.plan(self.home, self.id) if self.id else None
        return {
            "versions": versions.every(self.home, self.id),
            "accuracy": versions.accuracy,
            "recipe_of": versions.recipe_of,
            "set_aside": versions.set_aside(self.home, self.id),
            "methods": self._offers(plan) if plan else [],
            "upgrade": self._upgrade(plan) if plan and plan.upgrade else None,
            "comparing": studies.latest(self.home, self.id, "compare"),
            "comparison": last_comparison(self.home, self.id),
            "traits": browse.catalogue(self.home, self.id).headings if self.id else [],
            "crop": share.crop_of(self.home, self.id) if self.id else "",
            "listings": listings,
            "disclosed": share.DISCLOSED,
        }

    def _offers(self, plan: Plan) -> list[collections.Offer]:
        photos = collections.photos_to_learn(self.home, self.id, plan)
        return collections.offers(plan.recipe, photos)

    def _upgrade(self, plan: Plan) -> str:
        _, seconds = collections.propose(self.home, self.id, None, plan.upgrade)
        return f"{words.UPGRADE} It takes about {words.duration(seconds or 0)}."

    @action
    def upgrade(self) -> None:
        collections.configure(self.home, self.id, None, browse.plan(self.home, self.id).upgrade)
        self.train()

    @action
    def activate(self, version: str) -> str | None:
        def activate() -> str:
            versions.activate(self.home, self.id, version)
            return f"{version} is active."

        if warning := versions.warning(self.home, self.id, version):
            self.question = Question(f"Make {version} active?", [warning], activate)
            return None
        return activate()

    @action
    def pin(self, version: str, pinned: bool) -> None:
        versions.pin(self.home, self.id, version, pinned)

    @action
    def estimate(
        self, method: str, quality: str, find_leaves: bool = False, more: str = ""
    ) -> str | None:
        values = settings_of(quality, find_leaves, more)
        recipe, seconds = collections.propose(self.home, self.id, method, values)
        self.rebuild = None if seconds is None else Rebuild(recipe, values, seconds)
        return None if self.rebuild else "These are the present settings."

    @action
    def confirm_rebuild(
        self, method: str, quality: str, find_leaves: bool = False, more: str = ""
    ) -> str | None:
        shown = self.rebuild
        said = self.estimate(method, quality, find_leaves, more)
        if not (shown and self.rebuild and self.rebuild.recipe == shown.recipe):
            return said or CHANGED_SINCE
        collections.configure(self.home, self.id, method, self.rebuild.values)
        self.rebuild = None
        self.train()
        return None

    @action
    def export(
        self,
        version: str,
        thumbnails: bool = False,
        backbone: bool = False,
        traits: tuple[str, ...] = (),
    ) -> Path:
        file = self.new_export(f"model-{int(version.removeprefix('v'))}.unic")
        share.export(self.home, self.id, file, Packing(version, thumbnails, backbone, traits))
        return file

    @action
    def prepare_push(
        self,
        repository: str,
        version: str,
        thumbnails: bool = False,
        backbone: bool = False,
        public: bool = False,
        crop: str = "",
        traits: tuple[str, ...] = (),
    ) -> None:
        if not repository.strip():
            raise UnicError("Name the repository first, as OWNER/NAME.")
        packing = Packing(version, thumbnails, backbone, traits, crop.strip())
        files = share.outgoing(self.home, self.id, packing)
        self.push = Push(repository.strip(), packing, public, files)

    @action
    def confirm_push(
        self,
        repository: str,
        version: str,
        thumbnails: bool = False,
        backbone: bool = False,
        public: bool = False,
        crop: str = "",
        traits: tuple[str, ...] = (),
    ) -> str:
        push, packing = self.push, Packing(version, thumbnails, backbone, traits, crop.strip())
        typed = repository.strip(), packing, public
        if not push or typed != (push.repository, push.packing, push.public):
            self.prepare_push(repository, version, thumbnails, backbone, public, crop, traits)
            return CHANGED_SINCE
        address = share.push(self.home, self.id, push.repository, push.packing, not push.public)
        self.push = None
        return f"Published at {address}"

    @action
    def list_published(self) -> None:
        self.on_the_hub = list(map(listings.row, share.published()))

    @action
    def bring_in(
        self, how: str = "new", name: str = "", address: str = "", files: Uploads | None = None
    ) -> str | None:
        if not files and not address.strip():
            raise UnicError("Name the model to pull first, as OWNER/NAME.")
        source = next(iter(files.values())) if files else share.on_the_hub(address)
        if how == "merge":
            self.merge = model_merge.prepare(self.home, self.id, source, self.progress)
            return None
        if how == "replace":
            name = collections.get(self.home, self.id).name
        elif collections.find(self.home, name := name.strip() or Path(source).stem):
            raise UnicError(f"There is already a collection called “{name}”. Give another name.")
        else:
            self.check_name(name)

        def bring(warn: Callable[[str], None] = lambda agreed: None) -> str:
            self.visit.open(
                "advanced", share.bring_in(self.home, name, source, self.progress, warn)
            )
            return f"The model is now active in “{name}”."

        def ask(warning: str) -> None:
            self.question = Question("Replace this collection’s model?", [warning], bring)
            raise Cancelled

        with suppress(Cancelled):
            return bring(ask)
        return None

    @action
    def confirm_merge(self) -> str:
        assert self.merge
        version, self.merge = model_merge.carry_out(self.home, self.id, self.merge), None
        return f"{version.name} is active, and knows {len(version.cultivars):,} cultivars."

    @action
    def decline(self) -> None:
        super().decline()
        self.rebuild = self.push = self.merge = None

    @action
    def back_up(self) -> Path:
        file = self.site.new_export(f"unic-backup-{date.today()}.zip")
        backup.backup(self.home, file, self.progress)
        return file

    @action
    def restore(self, files: Uploads) -> str:
        outcome = restoration.restore(self.home, next(iter(files.values())), self.progress)
        restored = collections.every(self.home)
        self.visit.open("advanced", restored[-1].id if restored else NO_COLLECTION, afresh=True)
        return str(outcome)

    @action
    def examine(self) -> None:
        self.checks = doctor.examine(self.home, self.progress)

    @action
    def mend(self) -> str:
        outcome = doctor.mend(self.home, self.progress)
        self.examine()
        return outcome

    @action
    def fetch_networks(self) -> str:
        return networks.fetch(self.home, self.progress)

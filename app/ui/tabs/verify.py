"""Verify: is each plant what its tag says, is a lot pure, and what do its leaves measure?"""

from typing import Any, Literal

from app.records.plan import Plan
from app.ui.page import Stay, action
from app.ui.site import Uploads
from app.ui.source import SourcePage
from app.ui.walking import WalkingPage
from app.workflows import browse, saved_results
from app.workflows.answering import verify
from unic.files.staging import scratch
from unic.intake import Intake, Options

Purpose = Literal["verification", "purity", "measurements", "walk"]


class Verify(SourcePage, WalkingPage):
    needs = "model"
    kinds = ("verification", "purity", "measurements")
    standard = ("1", "95")  # Per cent, as typed.

    def __init__(self, visit: Stay) -> None:
        super().__init__(visit)
        self.purpose: Purpose = "walk" if self.site.door.admitted == self.id else "verification"

    def has_what_it_needs(self, plan: Plan | None) -> bool:
        """A new station collects its first photos with the phone. Measuring takes no model."""
        if self.purpose == "measurements":
            return plan is not None
        return self.purpose == "walk" or super().has_what_it_needs(plan)

    def content(self) -> dict[str, Any]:
        if self.purpose == "walk":
            return self.walking()
        return {"names": browse.names(self.home, self.id)}

    def take_in(self) -> None:
        return self.take_in_sheet() if self.purpose == "walk" else super().take_in()

    def intake(self, *given: Any) -> Intake:
        from app.workflows.inspecting import leaf_measurements, purity

        if self.purpose == "measurements":
            return leaf_measurements.read(self.home, self.id, *given)
        if self.purpose == "purity":
            purity.standard_of(*self.standard)  # A mistake in it is told before the long reading.
        return super().intake(*given)

    def received(self, found: Intake) -> None:
        self.filed = None
        self.show(self._judged(found))
        super().received(found)

    def _judged(self, found: Intake) -> saved_results.Filed:
        from app.workflows.inspecting import leaf_measurements, purity

        given = self.home, self.id, found
        if self.purpose == "purity":
            return purity.judge_lots(*given, purity.standard_of(*self.standard), self.progress)
        judge = leaf_measurements.of_source if self.purpose == "measurements" else verify.verify
        return judge(*given, self.progress)

    @action
    def ask(self, purpose: Purpose) -> None:
        if (self.purpose == "walk") != (purpose == "walk"):  # A sheet is no source of photos.
            self.forget()
        self.purpose = purpose

    @action
    def connect(self, address: str = "") -> None:
        super().connect(address)
        self.ask("walk")

    @action
    def note_standard(self, population: str, acceptance: str) -> None:
        self.standard = population, acceptance

    @action
    def add_leaves(self, lot: str, plant: str, files: Uploads) -> None:
        from app.workflows.inspecting import lot_updates

        assert self.filed
        earlier = lot_updates.reopen(self.home, self.id, self.filed.id)
        with scratch() as folder:
            found = lot_updates.read(self.home, self.id, earlier, plant, files, folder, Options())
            updated = lot_updates.add_leaves(self.home, self.id, earlier, found, plant, lot)
        self.forget()  # The source that was read lacks these leaves.
        self.filed = updated

    @action
    def close_filed(self) -> None:
        super().close_filed()
        if self.found:  # Else it was a saved one, and what is typed is for photos to come.
            self.forget()

"""Verify: is each plant what its tag says, is a lot pure, and what do its leaves measure?"""

from typing import Any, Literal

from app.ui.filing import FilingPage
from app.ui.page import action
from app.ui.source import SourcePage
from app.workflows import browse, filing, verify
from unic.intake import Intake

Purpose = Literal["verification", "purity", "measurements"]


class Verify(SourcePage, FilingPage):
    needs = "model"
    kinds = ("verification", "purity", "measurements")
    purpose: Purpose = "verification"
    standard = ("1", "95")  # Per cent, as typed.

    def content(self) -> dict[str, Any]:
        return {"names": browse.names(self.home, self.id)}

    def intake(self, *given: Any) -> Intake:
        from app.workflows import measuring

        measures = self.purpose == "measurements"
        return measuring.read(self.home, self.id, *given) if measures else super().intake(*given)

    def received(self, found: Intake) -> None:
        self.filed = None
        self.show(self._judged(found))
        super().received(found)

    def _judged(self, found: Intake) -> filing.Filed:
        from app.workflows import measuring, purity

        given = self.home, self.id, found
        if self.purpose == "purity":
            return purity.judge_lots(*given, purity.standard_of(*self.standard), self.progress)
        judge = measuring.of_source if self.purpose == "measurements" else verify.verify
        return judge(*given, self.progress)

    @action
    def ask(self, purpose: Purpose) -> None:
        self.purpose = purpose

    @action
    def set_standard(self, population: str, acceptance: str) -> None:
        from app.workflows import purity

        purity.standard_of(population, acceptance)
        self.standard = population, acceptance

    @action
    def close_filed(self) -> None:
        super().close_filed()
        self.forget()

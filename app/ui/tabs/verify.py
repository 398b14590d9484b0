"""Verify: is each plant what its tag says?"""

from functools import partial
from pathlib import Path
from typing import Any, Literal

from app.display import tables
from app.records.serving import active_model
from app.ui.page import action
from app.ui.source import SourcePage
from app.workflows import browse, verify
from app.workflows.verify import Verification
from unic.intake import Intake


class Verify(SourcePage):
    needs = "model"
    verification: Verification

    def received(self, found: Intake) -> None:
        self.verification = verify.verify(self.home, self.id, found, self.progress)
        super().received(found)

    def content(self) -> dict[str, Any]:
        names = {"names": browse.names(self.home, self.id)}
        if not self.found:
            return names
        return names | {
            "plants": self.paged("plants", self.verification.plants, 10),
            "left_out": self.paged("left_out", self.verification.left_out, 20),
            "evidence": partial(verify.evidence, active_model(self.home, self.id)),
        }

    @action
    def export(self, kind: Literal["xlsx", "csv"]) -> Path:
        file = self.site.new_export(f"verification.{kind}")
        tables.write([self.verification.table()], file)
        return file

"""FACET's settings. The comments give the paper's symbols."""

from dataclasses import dataclass
from typing import Literal

from unic.learners.tuning import TuningSettings
from unic.settings import between


@dataclass(frozen=True)
class FacetSettings(TuningSettings):
    routing: Literal["statistics", "entropy", "oracle"] = "statistics"
    width: int = between(1, 4096, default=64)  # r
    rank: int = between(1, 256, default=8)  # k
    contexts: int = between(1, 10_000, default=200)  # K_max; the table grows by this much
    conditioning: bool = True  # Off, M_c is the identity: a plain adapter.
    context_noise: float = between(0, 10, default=0.3)
    consistency: float = between(0, 1000, default=2.0)  # λ_con
    ensemble: bool = True  # With the zero-context pass, which is the frozen backbone.
    alignment_epochs: int = between(0, 1000, default=30)

    usual_rates = 0.02, 0.02

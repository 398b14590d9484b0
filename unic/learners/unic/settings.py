"""Unic's settings. The comments give the paper's symbols."""

from dataclasses import dataclass
from typing import Literal

from unic.learners.tuning import TuningSettings
from unic.settings import between


@dataclass(frozen=True)
class UnicSettings(TuningSettings):
    routing: Literal["statistics", "keys", "none"] = "statistics"  # "none" is Unic-H
    prompted_blocks: int = between(1, 64, default=5)  # M
    prompts: int = between(1, 256, default=20)  # L
    prompt_length: int = between(1, 256, default=1)  # N
    deep_keys: bool = True
    share_prompts: bool = True  # Off, an HC task takes new prompts like a VC task: Unic-V.
    adaptation: Literal["aca", "apa", "aja", "none"] = "aca"
    vc_weight: float = between(0, 10, default=0.5)  # λv
    hc_weight: float = between(0, 10, default=0.3)  # λh
    match_weight: float = between(0, 10, default=0.5)  # β
    momentum: float | None = between(0, 1, default=None)  # μ; by default μ^steps = e^-0.5
    head_learning_rate: float = between(0, 1e30, default=0.001)

    usual_rates = 0.05, 0.03

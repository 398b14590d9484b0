"""The methods as people choose them: each learner in our form, and in its paper's.

The summaries give what docs/benchmarks.md measures under "Methods compared".
"""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any

from unic.errors import UnicError
from unic.learners import LEARNERS, learner_class


@dataclass(frozen=True)
class Form:
    name: str  # What `--method` takes.
    learner: str
    title: str
    summary: str
    settings: Mapping[str, str] = field(default_factory=dict)  # Those that make it this form.

    def is_met_by(self, settings: Mapping[str, Any]) -> bool:
        return all(str(settings.get(key)).lower() == value for key, value in self.settings.items())


_HYBRID = {"routing": "statistics", "head": "statistics"}
_OURS = (
    Form(
        name="instant",
        learner="instant",
        title="Instant",
        summary="Looks at each photo once and never forgets. Nothing clearly beat it in our tests.",
    ),
    Form(
        name="unic",
        learner="unic",
        title="Unic, our hybrid",
        summary="Instant, with the Unic paper's prompts tuned on top. In our tests it was level "
        "with Instant, and took longer.",
        settings=_HYBRID,
    ),
    Form(
        name="unic-paper",
        learner="unic",
        title="Unic, the paper's form",
        summary="Keys choose the prompts, and a trained classifier names the leaf. In a short "
        "run on passiflora, at our own rates, it was 70% right, where Instant was 92%.",
        settings={"routing": "keys", "head": "linear"},
    ),
    Form(
        name="facet",
        learner="facet",
        title="FACET, our hybrid",
        summary="Instant, with the FACET paper's adapter tuned on top. It takes longer than "
        "Instant, and we have measured no gain.",
        settings=_HYBRID,
    ),
    Form(
        name="facet-paper",
        learner="facet",
        title="FACET, the paper's form",
        summary="One adapter serves all tasks, and a trained classifier names the leaf. In a short "
        "run on passiflora, at our own rates, it was 86% right, where Instant was 92%.",
        settings={"routing": "entropy", "head": "linear"},
    ),
)


def every() -> dict[str, Form]:
    """By name. A learner that is not described above speaks for itself."""
    forms = {form.name: form for form in _OURS}
    for name in (name for name in LEARNERS if name not in forms):
        learner = learner_class(name)
        forms[name] = Form(name, name, learner.title or name, learner.summary)
    return forms


def named(name: str) -> Form:
    if not (form := every().get(name)):
        raise UnicError(f"There is no method {name!r}. There are: {', '.join(every())}.")
    return form


def of(learner: str, settings: Mapping[str, Any]) -> Form:
    """The form that a learner has with these settings; its usual one if they make none."""
    own = (form for form in every().values() if form.learner == learner)
    return next((form for form in own if form.is_met_by(settings)), None) or named(learner)


def title(name: str) -> str:
    """A record may name a learner that is no longer registered."""
    form = every().get(name)
    return form.title if form else name

"""HTML from the templates. Jinja escapes every value, so that users' text stays text."""

from base64 import b64encode
from pathlib import Path
from typing import Any

from jinja2 import Environment, FileSystemLoader, StrictUndefined
from markupsafe import Markup

from app.display import answers, drawings, words
from app.display.side_by_side import side_by_side
from unic.charts import line_chart
from unic.learners import forms
from unic.names import some


class Templates:
    """Those in `folders`, and the ones that pages and saved files share."""

    def __init__(self, *folders: Path) -> None:
        self._environment = Environment(
            loader=FileSystemLoader([*folders, Path(__file__).with_name("templates")]),
            autoescape=True,
            undefined=StrictUndefined,
            trim_blocks=True,
            lstrip_blocks=True,
        )
        self._environment.filters |= _FILTERS
        self._environment.globals |= {"chart": _chart, "badges": answers.BADGES}
        self._environment.globals |= {"tree": drawings.tree, "overlay": drawings.overlay}

    def render(self, template: str, /, **values: Any) -> str:
        return self._environment.get_template(f"{template}.html").render(**values)


def _chart(*given: Any, **named: Any) -> Markup:
    return Markup(line_chart(*given, **named))  # It escapes its text.


def _inline(jpeg: bytes | None) -> str:
    """Pictures travel inside the page, so no photo needs an address of its own."""
    return f"data:image/jpeg;base64,{b64encode(jpeg or b'').decode()}"


_FILTERS: dict[str, Any] = {
    "inline": _inline,
    "side_by_side": side_by_side,
    "time": words.local_time,
    "some": some,
    "method_title": forms.title,
    "of": words.count,
    "duration": words.duration,
    "size": words.size,
    "percent": words.percent,
    "chance": words.chance,
    "figure": words.figure,
    "qr_code": drawings.qr_code,
    "kind": answers.kind,
    "lead": answers.lead,
    "shortlisted": answers.shortlisted,
    "shortlist_heading": answers.shortlist_heading,
    "apart": answers.apart,
    "next_step": answers.next_step,
    "naming": answers.naming,
    "certainty": answers.certainty,
}

"""HTML from the templates. Jinja escapes every value, so that users' text stays text."""

from base64 import b64encode
from datetime import UTC, datetime
from typing import Any

from jinja2 import Environment, PackageLoader, StrictUndefined
from markupsafe import Markup

from app import words
from app.home import Home
from app.workflows.report import LISTED
from unic.names import some
from unic.plots import line_chart


def render(template: str, home: Home, /, **values: Any) -> str:
    return _templates.get_template(f"{template}.html").render(home=home, **values)


def _inline(jpeg: bytes | None) -> str:
    """Pictures travel inside the page, so no photo needs an address of its own."""
    return f"data:image/jpeg;base64,{b64encode(jpeg or b'').decode()}"


def _local_time(utc: datetime) -> str:
    return f"{utc.replace(tzinfo=UTC).astimezone():%Y-%m-%d %H:%M}"


_templates = Environment(
    loader=PackageLoader("app"),
    autoescape=True,
    undefined=StrictUndefined,
    trim_blocks=True,
    lstrip_blocks=True,
)
_templates.filters |= {
    "inline": _inline,
    "time": _local_time,
    "some": some,
    "of": words.count,
    "duration": words.duration,
    "size": words.size,
    "percent": words.percent,
    "chance": words.chance,
}
_templates.globals |= {
    "chart": lambda *given, **named: Markup(line_chart(*given, **named)),  # It escapes its text.
    "LISTED": LISTED,
}

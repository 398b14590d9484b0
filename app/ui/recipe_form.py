"""The fields of the form for a collection's settings."""

from unic.settings import assignments


def settings_of(quality: str, find_leaves: bool, more: str) -> dict[str, object]:
    """`more` has one KEY=VALUE to a line."""
    typed = assignments(list(filter(str.strip, more.splitlines())))
    return {"quality": quality, "find_leaves": find_leaves, **typed}

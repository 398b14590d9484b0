"""Refusing a flag that would have no effect, before its verb does anything."""

from collections import Counter
from typing import Any

from typer.core import TyperGroup

from unic.errors import UnicError

NEEDS = {
    "collections": {"--collection": "--rename"},
    "measure": dict.fromkeys(["--cultivar", "--scale", "--as", "--encoding"], "PATH"),
    "names": {"--stage": "--remove"},
    "purity": {"--plant": "--add-to"},
    "results": dict.fromkeys(["--delete", "--out"], "NUMBER"),
    "same": {"--separate": "NAMES"},
}
"""By verb: a flag, and the flag or argument without which it means nothing."""

OVERRIDES = {
    "purity": {"--add-to": ["--standard", "--acceptance", "--stage", "--each-leaf"]},
    "results": {"--delete": ["--json", "--out"]},
    "traits": {"--field": ["--no-field"]},
    "undo": {"--list": ["--dry-run"]},
}
"""By verb: a flag, and those that mean nothing beside it."""


class CheckedVerbs(TyperGroup):
    def resolve_command(self, ctx: Any, args: list[str]) -> Any:
        name, verb, words = super().resolve_command(ctx, args)
        if name and verb and not isinstance(verb, TyperGroup):
            # Parsing uses up the list that it is given.
            with verb.make_context(name, list(words), parent=ctx) as call:
                _refuse_repeats(call, list(words))
                _refuse_idle_flags(name, given(call))
        return name, verb, words


def given(call: Any) -> set[str]:
    """The flags and arguments on the command line, whatever their values."""
    return {
        label(parameter)
        for parameter in call.command.params
        if call.get_parameter_source(parameter.name).name == "COMMANDLINE"
    }


def label(parameter: Any) -> str:
    """Such as `--out` for a flag, and `PATH` for an argument."""
    return parameter.opts[0] if _is_flag(parameter) else parameter.name.upper()


def _is_flag(parameter: Any) -> bool:
    return parameter.param_type_name == "option"


def _refuse_repeats(call: Any, words: list[str]) -> None:
    """Of several values, the parser would keep only the last."""
    _, _, in_order = call.command.make_parser(call).parse_args(words)
    for flag, times in Counter(filter(_is_flag, in_order)).items():
        if times > 1 and not (flag.multiple or flag.is_flag):
            raise UnicError(f"{label(flag)} takes one value, and was given {times} times.")


def _refuse_idle_flags(verb: str, present: set[str]) -> None:
    for flag, needed in NEEDS.get(verb, {}).items():
        if flag in present and needed not in present:
            raise UnicError(
                f"{flag} has no effect without {needed}. Give {needed}, or leave out {flag}."
            )
    for flag, overridden in OVERRIDES.get(verb, {}).items():
        for other in overridden:
            if {flag, other} <= present:
                raise UnicError(f"{other} has no effect with {flag}. Leave out one of them.")

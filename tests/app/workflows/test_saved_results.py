import pkgutil
from dataclasses import fields, is_dataclass
from typing import get_args, get_type_hints

import pytest

from app.workflows import saved_results


def classes_in(annotation):
    for argument in get_args(annotation):
        yield from classes_in(argument)
    if isinstance(annotation, type):
        yield annotation
    if is_dataclass(annotation):
        hints = get_type_hints(annotation)
        for field in fields(annotation):
            yield from classes_in(hints[field.name])


@pytest.mark.parametrize("kind", saved_results.KINDS)
def test_no_class_of_the_library_is_stored(kind):
    schema = pkgutil.resolve_name(saved_results.KINDS[kind])
    packages = {one.__module__.partition(".")[0] for one in classes_in(schema)}
    assert packages == {"app", "builtins", "datetime"}

import unicodedata

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from unic.errors import UnicError
from unic.intake.labels.spelling import settle
from unic.intake.records import Remarks
from unic.names import clean_name, name_key, natural_key, stage_key, trim

seeded = settings(derandomize=True, database=None, deadline=None)
texts = st.text(st.characters(exclude_categories=["Cc", "Cs", "Zl", "Zp"]), max_size=30)


@seeded
@given(texts.filter(trim))
def test_a_name_survives_spaces_and_decomposition(text):
    name = clean_name(text)
    retyped = f"\t{unicodedata.normalize('NFD', text)}\u00a0"
    assert clean_name(name) == clean_name(retyped) == name
    assert name_key(retyped) == name_key(name) == name_key(name.casefold())


@seeded
@given(st.lists(texts, max_size=6))
def test_any_names_have_one_order(names):
    backwards = names[::-1]
    for key in (natural_key, stage_key):
        assert sorted(names, key=key) == sorted(backwards, key=key)


def test_a_no_break_space_is_a_space():
    assert clean_name("BBCH\u00a065") == "BBCH 65"


@seeded
@given(st.lists(st.integers(0, 10**30)))
def test_numbers_sort_by_value(numbers):
    names = [f"leaf{number}.jpg" for number in numbers]
    assert sorted(names, key=natural_key) == [f"leaf{number}.jpg" for number in sorted(numbers)]


@pytest.mark.parametrize(
    ("text", "cause"), [(" \u200b", "empty"), ("a\nb", "control"), ("x" * 201, "200 characters")]
)
def test_impossible_names(text, cause):
    with pytest.raises(UnicError, match=cause):
        clean_name(text)


@pytest.mark.parametrize(
    "stages",
    [
        ["VE", "VC", "V3", "v10", "VT", "R1", "R2", "R5", "R5.25", "R5.5", "R10", "other"],
        ["BBCH 9", "BBCH13", "BBCH 65"],
        ["base", "Middle", "tip"],
        ["early", "mid", "late"],
        ["week 2", "week 10"],
    ],
)
def test_stages_sort_in_growth_order(stages):
    backwards = stages[::-1]
    assert sorted(backwards, key=stage_key) == stages


@pytest.mark.parametrize(
    ("old", "new", "near"),
    [
        ("Williams 82", "Wiliams 82", True),
        ("Williams 82", "Willaims82", True),
        ("Nazli", "Nazlı", True),  # noqa: RUF001
        ("Öküzgözü", "Okuzgozu", True),
        ("PI 1001", "PI-1001", True),
        ("PI 1001", "PI 1002", False),
        ("Williams 82", "Williams 79", False),
        ("Selection A", "Selection B", False),
        ("Pmal", "Pmol", False),
        ("1-2", "12", False),
        ("007", "7", False),
    ],
)
def test_near_names_are_noted_but_kept(old, new, near):
    for names, known in ([new], {name_key(old): old}), ([old, new], {}):
        assert settle("cultivar", names, known, remarks := Remarks())[new] == new
        assert [old in note and new in note for note in remarks.notes] == [True] * near


def test_a_long_series_raises_no_warning():
    settle("cultivar", [f"Accession {n}" for n in range(2000)], {}, remarks := Remarks())
    assert remarks.notes == []

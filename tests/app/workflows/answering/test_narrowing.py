import zipfile

import pytest

from app.display import answers
from app.records.catalogue import Catalogue
from app.workflows import browse
from app.workflows.answering import history
from app.workflows.correcting import passports, variety_marks
from app.workflows.keeping import share
from tests.app.station import A, B, C
from unic.accessions import Accession
from unic.answers import Answer
from unic.errors import UnicError


@pytest.fixture
def recorded(taught):
    passports.edit(*taught.at, A, {"Flower colour": "white", "Pedigree": "Secret"}, ["Alpha"])
    passports.edit(*taught.at, B, {"Flower colour": "Purple", "Pod colour": "tan"})
    return taught


def test_what_is_seen_narrows_as_a_list_does_and_no_value_stays_in(recorded, leaf):
    [narrowed] = recorded.identify(leaf(B), where={"flower": "purple"}).each
    [listed] = recorded.identify(leaf(B), among=[B, C]).each
    assert [one.cultivar for one in narrowed.answer.candidates] == [B, C]
    assert narrowed.answer.candidates == listed.answer.candidates


@pytest.mark.parametrize("among", [[], [B]], ids=["others fit", "none fits"])
def test_a_leaf_that_contradicts_what_is_seen_gets_no_name(recorded, leaf, among):
    found = recorded.identify(leaf(B), where={"flower": "white"}, among=among)
    [answer] = found.as_json()
    assert answer["words"] == f"Looks like {B}, whose record has Flower colour: Purple"
    assert (answer["verdict"], answer["where"]) == ("uncertain", {"Flower colour": "white"})
    assert found.table().rows[0][0] == "Not what you see"
    assert answers.naming(history.recent(*recorded.at, 1)[0].answer) == answer["words"]


@pytest.mark.parametrize(
    ("where", "message"),
    [
        ({"flower": "whte"}, "There are: “Purple”, “white”"),
        ({"colour": "white"}, "could be any of the traits"),
        ({"hilum": "black"}, "No trait is called"),
    ],
)
def test_a_slip_is_refused(recorded, leaf, where, message):
    with pytest.raises(UnicError, match=message):
        recorded.identify(leaf(B), where=where)


def test_a_shortlist_is_given_the_traits_that_differ_but_no_numbers():
    rows = {A: ("1", "white", "grey"), B: ("2", "white/purple", "Grey"), C: ("3", "-", "grey")}
    headings = ("Accession number", "Flower", "Hairs")
    records = {name: Accession(dict(zip(headings, row, strict=True))) for name, row in rows.items()}
    catalogue = Catalogue(records, field_traits=[])
    answer = Answer("uncertain", apart=catalogue.apart([A, B, C]))
    assert answers.apart(answer) == [f"Flower: white in {A}; white/purple in {B}."]
    assert catalogue.narrowed(rows, {"Flower": "purple"}) == [B, C]
    catalogue = Catalogue({A: Accession({"Hairs": "grey, tawny"})}, field_traits=[])
    assert catalogue.narrowed([A], {"Hairs": "tawny"}) == [A]


def test_a_bundle_has_synonyms_and_marks_but_only_the_chosen_traits(recorded, other, tmp_path):
    variety_marks.group(*recorded.at, [B, C])
    share.export(*recorded.at, plain := tmp_path / "plain.unic", share.Packing())
    share.export(*recorded.at, chosen := tmp_path / "chosen.unic", share.Packing(traits=["flower"]))
    for bundle, withheld in ((plain, b"Flower colour"), (plain, b"Secret"), (chosen, b"Secret")):
        with zipfile.ZipFile(bundle) as files:
            assert not any(withheld in files.read(name) for name in ("unic.json", "README.md"))

    share.bring_in(other.home, other.name, chosen)
    assert browse.record(*other.at, "alpha") == (
        A,
        Accession({"Flower colour": "white"}, ["Alpha"]),
    )
    assert browse.variety_groups(*other.at) == [[B, C]]
    share.export(*other.at, plain, share.Packing())
    with zipfile.ZipFile(plain) as files:
        assert b"Flower colour" not in files.read("unic.json")

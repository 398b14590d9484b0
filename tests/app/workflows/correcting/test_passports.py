import shutil

import pytest

from app.workflows import browse
from app.workflows.correcting import curate, passports, undo_stack, variety_marks
from app.workflows.keeping import photo_export
from storage.schema import Cultivar
from tests.app.station import A, B, C, D, write_sheet
from unic.accessions import Accession
from unic.errors import UnicError
from unic.intake import Options, Question

HEADER = "file,cultivar,Accession number,Flower colour,Height,Date,Synonyms"
RECORDS = {
    A: ("PI 001", "white", "Alpha; Shared"),
    B: ("PI 0012", "purple", f"Shared, {C}"),
    C: ("007", "", "-"),
}


@pytest.fixture
def field(leaves, tmp_path):
    folder = shutil.copytree(leaves(range(3), range(2)), tmp_path / "Field")
    rows = [
        (f"{name}/s0-{n}.jpg", name, number, "" if n else flower, 50 + n, "May", synonyms)
        for name, (number, flower, synonyms) in RECORDS.items()
        for n in range(2)
    ]
    write_sheet(folder / "labels.csv", HEADER, rows)
    return folder


@pytest.fixture
def recorded(station, field):
    station.add(field)
    return station


def records(station):
    return browse.catalogue(*station.at).accessions


def test_an_import_records_the_columns_that_are_constant_within_each_cultivar(station, field):
    added = station.add(field)
    assert records(station) == {
        A: Accession({"Accession number": "PI 001", "Flower colour": "white"}, ["Alpha"]),
        B: Accession({"Accession number": "PI 0012", "Flower colour": "purple"}),
        C: Accession({"Accession number": "007"}),
    }
    assert any(f"one cultivar: “Shared”, “{C}”" in warning for warning in added.warnings)


def test_a_synonym_leads_to_its_cultivar(recorded, leaves):
    recorded.add(leaves([0], [5], names=["alpha"]))
    assert recorded.counts == {A: 3, B: 2, C: 2}
    assert browse.catalogue(*recorded.at).search("ALPHA") == {A: "Synonym: Alpha"}
    with pytest.raises(UnicError, match="means another cultivar"):
        passports.edit(*recorded.at, B, {}, ["Alpha"])


def test_a_number_is_found_however_it_is_spaced_and_the_whole_one_first(recorded):
    passports.edit(*recorded.at, C, {"accession NUMBER": "PI-00"})
    found = browse.catalogue(*recorded.at).search("pi00")
    assert list(found) == [C, A, B]
    assert found[A] == "Accession number: PI 001"


def test_an_import_keeps_an_edit_and_says_so(recorded, field):
    passports.edit(*recorded.at, A, {"Flower colour": "pink", "Accession number": ""})
    assert records(recorded)[A].traits == {"Flower colour": "pink"}
    assert f"Flower colour of {A}: pink" in " ".join(recorded.add(field).warnings)
    assert records(recorded)[A].traits["Flower colour"] == "pink"


def test_undoing_keeps_what_was_imported_since(station, leaves, field):
    station.add(leaves([0], [5]))
    passports.edit(*station.at, A, {"Hilum": "black"})
    station.add(field)
    undo_stack.undo(*station.at)
    assert list(records(station)[A].traits) == ["Accession number", "Flower colour"]


def test_a_passport_sheet_needs_no_photos_and_can_be_undone(recorded, leaves, tmp_path):
    before = dict(records(recorded))
    rows = [("Alpha", "pink", "CHN", ""), (B, "", "NA", ""), (D, "white", "JPN", "Delta")]
    sheet = write_sheet(tmp_path / "passport.csv", "ACCENAME,flower colour,Origin,Synonyms", rows)
    effect = passports.load(*recorded.at, sheet)
    assert effect.description.startswith("Record 4 values and 1 synonym for 3 accessions")
    assert records(recorded)[A].traits["Flower colour"] == "pink"
    assert records(recorded)[B] == before[B]
    found = browse.catalogue(*recorded.at).search("JPN")
    assert [one.name for one in recorded.overview.search("JPN", found)] == [D]
    assert D not in recorded.counts

    undo_stack.undo(*recorded.at)
    assert records(recorded) == before | {D: Accession()}
    passports.load(*recorded.at, sheet)
    recorded.add(leaves([3], [0], names=["Delta"]))
    assert recorded.counts[D] == 1


def test_a_passport_sheet_may_give_only_the_numbers(recorded, tmp_path):
    rows = [("PI 0012", "II"), ("007", "IV"), ("007", "V")]
    sheet = write_sheet(tmp_path / "p.csv", "Accession number,Maturity group", rows)
    effect = passports.load(*recorded.at, sheet)
    assert f"The rows of “{C}” differ in “Maturity group”" in str(effect)
    groups = {name: one.traits.get("Maturity group") for name, one in records(recorded).items()}
    assert groups == {A: None, B: "II", C: None}


@pytest.mark.parametrize("own", [[], [("PI 001", A, "III")]])
def test_a_namesakes_row_changes_no_record(recorded, own, tmp_path):
    rows = [*own, ("PI 999", A, "II"), ("PI 5", B, "I"), ("PI 6", B, "I"), ("PI 7", C, "I")]
    rows.append(("PI 8", D, "IV"))
    sheet = write_sheet(tmp_path / "p.csv", "Accession number,Variety,Maturity", rows)
    passports.load(*recorded.at, sheet, Options(roles={"Variety": "cultivar"}))
    found = {name: one.traits.get("Maturity") for name, one in records(recorded).items()}
    assert found == {A: "III" if own else None, B: None, C: None, D: "IV"}


@pytest.fixture
def next_year(leaves, tmp_path):
    """More photos of A, with the number given, and of B."""

    def numbered(number):
        folder = shutil.copytree(leaves(range(2), [7]), tmp_path / "Next", dirs_exist_ok=True)
        rows = [(f"{A}/s0-7.jpg", A, number, "JPN"), (f"{B}/s0-7.jpg", B, "PI 0012", "CHN")]
        write_sheet(folder / "labels.csv", "file,cultivar,Accession number,Origin", rows)
        return folder

    return numbered


@pytest.mark.parametrize("number", ["PI 999", "VT 001", "PI 1001"])
def test_a_later_import_does_not_teach_a_namesake_as_the_same_cultivar(recorded, next_year, number):
    added = recorded.add(next_year(number))
    assert [entry.cultivar for entry in added.entries] == [B]
    reason = f"held back: “{A}” is PI 001 on record, and {number} here"
    assert [one.reason for one in added.left_out] == [reason]
    assert [records(recorded)[name].traits.get("Origin") for name in (A, B)] == [None, "CHN"]

    passports.edit(*recorded.at, A, {}, [number])
    assert [entry.cultivar for entry in recorded.add(next_year(number)).entries] == [A]


@pytest.mark.parametrize("number", ["PI001", "pi-1", ""])
def test_a_number_that_is_written_otherwise_is_no_namesakes(recorded, next_year, number):
    assert [entry.cultivar for entry in recorded.add(next_year(number)).entries] == [A, B]


def test_a_merged_accession_keeps_its_number(recorded, next_year):
    curate.merge(*recorded.at, B, C)
    assert [entry.cultivar for entry in recorded.add(next_year("PI 001")).entries] == [A, C]


def test_a_passport_sheet_with_no_known_heading_asks(recorded, tmp_path):
    sheet = write_sheet(tmp_path / "p.csv", "Mother,Designated", [(A, B), (A, C)])
    with pytest.raises(Question):
        passports.load(*recorded.at, sheet)
    passports.load(*recorded.at, sheet, Options(roles={"Designated": "cultivar"}))
    assert records(recorded)[C].traits["Mother"] == A


def test_a_record_follows_a_merge_and_a_mended_name(recorded, tmp_path):
    assert "differ in “Accession number”" in str(curate.merge(*recorded.at, B, C))
    assert records(recorded)[C].traits == {"Accession number": "007", "Flower colour": "purple"}
    sheet = write_sheet(tmp_path / "p.csv", "Cultivar,Origin,Synonyms", [(D, "JPN", "Delta")])
    passports.load(*recorded.at, sheet)
    curate.rename(*recorded.at, Cultivar, A, D)
    assert records(recorded)[D].traits["Origin"] == "JPN"
    assert set(records(recorded)[D].synonyms) == {"Alpha", "Delta", A}


def test_records_synonyms_and_marks_survive_a_photo_export(recorded, other, tmp_path):
    passports.edit(*recorded.at, A, {"Flower colour": "", "Pedigree": "=B73 × 中黄13"}, ["1-2"])
    variety_marks.group(*recorded.at, [B, C])
    photo_export.export(*recorded.at, tmp_path / "out")
    assert not other.add(tmp_path / "out").left_out
    assert records(other) == records(recorded)
    assert browse.variety_groups(*other.at) == browse.variety_groups(*recorded.at)

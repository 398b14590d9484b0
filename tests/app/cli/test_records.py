from app.workflows import browse
from tests.app.station import A, B, C, write_sheet


def test_records_are_loaded_edited_found_and_narrow_an_answer(unic, taught, leaf, tmp_path):
    rows = [(A, "PI 1", "white"), (B, "PI 2", "purple")]
    unic("passport", write_sheet(tmp_path / "p.csv", "Cultivar,Accession no,Flower colour", rows))
    unic("record", B, "--set", "Origin=China", "--set", "Accession no=", "--synonym", "Beta")
    assert unic("record", "beta", "--json") == {
        "cultivar": B,
        "traits": {"Flower colour": "purple", "Origin": "China"},
        "synonyms": ["Beta"],
    }
    assert unic("find", "pi1", "--json") == [{"cultivar": A, "by": "Accession no: PI 1"}]
    unic("traits", "--field", "flower")
    assert browse.catalogue(*taught.at).field_traits == ["Flower colour"]
    [answer] = unic("identify", leaf(B), "--where", "flower=purple", "--json")
    assert [one["cultivar"] for one in answer["candidates"]] == [B, C]

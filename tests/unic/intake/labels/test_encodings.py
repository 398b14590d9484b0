from dataclasses import replace
from zipfile import ZipFile

import pytest

from tests.unic.intake.builders import asked, folder, known, labels, photo
from unic.intake import Options, Question, read, read_labels, read_plots


def source(root, text, encoding):
    return folder(root, "101_1.jpg", files={"book.csv": text.encode(encoding)})


def spelled(question, name):
    return next(one for one in question.choices if name in one.values)


@pytest.mark.parametrize(
    ("text", "name", "encoding"),
    [
        ("Plot,Variety\n101,{}", "Саратовская", "cp1251"),
        ("小区,品种,备注\n101,{},喆", "中黄13", "gbk"),
        ("Plot;Variety\n101;{}", "Mourvèdre", "cp1252"),
    ],
)
def test_a_guessed_name_is_confirmed_once(text, name, encoding, tmp_path):
    root = source(tmp_path, text.format(name), encoding)
    intake = read(root, tmp_path, spelled(asked(root), name).applied(Options()))
    assert labels(intake) == [(name, None)]
    habit = replace(known(), readings=intake.reading)
    root = source(tmp_path, text.format(f"{name} 2"), encoding)
    assert labels(read(root, tmp_path, known=habit)) == [(f"{name} 2", None)]


def test_a_sheet_to_walk_or_to_apply_asks_too(tmp_path):
    sheet = source(tmp_path, "Plot,Variety\n101,Саратовская", "cp1251") / "book.csv"
    for reader in (read_labels, lambda file: read_plots(file, file.name)):
        with pytest.raises(Question, match="does not state its encoding"):
            reader(sheet)


def test_a_synonym_is_a_name_too(tmp_path):
    root = source(tmp_path, "小区,品种,别名\n101,Ak,中作975、ZH13", "gbk")
    intake = read(root, tmp_path, Options(encoding="gbk"))
    assert intake.accessions["Ak"].synonyms == ["中作975", "ZH13"]
    root = source(tmp_path, "Plot,Variety,Synonyms\n101,Ak,Mourvèdre", "cp1252")
    intake = read(root, tmp_path, spelled(asked(root), "Mourvèdre").applied(Options()))
    assert intake.accessions["Ak"].synonyms == ["Mourvèdre"]


def test_no_question_where_no_name_depends_on_the_guess(tmp_path):
    intake = read(source(tmp_path, "Plot,Variety,Notes\n101,Ak,größer", "cp1252"), tmp_path)
    assert labels(intake) == [("Ak", None)]


def test_a_zip_and_its_sheet_each_have_their_own_code_page(tmp_path):
    with ZipFile(path := tmp_path / "a.zip", "w") as zipped:
        zipped.writestr("QQQQ/101_1.jpg", photo("one"))
        zipped.writestr("book.csv", "Plot,Variety\n101,Саратовская".encode("cp1251"))
    path.write_bytes(path.read_bytes().replace(b"QQQQ", "Поле".encode("cp866")))
    options = Options()
    for name in ("Поле", "Саратовская"):
        with pytest.raises(Question) as raised:
            read(path, tmp_path, options)
        options = spelled(raised.value, name).applied(options)
    [entry] = read(path, tmp_path, options).entries
    assert (entry.name, entry.cultivar) == ("Поле/101_1.jpg", "Саратовская")

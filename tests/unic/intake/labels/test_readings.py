from contextlib import suppress
from dataclasses import replace

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from PIL import Image

from tests.unic.intake.builders import folder, known, labels, reasons
from tests.unic.intake.forms import FILE, STAMP, Form, said
from unic.errors import UnicError
from unic.intake import Options, Question, read
from unic.leaves.decoder import decode, stated_dpi


def written(form, root):
    return folder(root / "Trial", *form.right(), files=form.sheets())


def found(intake):
    return {e.name: said((e.cultivar, e.stage, e.plant, e.trial)) for e in intake.entries}


@st.composite
def layouts(draw):
    """The cultivar is in the folders, the names or a sheet, among facts that could pass for it."""

    def one(*choices):
        return draw(st.sampled_from(choices))

    def shuffled(items):
        return draw(st.permutations([item for item in items if draw(st.booleans())]))

    names = one(("Ak", "Nazli", "Buzgulu"), ("B73", "Mo17", "W22"), ("Öküzgözü", "中黄13", "NA"))
    above = "".join(shuffled(["{y}/", "{s}/", "train/"]))
    if (where := one("folders", "names", "sheet")) == "names":
        return Form(above + one("{c} ({n}).jpg", "{c}_{n}.jpg", "{c}-0{n}.JPG"), names=names)
    if where == "folders":
        name = above + "{c}/" + one("", "plant {n}/") + one(FILE, "{n}.jpg", "{c}_{n}.jpg")
        return Form(name, *one(("", ""), ("Variety,Plot,Yield", "{c},{i},7.{i}")), names=names)
    name, key = one(
        (FILE, "{file}"), ("{p}{copy}.jpg", "{p}"), ("{p}/{n}.jpg", "{p}"), ("{p}_" + STAMP, "{p}")
    )
    keys = ("Plot", "Parcela", "小区") if key == "{p}" else ("file", "Archivo", "Foto")
    columns = [(one(*keys), key), (one("Variety", "Sorte", "品种", "label"), "{c}")]
    columns += shuffled(
        [("Entry", "{q}"), ("Origin", "Konya"), ("Rep", "R{i}"), ("Yield", "3.{i}")]
    )
    header, row = map(one(*",;\t").join, zip(*draw(st.permutations(columns)), strict=True))
    return Form(above + name, header, row, names=names)


@settings(max_examples=150)
@given(layouts())
def test_any_layout_is_read_rightly_or_asks(tmp_path_factory, form):
    source = written(form, tmp_path_factory.mktemp("layout"))
    try:
        intake = read(source, source)
    except Question:
        assert form.header or "{c}/" not in form.name  # Folders alone never need one.
    else:
        assert {entry.name: entry.cultivar for entry in intake.entries} == form.right()


@st.composite
def trials(draw):
    """A sheet of plots at one or two sites, and photos that have the plot in their paths."""

    def one(*choices):
        return draw(st.sampled_from(choices))

    sites, first = one(["EAST"], ["EAST", "WEST"]), one(1, 10, 101)
    shares_plots, rows = draw(st.booleans()), []
    for place, site in enumerate(sites):
        for i, name in enumerate(draw(st.permutations(["Ak", "Nazli", "Dimnit"] * 2))):
            plot = first + i + (0 if shares_plots else 6 * place)
            row = {"Location": site, "Plot": plot, "Variety": name, "Rep": i // 3 + 1}
            rows.append(row | {"Range": i % 2 + 1, "Row": i // 2 + 1})
    for row, decoy in zip(rows, draw(st.permutations(range(len(rows)))), strict=True):
        row["id"] = decoy + 1
    decoys = [name for name in ("id", "Rep", "Range", "Row") if draw(st.booleans())]
    headings = draw(st.permutations(["Location", "Plot", "Variety", *decoys]))
    pattern = one("{Location}/", "{Location}_", "{Location}/Rep {Rep}/", "{trait}/{Location}/")
    pattern += one(
        "{Plot}_{n}",
        "{Plot}/{n}",
        "10-07-2025_{Plot}_{n}",
        "{trait}_{Plot}_2025-06-11-10-12-1{n}",
        "{Range}_{Plot}_{n}",
        "{Plot}_{Rep}_{n}",
        "{Variety}-{Plot} ({n})",
    )
    photos = {
        pattern.format(**row, n=n, trait=trait) + ".jpg": row
        for row in rows
        for n, trait in enumerate(("height", "leaf_spot"), 1)
    }
    lines = [headings, *([str(row[name]) for name in headings] for row in rows)]
    return photos, "\n".join(map(",".join, lines)), len(sites)


@settings(max_examples=120)
@given(trials())
def test_any_trial_is_read_rightly_or_after_one_answer(tmp_path_factory, trial):
    photos, sheet, sites = trial
    source = folder(tmp_path_factory.mktemp("trial"), *photos, files={"book.csv": sheet})
    right = {
        name: (row["Variety"], str(row["Plot"]), row["Location"] if sites > 1 else None)
        for name, row in photos.items()
    }

    def labelled(options):
        return {
            e.name: (e.cultivar, e.plant, e.trial) for e in read(source, source, options).entries
        }

    try:
        assert labelled(Options()) == right
    except Question as question:
        outcomes = []
        for choice in question.choices:
            with suppress(Question):
                outcomes.append(labelled(choice.applied(Options())))
        assert right in outcomes


@pytest.mark.parametrize(
    ("names", "encoding"),
    [
        (("Ryzlink vlašský", "Modrý Portugal", "Veltlínské červené"), "cp1250"),
        (("Саперави",), "cp1251"),
    ],
)
def test_a_code_page_can_be_chosen_and_never_overrides_utf_8(names, encoding, tmp_path):
    form = Form(FILE, "file;cultivar", "{file};{c}", names=names)
    for saved in (encoding, "utf-8"):
        source = written(replace(form, encoding=saved), tmp_path)
        assert found(read(source, tmp_path, Options(encoding=encoding))) == form.right()


def test_an_unknown_encoding_fact_or_role_is_refused_by_name(tmp_path):
    source = written(Form(FILE, "file;cultivar", "{file};Ö{c}", encoding="cp1252"), tmp_path)
    for options, message in (
        (Options(encoding="klingon"), "encoding 'klingon'"),
        (Options(roles={"Sorte": "cultivar"}), "no fact “Sorte”. There are: .*“cultivar”"),
        (Options(roles={"cultivar": "colour"}), "but not 'colour'"),
    ):
        with pytest.raises(UnicError, match=message):
            read(source, tmp_path, options)


@pytest.mark.parametrize("name", ["scan.tif", "scan.pdf"])
def test_each_page_of_a_scan_is_a_photo(name, tmp_path):
    first, *more = (Image.new("RGB", (200, 300), (0, 60 * n, 0)) for n in range(4))
    (source := tmp_path / "Ak").mkdir()
    first.save(source / name, save_all=True, append_images=more, dpi=(300, 300))
    entries = read(source, tmp_path / "scratch").entries
    assert [round(decode(e.path).getpixel((99, 99))[1] / 60) for e in entries] == [0, 1, 2, 3]
    assert {(e.cultivar, stated_dpi(e.path)) for e in entries} == {("Ak", 300)}
    again = read(source, tmp_path / "scratch").entries
    assert [e.checksum for e in again] == [e.checksum for e in entries]


@pytest.mark.parametrize("header", ["file,cultivar", "Archivo,Variedad"])
@pytest.mark.parametrize("row", ['"{file},{c}', '{file},{c},"unclosed'])
def test_an_open_quotation_mark_stops_the_import(header, row, tmp_path):
    form = Form("day {n}/" + FILE, header + ",notes" * ("unclosed" in row), "{file},{c}")
    lines = form.sheets()["field.csv"].decode().splitlines()
    lines[1] = row.format(**next(form.cells()))
    source = folder(tmp_path, *form.right(), files={"a.csv": "\n".join(lines)})
    with pytest.raises(UnicError, match="quotation mark"):
        read(source, tmp_path)


def test_a_folder_of_documents_has_no_photos(tmp_path):
    files = {"readme.txt": "Sown in May", "plan.pdf": "%PDF", "yields.csv": "Plot,Variety\n1,Ak"}
    with pytest.raises(UnicError, match="There are no photos"):
        read(folder(tmp_path, files=files), tmp_path)


def test_known_names_show_which_column_is_the_cultivar(tmp_path):
    form = Form(FILE, "Foto;Çeşit;Ort", "{file};{c};Konya")
    intake = read(written(form, tmp_path), tmp_path, known=known("Ak Nazli"))
    assert (found(intake), intake.entries[0].columns) == (form.right(), {"Ort": "Konya"})


def test_a_reading_is_remembered_unless_known_names_speak_against_it(tmp_path):
    first = folder(tmp_path / "a", "North/Ak/1.jpg", "South/NA/1.jpg")
    chosen = read(first, tmp_path, Options(roles={"folder 2": "cultivar", "folder 1": "trial"}))
    habit = replace(known("Ak NA"), readings=chosen.reading)
    again = read(folder(tmp_path / "b", "East/X/1.jpg", "West/Y/1.jpg"), tmp_path, known=habit)
    assert list(found(again).values()) == ["X|||East", "Y|||West"]
    other = read(folder(tmp_path / "c", "Ak/June/1.jpg", "NA/July/1.jpg"), tmp_path, known=habit)
    assert (labels(other), reasons(other)) == ([("Ak", "June"), ("NA", "July")], {})


@pytest.mark.parametrize(
    ("photos", "sheet"),
    [
        ("Trial/IMG_7.jpg Trial/IMG_8.jpg", "Plot,Variety\n101,Ak"),
        ("Trial/photos/IMG_7.jpg", "Plot,Variety\n101,Ak"),
        (
            "Trial/1.jpg Trial/2.jpg Trial/3.jpg Trial/4.jpg",
            "Plot,Entry,Variety\n1,4,A\n2,3,B\n3,1,C\n5,2,D",
        ),
        ("Trial/1/1.jpg Trial/1/2.jpg Trial/2/3.jpg", "Plot,Variety\n1,A\n2,B\n3,C"),
        ("Trial/a.jpg Trial/b.jpg", "Photo,Line,Mother\na.jpg,X,Ak\nb.jpg,Y,Ak"),
    ],
    ids=["no join", "a generic folder", "two joins", "folders or names", "known parents"],
)
def test_it_asks_where_a_guess_could_invent_a_cultivar(photos, sheet, tmp_path):
    source = folder(tmp_path, *photos.split(), files={"Trial/design.csv": sheet})
    with pytest.raises(Question):
        read(source, tmp_path, known=known("Ak"))

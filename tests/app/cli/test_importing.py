import io
import shutil

import pytest
from PIL import Image

from app.workflows.answering import history
from app.workflows.keeping import photo_export
from tests.app.station import A, B, write_sheet
from tests.unic.intake.builders import folder
from tests.unic.intake.forms import FILE, FORMS, Form, said


def stored(station):
    photos, table = photo_export.labels(*station.at)
    rows = zip(photos, table.rows, strict=True)
    return {p.name: said((*row[1:4], row[4] != "Trial" and row[4])) for p, row in rows}


def written(form, root):
    return folder(root / "Trial", *form.right(), files=form.sheets())


@pytest.mark.parametrize("name", FORMS)
def test_each_form_is_read_rightly_or_after_one_answer(unic, station, tmp_path, name):
    source, form = written(FORMS[name], tmp_path), FORMS[name]
    if form.answer:
        asked = unic("add", source, "--no-train", fails=True)
        assert "--as FACT=cultivar" in asked.error and all(
            fact in asked.err for fact in form.answer
        )
    unic(
        "add", source, "--no-train", *(f"--as={fact}={role}" for fact, role in form.answer.items())
    )
    assert stored(station) == form.right()


def test_someone_at_the_terminal_is_asked_and_the_answer_is_remembered(
    unic, station, tmp_path, monkeypatch
):
    first, second = (Form(f"{day}{FILE}", "Foto;Odmiana", f"{{file}};{day}{{c}}") for day in "ab")
    with monkeypatch.context() as patch:
        patch.setattr("sys.stdin", keyboard := io.StringIO("what?\n1\n"))
        keyboard.isatty = lambda: True
        unic("add", written(first, tmp_path / "a"), "--no-train")
    assert "as the last import" in unic("add", written(second, tmp_path / "b"), "--no-train").out
    assert sorted(station.counts)[::3] == ["aAk", "bAk"]


def test_columns_with_no_role_come_back_in_exports(unic, tmp_path):
    form = Form(FILE, "file,cultivar,Accession,Height", "{file},{c},PI {i},=1+{n}")
    unic("add", written(form, tmp_path), "--no-train")
    unic("export-photos", tmp_path / "out")
    unic("add", tmp_path / "out", "--no-train", "--collection", "Copy")
    unic("export-photos", tmp_path / "again", "--collection", "Copy")
    for name in ("out", "again"):
        header, first, *_ = (tmp_path / name / "labels.csv").read_text("utf-8-sig").splitlines()
        assert header.endswith('cm","Accession","Height"') and first.endswith('"PI 1","\t=1+1"')


def test_a_forgotten_stage_can_be_added(unic, station, leaves):
    station.add(leaves([0], [0, 1]))
    shown = unic("add", leaves([0], [0, 1]), "--stage", "R1", "--no-train").out
    assert (
        f"Left out {A}/s0-0.jpg: it is in the collection already" in shown and "--update" in shown
    )
    assert station.overview.stages == [None]
    unic("add", leaves([0], [0, 1]), "--stage", "R1", "--no-train", "--update")
    assert station.overview.stages == ["R1"]


def test_photos_that_wait_are_not_called_known_and_can_be_discarded(unic, taught, leaves):
    taught.add(leaves([3], [0, 1]))
    shown = unic("add", leaves([3], [2]), "--dry-run").out
    assert "which is not learned yet" in shown and "the model knows" not in shown
    unic("cancel", "--discard")
    assert (taught.overview.photos, taught.plan.needed) == (24, False)


def test_a_corrected_sheet_moves_photos_between_the_splits(unic, taught, tmp_path):
    def splits():
        return [(photo.split, bool(photo.task_id)) for photo in taught.photos(A)[:1]]

    for split in ("test", "train"):
        unic("relabel", write_sheet(tmp_path / "a.csv", "file,split", [(f"{A}/s0-0.jpg", split)]))
        assert (splits(), taught.plan.out_of_date) == ([(split, split == "train")], True)
    for _ in range(2):
        unic("undo")
    assert (splits(), taught.plan.needed) == ([("train", True)], False)


def test_relabel_and_verify_read_a_sheet_in_any_language(unic, taught, leaves, tmp_path):
    sheet = write_sheet(tmp_path / "a.csv", "Parsel,Odmiana", [("100", "Nueva")])
    assert "--as COLUMN=ROLE" in unic("relabel", sheet, fails=True).error
    unic("relabel", sheet, "--as", "Odmiana=cultivar")
    assert taught.counts["Nueva"] == 2
    rows = [(f"{B}/s0-{n}.jpg", "Nadie") for n in (20, 21)]
    source = folder(
        tmp_path / "in", files={f: (leaves([1], [20, 21]) / f).read_bytes() for f, _ in rows}
    )
    write_sheet(source / "a.csv", "Foto,Etiqueta", rows)
    claims = unic("verify", source, "--as", "Etiqueta=cultivar", "--json")
    assert [one["claimed"] for one in claims] == ["Nadie"] * 2


def test_an_export_gives_its_photos_their_names_back(unic, station, tmp_path):
    unic("add", folder(tmp_path / "in", "Ak/first.jpg", "NA/second.jpg"), "--no-train")
    unic("export-photos", tmp_path / "out")
    shown = unic("add", tmp_path / "out", "--dry-run", "--collection", "Copy").out
    assert "Ak/first.jpg" in shown and "photos/" not in shown.partition("Photo ")[2]


def test_the_collection_remembers_an_encoding(unic, station, tmp_path):
    first, second = (
        Form(f"{day}{FILE}", "file,cultivar", "{file},{c}", names=(name,), encoding="cp1251")
        for day, name in (("a", "Саратовская"), ("b", "Безостая"))
    )
    asked = unic("add", written(first, tmp_path / "a"), "--no-train", fails=True)
    assert "“Саратовская”" in next(line for line in asked.err.splitlines() if "cp1251" in line)
    unic("add", tmp_path / "a", "--no-train", "--encoding", "cp1251")
    unic("add", written(second, tmp_path / "b"), "--no-train")
    assert set(station.counts) == {"Саратовская", "Безостая"}


def test_identify_answers_each_page_and_each_photo_of_a_zip(unic, taught, leaves, tmp_path):
    first, *more = (Image.open(leaves([n], [20]) / c / "s0-20.jpg") for n, c in enumerate((A, B)))
    (scans := tmp_path / "scans").mkdir()
    for name in ("scan.pdf", "scan.tif"):
        first.copy().save(scans / name, save_all=True, append_images=[one.copy() for one in more])
    zipped = shutil.make_archive(tmp_path / "scans", "zip", scans)
    for source in (scans, zipped):
        answers = unic("identify", source, "--json")
        assert [(one["file"][-10:-4], one["cultivar"]) for one in answers] == [
            ("page 1", A),
            ("page 2", B),
        ] * 2
    past = history.recent(*taught.at, 8)
    assert all(history.thumbnail(taught.home, one.entry) for one in past)

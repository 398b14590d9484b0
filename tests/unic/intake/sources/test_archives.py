import shutil
import stat
import unicodedata
from types import SimpleNamespace
from zipfile import ZipFile, ZipInfo

import pytest

from tests.unic.intake.builders import folder, labels, photo, reasons, upload
from unic.errors import UnicError
from unic.intake import Options, Question, read
from unic.intake.sources import archives


def archive(path, *names):
    with ZipFile(path, "w") as zipped:
        for name in names:
            zipped.writestr(name, photo(getattr(name, "filename", name)))
    return path


def test_a_zip_reads_as_its_folder(tmp_path):
    sheet = {"labels.csv": "file,cultivar\na/1.jpg,Ak\nb/1.jpg,NA"}
    source = folder(tmp_path / "leaves", "a/1.jpg", "b/1.jpg", files=sheet)
    shutil.make_archive(str(source), "zip", tmp_path, "leaves")
    zipped = tmp_path / "leaves.zip"
    for given in (source, zipped, upload(tmp_path, files={"leaves.ZIP": zipped.read_bytes()})):
        intake = read(given, tmp_path / "scratch")
        assert (intake.name, labels(intake)) == ("leaves", [("Ak", None), ("NA", None)])


@pytest.mark.parametrize(
    ("name", "encoding"),
    [
        (unicodedata.normalize("NFD", "Öküzgözü"), "utf-8"),
        ("中黄13", "utf-8"),
        ("中黄13", "gbk"),
        ("Öküzgözü", "cp437"),
        ("Müller-Thurgau", "cp850"),
        ("Boğazkere", "cp857"),
        ("Саперави", "utf-8"),
    ],
)
def test_names_whose_encoding_is_not_stated(name, encoding, tmp_path):
    raw = name.encode(encoding)
    path = archive(tmp_path / "a.zip", f"{'Q' * len(raw)}\\IMG_0001.jpg", "__MACOSX/x/._1.jpg")
    path.write_bytes(path.read_bytes().replace(b"Q" * len(raw), raw))
    options = Options()
    if encoding != "utf-8":
        with pytest.raises(Question, match="does not state its encoding") as asked:
            read(path, tmp_path)
        right = next(one for one in asked.value.choices if one.values[0].startswith(name))
        options = right.applied(options)
    intake = read(path, tmp_path, options)
    assert (labels(intake), intake.left_out) == ([(unicodedata.normalize("NFC", name), None)], [])


def test_nothing_is_written_under_an_entrys_name(tmp_path):
    link = ZipInfo("Ak/link.jpg")
    link.external_attr = stat.S_IFLNK << 16
    path = archive(tmp_path / "a.zip", "A*B/1.jpg", "../up.jpg", "/root.jpg", "C:\\c.jpg", link)
    intake = read(path, tmp_path / "scratch")
    assert labels(intake) == [("A*B", None)]
    assert set(reasons(intake)) == {"../up.jpg", "/root.jpg", "C:/c.jpg", "Ak/link.jpg"}
    assert {file.name for file in tmp_path.rglob("*") if file.is_file()} == {"a.zip", "0.jpg"}


def test_a_damaged_entry_is_left_out(tmp_path):
    path = archive(tmp_path / "a.zip", "Ak/1.jpg", "Ak/2.jpg")
    path.write_bytes(path.read_bytes().replace(b"IDAT", b"oops", 1))
    assert reasons(read(path, tmp_path)) == {"Ak/1.jpg": "damaged inside the ZIP"}


def test_a_truncated_zip(tmp_path):
    path = archive(tmp_path / "a.zip", "Ak/1.jpg")
    path.write_bytes(path.read_bytes()[:100])
    with pytest.raises(UnicError, match="not a complete ZIP"):
        read(path, tmp_path)


def test_a_zip_with_a_password(tmp_path):
    with ZipFile(tmp_path / "a.zip", "w") as zipped:
        zipped.writestr("Ak/1.jpg", b"secret")
        zipped.infolist()[0].flag_bits |= 1
    with pytest.raises(UnicError, match="password"):
        read(tmp_path / "a.zip", tmp_path)


@pytest.mark.parametrize(
    ("owner", "limit", "value", "cause"),
    [
        (archives, "MAX_FILES", 1, "holds 2 files"),
        (archives, "MAX_BYTES", 10, "500 MB"),
        (shutil, "disk_usage", lambda path: SimpleNamespace(free=10), "MB free"),
    ],
)
def test_limits_refuse_before_writing(owner, limit, value, cause, tmp_path, monkeypatch):
    monkeypatch.setattr(owner, limit, value)
    with pytest.raises(UnicError, match=cause):
        read(archive(tmp_path / "a.zip", "Ak/1.jpg", "Ak/2.jpg"), tmp_path / "scratch")
    assert not list(tmp_path.rglob("*.jpg"))

import os
from collections import Counter
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from PIL import Image

from tests.awkward import FORMS, disguise
from tests.unic.intake.builders import folder, known, labels, photo, reasons, upload
from unic.errors import Cancelled, UnicError
from unic.intake import Known, Options, read
from unic.intake.labels.folders import folder_facts
from unic.intake.labels.roles import labelled
from unic.intake.records import SPLITS
from unic.names import looks_like_stage, name_key

pytestmark = pytest.mark.filterwarnings("ignore:Corrupt EXIF")
PLAIN, SWAP, NONE = Options(), Options(swap=True), Known()


@pytest.fixture
def leaves():
    if not (path := os.environ.get("UNIC_TEST_LEAVES")):
        pytest.skip("UNIC_TEST_LEAVES is not set")
    return Path(path)


@pytest.mark.parametrize(
    ("folders", "options", "names", "expected"),
    [
        ("Ak Nazli", PLAIN, NONE, "Ak Nazli"),
        ("a/b/Ak a/b/Nazli", PLAIN, NONE, "Ak Nazli"),
        ("Ak/R1 Nazli", PLAIN, NONE, "Ak:R1 Nazli"),
        ("x/Ak y/Ak", PLAIN, NONE, "x:Ak y:Ak"),
        ("x/Ak y/Ak", SWAP, NONE, "Ak:x Ak:y"),
        ("x/Ak y/Nazli", PLAIN, known("Ak"), "Ak:x Nazli:y"),
        ("x/Ak y/Nazli", PLAIN, known(stages="x"), "Ak:x Nazli:y"),
        ("Nazli", PLAIN, NONE, "Nazli"),
        ("new/Nazli", PLAIN, known("Ak"), "Nazli"),
        ("train/Nazli", PLAIN, NONE, "Nazli"),
        ("Nazli/R1", PLAIN, NONE, "Nazli:R1"),
        ("Nazli/June", PLAIN, known("Nazli"), "Nazli:June"),
        ("Nazli/June", SWAP, NONE, "Nazli:June"),
        ("Nazli/R1 Nazli/R3", PLAIN, NONE, "Nazli:R1 Nazli:R3"),
        ("Nazli/R1/p1 Nazli/R3/p2", PLAIN, known("Nazli"), "Nazli:R1 Nazli:R3"),
        ("R1/Ak R3/Nazli", PLAIN, NONE, "Ak:R1 Nazli:R3"),
        ("R1/Ak R3/Nazli", SWAP, NONE, "Ak:R1 Nazli:R3"),
        ("2020/R1 2021/R1", PLAIN, known("2020"), "2020:R1 2021:R1"),
        ("R3/Ak R3/Nazli", PLAIN, NONE, "Ak:R3 Nazli:R3"),
        ("trial/V1 trial/V2", PLAIN, NONE, "V1 V2"),
        (".", PLAIN, NONE, "source"),
        ("R1 R3", PLAIN, NONE, "source:R1 source:R3"),
        ("R1 R3", SWAP, NONE, "R1 R3"),
        ("Ak Val", PLAIN, known("Val"), "Ak Val"),
        ("x y", Options("Ak"), NONE, "Ak Ak"),
        ("x y", Options("Ak", swap=True), NONE, "Ak:x Ak:y"),
        ("R1 R3", Options("Ak", swap=True), NONE, "Ak:R1 Ak:R3"),
        ("Ak Nazli", Options(" ", "R1"), NONE, "Ak:R1 Nazli:R1"),
    ],
)
def test_folder_levels(folders, options, names, expected, tmp_path):
    source = folder(tmp_path / "source", *(f"{name}/IMG_0001.jpg" for name in folders.split()))
    intake = read(source, tmp_path, options, names)
    assert " ".join(":".join(filter(None, pair)) for pair in labels(intake)) == expected
    assert intake.left_out == []


words = st.text("abRV12 Ö中=*<", min_size=1, max_size=6).filter(
    lambda name: name.strip() and not looks_like_stage(name) and name_key(name) not in SPLITS
)


@settings(derandomize=True, database=None, deadline=None)
@given(
    st.lists(words, min_size=2, max_size=4, unique_by=name_key),
    st.lists(st.sampled_from(["V3", "R1", "R5.5", "BBCH 65"]), unique=True),
    st.sampled_from(["", "wrapper/", "my/wrapper/"]),
    st.sampled_from([[""], ["train/"], ["Train/", "val/", "TEST/"]]),
    st.booleans(),
)
def test_any_layout_gives_its_labels_back(cultivars, stages, wrapper, splits, stage_first):
    expected = {}
    for split in splits:
        for cultivar in cultivars:
            for stage in stages or [None]:
                levels = filter(None, (stage, cultivar) if stage_first else (cultivar, stage))
                name = f"{wrapper}{split}{'/'.join(levels)}/1.jpg"
                expected[name] = cultivar, stage, split == "TEST/"
    names = Known({name_key(cultivars[0]): cultivars[0]} if stage_first else {})
    rows = labelled(expected, folder_facts(list(expected), "source", PLAIN, names), {})
    assert [(row.cultivar, row.stage, row.split == "test") for row in rows] == [*expected.values()]


def test_entries_are_whole_and_in_natural_order(tmp_path):
    source = folder(tmp_path / "2025", "val/Ak/R1/10.jpg", "val/Ak/R1/9.jpg", "test/B/R1/1.jpg")
    intake = read(source, tmp_path, Options(stage="R3", trial="Konya"))
    assert [(e.name, e.stage, e.trial, e.split) for e in intake.entries] == [
        ("test/B/R1/1.jpg", "R3", "Konya", "test"),
        ("val/Ak/R1/9.jpg", "R3", "Konya", "train"),
        ("val/Ak/R1/10.jpg", "R3", "Konya", "train"),
    ]
    assert all(e.path.read_bytes() == photo(e.name) for e in intake.entries)
    assert intake.name == "2025"
    assert intake.notes == ["The stage that you gave, “R3”, replaces “R1”."]


@pytest.mark.parametrize(
    ("photos", "note"),
    [(["1.jpg"], "“source”, is taken as the cultivar"), (["V1/1.jpg", "V2/1.jpg"], "Are they?")],
)
def test_guesses_are_noted(photos, note, tmp_path):
    [said] = read(folder(tmp_path / "source", *photos), tmp_path).notes
    assert note in said


def test_a_stray_photo_does_not_hide_the_wrapper(tmp_path):
    intake = read(folder(tmp_path, "cover.jpg", "all/Ak/1.jpg", "all/B/1.jpg"), tmp_path)
    assert labels(intake) == [("Ak", None), ("B", None)]
    assert reasons(intake) == {"cover.jpg": "its row or its folder gives it no cultivar"}
    kept = read(tmp_path, tmp_path, Options(unnamed="?"))
    assert labels(kept) == [("Ak", None), ("B", None), ("?", None)]


def test_known_spellings_win(tmp_path):
    names = Known({"nazli": "Nazli", "old": "Ak", "ak": "Ak"}, {"r1": "R1"})
    intake = read(folder(tmp_path, "NAZLI/r1/1.jpg", "Old/r1/1.jpg"), tmp_path, known=names)
    assert labels(intake) == [("Nazli", "R1"), ("Ak", "R1")]
    assert ["letter case" in note for note in intake.notes] == [True, False, True]
    assert "old name" in intake.notes[1]


def test_a_repeated_photo_is_kept_once_and_as_a_training_photo(tmp_path):
    names = ["test/Ak/1.jpg", "train/Ak/1.jpg", "train/Ak/2.jpg"]
    intake = read(folder(tmp_path, files=dict.fromkeys(names, photo("one"))), tmp_path)
    assert [entry.name for entry in intake.entries] == ["train/Ak/1.jpg"]
    assert ["same photo as train/Ak/1.jpg" in why for why in reasons(intake).values()] == [True] * 2


def test_a_photo_under_two_cultivars_is_learned_under_neither(tmp_path):
    twice = dict.fromkeys(["Ak/1.jpg", "B/1.jpg"], photo("one"))
    intake = read(folder(tmp_path / "folders", "Ak/2.jpg", files=twice), tmp_path)
    assert [entry.name for entry in intake.entries] == ["Ak/2.jpg"]
    assert reasons(intake) == {
        "Ak/1.jpg": "conflict: the same photo as B/1.jpg, which is “B”",
        "B/1.jpg": "conflict: the same photo as Ak/1.jpg, which is “Ak”",
    }
    sheet = {"a.csv": "file,cultivar\n1.jpg,Ak\n1.jpg,B\n2.jpg,B"}
    source = folder(tmp_path / "rows", "1.jpg", "2.jpg", files=sheet)
    assert reasons(read(source, tmp_path)) == {
        "1.jpg": "conflict: rows 2 and 3 give it different cultivars"
    }
    assert labels(read(source, tmp_path, Options("Ak"))) == [("Ak", None)] * 2


@pytest.mark.parametrize("stages", [[None], ["R1", "R3"]])
def test_ufg(stages, tmp_path):
    for stage in stages:
        files = {
            f"images/{name}": photo(f"{stage}{name}") for name in ("a b.jpg", "c.jpg", "x.jpg")
        }
        files |= {"anno/train.txt": "a b.jpg 007\r\n\r\ngone.jpg 2", "anno/test.txt": "c.jpg\t007"}
        folder(tmp_path / "Soy" / (stage or ""), files=files)
    intake = read(tmp_path, tmp_path)
    assert [(e.cultivar, e.stage, e.split) for e in intake.entries] == [
        ("007", stage, split) for stage in stages for split in ("train", "test")
    ]
    assert {Path(name).name for name in reasons(intake)} == {"gone.jpg", "x.jpg"}


def test_loose_photos_need_a_cultivar(tmp_path):
    single = folder(tmp_path, "leaf.jpg") / "leaf.jpg"
    for source in (single, upload(tmp_path, "1.jpg", "2.jpg")):
        assert set(labels(read(source, tmp_path, Options("A/B")))) == {("A/B", None)}
        with pytest.raises(UnicError, match="no cultivar"):
            read(source, tmp_path)


def test_an_upload_keeps_its_folders_and_stays_inside_them(tmp_path):
    outside = ["../x.jpg", "/x.jpg", "C:/x.jpg"]
    intake = read(upload(tmp_path, "new/Nazli/1.jpg", "new/.DS_Store", *outside), tmp_path)
    assert (intake.name, labels(intake)) == ("new", [("Nazli", None)])
    assert list(reasons(intake)) == outside


def test_links_do_not_lead_outside(tmp_path):
    source, other = folder(tmp_path / "in", "Ak/1.jpg"), folder(tmp_path / "out", "2.jpg")
    try:
        (source / "Ak" / "2.jpg").symlink_to(other / "2.jpg")
        (source / "B").symlink_to(other, target_is_directory=True)
    except OSError:
        pytest.skip("this account cannot make links")
    intake = read(source, tmp_path)
    assert (len(intake.entries), set(reasons(intake))) == (1, {"Ak/2.jpg", "B"})


@pytest.mark.parametrize(
    ("files", "cause"),
    [
        (None, "no file or folder"),
        ({".DS_Store": ""}, "no photos"),
        ({"Ak/1.jpg": ""}, "Ak/1.jpg: the file is empty"),
        ({"leaves.zip": ""}, "add it by itself"),
    ],
)
def test_nothing_usable_names_the_cause(files, cause, tmp_path):
    with pytest.raises(UnicError, match=cause):
        read(folder(tmp_path / "source", files=files), tmp_path)


def test_progress_can_cancel(tmp_path):
    def cancel(step):
        raise Cancelled(f"{step.done} of {step.total}")

    with pytest.raises(Cancelled, match="64 of 70"):
        read(folder(tmp_path, *(f"{n}.jpg" for n in range(70))), tmp_path, progress=cancel)


def assert_disguise_changes_nothing(clean, tmp_path):
    plain, awkward = read(clean, tmp_path), read(disguise(clean, tmp_path / "awkward"), tmp_path)
    assert Counter(labels(awkward)) == Counter(labels(plain))
    # Per cultivar a copy and three broken files; the notes; the yields. No clutter.
    assert len(awkward.left_out) == 4 * len(set(labels(plain))) + 2


def test_a_disguised_folder(tmp_path):
    for number in range(len(FORMS)):
        path = tmp_path / "clean" / "AB"[number % 2] / f"{number}.png"
        path.parent.mkdir(parents=True, exist_ok=True)
        Image.new("RGB", (64, 48), (number * 10, 120, 40)).save(path)
    assert_disguise_changes_nothing(tmp_path / "clean", tmp_path)


def test_disguised_grapevine(leaves, tmp_path):
    assert_disguise_changes_nothing(leaves / "grapevine" / "train", tmp_path)


@pytest.mark.parametrize(
    ("name", "kinds", "train", "test"),
    [("grapevine", 5, 200, 150), ("passiflora", 48, 384, 288), ("soybean", 100, 100, 100)],
)
def test_real_leaves(name, kinds, train, test, leaves, tmp_path):
    intake = read(leaves / name, tmp_path)
    assert Counter(entry.split for entry in intake.entries) == {"train": train, "test": test}
    assert (len(set(labels(intake))), intake.left_out, intake.notes) == (kinds, [], [])

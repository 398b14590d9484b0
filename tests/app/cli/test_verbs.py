import csv
import json
import shutil

import pytest
from openpyxl import load_workbook

from app.jobs import queue
from app.records.queries import active_version
from tests.app.station import AWKWARD, A, B, C, D, write_sheet
from tests.app.terminal import assignments
from tests.hub_server import USER, local_hub


def test_a_dry_run_shows_the_tasks_and_stores_nothing(unic, home, settings, leaves):
    shown = unic("add", leaves(range(2)), "--stage", "R1", "--dry-run", *assignments(settings)).out
    assert "VC task: New cultivars, R1, 16 photos" in shown
    assert "Would add 16 photos" in shown
    status = unic("status", "--json")
    assert [status[key] for key in ("photos", "cultivars", "stages", "tasks")] == [0, [], [], []]
    assert not home.photos.folder.exists()


def test_photos_can_be_stored_now_and_learned_later(unic, settings, leaves):
    unic("add", leaves(range(2)), "--no-train", *assignments(settings))
    assert "run `unic train`" in unic("status").out
    assert "no model yet" in unic("identify", leaves([0]), fails=True).error
    assert unic("train").out.splitlines() == [
        "v1 is ready and active. It knows 2 cultivars.",
        "v1 is right on 16 of 16 held-out photos (100%).",
    ]
    assert unic("train").out == "There is nothing new to learn.\n"


def test_identify_prints_one_object_a_photo_in_a_stable_order(
    unic, taught, leaves, tmp_path, monkeypatch
):
    monkeypatch.chdir(tmp_path)
    shutil.copytree(leaves([1, 0], [20]), "in")
    (tmp_path / "in" / "0.jpg").touch()
    found = unic("identify", "in", "--json", "--out", "answers.json")
    assert json.loads((tmp_path / "answers.json").read_text(encoding="utf-8")) == found
    broken, first, second = found
    assert (broken["verdict"], broken["cultivar"]) == ("unreadable", None)
    assert "empty" in broken["reason"]
    assert first["file"].replace("\\", "/") == f"in/{A}/s0-20.jpg"
    assert (first["verdict"], first["model"], second["cultivar"]) == ("identified", "v1", B)
    assert first["candidates"][0] == {"cultivar": A, "probability": first["probability"]}
    assert "All, as one plant" in unic("identify", "in", "--one-plant", "--among", A).out


def test_real_leaves_with_the_real_backbone(unic, real_leaves, tmp_path):
    for split, count in (("train", 4), ("test", 2)):
        for name in ("Ak", "Buzgulu"):
            (tmp_path / split / name).mkdir(parents=True)
            for photo in sorted((real_leaves / "grapevine" / split / name).iterdir())[:count]:
                shutil.copy(photo, tmp_path / split / name)
    assert "v1 is ready" in unic("add", tmp_path / "train").out
    answers = unic("identify", tmp_path / "test", "--json")
    assert [answer["cultivar"] for answer in answers] == ["Ak", "Ak", "Buzgulu", "Buzgulu"]


def test_awkward_names_stay_text_everywhere(unic, settings, leaves, tmp_path):
    source = leaves(range(7), range(3), names=AWKWARD)
    unic("add", source, "--stage", "1E5", "--collection", "../007", *assignments(settings))
    status = unic("status", "--json")
    assert (set(status["cultivars"]), status["stages"]) == (set(AWKWARD), ["1E5"])
    assert set(unic("report", "--json")["by_cultivar"]) == set(AWKWARD)
    assert {one["claimed"] for one in unic("verify", source, "--json")} == set(AWKWARD)

    queries = leaves(range(7), [0])
    found = unic("identify", queries, "--json", "--out", tmp_path / "a.xlsx")
    assert [one["cultivar"] for one in found] == AWKWARD
    header, *rows = load_workbook(tmp_path / "a.xlsx").active.rows
    for row, name, answer in zip(rows, AWKWARD, found, strict=True):
        assert (row[1].value, row[1].data_type) == (answer["words"], "s")
        assert row[1].value.startswith(name)
    assert [cell.value for cell in header[-3:]] == ["Model", "Checksum", "Traits seen"]
    assert [cell.value for cell in rows[0][-3:-1]] == ["v1", found[0]["checksum"]]

    unic("identify", queries, "--out", tmp_path / "a.csv")
    text = (tmp_path / "a.csv").read_text(encoding="utf-8")
    assert text.startswith("\ufeff")
    names = [row["Name"] for row in csv.DictReader(text.splitlines())]
    assert names[AWKWARD.index("=B73")].startswith("\t=B73")

    unic("verify", source, "--out", tmp_path / "b.csv")
    text = (tmp_path / "b.csv").read_text(encoding="utf-8")
    claimed = {row["Claimed"] for row in csv.DictReader(text.splitlines())}
    assert claimed == {"\t007", "NA", "\t1-2", "\t=B73", "<b>", "A/B", "中黄13"}


def test_verify_and_report_print_and_save(unic, taught, leaves, tmp_path):
    claims = leaves(range(2), [20, 21], plots=True, names=[A, C])
    shown = unic("verify", claims, "--out", tmp_path / "plots.xlsx")
    assert shown.out.splitlines()[1] == f"2010  {C}  does not match  Looks like {B}."
    assert "does not match: 1, matches: 1" in shown.err
    assert load_workbook(tmp_path / "plots.xlsx").active.max_row == 5
    assert "100% (24 of 24;" in unic("report", "--out", tmp_path / "report.csv").out
    assert "By cultivar" in (tmp_path / "report.csv").read_text(encoding="utf-8")


def test_a_small_addition_leaves_the_measuring_to_the_background(unic, taught, leaves, monkeypatch):
    assert "v2 is right on" in unic("add", leaves([3], range(2))).out
    monkeypatch.setattr("app.cli.teaching.MEASURED_FOR_EACH", 2)
    shown = unic("add", leaves([4], range(2)))
    assert "v3 is ready" in shown.out
    assert "is right on" not in shown.out
    assert "measured in the background" in shown.err


def test_the_report_waits_for_its_measuring(unic, taught):
    with taught.home.db.write() as session:
        (version := active_version(session, taught.id)).measured = False
        queue.enqueue(session, taught.id, "measure", version=version.id)
    assert unic("report", "--json")["complete"]


def test_records_can_be_corrected(unic, taught, tmp_path):
    unic("relabel", write_sheet(tmp_path / "plots.csv", "plot,cultivar", [(100, B)]))
    assert unic("status", "--json")["out_of_date"]
    [suspect] = unic("check", "--json")["suspects"]
    assert (suspect["plant"], suspect["looks_like"]) == ("100", A)
    unic("rename", "V3", "V4", "--stage")
    unic("rename", A, "Ak")
    assert unic("names").out.splitlines()[1].split() == ["Generated", "A", "Ak", "cultivars"]
    assert "Ak" not in unic("names", "--remove", A).out.partition("\n")[2]
    assert (
        f"Merge “{C}” (8 photos) into “Ak” (6 photos)" in unic("combine", C, "Ak", fails=True).error
    )
    unic("combine", C, "Ak", "--yes")
    assert unic("undo").out.startswith("Undone: Merge")
    assert len(unic("undo", "--list").out.splitlines()) == 4
    unic("combine", C, B, "--yes")
    unic("remove", 1, "--yes")
    assert unic("status", "--json")["photos"] == 0
    unic("trash", "--undo", 1)
    unic("trash", "--empty", "--yes")
    assert (taught.counts, taught.overview.stages) == ({"Ak": 6, B: 18}, ["V4"])
    assert "Wrote 24 photos" in unic("export-photos", tmp_path / "out").out


def test_undo_has_one_history_and_asks_only_before_it_joins_two_cultivars(unic, taught, leaves):
    unic("rename", A, "Ak")
    unic("names", "--remove", A)
    taught.add(leaves([3], [0]), cultivar=A)
    unic("remove", 1, "--yes")
    said = unic("record", B, "--set", "Flower=")
    assert ("Nothing to change" in said.err, "undo" in said.err) == (True, False)
    history = unic("undo", "--list").out.splitlines()
    assert [line.split()[0] for line in history] == ["Move", "Remove", "Rename"]
    assert "brings 24 photos back" in unic("undo", "--dry-run").out
    assert taught.counts == {A: 1}
    unic("undo")
    assert "the two become one" in unic("undo", fails=True).error
    assert taught.counts == {"Ak": 8, A: 1, B: 8, C: 8}
    unic("undo", "--yes")
    unic("undo")
    assert taught.counts == {A: 9, B: 8, C: 8}


def test_versions_methods_and_backups(unic, taught, other, leaves, tmp_path, monkeypatch):
    unic("backup", tmp_path / "all.zip")
    unic("add", leaves([3]))
    listed = unic("versions", "--activate", "v1", "--pin", "v2").out.splitlines()
    assert [line.split()[:2] for line in listed[1:3]] == [["v2", "pinned"], ["v1", "active"]]
    assert listed[3] == "Set aside: task 2, New cultivars"
    assert "instant" in unic("compare", "instant", "--yes").out
    assert "v3 is ready" in unic("configure", "--set", "shrinkage=0.5", "--yes").out

    monkeypatch.setenv("UNIC_HOME", str(other.home.root))
    assert unic("restore", tmp_path / "all.zip").out == "Restored.\n"
    assert "--yes" in unic("restore", tmp_path / "all.zip", fails=True).error
    assert other.versions == ["v1"]
    other.home.photos.path(other.photos()[0].checksum).unlink()
    assert "PROBLEM Photos: 1 missing" in unic("doctor", fails=True).out


def test_models_travel(unic, taught, settings, leaves, tmp_path):
    unic("export", tmp_path / "model.zip")
    assert "“Copy” now knows" in unic("import", tmp_path / "model.zip", "--collection", "Copy").out
    unic("add", leaves([3]), "--collection", "Far", *assignments(settings))
    with local_hub(tmp_path) as hub:
        refused = unic("push", f"{USER}/far", "--collection", "Far", fails=True)
        assert ("model.safetensors" in refused.err, hub.repos) == (True, {})
        unic("push", f"{USER}/far", "--collection", "Far", "--yes")
        assert hub.repos[f"{USER}/far"].private
        assert D in unic("pull", f"{USER}/far", "--collection", "Pulled").out
        merged = unic("merge", f"hf://{USER}/far", "--collection", "Copy").out
    assert merged.endswith("v2 is active, and knows 4 cultivars.\n")
    assert unic("collections").out.splitlines() == ["My collection", "Copy", "Far", "Pulled"]


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("add nowhere", "no file or folder “nowhere”"),
        ("add empty", "no photos in “empty”"),
        ("add in --collection New --method magic", "no method 'magic'"),
        ("add in --collection New --set epochs", "KEY=VALUE"),
        ("add in --collection New --set backbone=nothing", "no backbone 'nothing'"),
        ("add in --collection= --dry-run", "name cannot be empty"),
        ("identify empty", "no photos in"),
        ("identify in --out a.pdf", "must end in"),
        ("identify in --out folder.csv", "Is a directory: folder.csv"),
        ("identify in --collection Rice", "no collection “Rice”"),
        ("report --version latest", "no version “latest”"),
        ("report --out a.pdf", "must end in"),
        ("remove 9 --yes", "no such task"),
        ("remove 99999999999999999999 --yes", "no such task"),
        ("remove 1", "add --yes to confirm"),
        ("relabel nowhere.csv", "nowhere.csv"),
        ("import nowhere.zip", "no model at"),
        ("import text.zip", "not a Unic model"),
        ("restore nowhere.zip --yes", "nowhere.zip"),
        ("restore text.zip --yes", "not a Unic backup"),
        ("backup empty", "Is a directory: empty"),
        ("export text.zip/model.zip", "text.zip"),
        ("backbone empty", "not a backbone"),
        ("sheet sheet.png", "end its name with .pdf"),
        ("add in --scale 300", "is no scale"),
        ("identify in --scale 300", "is no scale"),
    ],
)
def test_a_mistake_gets_one_clear_message(
    unic, taught, leaves, tmp_path, monkeypatch, line, message
):
    monkeypatch.chdir(tmp_path)
    shutil.copytree(leaves([0], [20]), "in")
    for folder in ("empty", "folder.csv"):
        (tmp_path / folder).mkdir()
    (tmp_path / "text.zip").write_text("text")
    failed = unic(*line.split(), fails=True)
    assert failed.error.startswith("Error: ") and message in failed.error
    assert (failed.out, taught.home.log.exists(), taught.overview.photos) == ("", False, 24)

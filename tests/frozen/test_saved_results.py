"""A result that an earlier release saved says what it said then, and its corrections undo.

`results-2.zip` has what that release gave as JSON and as tables: for the results in
`home-2.zip`, and for made-up ones with a mapped field, a rejected lot and mixed units.
"""

import json
import sqlite3
import zipfile
from contextlib import closing
from pathlib import Path

import pytest

from app.home import Home
from app.workflows import saved_results
from app.workflows.correcting import undo_stack
from tests.app.station import A, B, C, Station
from unic.errors import UnicError

HERE = Path(__file__).parent
REMOVED = {"outcome", "Outcome"}


def said(name):
    return json.loads(zipfile.Path(HERE / "results-2.zip", name).read_bytes())


def migrated(folder, results=(), collection="field"):
    """The frozen home's records, with more results saved in them before they are opened."""
    with zipfile.ZipFile(HERE / "home-2.zip") as archive:
        database = archive.extract("unic.db", folder)
    with closing(sqlite3.connect(database)) as connection, connection:
        connection.executemany(
            "INSERT INTO filings (collection_id, kind, title, summary, content, created) "
            "SELECT id, :kind, '', '', :content, created FROM collections WHERE name = 'field'",
            results,
        )
    return Station(Home(folder), {}, collection)


def assert_still_says(now, then):
    """Keys and columns may have been added since."""
    if isinstance(then, dict):
        for key in then.keys() - REMOVED:
            assert_still_says(now[key], then[key])
    elif isinstance(then, list):
        for one_now, one_then in zip(now, then, strict=True):
            assert_still_says(one_now, one_then)
    else:
        assert now == (pytest.approx(then) if isinstance(then, float) else then)


def test_each_result_says_what_it_said(tmp_path):
    made_up = said("made-up.json")
    station = migrated(tmp_path, made_up)
    rows = saved_results.every(*station.at)[::-1]
    for row, then in zip(rows, said("in-home.json") + made_up, strict=True):
        result = saved_results.reopen(*station.at, row.id)
        tables = {
            table.title: [dict(zip(table.header, cells, strict=True)) for cells in table.rows]
            for table in result.tables()
        }
        assert_still_says(result.as_json(), then["json"])
        assert_still_says(tables, then["tables"])
        assert (result.summary, result.warnings) == (then["summary"], then["warnings"])
        saved_results.save(station.home, result, tmp_path / f"{row.id}.html")


def test_a_field_keeps_its_map(tmp_path):
    station = migrated(tmp_path, said("made-up.json")[:1])
    result = saved_results.reopen(*station.at, saved_results.every(*station.at)[0].id)
    [field] = result.maps
    names = [plant.name for plant in result.plants]
    assert [None if row[0] is None else names[row[0]] for row in field.cells] == [
        "100",
        "200",
        None,
        "300",
    ]
    assert sorted(names[number] for number in field.marked) == ["100", "101", "200", "201", "202"]


def test_a_damaged_result_keeps_no_other_from_opening(tmp_path):
    station = migrated(tmp_path, [{"kind": "purity", "content": '{"title": "North"}'}])
    damaged, sound, *_ = saved_results.every(*station.at)
    assert saved_results.reopen(*station.at, sound.id).summary == B
    with pytest.raises(UnicError, match="is damaged"):
        saved_results.reopen(*station.at, damaged.id)


def test_a_removal_and_the_rename_before_it_are_undone(tmp_path):
    station = migrated(tmp_path, collection="instant")
    assert undo_stack.undo(*station.at).notes == ["This brings 1 photo back from the trash."]
    assert station.counts == {"中黄13": 11, B: 11, C: 11}
    undo_stack.undo(*station.at)
    assert (station.counts, undo_stack.changes(*station.at)) == ({A: 11, B: 11, C: 11}, [])


def test_undoing_an_earlier_releases_merge_tells_of_photos_whose_names_it_did_not_keep(tmp_path):
    with zipfile.ZipFile(HERE / "home-2.zip") as archive:
        database = archive.extract("unic.db", tmp_path)
    with closing(sqlite3.connect(database)) as connection, connection:
        run = connection.execute
        [(collection,)] = run("SELECT id FROM collections WHERE name = 'instant'")
        first = "SELECT min(created) FROM tasks WHERE collection_id = ?"
        [(before_the_second_task,)] = run(first, [collection])
        [(kept,)] = run(
            "SELECT id FROM cultivars WHERE collection_id = ? AND name = ?", [collection, C]
        )
        made = (
            "INSERT INTO cultivars (collection_id, name, key, alias_of) VALUES (?, 'Ak', 'ak', ?)"
        )
        lost = run(made, [collection, kept]).lastrowid
        before = json.dumps({"cultivars": {lost: ["Ak", "ak", None, None]}})
        run(
            "INSERT INTO changes VALUES (0, ?, 'Merge', ?, ?)",
            [collection, before, before_the_second_task],
        )
    station = Station(Home(tmp_path), {}, "instant")
    *_, last = (undo_stack.undo(*station.at) for _ in range(3))
    assert last.notes == [
        f"This leaves 2 photos that came since with “{C}”. "
        "What name each came with is not on record."
    ]


def test_an_outline_is_undone_and_the_photos_other_labels_stay(tmp_path):
    station = migrated(tmp_path)
    [before] = (photo for photo in station.photos() if photo.outlines)
    undo_stack.undo(*station.at)
    undo_stack.undo(*station.at)
    [after] = (photo for photo in station.photos() if photo.id == before.id)
    assert (after.outlines, after.scale, after.trial, after.split) == (None, 10, "2026", "train")
    assert (after.cultivar_id, after.task_id) == (before.cultivar_id, before.task_id)

import shutil

import pytest
from PIL import Image

from app.workflows.answering import history, identify, outlines
from app.workflows.correcting import undo_stack
from app.workflows.inspecting import data_check, studies
from app.workflows.keeping import backup, photo_export, restoration
from tests.app.station import A, B, Station
from tests.scenery import LEFT, RIGHT, on_a_mat, side_of, two_leaves
from unic.leaves.finder.segmenter import Segmenter
from unic.outlines import Outlines
from unic.progress import quiet


def chosen_sides(station):
    return [side_of(photo.outlines["polygons"]) for photo in station.photos() if photo.outlines]


def test_a_choice_is_kept_with_the_photo_wherever_it_goes(station, new_home, leaves, tmp_path):
    station.teach(leaves(range(2), range(3)))
    found = station.identify(two_leaves(tmp_path / "in" / "sheet.jpg"), one_plant=True, keep=True)
    right_only = station.learner.encoder.outliner.tap(found.each[0].photo, LEFT)
    found = identify.outline(*station.at, found, 0, right_only)
    assert (found.together.cultivar, history.recent(*station.at, 9)[0].answer.cultivar) == (B, B)
    assert side_of(station.identify(tmp_path / "in").as_json()[0]["outlines"]) == [RIGHT]

    history.file_as(*station.at, found.each[0].id, B)
    station.train()
    assert station.learner.frozen.counts[1] == 4 * len(station.learner.encoder.teaching)
    backup.backup(station.home, tmp_path / "all.zip")
    photo_export.export(*station.at, tmp_path / "out")
    restored, exported = (Station(new_home(), station.settings) for _ in range(2))
    restoration.restore(restored.home, tmp_path / "all.zip")
    shutil.make_archive(tmp_path / "out", "zip", tmp_path / "out")
    assert exported.add(tmp_path / "out.zip").left_out == []
    assert chosen_sides(restored) == chosen_sides(exported) == [[RIGHT]]

    outlines.choose(*station.at, station.photos()[-1].id, None)
    assert station.plan.out_of_date
    undo_stack.undo(*station.at)
    assert not station.plan.needed


def test_a_photo_is_segmented_once_and_doubtful_ones_come_first(
    station, leaves, tmp_path, monkeypatch
):
    folder = shutil.copytree(leaves(range(2), range(2)), tmp_path / "in")
    on_a_mat(folder / B / "x-mat.jpg")
    Image.new("RGB", (64, 64), "white").save(folder / B / "y-blank.jpg")
    shown = station.add(folder)
    finder = outlines.outliner(station.home, station.plan.recipe)
    assert outlines.doubtful_first(finder, shown.samples, quiet)[0].name == f"{B}/y-blank.jpg"
    station.train()
    before = station.scores(folder / A)

    monkeypatch.setattr(Segmenter, "encode", lambda *_: pytest.fail("It was segmented again"))
    shutil.rmtree(station.home.features.folder)
    station.train(rebuild=True)
    assert station.scores(folder / A) == pytest.approx(before, abs=1e-3)
    [(_, blank)] = data_check.findings(
        station.home, job := station.run(studies.start_check)
    ).outlines
    assert blank.name == f"{B}/y-blank.jpg"
    outlines.choose(*station.at, blank.id, Outlines())
    assert data_check.findings(station.home, job).outlines == []

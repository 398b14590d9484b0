from dataclasses import replace

import pytest
from PIL import ImageFilter

import unic
from tests.hub_server import local_hub
from tests.scenery import LEFT, RIGHT, on_a_mat, side_of, two_leaves
from unic.backbone import weights
from unic.evaluation import Case, holdout
from unic.leaves.finder import segmenter as segmenting
from unic.outlines import Outlines
from unic.samples import draw_leaf
from unic.verification import verify

A, B = "Generated A", "Generated B"


@pytest.fixture(scope="module")
def learner(teach, grow):
    return teach("instant", grow(range(3), range(10)), quality="quick", calibrate=True)


def test_a_point_picks_the_leaf(learner, teach, grow, tmp_path):
    sheet = two_leaves(tmp_path / "sheet.jpg")
    assert sorted(side_of(learner.identify([sheet])[0].outlines)) == [LEFT, RIGHT]
    for point, name in ((LEFT, A), (RIGHT, B)):
        [answer] = learner.identify([sheet], point=point)
        assert (answer.cultivar, side_of(answer.outlines)) == (name, [point])
    assert learner.identify([tmp_path / "absent.jpg"], point=LEFT)[0].verdict == "unreadable"
    with pytest.raises(unic.UnicError, match="fractions of the photo"):
        learner.identify([sheet], point=(140, 70))
    with pytest.raises(unic.UnicError, match="cannot be shown a leaf"):
        teach("instant", grow([0]), quality="quick", preprocessing=1).identify([sheet], point=LEFT)


def test_a_poor_photo_is_never_sure_and_never_outvotes_a_good_one(learner, grow, tmp_path):
    draw_leaf(1, leaf=20).filter(ImageFilter.GaussianBlur(4)).save(blurred := tmp_path / "a.jpg")
    [poor] = learner.identify([blurred])
    assert (poor.verdict, poor.problems, bool(poor.cultivar)) == ("uncertain", ["blurred"], True)
    [plant] = learner.identify([blurred, blurred, grow([0], [20])[0].path], one_plant=True)
    assert (plant.cultivar, list(plant.problems)) == (A, [])
    assert learner.identify([blurred], one_plant=True)[0].problems == ["blurred"]
    [finding] = verify(learner, [Case([unic.Photo(blurred, A)], [])])
    assert (finding.finding, "blurred" in finding.reason) == ("cannot tell", True)


def test_without_the_segmenter_the_answer_says_so_and_nothing_of_it_lasts(
    learner, segmenter, tmp_path, monkeypatch
):
    photo, supply = on_a_mat(tmp_path / "mat.jpg"), learner.encoder.outliner._supply
    with monkeypatch.context() as patch, local_hub(tmp_path) as hub:
        patch.setattr(supply, "_segmenter", None)
        patch.setattr(supply, "_next_try", 0)
        without, _ = learner.identify([photo, photo])
        assert len(hub.requests) == 1
    assert ("needs the leaf segmenter" in without.notes[0], without.verdict) == (True, "uncertain")
    [answer] = learner.identify([photo])
    assert (len(answer.outlines), [*answer.problems], answer.found.source) == (1, [], "segmenter")
    assert answer.candidates != without.candidates


def test_the_segmenter_can_be_installed_from_a_folder(segmenter, tmp_path, monkeypatch):
    folder = weights.find(weights.SEGMENTER)
    monkeypatch.setattr("huggingface_hub.utils._cache_assets.HF_ASSETS_CACHE", str(tmp_path))
    with local_hub(tmp_path):
        assert not segmenting.is_here()
        weights.install(folder)
        assert segmenting.is_here()


def test_a_photo_whose_outline_has_changed_since_it_was_learned_is_not_taken_out(learner, grow):
    [photo], free = grow([0], [0]), holdout.removable(learner)
    assert (free(photo), free(replace(photo, outlines=Outlines()))) == (True, False)


@pytest.mark.parametrize(
    "polygon", [[[0, 0], [1, 1]], [[0, 0], [2, 0], [0, 1]], [[0], [1], [1]], "leaf"]
)
def test_what_is_no_outline_is_refused(polygon):
    with pytest.raises(ValueError):
        Outlines.parse({"polygons": [polygon], "source": "user"})

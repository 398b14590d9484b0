from dataclasses import replace

import pytest
from PIL import Image

from tests.unic.spoiling import blurred
from unic import Photo, datacheck
from unic.progress import quiet
from unic.similarity import similarity


def test_finds_a_mislabelled_plant_and_a_mislabelled_photo(teach, grow):
    clean = grow(range(4), range(12))
    plant = [replace(photo, cultivar=clean[0].cultivar) for photo in grow([1], [20, 21])]
    stray = replace(grow([2], [20])[0], cultivar=clean[-1].cultivar, plant="big")
    photos = [*clean[:-4], *(replace(photo, plant="big") for photo in clean[-4:]), *plant, stray]
    found = datacheck.labels(teach("instant", photos, calibrate=True), photos, quiet).suspects
    assert [(one.photos, one.looks_like) for one in found[:2]] == [
        (plant, "Generated B"),
        ([stray], "Generated C"),
    ]


def test_a_poor_photo_is_no_proof_of_a_wrong_label(teach, grow, tmp_path):
    poor = replace(blurred(grow([1], [20])[0], tmp_path), cultivar="Generated A")
    photos = [*grow(range(4), range(12)), poor]
    assert not datacheck.labels(teach("instant", photos, calibrate=True), photos, quiet).suspects


def test_it_agrees_with_the_list_of_duplicates(teach, grow):
    twin = [replace(photo, cultivar="Twin") for photo in grow([1], range(12, 24))]
    photos = grow(range(4), range(12)) + twin
    learner = teach("instant", photos, calibrate=True)
    found = datacheck.labels(learner, photos, quiet)
    assert (found.suspects, found.alike) == ([], similarity(learner).pairs()[:1])


def test_clean_photos_raise_nothing(teach, grow):
    photos = grow(range(4), range(12))
    learner = teach("instant", photos, calibrate=True)
    assert datacheck.labels(learner, photos, quiet) == datacheck.Labels([], [])
    assert datacheck.near_duplicates(learner, photos, quiet) == []
    assert datacheck.telltale_borders(photos, quiet) is None


@pytest.mark.parametrize(
    ("level", "expected"),
    [(lambda cultivar, _: 100 * cultivar, (1, 0.5)), (lambda c, plant: 20 * plant + 10 * c, None)],
    ids=["a background for each cultivar", "one for each plant"],
)
def test_warns_when_borders_give_the_cultivar_away(tmp_path, level, expected):
    photos = []
    for number in range(24):
        cultivar, plant, path = number % 2, number // 4, tmp_path / f"{number}.png"
        Image.new("L", (40 + number, 40), level(cultivar, plant)).save(path)
        photos.append(Photo(path, str(cultivar), plant=f"{cultivar}-{plant}"))
    assert datacheck.telltale_borders(photos, quiet) == expected

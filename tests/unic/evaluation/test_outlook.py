from dataclasses import replace

from unic.evaluation import holdout, outlook


def in_trial(name, photos, names=None):
    return [
        replace(p, trial=name, cultivar=(names or {}).get(p.cultivar, p.cultivar)) for p in photos
    ]


def test_a_trial_is_scored_as_by_a_model_that_never_saw_it(teach, grow):
    first = in_trial("2025", grow(range(3)))
    other_looks = {"Generated F": "Generated A"}
    second = in_trial("2026", grow([5, 1, 3], range(6, 10)), other_looks)
    found = outlook.by_trial(teach("instant", first, second), first + second)
    known = [photo for photo in second if photo.cultivar != "Generated D"]
    assert found["2026"] == (sum(holdout.top1(teach("instant", first), known)), 8)
    assert (found["2026"][0] < 8, found["2025"][1]) == (True, 12)
    assert outlook.by_trial(teach("instant", first), first) == {}


def test_the_curve_never_learns_the_plants_that_it_tests(teach, grow):
    photos = grow(range(3), range(12))
    curve = outlook.by_plants(teach("instant", photos), photos)
    assert ([plants for plants, *_ in curve.points], curve.points[-1]) == (
        [1, 2, 3, 4],
        (4, 12, 12),
    )
    twins = [replace(p, cultivar=f"Twin {i // 12}") for i, p in enumerate(grow([0], range(48)))]
    *_, (_, right, total) = outlook.by_plants(teach("instant", twins), twins).points
    assert right < 0.7 * total

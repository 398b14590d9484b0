from collections import Counter
from pathlib import Path

import pytest
import torch

import unic
from unic.encoder import sampling
from unic.scoring.leaf_sums import sums_of, taught


def photos(trial, **counts):
    return [
        unic.Photo(Path("leaf.jpg"), cultivar, trial=trial, checksum=f"{n}-{cultivar}-{trial}")
        for cultivar, count in counts.items()
        for n in range(count)
    ]


def test_cultivars_share_a_large_trials_sample_and_a_small_trial_is_taken_whole():
    large, small = photos("2025", Ak=900, Nazli=270, Dimnit=30), photos("2026", Ak=240)
    sample = sampling.drawn(large + small)
    chosen = Counter(photo.cultivar for photo in large if sample[photo.digest])
    assert chosen == {"Ak": 105, "Nazli": 105, "Dimnit": 30}
    assert sum(sample.values()) == pytest.approx(len(large))
    assert sample == sampling.drawn(large[::-1])


@pytest.fixture
def few(monkeypatch):
    monkeypatch.setattr(sampling, "MOST", 4)


def test_only_the_sample_is_shown_degraded_and_it_stands_for_all(tiny, grow, few):
    learner, given = unic.create(**tiny), grow(range(2))
    learner.learn(unic.Task(given), calibrate=False)
    encoder = learner.encoder
    assert sum(map(encoder.is_cached, given)) == 4

    def view_scatter(features):
        return float(encoder.layout.seen(features[:, 1] - features[:, 0]).square().sum())

    specimens = list(taught(learner, given))
    as_summed = sum(view_scatter(one.rows) for one in specimens)
    assert as_summed == pytest.approx(3 * sum(view_scatter(one.features) for one in specimens))


def test_a_saved_model_knows_the_very_rows_that_it_learned(teach, grow, few, tmp_path):
    given = grow(range(3))
    teach("instant", given).save(tmp_path / "model")
    learner = unic.load(tmp_path / "model")
    again = sums_of(learner, taught(learner, given), lambda _: "trial")
    for name, block in learner.frozen.blocks.items():
        torch.testing.assert_close(again.blocks[name].scatter, block.scatter)


def test_the_order_of_sampled_trials_does_not_matter(teach, grow, few):
    first, second = grow(range(2), trial="a"), grow(range(2), range(6, 12), trial="b")
    one, other = teach("instant", first, second), teach("instant", second + first)
    torch.testing.assert_close(one.frozen.spread, other.frozen.spread)

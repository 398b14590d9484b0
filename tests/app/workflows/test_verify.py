from dataclasses import replace

import pytest

from app.records.boundary import for_learning
from app.records.serving import active_model
from app.workflows import curate, verify
from tests.app.station import A, B, C
from unic import verification
from unic.evaluation.holdout import Case


def verified(station, source, **options):
    return verify.verify(*station.at, station.read(source, **options))


def test_plots_are_judged_whole_and_the_doubtful_come_first(taught, leaves):
    found = verified(taught, leaves(range(3), [20, 21], plots=True, names=[A, "Nazli", B]))
    assert [(p.name, len(p.entries), p.finding.outcome) for p in found.plants] == [
        ("3010", 2, "does not match"),
        ("2010", 2, "cultivar not in the model"),
        ("1010", 2, "matches"),
    ]
    assert found.plants[0].finding.looks_like == C
    shown = verify.evidence(active_model(*taught.at), found.plants[0])
    sizes = {title: len(pictures) for title, pictures in shown.items()}
    assert sizes == {"This plant": 2, f"Claimed: {B}": 3, f"Looks like: {C}": 3}
    assert [row[-2:] for row in found.table().rows] == [
        ("v1", entry.checksum) for plant in found.plants for entry in plant.entries
    ]


def test_a_stage_that_was_never_taught_gives_no_mismatch(taught, leaves):
    claims = leaves([2], [20], names=[B])
    outcomes = [verified(taught, claims, stage=stage).plants[0].finding for stage in ("v3", "R5")]
    assert [finding.outcome for finding in outcomes] == ["does not match", "cannot tell"]
    assert "never taught at this stage" in outcomes[1].reason


def test_a_plot_learned_under_a_wrong_tag_cannot_vouch_for_itself(taught, leaves):
    curate.relabel(*taught.at, [p.id for p in taught.photos(A) if p.plant == "100"], B)
    taught.train(rebuild=True)
    with_both, with_one = (
        verified(taught, leaves([0], numbers, plots=True, names=[B])).plants[0].finding
        for numbers in ([0, 1], [0])
    )
    for finding in (with_both, with_one):
        assert finding.outcome != "matches"
        assert (finding.looks_like, finding.independent) == (A, True)

    plot = [replace(for_learning(taught.home, p), cultivar=B) for p in taught.photos(B)]
    plot = [photo for photo in plot if photo.plant == "100"]
    cases = [Case(plot[:1], without) for without in (plot, plot[:1])]
    without_plot, without_photo = verification.verify(active_model(*taught.at).learner, cases)
    assert with_one.probability == pytest.approx(without_plot.probability, abs=1e-3)
    assert with_one.probability < without_photo.probability - 0.05


def test_a_plant_that_cannot_be_taken_out_is_marked(station, leaves):
    station.teach(leaves(range(2), range(2), plots=True))
    [plant] = verified(station, leaves([0], range(2), plots=True)).plants
    assert "Not independent" in plant.remark

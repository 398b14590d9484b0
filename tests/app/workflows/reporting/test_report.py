import json

import pytest
from openpyxl import load_workbook

from app.workflows.answering import history
from app.workflows.correcting import curate, undo_stack, variety_marks
from app.workflows.keeping import share, versions
from app.workflows.reporting import report, report_files
from app.workflows.reporting.report import Score
from tests.app.station import A, B, C, D, Station, write_sheet


def test_whole_plots_are_held_out_and_every_photo_is_counted(taught):
    found = report.report(*taught.at)
    assert (found.overall, found.by_stage) == (Score(24, 24), {"V3": Score(24, 24)})
    assert str(found.by_cultivar[A]) == "100% (8 of 8; 68% to 100%)"
    assert all(one.whole_plant for one in found.tested)
    assert (found.notes, found.before, found.worse) == ([], [], {})


def test_leaves_of_a_plot_do_not_vouch_for_one_another(taught, leaves, tmp_path):
    """D has two plots: one of leaves like A's, and one of leaves that only their mates are like."""
    taught.add(leaves([0], [8, 9], plots=True, names=[D]))
    taught.add(leaves([4], range(6), names=[D]))
    odd = [(photo.checksum, D, "odd") for photo in taught.photos(D)[2:]]
    curate.apply_sheet(*taught.at, write_sheet(tmp_path / "a.csv", "checksum,cultivar,plot", odd))
    taught.train()
    by_plot = report.report(*taught.at).by_cultivar[D]
    apart = [(checksum, D, checksum) for checksum, *_ in odd]
    curate.apply_sheet(*taught.at, write_sheet(tmp_path / "b.csv", "checksum,cultivar,plot", apart))
    taught.train()
    assert by_plot.right < 6 <= report.report(*taught.at).by_cultivar[D].right


def test_without_plants_it_says_that_it_flatters_and_one_photo_is_not_measured(station, leaves):
    station.add(leaves(range(2)))
    station.teach(leaves([2], [0]))
    found = report.report(*station.at)
    assert str(found.by_cultivar[C]) == "not measured"
    assert found.notes == [report.FLATTERS.format(count=16)]


def test_a_new_stage_is_scored_before_it_is_learned_and_only_then(taught, leaves):
    taught.teach(leaves([3, 1], range(4), stage=1, names=[A, B]), stage="R1")
    [(task, before)] = report.report(*taught.at).before
    assert (task, before.total) == ("2. New growth stage, R1 (Field)", 8)
    assert before.right < report.report(*taught.at).by_stage["R1"].right
    taught.train(rebuild=True)
    found = report.report(*taught.at)
    assert next(iter(report_files.summary(found).items())) == (f"Before learning {task}", before)
    assert [[version for version, _ in line] for line in found.over_time.values()] == [
        [1, 2, 3],
        [2, 3],
    ]


def test_it_names_the_cultivar_that_a_look_alike_made_worse(taught, leaves, tmp_path):
    taught.teach(leaves([0], range(8, 16), names=["Twin"]))
    found = report.report(*taught.at)
    assert (found.version.name, found.parent, list(found.worse)) == ("v2", "v1", [A])
    assert found.change[0] == Score(24, 24)
    assert found.confusions == [(A, "Twin", len(found.mistakes))]
    assert report.report(*taught.at, "v1").mistakes == []

    data = json.loads(json.dumps(report_files.as_json(found)))
    assert data["got_worse"][A]["after"]["right"] == found.by_cultivar[A].right < 8
    report_files.save(taught.home, found, tmp_path / "report.xlsx")
    book = load_workbook(tmp_path / "report.xlsx")
    assert list(book["Got worse"].values)[1] == (A, 8, found.by_cultivar[A].right, 8)
    assert {(row[1], row[-1]) for row in list(book["Photos"].values)[1:]} == {
        (photo.checksum, "v2") for photo in taught.photos()
    }


def test_wilsons_interval():
    assert Score(8, 10).interval == pytest.approx((0.490, 0.943), abs=1e-3)
    assert Score(10, 10).interval == pytest.approx((0.722, 1), abs=1e-3)


def test_accessions_of_one_variety_count_as_right_until_that_is_undone(taught, leaves):
    def figures():
        found, version = report.report(*taught.at), taught.plan.active
        in_overview = sum(one.right for one in taught.overview.cultivars)
        return found.overall.right, in_overview, versions.accuracy(taught.home, version)

    taught.teach(leaves([0], range(8, 20), plots=True, names=["Twin"]))
    taught.teach(leaves([0], range(20, 24), plots=True))
    apart, mistakes = figures(), report.report(*taught.at).mistakes
    assert report.report(*taught.at).next.inseparable == [(A, "Twin")]
    variety_marks.group(*taught.at, ["twin", A])
    right = 40 - sum({one.cultivar, one.answer} != {A, "Twin"} for one in mistakes)
    in_words = f"{right / 40:.0%} ({right} of 40)"
    assert (apart[0] < right, figures()) == (True, (right, right, in_words))
    assert report.report(*taught.at).next.inseparable == []
    [one] = taught.identify(leaves([0], [20])).each
    assert (one.answer.name, taught.counts["Twin"]) == (f"{A} = Twin", 12)
    assert one.answer.verdict == "identified" and not taught.plan.needed
    undo_stack.undo(*taught.at)
    assert figures() == apart


def test_it_says_what_to_photograph_next(taught, leaves):
    taught.teach(leaves([0, 1], range(8, 12), stage=1, plots=True), stage="R1", trial="2026")
    found = report.report(*taught.at).next
    assert {name: score.total for name, score in found.by_trial.items()} == {"2025": 16, "2026": 8}
    assert (found.more_plants, found.lack_stage, found.one_trial) == ({C: 4}, {"R1": [C]}, [C])
    assert list(found.by_plants) == [1, 2, 3, 4]


def test_corrected_photos_are_no_trial(taught, leaves):
    for one in taught.identify(leaves([1], [20, 21]), keep=True).each:
        history.file_as(*taught.at, one.id, A)
    taught.train()
    found = report.report(*taught.at)
    assert (found.version.name, found.before, found.next.by_trial) == ("v2", [], {})


def test_a_figure_says_how_many_cultivars_it_covers(taught, other, leaves, tmp_path):
    other.teach(leaves(range(5)))
    share.export(*other.at, bundle := tmp_path / "theirs.unic", share.Packing())
    here = Station(taught.home, taught.settings, "Imported")
    with here.working():
        share.bring_in(here.home, here.name, bundle)
    here.teach(leaves([5]))
    covers = ", on 1 of its 6 cultivars"
    summary = report_files.summary(report.report(*here.at))
    assert {f"All held-out photos{covers}", "Top 5"} <= summary.keys()
    assert versions.accuracy(here.home, here.plan.active).endswith(covers)
    assert "Top 5" not in report_files.summary(report.report(*taught.at))

"""A report as JSON, as tables, and as one HTML file."""

from pathlib import Path
from typing import Any

from app.display import tables, words
from app.display.tables import Cell, Table
from app.home import Home
from app.workflows.reporting.comparison import Comparison
from app.workflows.reporting.report import LISTED, Report
from app.workflows.reporting.scores import Score
from unic.files.staging import staged

_SCORE = ["Right", "Photos", "Accuracy", "95% from", "95% to", "Model"]


def as_json(report: Report) -> dict[str, Any]:
    def each(scores: dict[str, Score]) -> dict[str, Any]:
        return {name: score.as_json() for name, score in scores.items()}

    return {
        "collection": report.collection,
        "model": report.version.name,
        "good_for": report.good_for,
        "before_learning": each(dict(report.before)),
        **report.overall.as_json(),
        "top5": report.top5.share,
        "cultivars": len(report.cultivars),
        "cultivars_measured": report.measured,
        "by_trial": each(report.next.by_trial),
        "by_plants": [{"plants": n, **one.as_json()} for n, one in report.next.by_plants.items()],
        "photograph_next": {
            key: getattr(report.next, key)
            for key in ("more_plants", "lack_stage", "one_trial", "inseparable")
        },
        "complete": report.version.measured,
        "notes": report.notes,
        "by_split": each(report.by_split),
        "by_stage": each(report.by_stage),
        "by_cultivar": each(report.by_cultivar),
        "confusions": [{"cultivars": [a, b], "times": n} for a, b, n in report.confusions],
        "mistakes": [one._asdict() for one in report.mistakes[:LISTED]],
        "over_time": {
            task: {f"v{number}": accuracy / 100 for number, accuracy in points}
            for task, points in report.over_time.items()
        },
        "got_worse": {
            name: {"before": before.as_json(), "after": after.as_json()}
            for name, (before, after) in report.worse.items()
        },
        "comparison": report.comparison and report.comparison.as_json(),
    }


def summary(report: Report) -> dict[str, Score]:
    before = {f"Before learning {task}": score for task, score in report.before}
    overall = {f"All held-out photos{report.covers}": report.overall}
    return before | overall | ({"Top 5": report.top5} if report.has_top5 else {}) | report.by_split


def outlook(report: Report) -> dict[str, Score]:
    trials = {f"With {name} left out": score for name, score in report.next.by_trial.items()}
    plants = report.next.by_plants.items()
    return trials | {f"From {words.count(n, 'plant')} a cultivar": score for n, score in plants}


def as_tables(report: Report) -> list[Table]:
    model = report.version.name

    def scores(title: str, column: str, named: dict[str, Score]) -> Table:
        rows = [(name, *_cells(score), model) for name, score in named.items()]
        return Table(title, [column, *_SCORE], rows)

    photos = "File, Checksum, Split, Stage, Cultivar, Answer, Probability, Rank of the cultivar"
    return [
        scores("Summary", "Measure", summary(report)),
        Table("Good for", ["Job", "How it does"], list(report.good_for.items())),
        Table("Notes", ["Note"], [[note] for note in report.notes]),
        scores("By cultivar", "Cultivar", report.by_cultivar),
        scores("By stage", "Stage", report.by_stage),
        Table("Confused", ["Cultivar", "With", "Times"], report.confusions),
        Table(
            "Got worse",
            ["Cultivar", f"Right in {report.parent}", f"Right in {model}", "Photos"],
            [(name, a.right, b.right, b.total) for name, (a, b) in report.worse.items()],
        ),
        Table(
            "Photos",
            [*photos.split(", "), "Whole plant held out", "Model"],
            [(*one[:-1], "yes" if one.whole_plant else "no", model) for one in report.tested],
        ),
        scores("Trials and plants", "Measure", outlook(report)),
        Table(
            "Photograph next",
            ["Advice", "For"],
            [(advice, name) for advice, names in report.next.needs for name in names],
        ),
        *([_compared(report.comparison)] if report.comparison else []),
    ]


def _compared(comparison: Comparison) -> Table:
    note = " ".join([f"{comparison.heading}.", *comparison.notes])
    rows = [
        (method, *_cells(score), comparison.model, round(seconds), note)
        for method, score, seconds in comparison.methods
    ]
    return Table("Methods compared", ["Method", *_SCORE, "Training, s", "Note"], rows)


def save(home: Home, report: Report, path: Path) -> None:
    tables.check_name(path, also=[".html"])
    home.check_export(path)
    if path.suffix.lower() != ".html":
        tables.write(as_tables(report), path)
        return
    from app.display.rendering import Templates

    with staged(path) as draft:
        draft.write_text(
            Templates().render("report_file", home=home, report=report), encoding="utf-8"
        )


def _cells(score: Score) -> list[Cell]:
    if not score.interval:
        return [0, 0, "not measured", None, None]
    return [score.right, score.total, score.share, *score.interval]

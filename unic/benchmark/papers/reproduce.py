"""Say how long a paper's tables will take, then run them, and write them after every run."""

import json
from pathlib import Path

from unic.backbone.devices import choose, describe, place
from unic.benchmark import compare, results
from unic.benchmark.history import duration, say
from unic.benchmark.papers.estimate import seconds_left
from unic.benchmark.papers.plan import Plan, Request
from unic.benchmark.papers.report import Report


def estimate(request: Request, out: Path) -> None:
    print(_forecast(Plan(request), out))


def reproduce(request: Request, out: Path) -> None:
    with compare.joined_processes():
        plan, folder = Plan(request), out / request.paper.name
        say(_forecast(plan, out))
        finished = {
            one.key: json.loads(one.result_in(out).read_bytes())
            for one in plan.experiments
            if one.result_in(out).exists()
        }
        rank, processes = place()
        waiting = [one for one in plan.experiments if one.key not in finished]
        for number, experiment in enumerate(waiting, 1):
            say(f"Run {number} of {len(waiting)}")
            run = compare.run_apart if processes == 1 else compare.run_here
            finished[experiment.key] = run(experiment, out)
            if rank == 0 and number < len(waiting):
                Report(plan, finished).write(folder)
        if rank == 0:
            report = Report(plan, finished)
            report.write(folder)
            results.write(results.read_runs(out), out)
            print(report.markdown())
            say(f"The tables and figures are in {folder}")


def _forecast(plan: Plan, out: Path) -> str:
    """A run counts for the first table that needs it."""
    experiments = plan.experiments
    seconds = seconds_left(experiments, out)
    uncounted = {one.key: left for one, left in zip(experiments, seconds, strict=True)}
    rows: list[list[object]] = []
    for table in plan.paper.tables:
        for column in table.columns:
            keys = [one.key for row in table.rows for one in plan.cell(row, column)]
            if own := [uncounted.pop(key) for key in keys if key in uncounted]:
                rows.append([table.number, column.heading, *_cells(own)])
    rows.append(["All", "", *_cells(seconds)])
    header = ["Table", "Data", "Runs", "Finished", f"Time left on {describe(choose())}"]
    return "\n".join([results.markdown(header, rows), "", *plan.left_out]).rstrip()


def _cells(seconds: list[float]) -> list[object]:
    left = f"about {duration(sum(seconds))}" if any(seconds) else "none"
    return [len(seconds), seconds.count(0), left]

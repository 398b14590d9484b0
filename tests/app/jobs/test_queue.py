"""What is left when a job is cancelled."""

from app.jobs import queue, train
from app.jobs.work import Work
from app.workflows import collections
from app.workflows.inspecting import studies
from app.workflows.teaching import teach
from storage.schema import Job


def switch(station, method, **values):
    collections.configure(*station.at, method, values)
    return teach.train(*station.at)


def start(station, id):
    """The job has read its plan and trained, and has yet to record anything."""
    with station.home.db.write() as session:
        (job := session.get_one(Job, id)).state = "running"
    train.run(Work(station.home, job))
    return id


def test_cancelling_a_switch_of_method_takes_it_back_and_keeps_what_waits(taught, leaves):
    before = taught.plan.recipe
    with taught.working():
        taught.add(leaves([3]))
        queue.cancel(taught.home, job := switch(taught, "unic", epochs=1))
    plan = taught.plan
    assert (plan.recipe, plan.recipe.chosen, plan.out_of_date) == (before, before.chosen, False)
    assert taught.tasks[1] == ("VC", "pending")
    assert "method and settings are as they were" in taught.job(job).outcome


def test_only_the_job_that_makes_a_change_takes_it_back(taught, leaves):
    def shrinkage_after_cancelling(job):
        queue.cancel(taught.home, job)
        return taught.plan.recipe.settings["shrinkage"]

    with taught.working():
        first = start(taught, switch(taught, None, shrinkage=0.5))
        assert shrinkage_after_cancelling(studies.start_check(*taught.at)) == 0.5
        assert shrinkage_after_cancelling(switch(taught, None, shrinkage=0.7)) == 0.5
        last = switch(taught, None, shrinkage=0.9)
        assert shrinkage_after_cancelling(first) == 0.9
        assert shrinkage_after_cancelling(last) == 0.3
        switch(taught, None, shrinkage=0.9)
        assert shrinkage_after_cancelling(last) == 0.9  # It had ended already.

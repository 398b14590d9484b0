"""The real workflows in any order, beside a plain account of what the collection should hold.

`UNIC_TEST_SEQUENCES=1000` makes a longer run of it.
"""

import copy
import os
import shutil
from dataclasses import dataclass, field

import pytest
from hypothesis import HealthCheck, settings
from hypothesis import strategies as st
from hypothesis.stateful import (
    RuleBasedStateMachine,
    initialize,
    invariant,
    precondition,
    rule,
    run_state_machine_as_test,
)
from sqlalchemy import select

import unic
from app.jobs import worker
from app.records import damage, lineage
from app.workflows.correcting import curate, trash, undo_stack
from app.workflows.keeping import backup, model_merge, restoration, share, versions
from app.workflows.teaching import teach
from storage.schema import Cultivar, Photo
from tests.app.station import Station
from unic.encoder.cache import FeatureCache
from unic.files.photos import checksum, find_photos
from unic.progress import quiet
from unic.samples import write_leaves

SEQUENCES = int(os.environ.get("UNIC_TEST_SEQUENCES", 12))
NAMES = st.sampled_from(["Ak", "Buzgulu", "Dimnit", "Nazli", "tmp"])
SENT = [("Ak", "Dimnit"), ("Nazli", "Buzgulu")]  # The cultivars of two other stations' models.
ANY = st.integers(0, 59)  # Picks one of whatever there is.


@dataclass
class Names:
    """A cultivar is a number here, so that it stays itself under any name."""

    present: dict = field(default_factory=dict)  # number: name
    old: dict = field(default_factory=dict)  # name: number
    merged: dict = field(default_factory=dict)  # number: the number that it is part of

    def whole(self, number):
        return self.whole(self.merged[number]) if number in self.merged else number

    def __getitem__(self, number):
        return self.present[self.whole(number)]

    def find(self, name):
        own = {name: n for n, name in self.present.items() if n not in self.merged}
        return self.whole((self.old | own)[name]) if name in self.old | own else None

    def ensure(self, name):
        if self.find(name) is None:
            self.present[len(self.present)] = name
        return self.find(name)

    def leads_to(self, name, number, later):
        """Where that belongs which came under `name`, and was `number` under the `later` names."""
        meant = self.find(name)
        if meant is None or later.find(name) != number:
            return self.whole(number)
        was_unused = name not in self.old and meant not in later.merged
        return self.whole(number) if was_unused else meant

    def take_in(self, later):
        """The cultivars that were made since. One whose name means another is part of that."""
        made = sorted(later.present.keys() - self.present.keys())
        for number in (number for number in made if number not in later.merged):
            if (meant := self.find(later.present[number])) is not None:
                self.merged[number] = meant
            self.present[number] = later.present[number]
        for number in (number for number in made if number in later.merged):
            self.merged[number] = self.leads_to(later.present[number], later.whole(number), later)
            self.present[number] = later.present[number]


@dataclass
class Account:
    names: Names = field(default_factory=Names)
    labels: dict = field(default_factory=dict)  # path: cultivar
    given: dict = field(default_factory=dict)  # path: the name that it came with
    batches: dict = field(default_factory=dict)  # path: (trial, task)
    trashed: set = field(default_factory=set)
    set_aside: set = field(default_factory=set)
    imported: dict = field(default_factory=dict)  # path: (cultivar, trial)
    versions: dict = field(default_factory=dict)  # name: (imported, tasks)
    undo: list = field(default_factory=list)  # Removed paths, or the names and labels before.

    @property
    def live(self):
        return [path for path in self.labels if path not in self.trashed]

    @property
    def tasks(self):
        return {self.batches[path][1] for path in self.live}

    @property
    def to_learn(self):
        own = {
            path: (self.labels[path], self.batches[path][0])
            for path in self.live
            if self.batches[path][1] not in self.set_aside
        }
        return own | self.imported


def pick(things, number):
    return list(things)[number % len(things)]


class Collection(RuleBasedStateMachine):
    def __init__(self, world):
        super().__init__()
        self.world, self.account, self.saved = world, Account(), None
        self.station = Station(world.new_home(), world.settings)
        self.home, self.unused = self.station.home, list(world.photos)
        shutil.copytree(world.features, self.home.features.folder)
        self.lock = self.home.worker_lock()
        self.lock.acquire()  # So that no worker process starts.

    def teardown(self):
        self.lock.release()
        shutil.rmtree(self.home.root)

    def rows(self):
        with self.home.db.read() as session:
            found = session.execute(select(Photo, Cultivar.name).join(Cultivar))
            return {self.world.paths[row.checksum]: (row, name) for row, name in found}

    def ids(self, paths):
        return [row.id for path, (row, _) in self.rows().items() if path in paths]

    def attempt(self, workflow, *given, refusals):
        try:
            return workflow(*given) or True
        except unic.UnicError as error:
            assert any(reason in str(error) for reason in refusals), error
            return False

    def correct(self, workflow, *given, refusals=()):
        """Returns whether it was done, in which case the account must follow."""
        before = copy.deepcopy((self.account.names, self.account.labels))
        count = len(undo_stack.changes(*self.station.at))
        done = self.attempt(workflow, *self.station.at, *given, refusals=refusals)
        if len(undo_stack.changes(*self.station.at)) > count:
            self.account.undo.append(before)
        return done

    def note_version(self, tasks):
        self.account.versions[self.station.plan.active.name] = self.account.imported, tasks

    def keeps_its_cultivars(self, known, warning):
        """An imported cultivar stays, or was named and can be had again."""
        account = self.account
        staying = {account.names[number] for number, _ in account.imported.values()}
        staying |= {account.names[account.labels[path]] for path in account.live}
        for name in {account.names[number] for number, _ in known.values()} - staying:
            assert f"“{name}”" in warning
            with self.home.db.read() as session:
                pinned = [one for one in versions.every(*self.station.at) if one.pinned]
                assert any(name in lineage.names_in(session, one) for one in pinned)

    @initialize()
    def start(self):
        self.add("Ak", "2025")
        self.add("Buzgulu", "2025")

    @rule(name=NAMES, trial=st.sampled_from(["2025", "2026"]))
    def add(self, name, trial):
        paths, self.unused = self.unused[:2], self.unused[2:]
        self.station.add({path.name: path for path in paths}, cultivar=name, trial=trial)
        for path in paths:
            self.account.labels[path] = self.account.names.ensure(name)
            self.account.given[path] = name
            self.account.batches[path] = trial, self.rows()[path][0].task_id

    @rule(old=NAMES, new=NAMES)
    def rename(self, old, new):
        names = self.account.names
        if self.correct(curate.rename, Cultivar, old, new, refusals=["no cultivar", "is taken"]):
            number = names.find(old)
            if (other := names.find(new)) not in (None, number) and new not in names.old:
                names.present[other] = f"Unused {other}"
            names.old[names[number]], names.present[number] = number, new
            names.old.pop(new, None)

    @rule(name=NAMES, into=NAMES)
    def combine(self, name, into):
        names = self.account.names
        refusals = "no cultivar", "same cultivar already", "Both cultivars come from"
        if self.correct(curate.merge, name, into, refusals=refusals):
            lost = names.find(name)
            names.old[names[lost]], names.merged[lost] = lost, names.find(into)
            for path, number in self.account.labels.items():
                self.account.labels[path] = names.whole(number)

    @precondition(lambda self: self.account.live)
    @rule(which=ANY, name=NAMES)
    def relabel(self, which, name):
        self.correct(curate.relabel, self.ids([path := pick(self.account.live, which)]), name)
        self.account.labels[path] = self.account.names.ensure(name)

    @rule(name=NAMES)
    def forget(self, name):
        if self.correct(curate.forget_name, Cultivar, name, refusals=["no cultivar", "present"]):
            del self.account.names.old[name]

    @precondition(lambda self: self.account.undo)
    @rule()
    def undo(self):
        account = self.account
        shown = self.attempt(undo_stack.preview, *self.station.at, refusals=["Both cultivars"])
        if not shown:
            return
        undo_stack.undo(*self.station.at, shown)
        if isinstance(entry := account.undo.pop(), set):
            account.trashed -= entry
            return
        now, (names, labels) = account.names, entry
        names.take_in(now)
        for path, number in account.labels.items():
            since = names.leads_to(account.given[path], number, now)
            account.labels[path] = labels.get(path, since)
        account.names = names

    @precondition(lambda self: self.account.live)
    @rule(which=ANY, other=NAMES, merge=st.booleans(), free_it=st.booleans())
    def think_again_after_an_import(self, which, other, merge, free_it):
        """Chance alone would seldom take these steps in a row."""
        account = self.account
        name, depth = account.names[account.labels[pick(account.live, which)]], len(account.undo)
        (self.combine if merge else self.rename)(name, other)
        if free_it:
            self.forget(name)
        self.add(name, "2026")
        for _ in range(len(account.undo) - depth):
            self.undo()

    @precondition(lambda self: self.account.live)
    @rule(which=ANY, whole_task=st.booleans())
    def remove(self, which, whole_task):
        account, path = self.account, pick(self.account.live, which)
        if whole_task:
            trash.remove_task(*self.station.at, account.batches[path][1])
            paths = {p for p in account.live if account.batches[p] == account.batches[path]}
        else:
            trash.remove_photos(*self.station.at, self.ids(paths := {path}))
        account.trashed |= paths
        account.undo.append(paths)

    @precondition(lambda self: self.account.trashed)
    @rule(which=ANY)
    def bring_back(self, which):
        rows = self.rows()
        removal = rows[pick(sorted(self.account.trashed), which)][0].removal_id
        trash.undo(*self.station.at, removal)
        paths = {path for path, (row, _) in rows.items() if row.removal_id == removal}
        self.account.trashed -= paths
        self.account.undo.remove(paths)

    @rule()
    def empty_the_trash(self):
        trash.empty(*self.station.at)
        self.account.undo = [one for one in self.account.undo if not isinstance(one, set)]
        while self.account.trashed:
            del self.account.labels[self.account.trashed.pop()]

    @precondition(lambda self: self.account.versions)
    @rule(which=ANY)
    def activate(self, which):
        account, known = self.account, self.account.imported
        name = pick([name for name in account.versions if name in self.station.versions], which)
        warning, active = versions.warning(*self.station.at, name), self.station.plan.active
        learned = account.versions[active.name][1] if active else set()
        versions.activate(*self.station.at, name)
        account.imported, tasks = account.versions[name]
        account.set_aside = (account.set_aside | (learned & account.tasks)) - tasks
        self.keeps_its_cultivars(known, warning)

    def arrivals(self, sender):
        names = self.account.names
        return {p.path: (names.ensure(p.cultivar), p.trial) for p in self.world.sent[sender]}

    @rule(sender=st.sampled_from(range(len(SENT))))
    def bring_in(self, sender):
        known, warnings = self.account.imported, []
        given = self.home, self.station.name, self.world.bundles[sender], quiet, warnings.append
        if self.attempt(share.bring_in, *given, refusals=["are one cultivar here"]):
            self.account.imported = self.arrivals(sender)
            self.note_version(set())
            self.keeps_its_cultivars(known, "".join(warnings))

    @rule(sender=st.sampled_from(range(len(SENT))))
    def merge(self, sender):
        def merge(at):
            model_merge.carry_out(*at, model_merge.prepare(*at, self.world.bundles[sender]))

        active = self.station.plan.active
        refusals = "no model yet", "out of date", "learned the same task", "are one cultivar here"
        if self.attempt(merge, self.station.at, refusals=refusals):
            self.account.imported = self.account.imported | self.arrivals(sender)
            self.note_version(self.account.versions[active.name][1])

    @rule()
    def back_up(self):
        backup.backup(self.home, self.home.root / "saved.zip")
        self.saved = copy.deepcopy(self.account)

    @precondition(lambda self: self.saved)
    @rule()
    def restore(self):
        self.lock.release()
        assert restoration.restore(self.home, self.home.root / "saved.zip").troubles == []
        self.lock.acquire()
        self.account = copy.deepcopy(self.saved)

    @rule(rebuild=st.booleans())
    def train(self, rebuild):
        account, station = self.account, self.station
        job = teach.train(*station.at, rebuild)
        worker.run_all(self.home)
        assert not job or station.job(job).state == "done", station.job(job).outcome
        if job and "Not activated" in station.job(job).outcome:
            account.set_aside |= account.tasks - account.versions[station.plan.active.name][1]
            return
        if not account.to_learn:
            assert not station.plan.active
            return
        self.note_version(account.tasks - account.set_aside)
        expected = self.world.from_scratch(
            unic.Photo(path, account.names[number], trial=trial)
            for path, (number, trial) in account.to_learn.items()
        )
        assert station.scores(self.world.queries) == pytest.approx(expected, abs=2e-3)

    @invariant()
    def every_photo_is_there_under_its_label_or_in_the_trash(self):
        account, rows = self.account, self.rows()
        assert {path: (name, bool(row.removal_id)) for path, (row, name) in rows.items()} == {
            path: (account.names[number], path in account.trashed)
            for path, number in account.labels.items()
        }
        assert all(self.home.photos.holds(row.checksum) for row, _ in rows.values())
        assert not damage.strays(self.home)

    @invariant()
    def no_cultivar_has_vanished(self):
        expected = {self.account.names[number] for number, _ in self.account.imported.values()}
        expected |= {self.account.names[self.account.labels[path]] for path in self.account.live}
        assert set(self.station.counts) == expected

    @invariant()
    def the_history_has_what_can_be_undone(self):
        removals = [bool(change.removal_id) for change in undo_stack.changes(*self.station.at)]
        assert removals[::-1] == [isinstance(entry, set) for entry in self.account.undo]


class World:
    """The photos and the other stations' bundles, which every sequence shares."""

    def __init__(self, folder, new_home, settings):
        self.new_home, self.settings, self.queries = new_home, settings, folder / "queries"
        write_leaves(self.queries, range(2), [99], size=64)
        drawn = [write_leaves(folder, [n % 4], [2 * n, 2 * n + 1], size=64) for n in range(40)]
        self.photos = [path for pair in drawn[4:] for path in pair]
        self.paths = {checksum(path): path for path in self.photos}
        self.sent = [
            [
                unic.Photo(path, name, trial=f"Station {sender}")
                for name, pair in zip(names, drawn[2 * sender :], strict=False)
                for path in pair
            ]
            for sender, names in enumerate(SENT)
        ]
        self.features, self.bundles = folder / "features", [folder / "0", folder / "1"]
        self.taught(unic.Photo(path, "Any") for path in self.photos)
        for photos, bundle in zip(self.sent, self.bundles, strict=True):
            self.taught(photos).save(bundle)

    def taught(self, photos):
        learner = unic.create(**self.settings, cache=FeatureCache(self.features))
        learner.learn(unic.Task(list(photos)), calibrate=False)
        return learner

    def from_scratch(self, photos):
        learner, queries = self.taught(photos), map(unic.Photo, find_photos(self.queries))
        return {
            (number, name): float(score)
            for number, scored in enumerate(learner.score(list(queries)))
            for name, score in zip(learner.cultivars, scored.scores.mean(axis=0), strict=True)
        }


def test_no_order_of_workflows_loses_a_photo_or_a_cultivar(new_home, tiny, tmp_path, monkeypatch):
    monkeypatch.setattr(lineage, "KEPT", 2)
    world = World(tmp_path, new_home, tiny)
    run_state_machine_as_test(
        lambda: Collection(world),
        settings=settings(
            max_examples=SEQUENCES, stateful_step_count=20, suppress_health_check=list(HealthCheck)
        ),
    )


def test_an_undo_after_an_import_is_always_among_the_orders(new_home, tiny, tmp_path):
    """Of a merge, and of a rename whose old name a newer cultivar has taken."""
    world = World(tmp_path, new_home, tiny)
    for merge, other in ((True, "Buzgulu"), (False, "Nazli")):
        machine = Collection(world)
        machine.start()
        machine.think_again_after_an_import(0, other, merge=merge, free_it=not merge)
        machine.every_photo_is_there_under_its_label_or_in_the_trash()
        assert machine.station.counts == {"Ak": 4, "Buzgulu": 2}
        machine.train(rebuild=False)
        machine.teardown()

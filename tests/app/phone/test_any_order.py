"""Two phones and the laptop in any order, beside a plain account of where each shot belongs.

`UNIC_TEST_SEQUENCES=500` makes a longer run of it. Each sequence is seeded with its number.
"""

import copy
import json
import os
import random
import shutil
from collections import Counter
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field

from sqlalchemy import select

from app.workflows import collections
from app.workflows.correcting import curate
from app.workflows.keeping import backup, restoration
from app.workflows.walking import deletion, findings, results, review, sheets, shots, walks
from storage import database
from storage.errors import StorageError
from storage.schema import Cultivar, Filing, Photo, Shot
from tests.app.phone.handset import Handset, Laptop, OutOfReach, add_sheet
from tests.app.station import A, B, C
from unic.errors import UnicError
from unic.files.photos import checksum, find_photos

SEQUENCES = int(os.environ.get("UNIC_TEST_SEQUENCES", 6))
STEPS = 18
WEIGHTS = {
    "shoot": 16,
    "go_offline_or_online": 6,
    "remove": 3,
    "replace_the_sheet": 3,
    "rename": 2,
    "finish": 4,
    "renew": 2,
    "open_review": 2,
    "approve": 3,
    "see_to_a_shot": 3,
    "back_up": 2,
    "restore": 2,
    "kill": 3,
}


@dataclass(frozen=True)
class Place:
    """A cultivar is a number here, so that it stays itself under any name."""

    walk: str
    sheet: str
    plot: str
    cultivar: int


@dataclass
class Books:
    """What the laptop should hold. A backup keeps a copy, and a restore brings that back."""

    collection: str
    sheets: dict  # uid: [(plot, cultivar)]
    names: list = field(default_factory=lambda: [A, B, C])
    lies: dict = field(default_factory=dict)  # key: its Place, or None if it is unplaced
    removed: set = field(default_factory=set)  # The keys whose removal the laptop confirmed.
    results: dict = field(default_factory=dict)  # id: content
    judged: dict = field(default_factory=dict)  # walk: where its shots lay for its last result
    taught: dict = field(default_factory=dict)  # checksum: where it lay when it was approved


class Killed(StorageError):
    pass


class MortalLaptop(Laptop):
    """Dies at a chosen transaction, just before it commits or just after. Nothing is written or
    answered from then until the restart, as when the process is killed."""

    def __init__(self, home, on_removal):
        super().__init__(home)
        self.on_removal, self.fuse, write = on_removal, None, home.db.write

        @contextmanager
        def mortal_write():
            with write() as session:
                yield session
                self._burn()
            self._burn()

        home.db.write = mortal_write

    def _burn(self):
        if self.fuse is not None:
            self.fuse -= 1
            if self.is_dead:
                raise Killed

    @property
    def is_dead(self):
        return self.fuse is not None and self.fuse < 0

    def ask(self, token, route, query=None, **body):
        if self.is_dead:
            raise OutOfReach
        response = super().ask(token, route, query, **body)
        if self.is_dead:
            raise OutOfReach
        assert response.status_code in (200, 403, 409), response.text
        if route == "remove" and response.is_success:
            self.on_removal(query["key"])
        return response


class World:
    """What every sequence starts from: a home with a model, and the backup of another."""

    def __init__(self, station, other, photos, folder):
        self.station, self.home, self.photos, self.folder = station, station.home, photos, folder
        self.other_books, self.other_backup = self._with_a_sheet(other), folder / "other.zip"
        backup.backup(other.home, self.other_backup)
        self.books = self._with_a_sheet(station)
        self.start = station.copy(folder / "start").home
        self.laptop = MortalLaptop(self.home, on_removal=None)
        self.seen = Counter()  # How often each thing of note happened.

    def _with_a_sheet(self, station):
        sheet = add_sheet(station, self.folder, [(1, A), (2, B), (3, C)])
        return Books(collections.get(*station.at).uid, {sheet.uid: [("1", 0), ("2", 1), ("3", 2)]})

    def reset(self):
        """In place, so that the model stays loaded."""
        database.copy(self.start.db.path, self.home.db.path)
        shutil.rmtree(self.home.photos.folder)
        shutil.copytree(self.start.photos.folder, self.home.photos.folder)
        for file in self.home.root.glob("before-restore-*"):
            file.unlink()


class Sequence:
    def __init__(self, world, seed):
        world.reset()
        self.world, self.home, self.laptop, self.seen = world, world.home, world.laptop, world.seen
        self.at, self.lots = world.station.at, random.Random(seed)
        self.books = copy.deepcopy(world.books)
        self.laptop.on_removal = lambda key: self.books.removed.add(key)
        self.backups = [(world.other_backup, world.other_books)]
        self.plots = world.books.sheets | world.other_books.sheets  # Of every sheet there ever was.
        self.kept = {}  # Each shot that a phone said it kept. key: collection, Place and checksum
        self.sheet_of = {}  # Of every walk there ever was.
        self.unwanted = set()  # The keys that a person asked to remove.
        self.replaced = set()  # Those in a backup that a restore made of what it replaced.
        self.review, self.may_renew = None, None
        self.unused = list(world.photos)
        self.token = self.laptop.show_code(self.at[1])
        self.phones = [Handset(self.laptop, self.token) for _ in range(2)]
        self.phones[1].is_offline = self.lots.random() < 0.5

    def run(self):
        for name in self.lots.choices(list(WEIGHTS), list(WEIGHTS.values()), k=STEPS):
            self.take(name)
        for phone in self.phones:
            phone.is_offline = False
            phone.scan(self.laptop, self.token)
            self.check()
        for phone in self.phones:
            phone.exchange()
            for shot in phone.shots:
                assert shot.key in self.books.lies or shot in phone.unplaced
                self.seen["shot held for another collection"] += shot.key not in self.books.lies

    def take(self, name):
        self.phone = self.lots.choice(self.phones)
        if not self.phone.known or self.phone.token != self.token:
            self.phone.is_offline = False
            self.phone.scan(self.laptop, self.token)
            self.check()  # The account must know of what came, before a restore replaces it.
        with suppress(Killed):
            getattr(self, name)()
        self.seen["kill"] += self.laptop.is_dead
        self.laptop.fuse = None
        self.check()

    def _any(self, things):
        return self.lots.choice(list(things)) if things else None

    def _any_walk(self, purpose=None):
        return self._any([w for w in walks.every(*self.at) if purpose in (None, w.walk.purpose)])

    # The phones

    def shoot(self):
        phone = self.phone
        if not phone.outset or self.lots.random() < 0.15:
            under_way = [walk for walk in phone.known["walks"] if not walk["finished"]]
            if under_way and self.lots.random() < 0.7:
                phone.choose(self._any(under_way))
            else:
                can_verify = phone.known["has_model"] and self.lots.random() < 0.5
                phone.begin("verify" if can_verify else "collect", self._any(["", "R1"]))
        if not (phone.outset and phone.known):  # Its sheet has just gone, or its access.
            return
        outset, number, photo = phone.outset, self.lots.randrange(3), self.unused.pop()
        place = Place(outset["walk"], outset["sheet"], *self.plots[outset["sheet"]][number])
        collection = phone.collection
        self.kept[phone.shoot(number, photo).key] = collection, place, checksum(photo)
        self.seen["shot"] += 1

    def go_offline_or_online(self):
        self.phone.is_offline = not self.phone.is_offline
        self.phone.exchange()

    def remove(self):
        if shot := self._any(self.phone.shots):
            self.unwanted.add(shot.key)
            self.phone.remove(shot)

    def finish(self):
        if self.phone.outset and self.lots.random() < 0.7:
            self.phone.finish()
        elif walked := self._any_walk():
            results.finish(*self.at, walked.walk.id)

    # The laptop

    def replace_the_sheet(self):
        """A sheet that has shots stays beside the new one, or its walks are deleted first."""
        old = sheets.every(*self.at)[0]
        own = {key for key, place in self.books.lies.items() if place and place.sheet == old.uid}
        if own and self.lots.random() < 0.5:
            name = f"Sheet {len(self.plots)}"
        else:
            self.unwanted |= own
            for walked in walks.every(*self.at):
                if walked.sheet.id == old.id and walked.shots:
                    deletion.delete_walk(*self.at, walked.walk.id)
            self.books.removed |= own
            sheets.remove(*self.at, old.id)
            name = old.name
            del self.books.sheets[old.uid]
        plots = list(zip(self.lots.sample("1234", 3), self.lots.sample(range(3), 3), strict=True))
        rows = [(plot, self.books.names[cultivar]) for plot, cultivar in plots]
        uid = add_sheet(self.world.station, self.world.folder, rows, name).uid
        self.plots[uid] = self.books.sheets[uid] = plots

    def rename(self):
        """To the one name of four that is free, which is often another's old name."""
        names, number = self.books.names, self.lots.randrange(3)
        [free] = {A, B, C, "Williams"} - set(names)
        curate.rename(*self.at, Cultivar, names[number], free)
        names[number] = free

    def renew(self):
        if walked := self._any_walk("verify"):
            self.may_renew = walked.walk.uid
            results.renew(*self.at, walked.walk.id)

    def open_review(self):
        if walked := self._any(review.waiting(*self.at)):
            self.review = review.begin(*self.at, walked.walk.id)

    def approve(self):
        if is_fresh := not self.review:
            self.open_review()
        if shown := self.review:
            self.review = None
            try:
                review.approve(shown)
            except UnicError as error:
                assert str(error) == review.CHANGED and not is_fresh
                self.seen["stale review refused"] += 1

    def see_to_a_shot(self):
        """Move or remove one, an unplaced one if there is any."""
        lies = self.books.lies
        key = self._any([key for key in lies if not lies[key]] or lies)
        if not key or self.kept[key][2] in self.books.taught:
            return
        if (walked := self._any_walk()) and self.lots.random() < 0.7:
            plot, cultivar = self._any(self.plots[walked.sheet.uid])
            shots.move(*self.at, key, walked.walk.id, plot)
            lies[key] = Place(walked.walk.uid, walked.sheet.uid, plot, cultivar)
            self.seen["shot moved"] += 1
        else:
            shots.remove(*self.at, key)
            self.unwanted.add(key)
            self.books.removed.add(key)

    def back_up(self):
        backup.backup(self.home, file := self.world.folder / f"{len(self.backups)}.zip")
        self.backups.append((file, copy.deepcopy(self.books)))

    def restore(self):
        file, books = self._any(self.backups)
        previous = restoration.restore(self.home, file).previous
        self.backups.append((previous, self.books))
        self.replaced |= self.books.lies.keys()
        if books.collection != self.books.collection:
            assert self.laptop.ask(self.token, "sheets").status_code == 403
            self.token = self.laptop.show_code(self.at[1])
        self.books = copy.deepcopy(books)
        self.seen["restore"] += 1

    def kill(self):
        self.laptop.fuse = self.lots.randrange(4)
        self._any([self.shoot, self.shoot, self.finish, self.approve, self.remove])()

    # The account

    def check(self):
        every = walks.every(*self.at)
        self._check_shots(every)
        self._check_results(every)
        self._check_photos()
        self._note_what_the_phones_heard(every)

    def _note_what_the_phones_heard(self, every):
        """A shot that is sent again belongs where its phone last knew it to lie."""
        self.sheet_of |= {walked.walk.uid: walked.sheet.uid for walked in every}
        for shot in (shot for phone in self.phones for shot in phone.shots):
            if shot.fate and (walk := shot.fate["walk"]):
                sheet, (collection, _, photo) = self.sheet_of[walk], self.kept[shot.key]
                place = Place(walk, sheet, *self.plots[sheet][shot.fate["place"]])
                self.kept[shot.key] = collection, place, photo

    def _check_shots(self, every):
        books = self.books
        with self.home.db.read() as session:
            stored = list(session.scalars(select(Shot)))
        found = {shot.key: None for shot in shots.unplaced(*self.at)}
        for walked in every:
            for shot, entry in ((shot, walked.entry(shot)) for shot in walked.shots):
                cultivar = books.names.index(entry.cultivar)
                found[shot.key] = Place(walked.walk.uid, walked.sheet.uid, entry.plant, cultivar)
        assert len(found) == len(stored)

        for shot in stored:
            collection, place, photo = self.kept[shot.key]
            assert (collection, photo) == (books.collection, shot.checksum)
            assert self.home.photos.holds(photo) and shot.key not in books.removed
            if shot.key not in books.lies:  # It has just come.
                books.lies[shot.key] = place if place.sheet in books.sheets else None
                self.seen["shot unplaced"] += place.sheet not in books.sheets
                self.seen["shot sent again after a restore"] += shot.key in self.replaced
        for key in books.lies.keys() - found.keys():
            assert key in self.unwanted
            del books.lies[key]
            self.seen["shot removed"] += 1
        assert found == books.lies

        on_phones = {shot.key for phone in self.phones for shot in phone.shots}
        assert self.kept.keys() <= found.keys() | on_phones | self.unwanted | self.replaced

    def _check_results(self, every):
        books = self.books
        with self.home.db.read() as session:
            contents = dict(session.execute(select(Filing.id, Filing.content)).all())
        assert books.results.items() <= contents.items()
        of_walks = {id for walked in every for id in walked.walk.filings}
        assert contents.keys() - books.results.keys() <= of_walks
        for walked in (one for one in every if one.walk.filings):
            uid = walked.walk.uid
            now = {key: place for key, place in books.lies.items() if place and place.walk == uid}
            if new := set(walked.walk.filings) - books.results.keys():
                assert len(new) == 1 and (uid not in books.judged or uid == self.may_renew)
                self.seen["result renewed" if uid in books.judged else "result"] += 1
                books.judged[uid] = self._judged(contents[new.pop()], now)
            is_stale = books.judged[uid] != now
            assert bool(results.standing(walked).news) == is_stale
            self.seen["step with a result that is out of date"] += is_stale
        books.results, self.may_renew = contents, None

    def _judged(self, content, now):
        """Where the shots lay that a new result has, by its own word."""
        keys = {photo: key for key, (_, _, photo) in self.kept.items()}
        judged = {
            keys[file["checksum"]]: plant["name"]
            for plant in json.loads(content)["plants"]
            for file in plant["files"]
        }
        assert all(now[key].plot == plot for key, plot in judged.items() if key in now)
        return {key: now.get(key) for key in judged}

    def _check_photos(self):
        books = self.books
        keys = {photo: key for key, (_, _, photo) in self.kept.items()}
        with self.home.db.read() as session:
            query = select(Photo.checksum, Photo.plant, Cultivar.name).join(Cultivar)
            taught = session.execute(query.where(Photo.checksum.in_(keys))).all()
        for photo, plot, name in taught:
            if photo not in books.taught:
                books.taught[photo] = books.lies[keys[photo]]
                self.seen["shot taught"] += 1
            place = books.taught[photo]
            assert (plot, name) == (place.plot, books.names[place.cultivar])
        assert len(books.taught) == len(taught)


def test_no_order_loses_or_mislabels_a_shot_or_changes_a_result(
    station, other, leaves, tmp_path, monkeypatch, record_property
):
    # What the model says is not the point here, so only Finish asks it.
    monkeypatch.setattr(findings, "judge", lambda walked, place: None)
    plain = {"quality": "plain"}
    station.teach(leaves(range(3), range(3)), values=plain)
    other.add(leaves(range(3), [0]), values=plain)
    world = World(station, other, find_photos(leaves(range(3), range(30, 38))), tmp_path)
    # An idle connection spares each transaction the setting up of SQLite's log.
    with world.laptop.client, station.home.db.watched():
        for seed in range(SEQUENCES):
            try:
                Sequence(world, seed).run()
            except Exception as error:
                error.add_note(f"In the sequence with the seed {seed}.")
                raise
    record_property("seen", dict(world.seen))
    assert world.seen["shot"] > 4 * SEQUENCES

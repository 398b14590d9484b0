import shutil
from itertools import product

import pytest
from sqlalchemy import update

from app.home import Home
from app.jobs import queue
from storage.schema import Job
from tests.app.station import Station, write_sheet
from tests.generated import write_leaf
from unic.samples import cultivar_name


@pytest.fixture(scope="session")
def settings(tiny):
    """The default pipeline, on the tiny network."""
    return dict(tiny)


@pytest.fixture(scope="session")
def leaves(tmp_path_factory):
    """A folder of generated leaves, `<cultivar>/<photo>`. It is shared, so leave it unchanged.

    With `plots` or `names` it has a label sheet, where leaf n is of its cultivar's plot n // 2.
    """
    drawn = {}

    def folder(cultivars, numbers=range(8), stage=0, plots=False, names=None):
        key = tuple(cultivars), tuple(numbers), stage, plots, names and tuple(names)
        if key not in drawn:
            drawn[key] = top = tmp_path_factory.mktemp("leaves") / "Field"
            for cultivar, number in product(cultivars, numbers):
                write_leaf(top, cultivar, number, stage)
            labels = zip(cultivars, names or map(cultivar_name, cultivars), strict=True)
            rows = [
                (f"{cultivar_name(c)}/s{stage}-{n}.jpg", name, f"{c + 1}0{n // 2}" if plots else "")
                for c, name in labels
                for n in numbers
            ]
            if plots or names:
                write_sheet(top / "labels.csv", "file,cultivar,plot", rows)
        return drawn[key]

    return folder


@pytest.fixture
def leaf(leaves):
    """A photo of Generated A, B, C or D that no fixture teaches. There are four of each."""
    return lambda name, number=20: leaves(range(4), range(20, 24)) / name / f"s0-{number}.jpg"


@pytest.fixture(scope="session")
def new_home(tmp_path_factory):
    """Makes empty homes. Copying a database is quicker than migrating one."""
    empty = Home(tmp_path_factory.mktemp("empty"))

    def make():
        root = tmp_path_factory.mktemp("home")
        shutil.copy(empty.db.path, root)
        return Home(root)

    return make


@pytest.fixture
def home(new_home, monkeypatch):
    """An empty home, which `UNIC_HOME` names. No job outlives the test."""
    home = new_home()
    monkeypatch.setenv("UNIC_HOME", str(home.root))
    yield home
    if queue.is_working(home):
        with home.db.write() as session:
            session.execute(update(Job).where(queue.UNFINISHED).values(state="cancelled"))


@pytest.fixture
def station(home, settings):
    """Nothing is taught yet: try `station.teach(leaves([0, 1]))`."""
    return Station(home, settings)


@pytest.fixture
def other(new_home, settings):
    """A second station, with a home of its own."""
    return Station(new_home(), settings)


@pytest.fixture(scope="session")
def taught_once(new_home, settings, leaves):
    station = Station(new_home(), settings)
    station.teach(leaves(range(3), plots=True), stage="V3", trial="2025")
    return station


@pytest.fixture
def taught(taught_once, home):
    """In `home`, v1 knows Generated A, B and C at V3, from four plots of two leaves each."""
    return taught_once.copy(home.root)

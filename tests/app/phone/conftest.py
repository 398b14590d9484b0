import pytest

from app.workflows.walking import walks
from tests.app.phone.handset import Handset, Laptop, add_sheet
from tests.app.station import A, B, C


class Field:
    """A station with a trial of three plots, whose code is shown."""

    def __init__(self, station, folder):
        self.home, self.at = station.home, station.at
        self.sheet = add_sheet(station, folder, [(1, A), (2, B), (3, C)])
        self.laptop = Laptop(station.home)
        self.token = self.laptop.show_code(station.id)

    def phone(self, purpose=None, stage=""):
        phone = Handset(self.laptop, self.token)
        if purpose:
            phone.begin(purpose, stage)
        return phone

    @property
    def walked(self):
        [walked] = walks.every(*self.at)
        return walked

    @property
    def placed(self):
        """Each shot's plot and tag, walk after walk."""
        every = walks.every(*self.at)[::-1]
        entries = [walked.entry(shot) for walked in every for shot in walked.shots]
        return [(entry.plant, entry.cultivar) for entry in entries]


@pytest.fixture
def field_of(tmp_path):
    return lambda station: Field(station, tmp_path)


@pytest.fixture
def field(field_of, taught):
    return field_of(taught)

"""Folders, archives and sheets, read as labelled photos. Nothing is stored here."""

from unic.intake.corrected import read_labels
from unic.intake.plots import read_plots
from unic.intake.questions import Choice, Question, Unlabelled
from unic.intake.records import (
    Entry,
    Fact,
    Intake,
    Known,
    LeftOut,
    Options,
    Row,
)
from unic.intake.steps import read
from unic.intake.unopened import claims, lessons

__all__ = [
    "Choice",
    "Entry",
    "Fact",
    "Intake",
    "Known",
    "LeftOut",
    "Options",
    "Question",
    "Row",
    "Unlabelled",
    "claims",
    "lessons",
    "read",
    "read_labels",
    "read_plots",
]

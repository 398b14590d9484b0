"""Folders, archives and sheets, read as labelled photos. Nothing is stored here."""

from unic.intake.corrected import read_labels
from unic.intake.plots import read_plots
from unic.intake.questions import Choice, HeldBack, Question, Unlabelled
from unic.intake.records import (
    Entry,
    Fact,
    Intake,
    Known,
    LeftOut,
    Options,
    Row,
    Scan,
)
from unic.intake.steps import read
from unic.intake.unopened import claims, lessons

__all__ = [
    "Choice",
    "Entry",
    "Fact",
    "HeldBack",
    "Intake",
    "Known",
    "LeftOut",
    "Options",
    "Question",
    "Row",
    "Scan",
    "Unlabelled",
    "claims",
    "lessons",
    "read",
    "read_labels",
    "read_plots",
]

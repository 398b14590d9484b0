"""Folders, archives and sheets, read as labelled photos. Nothing is stored here."""

from unic.intake.corrected import read_labels
from unic.intake.plots import read_plots
from unic.intake.records import (
    Entry,
    Fact,
    Intake,
    Known,
    LeftOut,
    Options,
    Question,
    Row,
    Unlabelled,
)
from unic.intake.steps import claims, read

__all__ = [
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
    "read",
    "read_labels",
    "read_plots",
]

"""Folders, archives and sheets, read as labelled photos. Nothing is stored here."""

from unic.intake.reader import claims, read
from unic.intake.records import Entry, Intake, Known, LeftOut, Options, Row
from unic.intake.sheets import read_labels

__all__ = ["Entry", "Intake", "Known", "LeftOut", "Options", "Row", "claims", "read", "read_labels"]

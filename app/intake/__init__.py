"""Folders, archives and sheets, read as labelled photos. Nothing is stored here."""

from app.intake.reader import read
from app.intake.records import Entry, Intake, Known, LeftOut, Options, Row
from app.intake.sheets import read_labels

__all__ = ["Entry", "Intake", "Known", "LeftOut", "Options", "Row", "read", "read_labels"]

"""Folders, archives and pages, as lists of files."""

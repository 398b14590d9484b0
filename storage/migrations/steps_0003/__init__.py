"""The steps from database 0002 to 0003: one module each, with a function `upgrade`.

A step names its tables and columns itself, and imports none of the classes that describe them
today, so that it does the same in every later release.
"""

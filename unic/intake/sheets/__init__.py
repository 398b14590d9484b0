"""Tables and their text."""

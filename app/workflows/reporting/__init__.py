"""How good a version is, and what would make it better."""

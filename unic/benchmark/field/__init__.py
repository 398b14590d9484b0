"""What users meet: other cameras, clutter, untaught cultivars and the breeder's questions."""

ROBUSTNESS_ROWS = ("untouched", "cameras", "tasks", "few", "altered", "scenes")

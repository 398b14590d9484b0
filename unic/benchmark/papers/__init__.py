"""`bench paper`: one command that runs a paper's experiments and writes its tables."""

PAPERS = {"unic": "unic_paper:PAPER", "facet": "facet_paper:PAPER"}
"""Each names a `Paper` in this package."""

"""Where a leaf's midrib runs, from its base to its tip."""

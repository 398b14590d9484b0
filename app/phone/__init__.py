"""The page for a phone in the field, on a port of its own that serves nothing else."""

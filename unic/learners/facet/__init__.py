"""FACET: one shared adapter, conditioned on the task by a context vector."""

"""FACET: one shared adapter, conditioned on the task by a context vector."""

from unic.learners.facet.learner import Facet

__all__ = ["Facet"]

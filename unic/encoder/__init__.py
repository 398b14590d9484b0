"""From photos to frozen features: their description, their cache, and reading them in batches."""

from unic.settings import PREPROCESSING

__all__ = ["PREPROCESSING"]

"""Trained models at rest: versions on disk and in memory, bundles, and publishing."""

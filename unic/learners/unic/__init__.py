"""Unic: prompts with deep and dense keys, classifier adaptation, and momentum prompts."""

"""Changing names and labels, removing photos, and taking either back."""

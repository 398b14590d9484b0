"""Naming the cultivar in photos, and checking the names on tags."""

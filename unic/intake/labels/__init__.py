"""Facts about photos, their roles, and the labels that follow."""

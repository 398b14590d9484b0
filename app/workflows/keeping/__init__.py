"""Versions, backups and bundles: keeping the work safe, and passing it on."""

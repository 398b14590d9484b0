"""The one format for a saved model: a folder of JSON and safetensors. See docs/formats.md."""

from unic.checkpoint.folder import opened, read_manifest, read_tensors, write_manifest
from unic.checkpoint.manifest import (
    BACKBONE,
    FORMAT,
    MANIFEST,
    NETWORKS,
    REFERENCES,
    TENSORS,
    Manifest,
)

__all__ = [
    "BACKBONE",
    "FORMAT",
    "MANIFEST",
    "NETWORKS",
    "REFERENCES",
    "TENSORS",
    "Manifest",
    "opened",
    "read_manifest",
    "read_tensors",
    "write_manifest",
]

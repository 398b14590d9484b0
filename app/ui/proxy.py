"""Keeping the system's proxy out of Gradio's talk with its own server."""

import os
from collections.abc import Iterator
from contextlib import contextmanager

EXCEPTIONS = "no_proxy"  # This spelling wins over NO_PROXY.


@contextmanager
def bypassed() -> Iterator[None]:
    """For importing and launching Gradio alone, since the Hub may be reached only by the proxy."""
    before = os.environ.get(EXCEPTIONS)
    os.environ[EXCEPTIONS] = "*"
    try:
        yield
    finally:
        del os.environ[EXCEPTIONS]
        if before is not None:
            os.environ[EXCEPTIONS] = before

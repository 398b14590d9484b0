"""The worker and the command as processes that start at once, so that a kill finds them at work."""

import multiprocessing
import os
import sys

from app import cli
from app.home import Home
from app.jobs import worker

_SLOW_IMPORTS = [
    "app.jobs.train",
    "unic.learners.unic.learner",
    "unic.learners.facet.learner",
    "torch._dynamo",
]
_context = multiprocessing.get_context("spawn" if sys.platform == "win32" else "forkserver")
_context.set_forkserver_preload([*_SLOW_IMPORTS, "app.cli"])


def start_worker(home):
    return _start(_work, home.root)


def start_command(home, *arguments):
    return _start(_command, home.root, list(map(str, arguments)))


def _start(target, *arguments):
    process = _context.Process(target=target, args=arguments, daemon=True)
    process.start()
    return process


def _work(root):
    worker.main(Home(root))


def _command(root, arguments):
    os.environ["UNIC_HOME"], sys.argv = str(root), ["unic", *arguments]
    cli.main()

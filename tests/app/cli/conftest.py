import json
import sys
import threading
from types import SimpleNamespace

import pytest

from app.cli import main
from app.jobs import worker


@pytest.fixture
def unic(home, capsys, monkeypatch):
    """The command in this process, while a thread does the worker's part. That spares imports."""

    def work(ended):
        while not ended.wait(0.05):
            worker.run_all(home)

    def command(*arguments, fails=False):
        monkeypatch.setattr(sys, "argv", ["unic", *map(str, arguments)])
        thread = threading.Thread(target=work, args=[ended := threading.Event()])
        with home.worker_lock(), pytest.raises(SystemExit) as exit:
            thread.start()
            try:
                main()
            finally:
                ended.set()
                thread.join()
        out, err = capsys.readouterr()
        assert bool(exit.value.code) == fails, (exit.value.code, err)
        if "--json" in arguments and not fails:
            return json.loads(out)
        return SimpleNamespace(out=out, err=err, error=exit.value.code)

    return command

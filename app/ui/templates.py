"""The page's templates: its frame, and each tab's beside that tab's module."""

from pathlib import Path

from app.display.rendering import Templates

_HERE = Path(__file__).parent
FRAME = _HERE / "frame"
render = Templates(FRAME, _HERE / "tabs", _HERE / "tabs" / "pieces").render

"""The barcode or QR label that lies in a photo."""

from pathlib import Path

import zxingcpp

from unic.leaves.decoder import decode
from unic.names import MAX_NAME, trim

COVER = 1000  # Enough for a label a tenth of the photo wide.


def labels_in(path: Path) -> list[str]:
    """What each label says, if that could be a name."""
    found = zxingcpp.read_barcodes(decode(path, COVER).convert("L"))
    texts = dict.fromkeys(" ".join(trim(one.text).split()) for one in found)
    return [text for text in texts if 0 < len(text) <= MAX_NAME and text.isprintable()]

"""The barcode or QR label that lies in a photo."""

from contextlib import suppress
from pathlib import Path

import zxingcpp
from zxingcpp import BarcodeFormat as Format
from zxingcpp import BarcodeFormats

from unic.leaves.decoder import decode
from unic.names import MAX_NAME, trim

COVER = 1000  # Enough for a label a tenth of the photo wide.
_EVERY = BarcodeFormats(Format.All)
# The reader can take a paper's grain for a broken PDF417 code, and then gives up on the photo.
_USUAL = BarcodeFormats([Format.AllLinear, Format.QRCode, Format.DataMatrix, Format.Aztec])


def labels_in(path: Path) -> list[str]:
    """What each label says, if that could be a name."""
    image, found = decode(path, COVER).convert("L"), list[str]()
    for formats in (_EVERY, _USUAL):
        with suppress(Exception):  # The reader fails with whatever its C++ code throws.
            found = [one.text for one in zxingcpp.read_barcodes(image, formats=formats)]
            break
    texts = dict.fromkeys(" ".join(trim(text).split()) for text in found)
    return [text for text in texts if 0 < len(text) <= MAX_NAME and text.isprintable()]

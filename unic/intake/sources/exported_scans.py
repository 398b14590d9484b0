"""The scans in a photo export, which come along with the leaves that were cut from them."""

import json

from unic.errors import UnicError
from unic.files.photos import checksum
from unic.intake.paths import SCANS, portable
from unic.intake.records import Scan
from unic.intake.sources.listing import Listing
from unic.outlines import Outlines


def take_scans(listing: Listing) -> dict[str, Scan]:
    """Each leaf's scan, by the leaf's checksum. The scans leave the listing, being no photos."""
    scans: dict[str, Scan] = {}
    for index in [name for name in listing.files if portable(name).name == SCANS]:
        try:
            for file, leaves in json.loads(listing.files[index].read_bytes()).items():
                if path := listing.files.pop(str(portable(index).parent / file), None):
                    scan = Scan(file, path, checksum(path), path.stat().st_size, Outlines(), {})
                    scans |= dict.fromkeys(leaves, scan)
        except (ValueError, AttributeError, TypeError, RecursionError, OSError) as error:
            raise UnicError(f"“{index}” is damaged. Export it again, or take it out.") from error
    return scans

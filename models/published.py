"""The models that people have published on the Hugging Face Hub."""

from dataclasses import dataclass

from unic.checkpoint import listing
from unic.checkpoint.listing import Listing
from unic.files import hub


@dataclass(frozen=True)
class Published:
    address: str
    listing: Listing | None  # Its publisher's word. None if its card is broken.


def every() -> list[Published]:
    """The most downloaded first."""
    cards = hub.tagged(listing.TAG)
    return [Published(address, listing.read(card)) for address, card in cards.items()]

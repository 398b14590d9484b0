"""Which photos of a large trial get the degraded view.

That view doubles a leaf's cost, and shows only how cameras vary, which a few hundred leaves settle.
"""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from types import MappingProxyType

from unic.names import name_key
from unic.task import Photo

MOST = 240  # photos of one trial in one task

Sample = Mapping[str, float]
"""By digest: how many photos one's degraded view stands for. 0 if it has none, and 1 if absent."""
EVERY_PHOTO: Sample = MappingProxyType({})


def drawn(photos: Sequence[Photo]) -> dict[str, float]:
    """Each trial's cultivars take turns to give a photo, by content and so in any order alike."""
    trials: dict[str, dict[str, set[str]]] = defaultdict(lambda: defaultdict(set))
    for photo in photos:
        trials[name_key(photo.trial or "")][photo.cultivar].add(photo.digest)

    sample: dict[str, float] = {}
    for cultivars in trials.values():
        turns = sorted(turn for own in cultivars.values() for turn in enumerate(sorted(own)))
        if len(turns) > MOST:
            sample |= {digest: len(turns) / MOST for _, digest in turns[:MOST]}
            sample |= {digest: 0.0 for _, digest in turns[MOST:]}
    return sample

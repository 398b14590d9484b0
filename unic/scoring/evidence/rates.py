"""The error rates that every answer follows from. docs/answers.md says what each one means."""

import math

# How probable something must be before it is said.
SURE = 0.85  # "Identified", or "matches".
SHOWN = 0.97  # "True to type". One contaminant that passes can get a whole lot accepted.
SUSPECT = 0.1  # A leaf less likely to be taught is "unknown", and such a claim "suspect".
REFUTED = 0.02  # A claim "does not match", and its plant is an off-type.

COVERAGE = 0.9  # How often a shortlist holds the true cultivar, if that was taught.

# Where the evidence cannot confirm a name, a claim is judged by its rank, which for a wrong tag
# is as likely to be any place as any other.
FALSE_MATCHES = 0.05  # The first places, as a share of all, match.
UNFLAGGED = 0.3  # Those past this share are suspect.

# How often a true leaf, taken alone, is clearly another cultivar's, and how often it is suspect.
# A plot with more such leaves than that explains is mixed.
REFUTED_LEAVES = 0.01
SUSPECT_LEAVES = 0.05

ODD_LEAVES = 0.03  # A torn or folded leaf fits nothing, so one leaf is no proof of a stranger.
FOREIGN = 0.01  # Of this crop's untaught leaves, the share that lie as far out as another crop's.
UNLIKE = 0.1  # Of the taught photos, the share that may count as photographed unlike the rest.

LEAST_PHOTOS = 20  # that are held out, for a model to fit any of this
LEAF_COUNTS = (1, 3, 5, 7)  # What is asked of a plant, one step after another.


def leaves_to_add(leaves: int) -> int:
    """To reach the next step, or 0 after the last."""
    return next((count - leaves for count in LEAF_COUNTS if count > leaves), 0)


def log_odds(probability: float) -> float:
    return math.log(probability / (1 - probability))

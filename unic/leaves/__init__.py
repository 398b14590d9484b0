"""From a photo to its leaves, cut out and aligned."""

"""The generated leaves of the main fixtures."""

from unic import samples

SIZE = 64
# Preprocessing 2 stands this leaf on a side lobe. Tests of other things get a sister in its place.
SISTERS = {(0, 0, 20): 120}  # (cultivar, stage, leaf): leaf


def write_leaf(folder, cultivar, leaf, stage):
    """As `<folder>/<cultivar>/s<stage>-<leaf>.jpg`."""
    drawn = SISTERS.get((cultivar, stage, leaf), leaf)
    [path] = samples.write_leaves(folder, [cultivar], [drawn], stage, SIZE)
    return path.rename(path.with_stem(f"s{stage}-{leaf}"))

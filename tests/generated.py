"""The generated leaves of the main fixtures."""

from unic import samples

SIZE = 64


def write_leaf(folder, cultivar, leaf, stage):
    """As `<folder>/<cultivar>/s<stage>-<leaf>.jpg`."""
    [path] = samples.write_leaves(folder, [cultivar], [leaf], stage, SIZE)
    return path.rename(path.with_stem(f"s{stage}-{leaf}"))

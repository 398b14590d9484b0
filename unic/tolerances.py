"""How many odd ones a sample may hold by chance, from the binomial distribution."""

from functools import cache


@cache
def tolerated(sample: int, rate: float, acceptance: float = 0.95) -> int:
    """The fewest that must be allowed for a population with that `rate` to pass that often."""
    from scipy.stats import binom

    return int(binom.ppf(acceptance, sample, rate))


def interval(odd: int, sample: int) -> tuple[float, float]:
    """Clopper and Pearson's 95% interval for the population's rate."""
    from scipy.stats import binomtest

    low, high = binomtest(odd, sample).proportion_ci()
    return float(low), float(high)

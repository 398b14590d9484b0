"""How many odd ones a sample may hold by chance, from the binomial distribution."""

import math
from collections.abc import Iterator
from itertools import accumulate, islice


def tolerated(sample: int, rate: float, acceptance: float = 0.95) -> int:
    """The fewest that must be allowed for a population with that `rate` to pass that often."""
    return next((k for k, up_to in enumerate(_up_to(sample, rate)) if up_to >= acceptance), sample)


def interval(odd: int, sample: int) -> tuple[float, float]:
    """Clopper and Pearson's 95% interval for the population's rate."""
    return (
        _rate_at(odd - 1, sample, 0.975) if odd else 0.0,
        _rate_at(odd, sample, 0.025) if odd < sample else 1.0,
    )


def _rate_at(odd: int, sample: int, chance: float) -> float:
    """The rate at which at most `odd` turn up with that `chance`."""
    low, high = 0.0, 1.0
    for _ in range(30):
        middle = (low + high) / 2
        likelier = next(islice(_up_to(sample, middle), odd, None)) > chance
        low, high = (middle, high) if likelier else (low, middle)
    return low


def _up_to(sample: int, rate: float) -> Iterator[float]:
    """The chance of at most 0, 1, 2 ... odd ones."""

    def exactly(k: int) -> float:
        ways = math.lgamma(sample + 1) - math.lgamma(k + 1) - math.lgamma(sample - k + 1)
        return math.exp(ways + k * math.log(rate) + (sample - k) * math.log1p(-rate))

    return accumulate(map(exactly, range(sample + 1)))

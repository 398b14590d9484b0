"""The vote of a block of measures. A leaf or a cultivar that lacks them neither gains nor loses."""

import math

import torch
from torch import Tensor

from unic.scoring.sums.statistics import Statistics

TAILS = 8  # Student's degrees of freedom: a torn or foreshortened leaf must not be ruled out.
PRIOR_LEAVES = 2  # Until there are more to compare, leaves vary as much as cultivars do.
SHRINKAGE = 0.03
PRECISION = 0.01  # of a measure, which is a logarithm, a share or an angle in radians


def known(rows: Tensor) -> Tensor:
    return rows.isfinite().all(dim=1)


def vote(statistics: Statistics, queries: Tensor, cultivars: int) -> Tensor:
    """(n, cultivars): about twice the log-likelihood, less that of a cultivar's usual leaf."""
    votes = torch.zeros(len(queries), cultivars)
    (measured,) = statistics.counts.nonzero(as_tuple=True)
    if len(measured) < 2:
        return votes
    whitening = _whitening(statistics)
    differences = (queries @ whitening)[:, None] - statistics.means[measured] @ whitening
    size = queries.shape[1]
    freedom = TAILS + size
    surprise = torch.log1p(differences.square().sum(dim=2) / freedom)
    votes[:, measured] = freedom * (math.log1p(size / freedom) - surprise)
    return votes.where(known(queries)[:, None], 0)


def apart(statistics: Statistics, cultivars: int) -> Tensor:
    """(cultivars, cultivars): squared deviations a measure between means, less what chance adds."""
    distances = torch.zeros(cultivars, cultivars)
    (measured,) = statistics.counts.nonzero(as_tuple=True)
    if len(measured) > 1:
        means, chance = statistics.means[measured], 1 / statistics.counts[measured]
        means = (means - means.mean(dim=0)) @ _whitening(statistics)
        squares = torch.cdist(means, means).square() / means.shape[1]
        distances[measured[:, None], measured] = squares - chance[:, None] - chance
    return distances


def _whitening(statistics: Statistics) -> Tensor:
    return torch.linalg.inv(torch.linalg.cholesky(_covariance(statistics))).T.float()


def _covariance(statistics: Statistics) -> Tensor:
    counts, means = statistics.counts.double(), statistics.means.double()
    between = (means - counts @ means / counts.sum()) * counts.sqrt()[:, None]
    overall = (statistics.scatter + between.T @ between) / counts.sum()
    freedom = (counts - 1).clamp(min=0).sum()
    within = (statistics.scatter + PRIOR_LEAVES * overall) / (freedom + PRIOR_LEAVES)
    return within + torch.diag(SHRINKAGE * overall.diagonal() + PRECISION**2)

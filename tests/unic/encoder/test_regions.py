import pytest
import torch

from unic.encoder.cache import FeatureCache
from unic.encoder.regions import pool, regions


@pytest.mark.parametrize("positions", [1, 49])
def test_a_map_that_does_not_vary_is_not_taken_for_a_damaged_cache_entry(positions):
    tokens = torch.arange(1.0, 9).expand(1, positions, -1)
    features = pool(tokens, regions(torch.ones(1, 1, 32, 32))).half()[None].numpy()
    cache = FeatureCache()
    cache.put("pipeline", "digest", "", features)
    assert cache.get("pipeline", "digest").tolist() == features.tolist()

from functools import partial
from itertools import count, islice

import pytest
import torch

from unic.encoder.batches import ahead, in_turns


@pytest.mark.parametrize("loader", [in_turns, partial(ahead, depth=8)])
def test_results_come_in_order_and_only_a_few_are_loaded_early(loader):
    assert list(loader(str, range(101))) == [str(number) for number in range(101)]

    endless = count()
    assert list(islice(loader(str, endless), 3)) == ["0", "1", "2"]
    assert next(endless) <= 3 + 8 * torch.get_num_threads()

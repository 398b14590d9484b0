import pytest
import torch

from unic.leaves.views import BACKGROUND, SETS, View, render


@pytest.fixture
def pixels():
    """Two opaque cut-outs of random colours."""
    colours = torch.randint(256, (2, 8, 8, 3), generator=torch.Generator().manual_seed(0))
    return torch.cat([colours, torch.full((2, 8, 8, 1), 255)], dim=3).byte()


@pytest.mark.parametrize(
    ("quality", "teaching", "identifying"), [("plain", 1, 1), ("quick", 4, 2), ("thorough", 8, 4)]
)
def test_a_quality_keeps_to_its_budget_of_distinct_views(quality, teaching, identifying):
    views, first = SETS[quality]
    assert len(set(views)) == len(views) <= teaching
    assert 1 <= len(first) <= identifying and first == views[: len(first)]


@pytest.mark.parametrize("quality", SETS)
def test_the_first_view_changes_nothing(pixels, quality):
    expected = pixels[..., :3].permute(0, 3, 1, 2) / 255
    assert torch.equal(render(pixels, SETS[quality].teaching[0]), expected)


@pytest.mark.parametrize("view", SETS["thorough"].teaching)
def test_what_the_mask_hides_becomes_the_background_in_any_light(pixels, view):
    pixels[0, ..., 3] = 0
    hidden, shown = render(pixels, view)
    assert (hidden == BACKGROUND).all()
    assert 0 <= shown.min() < shown.max() <= 1


def test_a_view_turns_mirrors_and_relights(pixels):
    plain = render(pixels, View())
    assert torch.equal(render(pixels, View(turn=2)), plain.flip(2, 3))
    assert torch.equal(render(pixels, View(mirrored=True)), plain.flip(3))
    relit = render(pixels, View(gains=(0.5, 1, 1)))
    assert torch.equal(relit[:, 0], plain[:, 0] / 2)
    assert torch.equal(relit[:, 1:], plain[:, 1:])


@pytest.mark.parametrize("edge", ["thinned", "blurred"])
def test_a_view_may_alter_the_edge_and_nothing_further_in(edge):
    pixels = torch.zeros(1, 16, 16, 4, dtype=torch.uint8)
    pixels[:, 3:13, 3:13] = torch.tensor([90, 90, 90, 255], dtype=torch.uint8)
    [plain], [altered] = render(pixels, View()), render(pixels, View(edge=edge, rim=(0.2, 0, 0)))
    assert torch.equal(altered[:, 5:11, 5:11], plain[:, 5:11, 5:11])
    red, green, _ = altered[:, 3, 8]
    assert red > green > plain[1, 3, 8]


@pytest.mark.parametrize("quality", ["quick", "thorough"])
def test_the_edge_is_altered_both_ways_in_teaching_and_never_in_identifying(quality):
    edges = [view.edge for view in SETS[quality].teaching]
    assert set(edges[: len(SETS[quality].identifying)]) == {"as cut"}
    assert set(edges) == {"as cut", "thinned", "blurred"}


def test_a_leaf_is_degraded_in_its_own_way_whatever_its_batch():
    pixels = torch.randint(256, (4, 32, 32, 4), generator=torch.Generator().manual_seed(0)).byte()
    clean, degraded = SETS["quick-degraded"].teaching
    together = render(pixels, degraded)
    assert torch.allclose(together[2:3], render(pixels[2:3], degraded), atol=1e-5)
    assert (together - render(pixels, clean)).abs().mean() > 0.02

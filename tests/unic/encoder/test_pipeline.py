import pytest

from unic.backbone.weights import pinned
from unic.encoder.pipeline import Pipeline, vit_size
from unic.settings import InstantSettings


def resolved(**given):
    settings = InstantSettings(**given).resolve(gpu=False)
    return settings, Pipeline.of(settings, pinned(settings.backbone))


@pytest.mark.parametrize(
    ("preprocessing", "views", "taps", "vit"),
    [(2, "thorough-degraded", 6, 336), (3, "fine-degraded", 10, 168)],
)
def test_thorough_keeps_the_meaning_that_its_preprocessing_gave_it(preprocessing, views, taps, vit):
    settings, pipeline = resolved(quality="thorough", preprocessing=preprocessing)
    assert (pipeline.views, pipeline.blocks.index("form"), vit_size(settings)) == (views, taps, vit)


def test_thorough_shares_no_cache_with_a_large_quick():
    assert resolved(quality="thorough")[1].key != resolved(image_size=448)[1].key


def test_thorough_sees_a_leaf_at_two_sizes(teach, grow):
    thorough = {"quality": "thorough", "companion": "convnext-tiny", "image_size": 64}
    learner = teach("instant", grow(range(2), range(2)), **thorough)
    assert {"fine 4", "convnext 4"} <= learner.frozen.blocks.keys()
    photos = grow(range(2), [20])
    answers = learner.identify([photo.path for photo in photos])
    assert [one.cultivar for one in answers] == [photo.cultivar for photo in photos]

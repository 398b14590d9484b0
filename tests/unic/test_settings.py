import dataclasses
import subprocess
import sys

import pytest

import unic
from unic.learners import LEARNERS, learner_class
from unic.learners.unic.settings import UnicSettings
from unic.settings import Settings, assignments


def test_text_becomes_typed_values():
    texts = ["epochs = 3", "momentum=0.9", "deep_keys=Off", "routing=KEYS", "image_size=auto"]
    expected = UnicSettings(epochs=3, momentum=0.9, deep_keys=False, routing="keys")
    assert UnicSettings.parse(assignments(texts)) == expected
    assert assignments(["backbone=a=b"]) == {"backbone": "a=b"}


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("epochs", "KEY=VALUE"),
        ("epoch=3", "no setting 'epoch'.*epochs"),
        ("epochs=0", "epochs should be greater than or equal to 1, not '0'"),
        ("epochs=2.5", "integer"),
        ("momentum=fast", "number"),
        ("momentum=nan", "less than or equal to 1"),
        ("batch_size=auto", "integer, not 'auto'"),
        ("deep_keys=perhaps", "boolean"),
        ("routing=entropy", "'statistics', 'keys' or 'none'"),
    ],
)
def test_a_bad_setting_is_refused_with_what_is_allowed(text, message):
    with pytest.raises(unic.UnicError, match=message):
        UnicSettings.parse(assignments([text]))


@pytest.mark.parametrize(
    ("settings", "expected"),
    [
        (Settings(), ("quick", 224, True)),
        (Settings(quality="thorough"), ("thorough", 448, True)),
        (Settings(quality="plain"), ("plain", 224, False)),
        (Settings(image_size=96, find_leaves=False), ("quick", 96, False)),
        (UnicSettings(), ("quick", 224, True)),
        (UnicSettings(head="linear"), ("quick", 112, True)),
        (UnicSettings(preprocessing=1), ("quick", 112, True)),
        (UnicSettings(quality="thorough", head="linear"), ("thorough", 224, True)),
    ],
)
@pytest.mark.parametrize("gpu", [False, True])
def test_what_decides_the_features_is_the_same_on_every_device(settings, gpu, expected):
    resolved = settings.resolve(gpu)
    assert (resolved.quality, resolved.image_size, resolved.find_leaves) == expected


@pytest.mark.parametrize("method", LEARNERS)
@pytest.mark.parametrize("gpu", [False, True])
def test_saved_settings_do_not_change_on_another_device(method, gpu):
    kind = learner_class(method).Settings
    saved = kind().resolve(gpu)
    assert kind.parse(dataclasses.asdict(saved)).resolve(not gpu) == saved


def test_an_unknown_method_or_backbone_is_refused_with_the_known_ones():
    with pytest.raises(unic.UnicError, match="instant, unic, facet"):
        unic.create("best")
    with pytest.raises(unic.UnicError, match="dinov2-small, dinov2-base"):
        unic.create(backbone="best")


def test_importing_the_library_does_not_import_torch():
    check = "import sys, unic; sys.exit('torch' in sys.modules)"
    subprocess.run([sys.executable, "-c", check], check=True)

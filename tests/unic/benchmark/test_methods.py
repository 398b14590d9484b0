import dataclasses

import pytest

from unic import UnicError
from unic.benchmark import methods


def resolved(name, preset, **own):
    _, method = methods.find(name, preset)
    settings = methods.settings_for(method, preset, own)
    return dataclasses.asdict(methods.learner_of(method).configure(settings))


PLAIN = {"backbone": "vit-base-in21k", "quality": "plain", "find_leaves": False, "holdout": 0}
PLAIN |= {"scales": "paper"}
UNIC = PLAIN | {"image_size": 384, "epochs": 160, "head": "linear", "momentum": 0.9999}
UNIC |= {"learning_rate": 0.03, "head_learning_rate": 0.03, "prompted_blocks": 5}
FACET = PLAIN | {"image_size": 224, "epochs": 20, "head": "linear", "routing": "entropy"}
FACET |= {"backbone": "vit_base_patch16_224.augreg_in21k"}


@pytest.mark.parametrize(
    ("name", "expected"),
    [
        (
            "unic",
            UNIC | {"routing": "keys", "prompts": 20, "prompt_length": 1, "adaptation": "aca"},
        ),
        ("unic-v", UNIC | {"routing": "keys", "share_prompts": False, "deep_keys": True}),
        ("unic-h", UNIC | {"routing": "none", "adaptation": "aca"}),
        ("l2p++", UNIC | {"deep_keys": False, "prompts": 4, "prompt_length": 5}),
        ("facet", FACET | {"width": 384, "ensemble": True, "consistency": 2}),
    ],
)
def test_the_paper_preset(name, expected):
    settings = resolved(name, "paper")
    assert {key: settings[key] for key in expected} == expected


@pytest.mark.parametrize("name", ["unic", "facet"])
def test_a_hybrid_is_never_named_as_the_papers_method(name):
    assert methods.find(name, "paper")[0] == f"{name}-paper"
    assert methods.find(name, "short")[0] == methods.find(name, None)[0] == f"{name}-hybrid"
    assert resolved(name, "short")["head"] == resolved(f"{name}-hybrid", "paper")["head"]
    assert resolved(name, "short")["head"] == "statistics"


def test_facets_paper_has_no_ensemble_on_a_long_sequence():
    method = methods.METHODS["facet-paper"]
    assert [methods.settings_for(method, "paper", {}, n)["ensemble"] for n in (20, 21)] == [1, 0]


def test_the_user_overrides_the_method_which_overrides_the_preset():
    assert resolved("sequential", "paper")["momentum"] == 0
    assert resolved("sequential", "paper", momentum="0.5")["momentum"] == 0.5


def test_a_preset_gives_a_learner_only_the_settings_that_it_has():
    assert resolved("instant", "short")["image_size"] == 112
    with pytest.raises(UnicError, match="no setting 'epochs'"):
        resolved("instant", "short", epochs="3")


@pytest.mark.parametrize(
    ("name", "message"),
    [
        ("best", "no method 'best'"),
        ("absent_module:Mine", "Cannot import"),
        ("unic:Absent", "Cannot import"),
        ("unic:Task", "must be a subclass"),
    ],
)
def test_what_is_no_learner_is_refused(name, message):
    with pytest.raises(UnicError, match=message):
        resolved(name, None)

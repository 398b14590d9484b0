from dataclasses import replace

import pytest

from app.records.recipes import Recipe
from app.workflows import collections
from app.workflows.answering import identify
from app.workflows.correcting import curate, trash
from app.workflows.teaching import sample
from storage.schema import Cultivar
from tests.app.station import A, B, Station, files_in
from unic import UnicError
from unic.benchmark.methods import METHODS


def test_a_collection_needs_naming_only_among_several(taught, leaves):
    home = taught.home
    assert collections.require(home, None).id == taught.id
    Station(home, taught.settings, "Soy").add(leaves([0]))
    assert collections.require(home, " SOY").name == "Soy"
    with pytest.raises(UnicError, match="Name one with --collection"):
        collections.require(home, None)
    with pytest.raises(
        UnicError, match=r"no collection “Rice”\. There are: “My collection”, “Soy”"
    ):
        collections.require(home, "Rice")
    with pytest.raises(UnicError, match="already a collection"):
        collections.create(home, "soy", taught.plan.recipe)


def test_deleting_a_collection_deletes_its_files_and_spares_the_others(taught, leaves):
    second = Station(taught.home, taught.settings, "Second")
    second.teach(leaves([0, 3], range(2)))
    taught.teach(leaves([0], stage=1), stage="R1")
    taught.identify(leaves([0], [20]), keep=True)
    curate.rename(*taught.at, Cultivar, A, "Ak")
    trash.remove_photos(*taught.at, [taught.photos(B)[0].id])

    collections.remove(*taught.at)

    assert [one.name for one in collections.every(taught.home)] == ["Second"]
    assert taught.home.db.problems() == []
    assert len(files_in(taught.home.photos.folder)) == 4
    assert [path.name for path in taught.home.versions.root.iterdir()] == [
        second.plan.active.folder
    ]


def test_another_method_makes_the_model_out_of_date_until_it_is_rebuilt(taught, leaves):
    assert collections.propose(*taught.at, "instant", {})[1] is None
    with pytest.raises(UnicError, match="no setting 'epochs'"):
        collections.configure(*taught.at, None, {"epochs": 1})
    collections.configure(*taught.at, "facet", {"epochs": 1})
    assert (taught.plan.out_of_date, taught.learner.name) == (True, "instant")
    taught.train()
    assert (taught.learner.name, taught.learner.settings.image_size) == ("facet", 32)
    assert not taught.plan.needed


def test_what_another_computer_resolved_is_carried_forward():
    here = Recipe.make("unic", {"head": "linear"})
    card = {"quality": "thorough", "image_size": 448, "epochs": 20, "preprocessing": 2}
    released = replace(here, settings=here.settings | card)
    assert released.changed(None, {}) == released
    assert released.changed(None, {"shrinkage": 1}).settings == released.settings | {"shrinkage": 1}
    assert released.changed("instant", {}).settings["quality"] == "thorough"
    assert released.changed(None, {"quality": "quick"}).settings["image_size"] == 112


@pytest.mark.parametrize("method", ["unic", "facet"])
def test_a_papers_form_is_the_benchmarks_and_holds_until_another_is_chosen(method):
    hybrid, paper = Recipe.make(method, {}), Recipe.make(f"{method}-paper", {})
    assert METHODS[f"{method}-paper"].settings.items() <= paper.settings.items()
    assert ("our hybrid" in hybrid.title, "paper" in paper.title) == (True, True)
    assert paper.changed(None, {"epochs": 2}).settings == paper.settings | {"epochs": 2}
    assert (hybrid.changed(f"{method}-paper", {}), paper.changed(method, {})) == (paper, hybrid)


def test_a_form_that_was_made_of_settings_is_known_by_them():
    typed = {"routing": "keys", "head": "linear"}
    paper = Recipe.make("unic", typed | {"epochs": 2})
    assert (paper.form.name, paper.beyond_form) == ("unic-paper", {"epochs": 2})
    assert paper.changed("unic", typed) == paper.changed("unic-paper", {}) == paper
    altered = Recipe.make("unic-paper", {"routing": "none"})
    assert altered.title == "unic with routing=none, head=linear"
    assert altered.changed(None, {}) == altered


def test_every_method_is_offered_and_the_default_is_the_quickest(taught):
    offers = collections.offers(taught.plan.recipe, 500)
    names = ["instant", "unic", "unic-paper", "facet", "facet-paper"]
    assert [offer.method for offer in offers] == names
    assert min(offers, key=lambda offer: offer.seconds) == offers[0]


def test_the_sample_is_set_apart_from_real_collections(taught):
    home, generated = taught.home, Station(taught.home, {}, sample.NAME)
    collections.create(home, sample.NAME, taught.plan.recipe, generated=True)  # The tiny backbone.
    with generated.working():
        sample.create(home)
    assert generated.tasks == [("VC", "learned"), ("HC", "learned")]
    answers = identify.identify(*generated.at, sample.kept_aside(*generated.at)).each
    assert [one.answer.cultivar in one.name for one in answers] == [True] * 8
    assert collections.require(home, None).id == taught.id

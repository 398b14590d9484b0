from app.workflows import collections
from app.workflows.keeping import share
from tests.app.station import A, B, C, Station
from tests.app.ui.driving import Visitor, serving
from tests.hub_server import USER, local_hub


def test_a_model_is_pulled_from_the_hubs_list_and_published_again(
    browser, taught_once, new_home, tmp_path
):
    home, crop = new_home(), "<b>Vine</b> **x**"
    with local_hub(tmp_path) as hub, serving(home) as address, browser.new_context() as context:
        share.push(*taught_once.at, f"{USER}/vines", share.Packing(crop=crop), private=False)
        hub.add("them/broken", {"README.md": b"---\ntags: [unic-cultivar-model]\nunic: 5\n---\n"})
        visitor = Visitor(context.new_page(), address)
        visitor.open("advanced")
        assert ("GET", "/api/models") not in hub.requests
        visitor.press("List the Hub’s models")
        visitor.sees(crop, "#published")
        visitor.sees("Its card cannot be read", "#published")
        visitor.press(f"Pull {USER}/vines")
        visitor.is_told("The model is now active in “vines”")

        visitor.unfold("Export or publish")
        visitor.fill("Crop, as the Hub", "Grapevine")
        visitor.fill("Or publish on", f"{USER}/again")
        visitor.press("See what would be sent")
        visitor.press("Publish")
        assert hub.repos[f"{USER}/again"].metadata["unic"]["crop"] == "Grapevine"
    assert list(Station(home, {}, "vines").counts) == [A, B, C]
    assert not visitor.troubles


def test_a_change_of_method_that_was_never_trained_can_be_dropped(visitor, three):
    collections.configure(*three.at, "facet-paper", {})
    visitor.open("advanced", three.id)
    visitor.unfold("Method and quality")
    assert visitor.panel.get_by_role("radio", name="FACET, the paper's form, about").is_checked()
    visitor.press("Keep those of v1")
    assert (three.plan.recipe.method, three.plan.needed) == ("instant", False)

"""Comparing methods on a collection's own tasks, and switching to one."""

from app.ui.page import Page, action
from app.workflows import browse, collections
from app.workflows.inspecting import studies


class ComparingPage(Page):
    estimates: list[collections.Offer] | None = None

    @action
    def estimate_comparison(self) -> None:
        overview = browse.overview(self.home, self.id)
        recipe = overview.plan.recipe
        self.estimates = collections.offers(recipe, overview.photos, **recipe.same_size)

    @action
    def compare(self, methods: tuple[str, ...] = ()) -> None:
        studies.start_comparison(self.home, self.id, methods)
        self.estimates = None

    @action
    def switch(self, method: str) -> None:
        """At the size that it was compared at."""
        recipe = browse.plan(self.home, self.id).recipe
        differs = recipe.changed(method, {}).same_size != recipe.same_size
        collections.configure(self.home, self.id, method, recipe.same_size if differs else {})
        self.train()

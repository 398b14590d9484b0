"""The Gradio blocks: a collection switch, one panel for each tab, and their events."""

import json
from collections.abc import Callable, Sequence
from typing import Any

import gradio as gr

from app.ui import api
from app.ui.drafts import Screen
from app.ui.page import NEW_COLLECTION
from app.ui.site import Site
from app.ui.tabs import TABS
from app.ui.templates import FRAME, render
from app.ui.visit import Visit
from app.workflows import collections
from app.workflows.teaching.preview import NO_COLLECTION

HOUR = 3600
Updates = dict[Any, Any]


def build(site: Site, locked: bool) -> gr.Blocks:
    def html(value: str = "", scripts: Sequence[str] = (), **more: Any) -> gr.HTML:
        script = "".join((FRAME / f"{name}.js").read_text(encoding="utf-8") for name in scripts)
        return gr.HTML(value, js_on_load=script or None, apply_default_css=False, **more)

    with gr.Blocks(title="Unic", analytics_enabled=False, delete_cache=(HOUR, 24 * HOUR)) as blocks:
        state = gr.State()
        with gr.Row(elem_id="masthead"):
            html(render("masthead", locked=locked), min_width=90)
            switch = gr.Dropdown(
                [], label="Collection", container=False, interactive=True, filterable=False
            )
        # With no tab selected, the bar reports none before the visit has said which.
        with gr.Tabs(selected="", overflow_behavior="wrap") as bar:
            tabs: dict[Any, str] = {}
            panels = {}
            for name in TABS:
                with gr.Tab(name.title(), id=name, render_children=True) as tab:
                    tabs[tab] = name
                    panels[name] = html(scripts=["drafts", "narrow", "panel"], elem_classes="page")
        strip = html(scripts=["strip"], elem_id="strip", elem_classes="page")

        def show(visit: Visit) -> Updates:
            choices = [(one.name, one.id) for one in collections.every(site.home)]
            choices.append((f"+ {NEW_COLLECTION}…", NO_COLLECTION))
            return dict.fromkeys(panels.values(), "") | {
                panels[visit.tab]: visit.panel(),
                strip: visit.strip(),
                switch: gr.update(choices=choices, value=visit.collection),
                bar: gr.Tabs(selected=visit.tab),
                state: visit,
            }

        def arrive(request: gr.Request) -> Updates:
            return show(Visit(site, dict(request.query_params)))

        def resume(handler: Callable[..., Updates]) -> Callable[..., Updates]:
            """A page that has outlived the server that it was loaded from starts a new visit."""

            def handle(visit: Visit | None, event: gr.EventData, request: gr.Request) -> Updates:
                return handler(visit, event) if visit else arrive(request)

            return handle

        def change_tab(visit: Visit, event: gr.EventData) -> Updates:
            if (tab := tabs[event.target]) == visit.tab:  # The bar is only following us.
                return {state: visit}
            visit.open(tab)
            return show(visit) | {bar: gr.skip()}  # It may have moved on since.

        def change_collection(visit: Visit, event: gr.EventData) -> Updates:
            chosen = int(event.value)
            visit.open(visit.tab if chosen else "teach", chosen)
            return show(visit)

        def act(visit: Visit, event: gr.EventData) -> Updates:
            visit.act(event.action, json.loads(event.fields), Screen(**json.loads(event.screen)))
            return show(visit)

        def redraw(visit: Visit, _: gr.EventData) -> Updates:
            panel = {panels[visit.tab]: visit.panel()} if visit.is_stale else {}
            return panel | {strip: visit.strip()}

        quietly: dict[str, Any] = {
            "show_progress": "hidden",
            "show_progress_on": state,  # Or even hidden progress would redraw every output.
            "api_visibility": "private",
            "queue": False,  # Gradio's queue is polled, which costs either time or processor.
        }
        everything: Any = [state, switch, bar, strip, *panels.values()]
        wiring = quietly | {"outputs": everything}
        blocks.load(arrive, **wiring)
        gr.on(
            [tab.select for tab in tabs],
            resume(change_tab),
            state,
            trigger_mode="always_last",
            **wiring,
        )
        switch.select(resume(change_collection), state, **wiring)
        acted = gr.on([one.submit for one in panels.values()], resume(act), state, **wiring)
        acted.then(js="() => { delete document.body.dataset.busy }", api_visibility="private")
        strip.submit(resume(redraw), state, **wiring)
        api.add_endpoints(site)
    return blocks

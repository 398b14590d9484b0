"""The Gradio blocks: a collection switch, one panel for each tab, and their events."""

import json
import time
from collections.abc import Callable
from typing import Any

import gradio as gr

from app.ui import api
from app.ui.site import Site
from app.ui.tabs import TABS
from app.ui.templates import FRAME, render
from app.ui.visit import Visit
from app.workflows import collections
from app.workflows.preview import NO_COLLECTION

HOUR = 3600
Updates = dict[Any, Any]


def build(site: Site) -> gr.Blocks:
    def html(value: str = "", script: str | None = None, **more: Any) -> gr.HTML:
        script = script and (FRAME / script).read_text(encoding="utf-8")
        return gr.HTML(value, js_on_load=script, apply_default_css=False, **more)

    with gr.Blocks(title="Unic", analytics_enabled=False, delete_cache=(HOUR, 24 * HOUR)) as blocks:
        state, news = gr.State(), gr.State()
        with gr.Row(elem_id="masthead"):
            html(render("masthead"), min_width=90)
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
                    panels[name] = html(script="panel.js", elem_classes="page")
        strip = html(script="strip.js", elem_id="strip", elem_classes="page")
        clock = gr.Timer(1, active=False)

        def show(visit: Visit) -> Updates:
            choices = [(one.name, one.id) for one in collections.every(site.home)]
            choices.append(("New collection", NO_COLLECTION))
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
            visit.act(event.action, json.loads(event.fields))
            return show(visit)

        def redraw(visit: Visit, _: gr.EventData) -> Updates:
            return {panels[visit.tab]: visit.panel()}

        def tick(visit: Visit | None) -> tuple[Any, Any]:
            has_news = not visit or (not visit.step and visit.poll())
            return visit.strip() if visit else gr.skip(), time.time() if has_news else gr.skip()

        quietly: dict[str, Any] = {
            "show_progress": "hidden",
            "show_progress_on": state,  # Or even hidden progress would redraw every output.
            "api_visibility": "private",
            "concurrency_limit": None,
        }
        everything: Any = [state, switch, bar, strip, *panels.values()]
        wiring = quietly | {"outputs": everything}
        blocks.load(arrive, **wiring).then(lambda: gr.Timer(active=True), None, clock, **quietly)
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
        clock.tick(tick, state, [strip, news], **quietly)
        news.change(resume(redraw), state, **wiring)
        api.add_endpoints(site)
    return blocks

"""All that a phone can ask for. Every route lies under the pass, and is checked against it."""

import time
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import Annotated, Any

from pydantic import Field, TypeAdapter, ValidationError
from starlette.applications import Starlette
from starlette.concurrency import run_in_threadpool
from starlette.middleware import Middleware
from starlette.middleware.gzip import GZipMiddleware
from starlette.requests import ClientDisconnect, Request
from starlette.responses import HTMLResponse, JSONResponse, PlainTextResponse, Response
from starlette.routing import Route

from app import errors
from app.display.answers import BADGES, kind, naming
from app.display.rendering import Templates
from app.home import Home
from app.phone import passes
from app.workflows import collections
from app.workflows.walking import sheets, shots, walks
from app.workflows.walking.shots import Round
from app.workflows.walking.walks import Walked
from unic.errors import UnreadableImage
from unic.files.staging import scratch
from unic.leaves.barcodes import labels_in

MOST_BYTES = 40_000_000  # For a photo that the phone's browser could not reduce.
ENDED = "This connection has ended. Scan the code on the laptop again: your shots are kept."
_HEADERS = {
    "Content-Security-Policy": "default-src 'none'; script-src 'unsafe-inline'; "
    "connect-src 'self'; style-src 'unsafe-inline'; img-src data: blob:; frame-ancestors 'none'",
    "Referrer-Policy": "no-referrer",
    "Cache-Control": "no-store",
}
Key = Annotated[str, Field(pattern=r"^[0-9a-z-]{1,40}$")]


@dataclass(frozen=True)
class Asked:
    """A request that was let in."""

    home: Home
    collection: int
    query: dict[str, str]
    photo: Path

    def value(self, name: str, form: Any) -> Any:
        return TypeAdapter(form).validate_python(self.query.get(name))

    @property
    def round(self) -> Round:
        self.value("sheet", Annotated[int, Field(ge=0, lt=2**63)])
        return TypeAdapter(Round).validate_python(self.query)


def build(home: Home) -> Starlette:
    def route(method: str, path: str, answer: Callable[[Asked], Any]) -> Route:
        async def endpoint(request: Request) -> Response:
            response = await _respond(home, request, answer)
            response.headers.update({**_HEADERS, **_own_caching(response)})
            return response

        return Route(f"/{{token}}/{path}", endpoint, methods=[method])

    routes = [
        route("GET", "", _page),
        route("GET", "trials", _trials),
        route("GET", "walk", _walk),
        route("POST", "shot", _shot),
        route("POST", "discard", _discard),
        route("POST", "finish", _finish),
        route("POST", "identify", _identify),
        route("POST", "label", lambda asked: labels_in(asked.photo)),
    ]
    return Starlette(routes=routes, middleware=[Middleware(GZipMiddleware)])


def _own_caching(response: Response) -> dict[str, str]:
    """The page holds no data, and from the browser's cache it can open with no network."""
    lasts = f"private, max-age={passes.LASTS.total_seconds():.0f}"
    return {"Cache-Control": lasts} if isinstance(response, HTMLResponse) else {}


async def _respond(home: Home, request: Request, answer: Callable[[Asked], Any]) -> Response:
    """The phone keeps a shot until it hears 200, or with 422 that the shot is of no use."""
    given = passes.latest(home)
    if not given or not given.admits(request.path_params["token"]):
        return PlainTextResponse(ENDED, 403)
    try:
        with scratch() as folder:
            (photo := folder / "shot").write_bytes(await _body(request))
            asked = Asked(home, given.collection, dict(request.query_params), photo)
            start = time.perf_counter()
            answered = await run_in_threadpool(answer, asked)
    except UnreadableImage as error:
        return PlainTextResponse(f"This photo cannot be used: {error}.", 422)
    except ValidationError:
        return PlainTextResponse("This page is out of date. Reload it.", 400)
    except ClientDisconnect:
        return Response(status_code=400)
    except Exception as error:
        return PlainTextResponse(errors.explain(error), 409)
    timing = {"Server-Timing": f"answer;dur={1000 * (time.perf_counter() - start):.0f}"}
    return answered if isinstance(answered, Response) else JSONResponse(answered, headers=timing)


async def _body(request: Request) -> bytes:
    body = bytearray()
    async for part in request.stream():
        body += part
        if len(body) > MOST_BYTES:
            raise UnreadableImage(f"it is larger than {MOST_BYTES // 10**6} MB")
    return bytes(body)


def _page(_: Asked) -> Response:
    return HTMLResponse(Templates(Path(__file__).parent).render("phone"))


def _trials(asked: Asked) -> dict[str, Any]:
    trials = [
        {"id": sheet.id, "name": sheet.name}
        | {"plots": [[row.plant, row.cultivar, *row.columns.values()] for row in plots]}
        for sheet, plots in sheets.every(asked.home, asked.collection)
    ]
    return {"collection": collections.get(asked.home, asked.collection).name, "trials": trials}


def _walk(asked: Asked) -> dict[int, Any]:
    walked = shots.current(asked.home, asked.collection, asked.round)
    return {plot: _plot(walked, plot) for plot in walked.by_plot} if walked else {}


def _shot(asked: Asked) -> dict[str, Any]:
    home, plot, key = asked.home, asked.value("plot", int), asked.value("key", Key)
    shot = shots.store(home, asked.collection, asked.round, plot, key, asked.photo)
    looked = shots.look_at(home, shot)
    return vars(looked) | {"said": _plot(walks.get(home, asked.collection, shot.walk_id), plot)}


def _discard(asked: Asked) -> dict[str, Any]:
    if not (shot := shots.discard(asked.home, asked.collection, asked.value("shot", Key))):
        return {}
    return {"said": _plot(walks.get(asked.home, asked.collection, shot.walk_id), shot.plot)}


def _finish(asked: Asked) -> dict[str, Any]:
    walked = shots.current(asked.home, asked.collection, asked.round)
    if walked and walked.walk.purpose == "verify":
        walks.file(asked.home, asked.collection, walked.walk.id)
    return {}


def _identify(asked: Asked) -> dict[str, Any]:
    plant, key = asked.value("plot", Key), asked.value("key", Key)
    looked, answer = shots.identify_plant(asked.home, asked.collection, plant, key, asked.photo)
    return vars(looked) | {"said": BADGES[kind(answer)]._asdict() | {"reason": naming(answer)}}


def _plot(walked: Walked, plot: int) -> dict[str, str] | None:
    """What the phone shows for a plot."""
    if found := walked.walk.findings.get(plot):
        return BADGES[found["finding"]]._asdict() | {"reason": found["reason"]}
    if good := sum(not shot.problems for shot in walked.by_plot.get(plot, [])):
        return {"tone": "good", "sign": "✓", "words": f"{good} on the laptop", "reason": ""}
    return None

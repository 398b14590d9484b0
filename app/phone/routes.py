"""All that a phone can ask for. Every route lies under the pass, and is checked against it.

A phone keeps what it sends until it hears 200. Of the refusals, 403 ends its access, 422 says that
a photo is of no use, 409 that the laptop will not do this, and 503 that it cannot just now.
"""

import asyncio
import time
from collections.abc import Awaitable, Callable
from concurrent.futures import Executor, ThreadPoolExecutor
from dataclasses import replace
from functools import cache, partial
from pathlib import Path
from typing import Any

from pydantic import ValidationError
from starlette.applications import Starlette
from starlette.concurrency import run_in_threadpool
from starlette.middleware import Middleware
from starlette.middleware.gzip import GZipMiddleware
from starlette.requests import ClientDisconnect, Request
from starlette.responses import HTMLResponse, JSONResponse, PlainTextResponse, Response
from starlette.routing import Route

from app import errors
from app.display.rendering import Templates
from app.home import Home
from app.phone import passes, replies
from app.phone.replies import Asked
from app.workflows.walking import shots
from unic.errors import UnicError, UnreadableImage
from unic.files.staging import scratch

MOST_BYTES = 40_000_000  # For a photo that the phone's browser could not reduce.
MOST_LISTED_BYTES = 1_000_000  # For the keys of the shots that a phone asks after.
WAIT_SECONDS = 3
ENDED = "This connection has ended. Scan the code on the laptop again."
_HEADERS = {
    "Content-Security-Policy": "default-src 'none'; script-src 'unsafe-inline'; "
    "connect-src 'self'; style-src 'unsafe-inline'; img-src data: blob:; frame-ancestors 'none'",
    "Referrer-Policy": "no-referrer",
    "Cache-Control": "no-store",
}
# The page holds no data. From the browser's cache it opens with no network, and under an address
# that the laptop has since lost, where shots may still wait.
_PAGE_CACHING = {"Cache-Control": f"private, max-age={90 * 24 * 3600}"}
# A small file can decode to hundreds of megabytes, so uploads wait on disk for this one thread.
_DECODING = ThreadPoolExecutor(1)
_FINISHING = ThreadPoolExecutor(1)  # It may take minutes, and must not hold up the shots.

Endpoint = Callable[[Request, Asked], Awaitable[Response]]


def build(home: Home) -> Starlette:
    def route(method: str, path: str, endpoint: Endpoint) -> Route:
        return Route(f"/{{token}}/{path}", partial(_guarded, home, endpoint), methods=[method])

    routes = [
        route("GET", "", _page),
        route("GET", "wait", _wait),
        route("GET", "sheets", _replying(replies.every_sheet)),
        route("POST", "state", _replying(replies.state)),
        route("POST", "begin", _replying(replies.begin)),
        route("POST", "remove", _replying(replies.remove)),
        route("POST", "finish", _replying(replies.finish, _FINISHING)),
        route("POST", "judge", _replying(replies.judge, _DECODING)),
        route("POST", "outline", _replying(replies.outline, _DECODING)),
        route("POST", "shot", _replying(replies.shot, _DECODING, takes_a_photo=True)),
        route("POST", "identify", _replying(replies.identify, _DECODING, takes_a_photo=True)),
        route("POST", "label", _replying(replies.label, _DECODING, takes_a_photo=True)),
    ]
    return Starlette(routes=routes, middleware=[Middleware(GZipMiddleware)])


async def _guarded(home: Home, endpoint: Endpoint, request: Request) -> Response:
    response: Response
    try:
        asked = await run_in_threadpool(_admit, home, request)
        response = await endpoint(request, asked) if asked else PlainTextResponse(ENDED, 403)
    except UnreadableImage as error:
        response = PlainTextResponse(f"This photo cannot be used: {error}.", 422)
    except ValidationError:
        response = PlainTextResponse("This page is out of date. Scan the code again.", 400)
    except ClientDisconnect:
        response = Response(status_code=400)
    except Exception as error:
        status = 409 if isinstance(error, UnicError) else 503
        response = PlainTextResponse(errors.explain(error), status)
    for name, value in _HEADERS.items():
        response.headers.setdefault(name, value)
    return response


def _admit(home: Home, request: Request) -> Asked | None:
    given = passes.latest(home)
    if not given or not given.admits(request.path_params["token"]):
        return None
    if not (collection := given.collection_in(home)):
        return None
    return Asked(home, given, collection, dict(request.query_params))


async def _page(request: Request, asked: Asked) -> Response:
    return HTMLResponse(_page_text(), headers=_PAGE_CACHING)


@cache
def _page_text() -> str:
    return Templates(Path(__file__).with_name("page")).render("page")


async def _wait(request: Request, asked: Asked) -> Response:
    """A phone always has this open, and so hears that its access has ended as the port closes."""
    for _ in range(4 * WAIT_SECONDS):
        await asyncio.sleep(1 / 4)
        given = passes.latest(asked.home)
        if not given or not given.admits(asked.given.token):
            return PlainTextResponse(ENDED, 403)
    return JSONResponse({})


def _replying(
    reply: Callable[..., Any], threads: Executor | None = None, *, takes_a_photo: bool = False
) -> Endpoint:
    async def answer(*given: Any) -> Response:
        start = time.perf_counter()
        answered = await asyncio.get_running_loop().run_in_executor(threads, reply, *given)
        timing = f"answer;dur={1000 * (time.perf_counter() - start):.0f}"
        return JSONResponse(answered, headers={"Server-Timing": timing})

    async def without_photo(request: Request, asked: Asked) -> Response:
        body = bytearray()
        async for part in request.stream():
            body += part
            if len(body) > MOST_LISTED_BYTES:
                raise UnicError("This request is too large.")
        return await answer(replace(asked, body=bytes(body)))

    async def with_photo(request: Request, asked: Asked) -> Response:
        with scratch() as folder:
            shots.require_room(folder, MOST_BYTES)
            with (photo := folder / "shot").open("wb") as file:
                async for part in request.stream():
                    file.write(part)
                    if file.tell() > MOST_BYTES:
                        raise UnreadableImage(f"it is larger than {MOST_BYTES // 10**6} MB")
            return await answer(asked, photo)

    return with_photo if takes_a_photo else without_photo

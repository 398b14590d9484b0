"""Who may ask the server for what."""

import ipaddress
import re

from starlette.requests import Request
from starlette.responses import HTMLResponse, PlainTextResponse, Response
from starlette.types import ASGIApp, Receive, Scope, Send

from app.ui.templates import render

# What the login form needs. Gradio calls startup-events once, as it starts.
_OPEN = re.compile(r"/(login|favicon\.ico|gradio_api/startup-events)")
# Gradio's own ways to hand out files, which would serve every upload. Exports have their own route.
_FILES = re.compile(r"(/gradio_api)?/(file[=/]|proxy=).*", re.DOTALL)


def is_loopback(host: str) -> bool:
    try:
        return host == "localhost" or ipaddress.ip_address(host).is_loopback
    except ValueError:
        return False


class Guard:
    """Stands before every route, since Gradio's login leaves several of its own open."""

    def __init__(self, app: ASGIApp, locked: bool) -> None:
        self.app, self.locked = app, locked

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        refusal = await self._refusal(Request(scope)) if scope["type"] == "http" else None
        await (refusal or self.app)(scope, receive, send)

    async def _refusal(self, request: Request) -> Response | None:
        path = request.scope["path"]
        # Another site's page can reach loopback through the browser, under its own name or ours.
        if not self.locked and not is_loopback(request.url.hostname or ""):
            return PlainTextResponse("Open Unic at 127.0.0.1 or localhost.", 403)
        if request.method != "GET" and request.headers.get("sec-fetch-site") == "cross-site":
            return PlainTextResponse("Other sites may not use Unic.", 403)
        if not _OPEN.fullmatch(path) and not await request.app.is_authenticated(request):
            if path == "/":
                return HTMLResponse(render("login"), headers={"Cache-Control": "no-store"})
            return PlainTextResponse("Log in first.", 401)
        if _FILES.fullmatch(path):
            return PlainTextResponse("Unic hands out only the exports that it has made.", 403)
        return None

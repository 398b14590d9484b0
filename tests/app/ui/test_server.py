import os
import re
import signal
import socket
import subprocess
import sys
import urllib.request
from functools import partial
from urllib.parse import urlsplit

import httpx2 as httpx
import pytest
from gradio_client import Client

from app.ui import server
from app.ui.proxy import bypassed
from app.ui.server import serve
from app.ui.site import Site
from app.ui.visit import Visit
from tests.app.station import A
from tests.app.ui.driving import Visitor, serve_command, serving
from unic.errors import UnicError

PASSWORD = "pässword for the greenhouse"


@pytest.fixture(scope="module")
def locked(taught_once, tmp_path_factory):
    station = taught_once.copy(tmp_path_factory.mktemp("locked"))
    with serving(station.home, env={"UNIC_PASSWORD": PASSWORD}) as address:
        yield station, address


def test_no_file_is_served_but_exports(app):
    home, address = app
    with httpx.Client(base_url=address, trust_env=False) as web:
        (upload,) = web.post("gradio_api/upload", files={"files": ("a.txt", b"mine")}).json()
        for file in (home.db.path, __file__, upload):
            for route in ("gradio_api/file=", "gradio_api/file/"):
                assert web.get(f"{route}{file}").status_code == 403
        assert (
            web.get(f"exports/..%2Fuploads/{'/'.join(upload.split('/')[-2:])}").status_code == 404
        )
        assert web.get("config").json()["analytics_enabled"] is False


def test_other_sites_are_refused(app):
    with httpx.Client(base_url=app[1], trust_env=False) as web:
        assert web.get("config", headers={"host": "leaves.example"}).status_code == 403
        headers = {"sec-fetch-site": "cross-site"}
        assert web.post("gradio_api/queue/join", headers=headers).status_code == 403


def test_a_path_is_taken_only_on_loopback_and_never_as_an_upload(taught, leaves, tmp_path):
    visit = Visit(Site(taught.home, tmp_path / "exports", local=False, collection=None), {})
    visit.act("identify", {"files": {"a.jpg": str(leaves([0]) / A / "s0-0.jpg")}})
    assert "upload is no longer there" in visit.notice.text
    visit.open("teach")
    assert "path" not in re.findall(r'name="(\w+)"', visit.panel())
    visit.act("read", {"path": str(leaves([3]))})
    assert visit.notice.failed
    visit.act("content", {})
    assert "out of date" in visit.notice.text


def test_another_address_needs_a_password(home):
    with pytest.raises(UnicError, match="needs a password"):
        serve(home, "0.0.0.0", None, False, None, None)


def test_every_route_needs_the_login(locked):
    with httpx.Client(base_url=locked[1], trust_env=False) as web:
        assert web.post("login", data={"username": "me", "password": "guess"}).status_code == 400
        assert locked[0].name not in web.get("").text
        with httpx.Client(base_url=locked[1], trust_env=False) as member:
            member.post("login", data={"username": "me", "password": PASSWORD})
            assert member.get("config").status_code == 200
        for route in ("config", "gradio_api/info", "gradio_api/token", "exports/a/b.csv", "runs"):
            assert web.get(route).status_code == 401
        for route in ("upload", "queue/join", "call/identify", "cancel", "reset"):
            assert web.post(f"gradio_api/{route}", json={}).status_code == 401
    client = Client(locked[1], auth=("me", PASSWORD), verbose=False, analytics_enabled=False)
    assert "/identify" in client.view_api(return_format="dict")["named_endpoints"]
    client.close()


def log_in(visitor, password):
    visitor.page.get_by_label("Password").fill(password)
    visitor.page.get_by_role("button", name="Log in").click()


def test_an_ended_login_leads_to_the_form_and_back_to_the_answer(browser, locked, leaves):
    with browser.new_context() as context:
        visitor = Visitor(context.new_page(), locked[1])
        visitor.page.goto(locked[1])
        log_in(visitor, "guess")
        visitor.sees("not the password", "form")
        log_in(visitor, PASSWORD)
        visitor.sees("Which cultivar is this?")
        visitor.choose("Choose photos", leaves([0]) / A / "s0-0.jpg")
        context.clear_cookies()
        log_in(visitor, PASSWORD)
        visitor.sees(A, "#answer .name")
        cookies = {one["name"]: one["value"] for one in context.cookies()}
        visitor.page.get_by_role("link", name="Log out").click()
        visitor.sees("Log in to Unic", "h2 >> nth=0")
    assert httpx.get(f"{locked[1]}config", cookies=cookies, trust_env=False).status_code == 401


def test_log_in_back_up_and_restore(browser, locked, leaves, tmp_path):
    station, address = locked
    with browser.new_context() as context:
        visitor = Visitor(context.new_page(), address)
        visitor.page.goto(address)
        log_in(visitor, PASSWORD)
        visitor.sees("Which cultivar is this?")
        visitor.tab("Advanced")
        visitor.unfold("Backup and health")
        backup = visitor.download("Save a backup", tmp_path)
        station.add(leaves([3]))
        visitor.choose("Restore a backup", backup)
        visitor.is_told("Restored")
        visitor.press("Check that all is well")
        visitor.sees("Photos: all 24 are whole")
        station.home.photos.path(station.photos()[0].checksum).unlink()
        assert "incomplete" in visitor.download("Save a backup", tmp_path).name
        visitor.is_told("it lacks 1 photo")
    assert not visitor.troubles


@pytest.mark.skipif(sys.platform == "win32", reason="It has no SIGHUP")
def test_the_app_starts_behind_a_proxy_and_a_closed_console_leaves_no_upload(home, tmp_path):
    with socket.create_server(("127.0.0.1", 0)) as nothing:
        proxy = f"http://127.0.0.1:{nothing.getsockname()[1]}"
    env = {name: value for name, value in os.environ.items() if name.lower() != "no_proxy"}
    env |= {"http_proxy": proxy, "TMPDIR": str(tmp_path)}
    hear = partial(signal.signal, signal.SIGHUP, signal.SIG_DFL)  # even under nohup
    with subprocess.Popen(serve_command(), env=env, stdout=-1, text=True, preexec_fn=hear) as app:
        try:
            with httpx.Client(base_url=app.stdout.readline().split()[-1], trust_env=False) as web:
                web.post("gradio_api/upload", files={"files": ("a.txt", b"mine")})
            assert list(tmp_path.rglob("a.txt"))
        finally:
            app.send_signal(signal.SIGHUP)
    assert not list(tmp_path.rglob("a.txt"))


def test_the_proxy_serves_again_once_the_app_has_started(monkeypatch):
    monkeypatch.setenv("no_proxy", "intranet")
    with bypassed():
        assert urllib.request.proxy_bypass("127.0.0.1")
    assert not urllib.request.proxy_bypass("huggingface.co")
    assert urllib.request.proxy_bypass("intranet")


def test_a_second_launch_points_to_the_first(app):
    env = os.environ | {"UNIC_HOME": str(app[0].root)}
    second = subprocess.run(serve_command(), env=env, capture_output=True, text=True, check=True)
    assert second.stdout.strip() == f"Unic is running already: {app[1]}"


def test_a_second_launch_fails_if_its_password_cannot_apply(app):
    env = os.environ | {"UNIC_HOME": str(app[0].root)}
    second = subprocess.run(serve_command("--password=x"), env=env, capture_output=True, text=True)
    assert second.returncode and "started without this --password" in second.stderr


def test_a_taken_port_is_passed_over_unless_it_was_asked_for(app, locked, home):
    assert urlsplit(app[1]).port != urlsplit(locked[1]).port
    with socket.create_server(("127.0.0.1", 0)) as taken, pytest.raises(UnicError, match="--port"):
        serve(home, "127.0.0.1", taken.getsockname()[1], False, None, None)


TEN_FRAMES = "async () => { for (let i = 0; i < 10; i++) await new Promise(requestAnimationFrame) }"


def test_an_idle_page_comes_to_rest(browser, visitor):
    def own_frames():
        """Whatever goes on drawing does so in ten frames that we ask for, however slow they are."""
        browser.start_tracing(page=visitor.page, categories=["devtools.timeline"])
        visitor.page.wait_for_timeout(1000)
        visitor.page.evaluate(TEN_FRAMES)
        return browser.stop_tracing().count(b'"FireAnimationFrame"') - 10

    visitor.open("identify")
    for _ in range(30):  # The loading screen's logo settles first.
        if own_frames() == 0:
            break
    assert [own_frames() for _ in range(3)] == [0, 0, 0]


def test_the_mended_script_reaches_browsers_with_and_without_brotli(app):
    [route] = server._without_stopwatch()
    for encoding in ("br", "identity"):
        asking = {"headers": {"Accept-Encoding": encoding}, "trust_env": False}
        response = httpx.get(app[1].rstrip("/") + route.path, **asking)
        assert response.headers.get("content-encoding", "identity") == encoding
        assert b"export" in response.content

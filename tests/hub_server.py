"""A Hugging Face Hub on loopback: as much of its protocol as the real client uses with us."""

import base64
import hashlib
import json
import os
import re
import threading
import time
from contextlib import contextmanager
from dataclasses import dataclass, field
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from unittest import mock
from urllib.parse import parse_qs, unquote, urlsplit

from huggingface_hub import constants, file_download
from huggingface_hub.repocard import REGEX_YAML_BLOCK
from yaml import safe_load

USER = "station"
TOKEN = "token-of-the-station"


def digest(content):
    return hashlib.sha256(content).hexdigest()


@dataclass
class Repo:
    private: bool = False
    gated: bool = False
    commits: dict[str, dict[str, bytes]] = field(default_factory=dict)

    @property
    def head(self):
        return next(reversed(self.commits))

    @property
    def files(self):
        return self.commits[self.head]

    @property
    def metadata(self):
        """Its card's front matter."""
        found = REGEX_YAML_BLOCK.search(self.files.get("README.md", b"").decode())
        return safe_load(found[2]) if found else {}

    def commit(self, files):
        self.commits[digest(repr((list(self.commits), files)).encode())[:40]] = dict(files)
        return self.head


class Hub(ThreadingHTTPServer):
    """`TOKEN` may write, and see private repositories, under `USER/` only."""

    def __init__(self, folder):
        super().__init__(("127.0.0.1", 0), Handler)
        self.url = f"http://127.0.0.1:{self.server_port}"
        self.repos = {}
        self.large_files = {}
        self.requests = []  # (method, path)
        self.cut = set()  # the names of files whose download breaks off
        self.env = {  # to add to a subprocess's environment
            "HF_ENDPOINT": self.url,
            "HF_HOME": str(folder),
            "HF_HUB_CACHE": str(folder / "hub"),
            "HF_TOKEN_PATH": str(folder / "token"),
            "HF_TOKEN": TOKEN,
            "HUGGING_FACE_HUB_TOKEN": "",
            "HF_HUB_OFFLINE": "0",
            "HF_HUB_DISABLE_XET": "1",
            "HF_HUB_DISABLE_TELEMETRY": "1",
            "no_proxy": "127.0.0.1",
        }

    def add(self, name, files, private=False, gated=False):
        """Commit `files`, names with their bytes, as the whole repository. Returns the hash."""
        return self.repos.setdefault(name, Repo(private, gated)).commit(files)

    def log_in(self, token):
        self.env["HF_TOKEN"] = os.environ["HF_TOKEN"] = token

    def log_out(self):
        self.log_in("")

    def go_offline(self):
        """Close the port, for good."""
        self.shutdown()
        self.server_close()


@contextmanager
def local_hub(folder):
    """Serve a `Hub`, with this process's client logged in to it and caching under `folder`."""
    hub = Hub(folder)
    threading.Thread(target=hub.serve_forever, args=(0.01,), daemon=True).start()
    settings = {  # the client read its environment when it was imported
        "ENDPOINT": hub.url,
        "HUGGINGFACE_CO_URL_TEMPLATE": hub.url + "/{repo_id}/resolve/{revision}/{filename}",
        "HF_HUB_CACHE": hub.env["HF_HUB_CACHE"],
        "HF_TOKEN_PATH": hub.env["HF_TOKEN_PATH"],
        "HF_HUB_OFFLINE": False,
        "HF_HUB_DISABLE_XET": True,
        "HF_HUB_DISABLE_TELEMETRY": True,
    }
    try:
        with (
            mock.patch.dict(os.environ, hub.env),
            mock.patch.multiple(constants, **settings),
            mock.patch.object(file_download, "time", mock.Mock(wraps=time, sleep=lambda _: None)),
        ):
            yield hub
    finally:
        hub.go_offline()


class Refusal(Exception):
    """Takes the HTTP status and the Hub's error code."""


REPO = r"([^/]+/[^/]+)"
ROUTES = {
    "create": "/api/repos/create",
    "validate": "/api/validate-yaml",
    "models": "/api/models",
    "info": f"/api/models/{REPO}(?:/revision/([^/]+))?",
    "tree": f"/api/models/{REPO}/tree/([^/]+)",
    "preupload": f"/api/models/{REPO}/preupload/main",
    "commit": f"/api/models/{REPO}/commit/main",
    "batch": rf"/{REPO}\.git/info/lfs/objects/batch",
    "store": r"/lfs/(\w+)",
    "resolve": f"/{REPO}/resolve/([^/]+)/(.+)",
}


class Handler(BaseHTTPRequestHandler):
    def route(self):
        path = urlsplit(self.path).path
        self.server.requests.append((self.command, path))
        self.body = self.rfile.read(int(self.headers.get("Content-Length", 0)))
        try:
            for name, pattern in ROUTES.items():
                if match := re.fullmatch(pattern, path):
                    return getattr(self, name)(*map(unquote, match.groups("main")))
            raise Refusal(404, "NoSuchRoute")
        except Refusal as refusal:
            status, code = refusal.args
            return self.reply({"error": code}, status, {"X-Error-Code": code})

    do_GET = do_HEAD = do_POST = do_PUT = route

    def log_message(self, *_):
        pass

    def reply(self, content, status=200, headers=None, cut=False):
        body = content if isinstance(content, bytes) else json.dumps(content).encode()
        self.send_response(status)
        for name, value in {"Content-Length": len(body), **(headers or {})}.items():
            self.send_header(name, value)
        self.end_headers()
        if self.command != "HEAD":
            self.wfile.write(body[: min(len(body) // 2, 1024)] if cut else body)

    @property
    def logged_in(self):
        return self.headers.get("Authorization") == f"Bearer {TOKEN}"

    def owns(self, name):
        return self.logged_in and name.startswith(f"{USER}/")

    def check_writer(self, name):
        if not self.owns(name):
            raise Refusal(403 if self.logged_in else 401, "Forbidden")

    def find(self, name, revision):
        repo = self.server.repos.get(name)
        if not repo or (repo.private and not self.owns(name)):
            raise Refusal(404 if self.logged_in else 401, "RepoNotFound")
        commit = repo.head if revision == "main" else revision
        if commit not in repo.commits:
            raise Refusal(404, "RevisionNotFound")
        return repo, commit

    def models(self):
        query = parse_qs(urlsplit(self.path).query)
        listed = []
        for name, repo in self.server.repos.items():
            tagged = set(query["filter"]) <= set(repo.metadata.get("tags", []))
            if tagged and (not repo.private or self.owns(name)):
                card = {"cardData": repo.metadata} if "cardData" in query.get("expand", []) else {}
                listed.append({"id": name, **card})
        self.reply(listed)

    def info(self, name, revision):
        repo, commit = self.find(name, revision)
        self.reply({"id": name, "sha": commit, "private": repo.private})

    def tree(self, name, revision):
        repo, commit = self.find(name, revision)
        files = repo.commits[commit].items()
        self.reply(
            [{"type": "file", "path": p, "size": len(c), "oid": digest(c)} for p, c in files]
        )

    def resolve(self, name, revision, path):
        repo, commit = self.find(name, revision)
        if repo.gated and not self.owns(name):
            raise Refusal(403 if self.logged_in else 401, "GatedRepo")
        if (content := repo.commits[commit].get(path)) is None:
            raise Refusal(404, "EntryNotFound")
        headers = {"X-Repo-Commit": commit, "ETag": f'"{digest(content)}"'}
        self.reply(content, headers=headers, cut=path in self.server.cut)

    def create(self):
        asked = json.loads(self.body)
        name = f"{asked['organization']}/{asked['name']}"
        self.check_writer(name)
        exists = name in self.server.repos
        if not exists:
            self.server.add(name, {".gitattributes": b""}, asked.get("visibility") == "private")
        self.reply({"url": f"{self.server.url}/{name}"}, 409 if exists else 200)

    def validate(self):
        self.reply({})

    def preupload(self, name):
        self.check_writer(name)
        files = json.loads(self.body)["files"]
        for file in files:
            large = file["path"].endswith((".safetensors", ".jpg"))
            file.update(uploadMode="lfs" if large else "regular", shouldIgnore=False)
        self.reply({"files": files})

    def batch(self, name):
        self.check_writer(name)
        objects = json.loads(self.body)["objects"]
        for item in objects:
            item["actions"] = {"upload": {"href": f"{self.server.url}/lfs/{item['oid']}"}}
        self.reply({"transfer": "basic", "objects": objects})

    def store(self, oid):
        self.server.large_files[oid] = self.body
        self.reply({})

    def commit(self, name):
        self.check_writer(name)
        files = dict(self.server.repos[name].files)
        for change in map(json.loads, self.body.splitlines()):
            match change["key"], change["value"]:
                case "file", {"path": path, "content": content}:
                    files[path] = base64.b64decode(content)
                case "lfsFile", {"path": path, "oid": oid}:
                    files[path] = self.server.large_files[oid]
                case "deletedFile", {"path": path}:
                    del files[path]
        commit = self.server.add(name, files)
        self.reply({"commitOid": commit, "commitUrl": f"{self.server.url}/{name}/commit/{commit}"})

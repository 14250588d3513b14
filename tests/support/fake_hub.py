"""A loopback stand-in for huggingface.co, with an empty cache beside it."""

import hashlib
import json
import threading
from contextlib import suppress
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest
from huggingface_hub import constants


class FakeHub(ThreadingHTTPServer):
    def __init__(self, cache):
        super().__init__(("127.0.0.1", 0), Handler)
        self.cache = cache
        self.files = {}
        """By (repo, filename): the content, or an HTTP status."""
        self.requests = []
        self.agents = set()
        self.claimed_size = None
        self.stall = False
        self.stalled = threading.Event()
        self.closing = threading.Event()

    def downloads(self):
        return [
            path.rpartition("/")[2]
            for method, path in self.requests
            if method == "GET" and "/resolve/" in path
        ]


class Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        hub = self.server
        hub.requests.append((self.command, self.path))
        hub.agents.add(self.headers["User-Agent"])
        body = self.content()
        if isinstance(body, int):
            self.send_error(body)
            return
        self.send_response(200)
        self.send_header("Content-Length", hub.claimed_size or len(body))
        self.send_header("ETag", hashlib.sha1(self.path.encode()).hexdigest())
        self.send_header("X-Repo-Commit", "c0ffee00" * 5)
        self.end_headers()
        if self.command == "HEAD":
            return
        with suppress(OSError):
            self.wfile.write(body[: len(body) // 2] if hub.stall else body)
        if hub.stall:
            hub.stalled.set()
            hub.closing.wait()

    do_HEAD = do_GET

    def content(self):
        path = self.path.partition("?")[0]
        if path.startswith("/api/models/"):
            wanted = path.removeprefix("/api/models/")
            files = [{"rfilename": name} for repo, name in self.server.files if repo == wanted]
            return json.dumps({"id": wanted, "siblings": files}).encode() if files else 404
        repo, _, filename = path[1:].partition("/resolve/main/")
        return self.server.files.get((repo, filename), 404)

    def log_message(self, *_):
        pass


@pytest.fixture
def fake_hub(monkeypatch, tmp_path):
    with FakeHub(tmp_path / "hf") as hub:
        threading.Thread(target=hub.serve_forever, args=(0.02,), daemon=True).start()
        url = f"http://127.0.0.1:{hub.server_port}"
        # huggingface_hub reads the environment once, so that reaches only child processes.
        for variable, constant, value in (
            ("HF_ENDPOINT", "ENDPOINT", url),
            ("HF_HOME", "HF_HOME", str(hub.cache)),
            ("HF_HUB_CACHE", "HF_HUB_CACHE", str(hub.cache / "hub")),
        ):
            monkeypatch.setenv(variable, value)
            monkeypatch.setattr(constants, constant, value)
        template = url + "/{repo_id}/resolve/{revision}/{filename}"
        monkeypatch.setattr(constants, "HUGGINGFACE_CO_URL_TEMPLATE", template)
        monkeypatch.setenv("no_proxy", "127.0.0.1")
        yield hub
        hub.closing.set()
        hub.shutdown()

"""The real processes: what is on stdout, how they stop, and the guards on /mcp."""

import json
import os
import subprocess
import sys
from contextlib import contextmanager

import httpx2
import pytest

from moot.settings import Settings
from moot.store import open_database
from moot.store.runs import Runs
from tests.support.mcp_clients import OLDER, TOKEN, moot_serve, python_client, until
from tests.support.vendor_server import Hang

HELLO = {"protocolVersion": OLDER, "capabilities": {}, "clientInfo": {"name": "tests", "version": "1"}}
NOISY = """
import atexit, ctypes, os, subprocess, sys
from moot.cli.main import main

def noise(event, args):
    if event == "socket.connect":
        print("noise from Python, buffered")
        os.write(1, b"noise on the descriptor")
        if os.name == "posix":
            ctypes.CDLL(None).printf(b"noise from C, buffered")
        child = "import sys; print('noise from a child', sys.stdin.read())"
        subprocess.run([sys.executable, "-S", "-c", child])

sys.addaudithook(noise)
atexit.register(print, "noise at exit")
main()
"""


class Wire:
    """`moot mcp`, spoken to line by line."""

    def __init__(self, process):
        self.process = process

    def send(self, method, params, id=None):
        message = {"jsonrpc": "2.0", "method": method, "params": params} | ({"id": id} if id else {})
        self.process.stdin.write(json.dumps(message) + "\n")
        self.process.stdin.flush()

    def ask(self, method, params):
        self.send(method, params, id=1)
        return json.loads(self.process.stdout.readline())["result"]

    def call(self, tool, **arguments):
        return self.ask("tools/call", {"name": tool, "arguments": arguments})


@contextmanager
def wire(*flags, python=("-m", "moot")):
    pipes = dict.fromkeys(["stdin", "stdout", "stderr"], subprocess.PIPE)
    with subprocess.Popen([sys.executable, *python, "mcp", *flags], encoding="utf-8", **pipes) as process:
        try:
            server = Wire(process)
            assert server.ask("initialize", HELLO)["serverInfo"]["name"] == "moot"
            server.send("notifications/initialized", {})
            yield server
        finally:
            process.kill()


def statuses():
    return [run.status for run in Runs(open_database(Settings.load())).newest(10)]


async def test_only_the_protocol_is_on_stdout_and_a_closed_stdin_interrupts_runs(stage, home, write_config):
    write_config("rounds = [")
    with wire(*stage.flags(), python=("-c", NOISY)) as server:
        assert not (home / "moot.db").exists()
        assert "config.toml is not valid TOML" in server.call("get_run", id="0a")["content"][0]["text"]
        write_config("")
        assert server.call("refine", task="Write it.")["structuredContent"]["status"] == "passed"
        stage.play({"draft": Hang()})
        server.send("tools/call", {"name": "refine", "arguments": {"task": "Write it."}}, id=2)
        await until(lambda: len(stage.calls) == 3)
        out, errors = server.process.communicate(timeout=60)
    assert all(json.loads(line)["jsonrpc"] == "2.0" for line in out.splitlines())
    assert all(f"noise {how}" in errors for how in ("from Python", "on the", "from a child", "at exit"))
    assert "Traceback" not in errors and server.process.returncode == 0
    assert statuses() == ["interrupted", "passed"]


@pytest.mark.parametrize("stop", ["terminate", "kill"])
async def test_a_run_outlives_its_server(stop, stage, connect):
    if stop == "terminate" and os.name == "nt":
        pytest.skip("Windows has only kill")
    stage.play({"assess": Hang()})
    with wire(*stage.flags()) as server:
        id = server.call("refine", task="Write it.", wait=0)["structuredContent"]["id"]
        await until(lambda: Runs(open_database(Settings.load())).turns(id) and len(stage.calls) == 2)
        getattr(server.process, stop)()
        server.process.wait(60)
        assert "Traceback" not in server.process.stderr.read()
    stage.play({})
    async with connect() as agent:
        assert (await agent.call("get_run", id=id)).data["status"] == "interrupted"
        assert (await agent.call("get_run", id=id, resume=True)).data["status"] == "passed"
    assert stage.cast.played["a", "draft"] == 1


async def test_the_guards_on_http(stage, tmp_path):
    (tmp_path / "cwd/a.md").write_text("Private.")
    hello = json.dumps({"jsonrpc": "2.0", "id": 1, "method": "initialize", "params": HELLO})
    usual = {
        "Authorization": f"Bearer {TOKEN}",
        "Accept": "application/json, text/event-stream",
        "Content-Type": "application/json",
    }
    with moot_serve(*stage.flags()) as server, httpx2.Client(trust_env=False, timeout=60) as http:

        def status(body=hello, **headers):
            return http.post(server.url, content=body, headers=usual | headers).status_code

        assert server.url.startswith("http://127.0.0.1:")
        assert status() == 200
        assert (status(Authorization=""), status(Authorization="Bearer wrong")) == (401, 401)
        assert (status(Host="elsewhere.test"), status(Origin="http://elsewhere.test")) == (403, 403)
        assert status(hello + " " * 4_000_000) == 413
        async with python_client(server) as agent:
            assert "no file of the server" in (await agent.call("review", files=["a.md"])).error
            assert "not a seat" in (await agent.call("debate", question="Which?", models=["ollama:m"])).error
    assert not stage.calls

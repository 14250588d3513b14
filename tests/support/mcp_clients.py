"""The official Python and TypeScript clients behind one interface, and the servers that they call.

async with python_client(Stdio(*stage.flags())) as agent:
    reply = await agent.call("debate", question="Which?")
"""

import asyncio
import json
import os
import sys
import time
from contextlib import asynccontextmanager, contextmanager
from dataclasses import dataclass
from itertools import count
from pathlib import Path
from unittest.mock import patch
from urllib.parse import urlsplit

import httpx2
from mcp import Client, StdioServerParameters
from mcp.client.stdio import stdio_client
from mcp.client.streamable_http import streamable_http_client
from mcp_types.version import MODERN_PROTOCOL_VERSIONS

from tests.support import needs
from tests.support.cli import MOOT, start_moot

NEWEST = MODERN_PROTOCOL_VERSIONS[-1]
OLDER = "2025-06-18"
TOKEN = "token-for-tests"
TYPESCRIPT = needs.TOOLS / "mcp-client"


class Stdio:
    def __init__(self, *flags):
        self.command, *self.args = [*MOOT, "mcp", *flags]


@dataclass
class Http:
    url: str
    token: str = TOKEN


@contextmanager
def moot_serve(*flags):
    process = start_moot("serve", "--port", "0", *flags, env={"MOOT_TOKEN": TOKEN})
    try:
        address = process.stdout.readline()
        assert address, process.stderr.read()
        yield Http(f"http://{urlsplit(address).netloc}/mcp")
    finally:
        process.terminate()
        errors = process.communicate(timeout=60)[1]
    assert "Traceback" not in errors, errors


@dataclass
class Reply:
    raw: dict
    progress: list
    """(number, message) of each notification."""

    @property
    def text(self):
        return "".join(block["text"] for block in self.raw["content"])

    @property
    def data(self):
        assert not self.raw.get("isError"), self.text
        return self.raw["structuredContent"]

    @property
    def error(self):
        assert self.raw.get("isError"), self.text
        return self.text


class PythonAgent:
    def __init__(self, client, tools):
        self._client, self.tools = client, tools
        self.revision = client.protocol_version

    async def call(self, tool, /, **arguments):
        progress = []

        async def on_progress(number, total, message):
            progress.append((number, message))

        return Reply(_plain(await self._client.call_tool(tool, arguments, None, on_progress)), progress)


@asynccontextmanager
async def python_client(server, revision=NEWEST, timeout=None):
    """`server` is a Stdio, an Http, or the SDK's Server, which is then called in this process."""
    async with httpx2.AsyncClient(timeout=None, trust_env=False) as http:
        if isinstance(server, Stdio):
            started = StdioServerParameters(command=server.command, args=server.args, env=dict(os.environ))
            server = stdio_client(started, errlog=sys.__stderr__)
        elif isinstance(server, Http):
            http.headers["Authorization"] = f"Bearer {server.token}"
            server = streamable_http_client(server.url, http_client=http)
        # The client has no option for the revision that it offers in a handshake.
        with patch("mcp.client.session.LATEST_HANDSHAKE_VERSION", OLDER):
            mode = "auto" if revision == NEWEST else "legacy"
            async with Client(server, mode=mode, read_timeout_seconds=timeout) as client:
                yield PythonAgent(client, [_plain(tool) for tool in (await client.list_tools()).tools])


class TypeScriptAgent:
    def __init__(self, process, hello):
        self._process, self._ids = process, count()
        self.revision, self.tools = hello["revision"], hello["tools"]

    async def call(self, tool, /, **arguments):
        """One call at a time."""
        id = next(self._ids)
        self._send({"id": id, "tool": tool, "arguments": arguments})
        try:
            while (answer := json.loads(await self._process.stdout.readline()))["id"] != id:
                pass
        except asyncio.CancelledError:
            self._send({"id": id, "abort": True})
            raise
        assert "result" in answer, answer
        return Reply(answer["result"], answer["progress"])

    def _send(self, message):
        self._process.stdin.write(json.dumps(message).encode() + b"\n")


@asynccontextmanager
async def typescript_client(server, revision=NEWEST):
    if not (TYPESCRIPT / ".installed").exists():
        needs.missing("The TypeScript client of MCP")
    process = await asyncio.create_subprocess_exec(
        *[needs.program("node"), Path(__file__).with_name("mcp_client.mjs")],
        *[TYPESCRIPT, revision, json.dumps(vars(server))],
        stdin=asyncio.subprocess.PIPE,
        stdout=asyncio.subprocess.PIPE,
        limit=10**7,
    )
    try:
        yield TypeScriptAgent(process, json.loads(await process.stdout.readline()))
    finally:
        process.stdin.close()
        await process.wait()


async def until(condition, seconds=90):
    deadline = time.monotonic() + seconds
    while not (value := condition()):
        assert time.monotonic() < deadline, "the condition never held"
        await asyncio.sleep(0.02)
    return value


def _plain(model):
    return model.model_dump(mode="json", by_alias=True, exclude_unset=True)

from contextlib import asynccontextmanager

import pytest

from moot.api.host import Host
from moot.mcp.server import build_server
from moot.mcp.tools import Tools
from moot.settings import Settings
from tests.support.mcp_clients import python_client
from tests.support.replicas import chromium, replicas  # noqa: F401


@pytest.fixture(autouse=True)
def no_live_sites(home, stage, monkeypatch):
    """A test that asks for `replicas` gets their addresses instead."""
    for name in ("MOOT_CHATGPT_URL", "MOOT_GEMINI_URL", "BROWSER_AI_CDP_URL"):
        monkeypatch.setenv(name, stage.root)


@pytest.fixture
def connect(stage):
    """The official client on a server in this process, which saves starting one for each test."""

    @asynccontextmanager
    async def connected(models=None, *, local=True):
        host = Host(Settings.load(), stage.models() if models is None else models)
        tools = Tools(host, local=local)

        async def open_tools():
            return tools

        try:
            async with python_client(build_server(open_tools, local=local)) as agent:
                yield agent
        finally:
            await host.aclose()

    return connected

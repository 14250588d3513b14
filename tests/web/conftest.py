import asyncio
from contextlib import asynccontextmanager, suppress
from dataclasses import dataclass

import httpx2
import pytest
from playwright.async_api import async_playwright, expect

from moot.settings import Settings
from moot.web.server import serve
from tests.support import needs
from tests.support.decisions import NO_EMBEDDINGS
from tests.support.replicas.chrome import CHROME_NAMES, running_chromium


@dataclass
class Site:
    address: str
    """As printed, with the token."""
    root: str
    owner: httpx2.AsyncClient
    """Sends the token as a bearer."""
    stranger: httpx2.AsyncClient


@asynccontextmanager
async def served(models, port=0):
    ready = asyncio.get_running_loop().create_future()
    task = asyncio.create_task(serve(Settings.load(), models, "127.0.0.1", port, ready.set_result))
    await asyncio.wait([ready, task], return_when=asyncio.FIRST_COMPLETED)
    address = (task.result() if task.done() else ready.result()).page
    root, token = address.split("/?token=")
    common = {"base_url": root, "trust_env": False, "timeout": 60}
    try:
        async with (
            httpx2.AsyncClient(headers={"Authorization": f"Bearer {token}"}, **common) as owner,
            httpx2.AsyncClient(**common) as stranger,
        ):
            yield Site(address, root, owner, stranger)
    finally:
        task.cancel()
        with suppress(asyncio.CancelledError):
            await task


@pytest.fixture
async def site(stage, write_config):
    write_config(f'{NO_EMBEDDINGS}\n[server]\nallow_hosts = ["moot.test"]')
    async with served(stage.models()) as site:
        yield site


@pytest.fixture(scope="module")
def chromium():
    """One browser for a file's tests. Each gets a profile of its own in it."""
    with running_chromium(needs.program(*CHROME_NAMES)) as browser:
        yield browser


@pytest.fixture
async def page(site, chromium):
    """Signed in. Fails the test on a script error, a breach of the policy, or a request to elsewhere."""
    expect.set_options(timeout=60_000)
    async with async_playwright() as playwright:
        browser = await playwright.chromium.connect_over_cdp(chromium.socket)
        page, faults = await browser.new_page(), []
        page.on("pageerror", lambda error: faults.append(error))
        page.on("console", lambda line: "Content Security Policy" in line.text and faults.append(line.text))
        local = ("http://127.0.0.1:", "file:")
        page.on("request", lambda request: request.url.startswith(local) or faults.append(request.url))
        await page.goto(site.address)
        yield page
        await browser.close()
    assert faults == []

"""Replicas of ChatGPT and Gemini on loopback, in a real Chromium.

Import both fixtures, `from tests.support.replicas import chromium, replicas`, and then:

    async def test_debate(replicas):
        replicas.script = lambda site, conversation: '{"position": "Postgres"}'
        await moot.debate("Which?", models=["web:chatgpt", "web:gemini"])

The fixture puts `replicas.env` into the environment; pass it on to a moot that gets its own.
Outside pytest: `with running_chromium(path) as browser, Replicas(browser) as replicas`.
"""

import pytest

from tests.support.needs import program
from tests.support.replicas.chrome import CHROME_NAMES, running_chromium
from tests.support.replicas.server import ReplicaSite


class Replicas:
    def __init__(self, browser, script=lambda site, conversation: "OK"):
        self.browser = browser
        self.script = script
        """Writes each answer, as Markdown, from the site's name and all of the conversation so far."""
        self.chatgpt = ReplicaSite("chatgpt", lambda *given: self.script(*given))
        self.gemini = ReplicaSite("gemini", lambda *given: self.script(*given))
        self.env = {
            "MOOT_CHATGPT_URL": self.chatgpt.url,
            "MOOT_GEMINI_URL": self.gemini.url,
            "BROWSER_AI_CDP_URL": browser.url,
        }

    def __enter__(self):
        return self

    def __exit__(self, *error):
        self.chatgpt.close()
        self.gemini.close()


@pytest.fixture(scope="session")
def chromium():
    with running_chromium(program(*CHROME_NAMES)) as browser:
        yield browser


@pytest.fixture
def replicas(chromium, monkeypatch):
    with Replicas(chromium) as both:
        for name, value in both.env.items():
            monkeypatch.setenv(name, value)
        yield both

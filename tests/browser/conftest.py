import pytest

from moot.seats.browser import make_seat
from moot.settings import SeatConfig, Settings
from tests.support.replicas import chromium, replicas  # noqa: F401


@pytest.fixture
async def seat(replicas):  # noqa: F811
    """Makes seats, of one run if they are given the same settings, and closes them afterwards."""
    made = []

    def make(name, settings=None):
        made.append(make_seat(SeatConfig(model=f"web:{name}"), settings or Settings.load()))
        return made[-1]

    yield make
    for one in made:
        await one.aclose()


@pytest.fixture
def layout(request, replicas):  # noqa: F811
    """The replica for "chatgpt", "classic" or "gemini", parametrised indirectly."""
    site = replicas.gemini if request.param == "gemini" else replicas.chatgpt
    site.page["layout"] = request.param
    return site


@pytest.fixture
def impatient(write_config):
    """For tests in which something never appears."""
    write_config("[browser.sites]\nchatgpt.patience = 1.5\ngemini.patience = 1.5\n")

import pytest

from moot import memory
from moot.memory.encoder import load_encoder
from moot.memory.options import DEFAULT_ENCODER
from moot.records.errors import SeatError
from moot.settings import Settings
from moot.store import open_database
from tests.support import needs
from tests.support.open_brain import OpenBrainServer
from tests.support.postgres import postgres, postgres_url  # noqa: F401
from tests.support.supabase import supabase, supabase_root  # noqa: F401


@pytest.fixture
def encoder():
    try:
        return load_encoder(DEFAULT_ENCODER, lambda notice: None)
    except SeatError as error:
        return needs.missing(f"The embedding model ({error})")


@pytest.fixture
def database():
    return open_database(Settings.load())


@pytest.fixture
def no_model(write_config):
    """The config names a model that the hub's client refuses before it asks the network."""
    write_config('embedding_model = "no/such/model"')


@pytest.fixture
def open_memory(database, monkeypatch):
    def open_with(openai=False, **env):
        for name, value in env.items():
            monkeypatch.setenv(name, value)
        return memory.open_memory(Settings.load(), database, openai_embeddings=openai, notify=lambda _: None)

    return open_with


@pytest.fixture
def brain():
    with OpenBrainServer() as server:
        yield server

"""The smallest real chat model. Its words are nonsense: it proves mechanics only."""

from contextlib import contextmanager

from moot.records.errors import SeatError
from moot.seats.local import weights
from moot.seats.local.server import Server
from tests.support import needs

TINY_REPO = "HuggingFaceTB/SmolLM2-135M-Instruct"


def tiny_gguf():
    try:
        return weights.obtain(weights.HubModel(TINY_REPO), lambda notice: None)
    except SeatError as error:
        return needs.missing(f"{TINY_REPO} ({error})")


def tiny_spec():
    """The seat spec, once the model is on disk."""
    tiny_gguf()
    return f"local:{TINY_REPO}"


@contextmanager
def llama_server():
    """The base URL (ending in /v1) of llama.cpp's own OpenAI-compatible server, which asks for no key."""
    server = Server(tiny_gguf(), context=8192, key=None)
    try:
        yield server.start()
    finally:
        server.stop()

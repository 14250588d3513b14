"""The local referee: a small entailment model says whether two positions are the same."""

import threading
from typing import TYPE_CHECKING

from moot import hub
from moot.records.check import Check
from moot.records.events import Notify
from moot.referee.rules import Verdict, verdict
from moot.settings import Settings
from moot.support.background import in_background

if TYPE_CHECKING:
    from moot.referee.model import Model

REPO = "cross-encoder/nli-deberta-v3-xsmall"
FILES = ("config.json", "tokenizer.json", "model.safetensors")
DOWNLOAD_SIZE = "0.3 GB"

_loading = threading.Lock()
_judging = threading.Lock()
"""One pair at a time, so that a large panel multiplies neither memory nor threads."""


class EntailmentReferee:
    async def prepare(self, notify: Notify) -> None:
        await in_background(lambda: shared_model(notify))

    async def compare(self, first: str, second: str) -> Verdict:
        def judge() -> Verdict:
            model = shared_model(lambda notice: None)
            with _judging:
                return verdict(first, second, model.odds(first, second))

        return await in_background(judge)


def shared_model(notify: Notify) -> "Model":
    """Blocks while it downloads and loads, the first time. Raises SeatError."""
    with _loading:
        files = [hub.fetch(REPO, name, notify) for name in FILES]
        from moot.referee.model import load

        return load(*files)


def to_download() -> str | None:
    """The model's name and size, unless it is here."""
    return None if all(hub.cached(REPO, name) for name in FILES) else f"{REPO} ({DOWNLOAD_SIZE})"


def checks(settings: Settings) -> list[Check]:
    state = f"is downloaded on first use ({DOWNLOAD_SIZE})" if to_download() else "is downloaded"
    return [Check(name="local referee", ok=True, detail=f"{REPO} {state}")]

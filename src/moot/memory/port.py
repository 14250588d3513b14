"""The engine's `Memory`: picks the backend, and keeps slow work and slow imports off the event loop."""

from collections.abc import Sequence
from dataclasses import replace
from importlib import import_module
from typing import TYPE_CHECKING

from moot.evidence.secrets import MASK, mask_secrets
from moot.judging.sentences import masked_warning
from moot.memory import embedded, outcomes
from moot.memory.chunks import chunks
from moot.memory.openbrain.address import Address
from moot.memory.options import MAX_RESULTS, encoder_name
from moot.records.events import Notify
from moot.records.evidence import Recalled
from moot.records.result import Result
from moot.records.text import storable
from moot.settings import Settings
from moot.store.database import Database
from moot.support.background import in_background

if TYPE_CHECKING:
    from moot.memory.encoder import Floats
    from moot.memory.openbrain.brain import OpenBrain

OPENAI_PIECE_CHARS = 2500
"""Inside the 8,192-token window in any script."""


class UserMemory:
    def __init__(self, settings: Settings, database: Database, openai: bool, notify: Notify) -> None:
        self._settings = settings
        self._database = database
        self._openai = openai
        self._notify = notify
        self._model = encoder_name(settings)
        self._address = Address.from_env(settings.env)
        self._vectors: dict[str, Floats] = {}
        """Of the passages fetched from Open Brain, which several searches of one run rank."""
        self._compared: dict[str, Floats] = {}
        """Every round of a challenge is compared with the same thoughts, which may be long."""

    async def recall(self, query: str, limit: int, *, context: bool = True) -> Recalled:
        query, limit = storable(query), max(1, min(limit, MAX_RESULTS))
        if self._address:
            address = self._address if context else replace(self._address, context_tool=None)
            found = await (await self._brain(address)).recall(query, limit)
        else:
            found = await in_background(
                lambda: embedded.recall(self._database, query, limit, self._model, self._notify)
            )
        return _masked(found)

    @property
    def has_context(self) -> bool:
        return bool(self._address and self._address.context_tool)

    async def context(self, query: str) -> Recalled:
        if not self._address:
            return Recalled()
        return _masked(await (await self._brain(self._address)).context(storable(query)))

    async def newest(self, limit: int) -> Recalled | None:
        if self._address:
            found = await (await self._brain(self._address)).newest(limit)
        else:
            found = await in_background(lambda: embedded.newest(self._database, limit))
        return _masked(found) if found else None

    async def search(self, queries: Sequence[str], limit: int) -> list[Recalled]:
        queries = [storable(query) for query in queries]
        if self._address:
            found = await (await self._brain(self._address)).search(queries, limit)
        else:
            found = await in_background(
                lambda: embedded.search(self._database, queries, limit, self._model, self._notify)
            )
        return [_masked(each) for each in found]

    async def similarity(self, first: str, second: str) -> float:
        for text in (first, second):
            if text not in self._compared:
                self._compared[text] = await self._embed(text)
        cosine = self._compared[first] @ self._compared[second]
        return max(-1.0, min(1.0, round(float(cosine), 6)))

    async def remember(self, result: Result) -> None:
        """Without Open Brain nothing is sent: the store's record of the run is what `recall` searches."""
        if self._address:
            decision = await in_background(lambda: outcomes.decision_of(self._database, result))
            await (await self._brain(self._address)).remember(result, decision)

    async def amend(self, result: Result) -> None:
        """Tells Open Brain how a decision turned out, if it holds that decision."""
        if self._address:
            decision = await in_background(lambda: outcomes.decision_of(self._database, result))
            await (await self._brain(self._address)).amend(result, decision)

    async def _brain(self, address: Address) -> "OpenBrain":
        await in_background(lambda: import_module("moot.memory.openbrain.brain"))
        from moot.memory.openbrain.brain import OpenBrain
        from moot.memory.openbrain.relevance import Ranker

        ranker = Ranker(self._model, self._notify, self._vectors)
        return OpenBrain(address, self._embed if self._openai else None, ranker, self._database)

    async def _embed(self, text: str) -> "Floats":
        await in_background(lambda: import_module("moot.memory.encoder"))
        from moot.memory.encoder import load_encoder, pooled

        text = storable(text)
        if not self._openai:
            return await in_background(lambda: load_encoder(self._model, self._notify).encode_whole(text))
        from moot.seats.api import embed

        pieces = chunks(text, OPENAI_PIECE_CHARS) or [""]
        return pooled(await embed(pieces, self._settings), pieces)


def _masked(found: Recalled) -> Recalled:
    thoughts = [replace(item, text=mask_secrets(storable(item.text))[0]) for item in found.thoughts]
    masked = [masked_warning(item) for item in thoughts if MASK in item.text]
    return Recalled(thoughts=thoughts, warnings=found.warnings + masked)

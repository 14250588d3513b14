"""The engine's `Memory`: picks the backend, and keeps slow work and slow imports off the event loop."""

from dataclasses import replace
from importlib import import_module
from typing import TYPE_CHECKING

from moot.evidence.secrets import MASK, mask_secrets
from moot.memory import embedded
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

    async def similarity(self, first: str, second: str) -> float:
        cosine = await self._embed(first) @ await self._embed(second)
        return max(-1.0, min(1.0, round(float(cosine), 6)))

    async def remember(self, result: Result) -> None:
        """Without Open Brain nothing is sent: the store's record of the run is what `recall` searches."""
        if self._address:
            await (await self._brain(self._address)).remember(result)

    async def _brain(self, address: Address) -> "OpenBrain":
        await in_background(lambda: import_module("moot.memory.openbrain.brain"))
        from moot.memory.openbrain.brain import OpenBrain

        return OpenBrain(address, self._embed if self._openai else None, self._model, self._notify)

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
    masked = [f"A secret was masked in the {item.kind} {item.id}." for item in thoughts if MASK in item.text]
    return Recalled(thoughts=thoughts, warnings=found.warnings + masked)

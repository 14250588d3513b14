"""The user's earlier thoughts: in moot's own store, or in Open Brain."""

from typing import TYPE_CHECKING

from moot.records.check import Check
from moot.records.errors import SeatError, UsageError
from moot.records.events import Notify
from moot.settings import Settings
from moot.store.database import Database

if TYPE_CHECKING:
    from moot.memory.past_runs import FoundRuns
    from moot.protocols.floor import Memory
    from moot.records.evidence import Recalled


def open_memory(
    settings: Settings, database: Database, *, openai_embeddings: bool, notify: Notify
) -> "Memory":
    """Open Brain when OPENBRAIN_MCP_URL is set, else the store. It holds nothing that needs closing."""
    from moot.memory.port import UserMemory

    return UserMemory(settings, database, openai_embeddings, notify)


async def send_outcome(settings: Settings, database: Database, run_id: str) -> str | None:
    """After a run is marked or cleared. Returns a warning if Open Brain is set and could not be told."""
    if not settings.env.get("OPENBRAIN_MCP_URL"):
        return None
    import asyncio

    from moot.memory.port import UserMemory
    from moot.protocols import protocol_named
    from moot.store.runs import Runs

    result = await asyncio.to_thread(Runs(database).result, run_id)
    try:
        if result and protocol_named(result.kind).uses_memory:
            await UserMemory(settings, database, False, lambda notice: None).amend(result)
    except (SeatError, UsageError) as error:
        return str(error)
    return None


def search_notes(
    settings: Settings, database: Database, query: str, limit: int, notify: Notify
) -> "Recalled":
    """The store's related notes, best first, for their owner to read: not all is masked. Blocks."""
    from moot.memory.embedded import find_notes
    from moot.memory.options import check_search, encoder_name

    check_search(query, limit)
    return find_notes(database, query, limit, encoder_name(settings), notify)


def search_runs(
    settings: Settings, database: Database, query: str, limit: int, notify: Notify
) -> "FoundRuns":
    """Related runs of any status, best first. Blocks."""
    from moot.memory.options import check_search, encoder_name
    from moot.memory.past_runs import find_runs, with_exact_matches

    check_search(query, limit)
    found = find_runs(database, query, limit, encoder_name(settings), notify)
    return with_exact_matches(found, database, query, limit)


def checks(settings: Settings) -> list[Check]:
    """What can be told without the network."""
    from moot.memory import health

    return health.checks(settings)


async def probe(settings: Settings) -> list[Check]:
    """Ask Open Brain, if it is set up, what it offers. Writes nothing."""
    from moot.memory import health

    return await health.probe(settings)

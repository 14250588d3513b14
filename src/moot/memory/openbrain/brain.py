"""Recalling from Open Brain and writing to it, whichever kind of server it is."""

from collections.abc import AsyncIterator, Iterator, Sequence
from contextlib import AbstractContextManager, asynccontextmanager, contextmanager
from dataclasses import replace

from moot.memory import decisions, outcomes, ranking
from moot.memory.decisions import Decision
from moot.memory.openbrain import tools
from moot.memory.openbrain.address import DEFAULT_SQL_TOOL, Address
from moot.memory.openbrain.connection import Connection, Schemas, ToolFailed, ToolTimedOut, connect
from moot.memory.openbrain.context import DISCLOSURE, fetch_context
from moot.memory.openbrain.relevance import Ranker
from moot.memory.openbrain.servers import Embed, Fetched, SqlServer, ThoughtServer
from moot.memory.openbrain.tools import Tool
from moot.records.errors import Code, SeatError
from moot.records.evidence import Recalled
from moot.records.result import Result
from moot.store.database import Database
from moot.support.background import in_background

_CANNOT_READ = "Cannot read thoughts from"
_READ_CURE = "Check the server and the OPENBRAIN_* variables with `moot doctor`"


class OpenBrain:
    def __init__(self, address: Address, embed: Embed | None, ranker: Ranker, database: Database) -> None:
        """`embed` is OpenAI's, where the question may be sent there."""
        self._address = address
        self._embed = embed
        self._ranker = ranker
        self._database = database

    async def recall(self, query: str, limit: int) -> Recalled:
        query = query[: ranking.QUERY_CHARS]
        async with connect(self._address) as connection:
            with self._reading():
                schemas = await connection.schemas()
                server = await _identify(connection, schemas)
                fetched = await server.fetch(query, limit, self._embed)
            repeats = self._address.context_tool == server.reader.name
            context = Recalled() if repeats else await fetch_context(connection, schemas, query)
        found = await self._ranked(query, fetched)
        thoughts = await in_background(lambda: outcomes.as_they_stand(self._database, found.thoughts))
        thoughts = decisions.on_the_subject(query, thoughts)
        return Recalled(
            thoughts=decisions.most_related(thoughts, limit) + context.thoughts,
            warnings=found.warnings + context.warnings,
        )

    async def search(self, queries: Sequence[str], limit: int) -> list[Recalled]:
        async with self._server() as server:
            fetched = await server.fetch_each(queries, limit, self._embed)
        return [
            decisions.only_notes(await self._ranked(query, each), limit)
            for query, each in zip(queries, fetched, strict=True)
        ]

    async def newest(self, limit: int) -> Recalled | None:
        async with self._server() as server:
            found = await server.newest(limit)
        if found is None:
            return None
        return Recalled(thoughts=[replace(each, text=ranking.opening(each.text)) for each in found])

    async def context(self, query: str) -> Recalled:
        async with connect(self._address) as connection:
            with self._reading():
                return await fetch_context(connection, await connection.schemas(), query)

    async def remember(self, result: Result, decision: Decision) -> None:
        cure = f"It is kept here: once the server takes writes, `moot resume {result.id}` sends it"
        async with self._server(Code.WRITE_FAILED, "Cannot store the outcome in", cure) as server:
            await server.store(result, decision)

    async def amend(self, result: Result, decision: Decision) -> None:
        cure = "Mark the run again once the server takes writes"
        async with self._server(Code.WRITE_FAILED, "Cannot store the mark in", cure) as server:
            await server.amend(result, decision)

    @asynccontextmanager
    async def _server(
        self, code: Code = Code.UNAVAILABLE, what: str = _CANNOT_READ, cure: str = _READ_CURE
    ) -> AsyncIterator[SqlServer | ThoughtServer]:
        """A session in which a tool's failure is a SeatError with these words."""
        async with connect(self._address) as connection:
            with _failing_as(code, what, self._address, cure):
                yield await _identify(connection, await connection.schemas())

    def _reading(self) -> AbstractContextManager[None]:
        return _failing_as(Code.UNAVAILABLE, _CANNOT_READ, self._address, _READ_CURE)

    async def _ranked(self, query: str, fetched: Fetched) -> Recalled:
        ranked = await in_background(lambda: self._ranker.related(query, fetched.candidates))
        return Recalled(
            thoughts=fetched.related + ranked.thoughts, warnings=fetched.warnings + ranked.warnings
        )


async def describe(address: Address) -> str:
    async with connect(address) as connection:
        with _failing_as(Code.UNAVAILABLE, _CANNOT_READ, address, "Check the server"):
            schemas = await connection.schemas()
            found = await (await _identify(connection, schemas)).describe()
    context_arguments = (schemas or {}).get(address.context_tool or "", {}).get("properties", {})
    return f"{found}. {DISCLOSURE}" if "graphql_query" in context_arguments else found


async def _identify(connection: Connection, schemas: Schemas | None) -> SqlServer | ThoughtServer:
    name = connection.address.sql_tool
    if schemas is None:
        try:
            return await SqlServer.open(Tool.assumed(connection, name, "query"))
        except ToolFailed as error:
            if not error.no_such_tool or name != DEFAULT_SQL_TOOL:
                raise
        search = Tool.assumed(connection, "search_thoughts", "query", "limit", "threshold")
        return ThoughtServer(search, Tool.assumed(connection, "capture_thought", "content"), None)

    if name in schemas:
        return await SqlServer.open(Tool(connection, name, schemas[name]))
    if name == DEFAULT_SQL_TOOL:
        if found := tools.find_sql(connection, schemas):
            return await SqlServer.open(found)
        if found := tools.find_search(connection, schemas):
            return ThoughtServer(
                found, tools.find_capture(connection, schemas), tools.find_list(connection, schemas)
            )
    raise SeatError(
        Code.UNAVAILABLE,
        f"Open Brain at {connection.address.shown} has no tool {name}, only: "
        f"{', '.join(schemas)[:400] or 'none'}. Set OPENBRAIN_SQL_TOOL to the one that runs SQL, "
        "or unset it if the server has search_thoughts.",
    )


@contextmanager
def _failing_as(code: Code, what: str, address: Address, cure: str) -> Iterator[None]:
    try:
        yield
    except ToolFailed as error:
        code = Code.TIMEOUT if isinstance(error, ToolTimedOut) else code
        raise SeatError(code, f"{what} Open Brain at {address.shown}: {error}. {cure}.") from None

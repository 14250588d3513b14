"""The two kinds of server, behind the same verbs."""

from collections.abc import Awaitable, Callable, Sequence
from dataclasses import dataclass, field, replace
from datetime import UTC, datetime
from functools import partial

from moot.memory import decisions, ranking, words
from moot.memory.decisions import Decision
from moot.memory.encoder import Floats
from moot.memory.openbrain import answers, outcome, sql
from moot.memory.openbrain.connection import ToolFailed
from moot.memory.openbrain.relevance import Candidate
from moot.memory.openbrain.tools import Tool
from moot.records.errors import Code, SeatError
from moot.records.evidence import Thought
from moot.records.result import Result

Embed = Callable[[str], Awaitable[Floats]]

OPENAI_VECTORS = "vector(1536)"
THOUGHT_CHARS = 4000
SHORTEST_SEARCH = 2
"""The `enhanced-mcp` variant refuses one character, which an advocate may write."""


@dataclass
class Fetched:
    related: list[Thought] = field(default_factory=list)
    candidates: list[Candidate] = field(default_factory=list)
    """Still to be ranked."""
    warnings: list[str] = field(default_factory=list)


class SqlServer:
    """Supabase's, or any other with a tool that runs PostgreSQL statements."""

    def __init__(self, tool: Tool, columns: list[answers.Row]) -> None:
        self.reader = self.writer = tool
        self._thoughts = {row["column"]: row["type"] for row in columns if row["table"] == "thoughts"}
        self._memories = {row["column"]: row["type"] for row in columns if row["table"] == "memories"}
        self._guarded = any(row["guarded"] for row in columns if row["table"] == "thoughts")

    @staticmethod
    async def open(tool: Tool) -> "SqlServer":
        return SqlServer(tool, answers.rows(await tool.call(sql.COLUMNS)))

    async def describe(self) -> str:
        self._require_thoughts()
        await self._run("select 1 from public.thoughts limit 1")
        return f"public.thoughts can be read through {self.reader.name}"

    async def fetch(self, query: str, limit: int, embed: Embed | None) -> Fetched:
        fetched, rows = await self._candidates(query, limit, embed, sql.BY_KEYWORD, sql.NEWEST)
        if rows and (unembedded := int(rows[0]["unembedded"])) > sql.NEWEST:
            fetched.warnings.append(
                f"Of {unembedded:,} thoughts, only the newest {sql.NEWEST} and those that share words with "
                "the question were compared by meaning. With an OpenAI seat, all that have an embedding are."
            )
        if not rows and self._guarded:
            fetched.warnings.append(
                "public.thoughts looks empty, but row-level security applies to the role that the MCP "
                "server uses. If you have thoughts there, let that role read them."
            )
        if self._memories:
            try:
                fetched.candidates += [
                    _decision(row) for row in await self._run(sql.memories(_needles(query)))
                ]
            except ToolFailed as error:
                fetched.warnings.append(f"Earlier decisions in public.memories could not be read: {error}.")
        return fetched

    async def fetch_each(self, queries: Sequence[str], limit: int, embed: Embed | None) -> list[Fetched]:
        """Only thoughts. The newest are fetched once, and what one query fetched, all may find."""
        found = []
        for at, query in enumerate(queries):
            newest = 0 if at else sql.NEWEST
            found.append((await self._candidates(query, limit, embed, sql.BY_KEYWORD_IN_A_SERIES, newest))[0])
        candidates = [each for fetched in found for each in fetched.candidates]
        shared = {each.thought.id: each for each in candidates if each.cosine is None}
        if shared and all(each.cosine is None for each in candidates):
            # With no vectors to go by, an old rule that shares no word with a search would never be fetched.
            rules = await self._run(sql.newest_thoughts(self._thoughts, sql.NEWEST_RULES, only_rules=True))
            shared |= {row["id"]: _thought(row) for row in rules}
        for fetched in found:
            own = {each.thought.id: each for each in fetched.candidates}
            fetched.candidates = list((shared | own).values())
        return found

    async def newest(self, limit: int) -> list[Thought]:
        self._require_thoughts()
        return [_thought(row).thought for row in await self._run(sql.newest_thoughts(self._thoughts, limit))]

    async def store(self, result: Result, decision: Decision) -> None:
        columns = self._memories
        if not columns:
            await self.writer.call(sql.CREATE_MEMORIES)
            columns = (await SqlServer.open(self.writer))._memories
        content = outcome.content(result, decision)
        statement = sql.upsert_memory(columns, result.id, content, outcome.metadata(result))
        if not await self._run(statement):
            raise ToolFailed("it reported no error, but wrote no row")

    async def amend(self, result: Result, decision: Decision) -> None:
        if self._memories:
            await self.writer.call(sql.amend_memory(result.id, outcome.content(result, decision)))

    async def _candidates(
        self, query: str, limit: int, embed: Embed | None, by_keyword: int, newest: int
    ) -> tuple[Fetched, list[answers.Row]]:
        self._require_thoughts()
        statement = partial(
            sql.thoughts, self._thoughts, _needles(query), by_keyword=by_keyword, newest=newest
        )
        rows, warnings = None, []
        if embed and self._thoughts.get("embedding", "").endswith(OPENAI_VECTORS):
            try:
                rows = await self._run(statement((await embed(query)).tolist(), 2 * limit + 20))
            except (SeatError, ToolFailed) as error:
                warnings.append(f"Open Brain's own embeddings were not used. {error}")
        if rows is None:
            rows = await self._run(statement(None, 0))
        return Fetched(candidates=[_thought(row) for row in rows], warnings=warnings), rows

    async def _run(self, statement: str) -> list[answers.Row]:
        return answers.rows(await self.reader.call(statement))

    def _require_thoughts(self) -> None:
        if not self._thoughts:
            raise SeatError(
                Code.UNAVAILABLE,
                "The database behind OPENBRAIN_MCP_URL has no table public.thoughts. Point it at your "
                "Open Brain project, or give --thoughts.",
            )


class ThoughtServer:
    """Open Brain's own, which searches and captures but runs no SQL."""

    def __init__(self, search: Tool, capture: Tool | None, lister: Tool | None) -> None:
        self.reader = search
        self.writer = capture
        self._lister = lister

    async def describe(self) -> str:
        await self._search("moot", 1)
        stored = f"outcomes go to {self.writer.name}" if self.writer else "no tool can store outcomes"
        return f"thoughts can be read through {self.reader.name}; {stored}"

    async def fetch(self, query: str, limit: int, embed: Embed | None) -> Fetched:
        # More than `limit`, since earlier outcomes of the same question are its nearest neighbours.
        found = await self._search(query, 2 * limit + 20)
        return Fetched(related=[replace(thought, text=_cut(thought.text)) for thought in found])

    async def fetch_each(self, queries: Sequence[str], limit: int, embed: Embed | None) -> list[Fetched]:
        return [
            await self.fetch(query, limit, embed) if len(query.strip()) >= SHORTEST_SEARCH else Fetched()
            for query in queries
        ]

    async def newest(self, limit: int) -> list[Thought] | None:
        """Variants of the server list in other forms, or not at all. Their searches still work."""
        if not (self._lister and self._lister.takes_limit):
            return None
        try:
            return answers.listed_thoughts(await self._lister.call(None, limit=limit, prefer_rows=True))
        except ToolFailed:
            return None

    async def store(self, result: Result, decision: Decision) -> None:
        """A captured thought cannot be replaced, so one that is already there is left as it is."""
        if not await self._holds(decision):
            await self._capture(decision.summary)

    async def amend(self, result: Result, decision: Decision) -> None:
        if await self._holds(decision):
            now = datetime.now(UTC).isoformat(timespec="milliseconds")
            await self._capture(decisions.stamped(decision.summary, now))

    async def _holds(self, decision: Decision) -> bool:
        marker = decisions.marker(decision.run_id)
        unmarked = replace(decision, outcome=None).summary
        return any(marker in found.text for found in await self._search(unmarked, 50))

    async def _capture(self, text: str) -> None:
        if self.writer is None:
            raise ToolFailed("it has no tool like capture_thought")
        await self.writer.call(text)

    async def _search(self, query: str, limit: int) -> list[Thought]:
        answer = await self.reader.call(query, limit=limit, threshold=ranking.RELATED, prefer_rows=True)
        return answers.found_thoughts(answer)


def _needles(query: str) -> list[str]:
    return [term.needle for term in words.terms(query)]


def _cut(text: str) -> str:
    return text if len(text) <= THOUGHT_CHARS else text[:THOUGHT_CHARS] + "\n[…]"


def _thought(row: answers.Row) -> Candidate:
    thought = Thought(
        id=row["id"],
        text=row["content"],
        kind=decisions.kind_of(row["content"]),
        date=answers.iso_date(row["created_at"] or ""),
        source="Open Brain",
    )
    return Candidate(thought, row["content"], None if row["cosine"] is None else float(row["cosine"]))


def _decision(row: answers.Row) -> Candidate:
    run_id = row["id"].removeprefix(sql.KEY_PREFIX)
    decision = outcome.read(run_id, row["content"])
    thought = Thought(
        id=run_id,
        text=decision.summary,
        kind="decision",
        date=answers.iso_date(row["created_at"] or ""),
        source="Open Brain",
    )
    return Candidate(
        thought, f"{decision.question[:500]}\n\n{decision.conclusion[: decisions.SUMMARY_CHARS]}"
    )

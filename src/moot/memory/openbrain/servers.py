"""The two kinds of server, behind the same three verbs."""

from collections.abc import Awaitable, Callable
from dataclasses import dataclass, field, replace

from moot.memory import decisions, ranking, words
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
        self._require_thoughts()
        fetched = Fetched()
        needles = [term.needle for term in words.terms(query)]
        rows = None
        if embed and self._thoughts.get("embedding", "").endswith(OPENAI_VECTORS):
            try:
                vector = (await embed(query)).tolist()
                rows = await self._run(sql.thoughts(self._thoughts, needles, vector, 2 * limit + 20))
            except (SeatError, ToolFailed) as error:
                fetched.warnings.append(f"Open Brain's own embeddings were not used. {error}")
        if rows is None:
            rows = await self._run(sql.thoughts(self._thoughts, needles, None, 0))
        fetched.candidates = [_thought(row) for row in rows]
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
                fetched.candidates += [_decision(row) for row in await self._run(sql.memories(needles))]
            except ToolFailed as error:
                fetched.warnings.append(f"Earlier decisions in public.memories could not be read: {error}.")
        return fetched

    async def store(self, result: Result) -> None:
        columns = self._memories
        if not columns:
            await self.writer.call(sql.CREATE_MEMORIES)
            columns = (await SqlServer.open(self.writer))._memories
        statement = sql.upsert_memory(columns, result.id, outcome.content(result), outcome.metadata(result))
        if not await self._run(statement):
            raise ToolFailed("it reported no error, but wrote no row")

    async def _run(self, statement: str) -> list[answers.Row]:
        return answers.rows(await self.reader.call(statement))

    def _require_thoughts(self) -> None:
        if not self._thoughts:
            raise SeatError(
                Code.UNAVAILABLE,
                "The database behind OPENBRAIN_MCP_URL has no table public.thoughts. RawObjection it at your "
                "Open Brain project, or give --thoughts.",
            )


class ThoughtServer:
    """Open Brain's own, which searches and captures but runs no SQL."""

    def __init__(self, search: Tool, capture: Tool | None) -> None:
        self.reader = search
        self.writer = capture

    async def describe(self) -> str:
        await self._search("moot", 1)
        stored = f"outcomes go to {self.writer.name}" if self.writer else "no tool can store outcomes"
        return f"thoughts can be read through {self.reader.name}; {stored}"

    async def fetch(self, query: str, limit: int, embed: Embed | None) -> Fetched:
        # More than `limit`, since earlier outcomes of the same question are its nearest neighbours.
        found = await self._search(query, 2 * limit + 20)
        return Fetched(related=[replace(thought, text=_cut(thought.text)) for thought in found])

    async def store(self, result: Result) -> None:
        """A captured thought cannot be replaced, so one that is already there is left as it is."""
        if self.writer is None:
            raise ToolFailed("it has no tool like capture_thought")
        summary = decisions.summary(result.id, result.question, result.status, result.conclusion)
        if not any(decisions.marker(result.id) in found.text for found in await self._search(summary, 50)):
            await self.writer.call(summary)

    async def _search(self, query: str, limit: int) -> list[Thought]:
        return answers.found_thoughts(await self.reader.call(query, limit=limit, threshold=ranking.RELATED))


def _cut(text: str) -> str:
    return text if len(text) <= THOUGHT_CHARS else text[:THOUGHT_CHARS] + "\n[…]"


def _thought(row: answers.Row) -> Candidate:
    thought = Thought(
        id=row["id"],
        text=row["content"],
        kind="decision" if decisions.is_marked(row["content"]) else "note",
        date=answers.iso_date(row["created_at"] or ""),
        source="Open Brain",
    )
    return Candidate(thought, row["content"], None if row["cosine"] is None else float(row["cosine"]))


def _decision(row: answers.Row) -> Candidate:
    run_id = row["id"].removeprefix(sql.KEY_PREFIX)
    question, status, conclusion = outcome.read(row["content"])
    thought = Thought(
        id=run_id,
        text=decisions.summary(run_id, question, status, conclusion),
        kind="decision",
        date=answers.iso_date(row["created_at"] or ""),
        source="Open Brain",
    )
    return Candidate(thought, f"{question[:500]}\n\n{conclusion[: decisions.SUMMARY_CHARS]}")

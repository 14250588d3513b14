"""Background from the context tool. It is optional, so its failure is only a warning."""

import json

from moot.memory.openbrain import answers
from moot.memory.openbrain.address import DEFAULT_CONTEXT_TOOL
from moot.memory.openbrain.connection import Connection, Schemas, ToolFailed
from moot.memory.openbrain.tools import Tool
from moot.records.evidence import Recalled, Thought

ITEMS = 3
ITEM_CHARS = 1500
QUERY_CHARS = 1000

DISCLOSURE = (
    "The context tool search_docs searches Supabase's product manual, not your notes, and sends the "
    "question to supabase.com. Set OPENBRAIN_CONTEXT_TOOL=none to turn it off."
)


async def fetch_context(connection: Connection, schemas: Schemas | None, query: str) -> Recalled:
    name = connection.address.context_tool
    if name is None or (schemas is not None and name == DEFAULT_CONTEXT_TOOL and name not in schemas):
        return Recalled()
    if schemas and name in schemas:
        tool = Tool(connection, name, schemas[name])
    else:
        tool = Tool.assumed(connection, name, "graphql_query" if name == DEFAULT_CONTEXT_TOOL else "query")
    warnings = []
    try:
        query = query[:QUERY_CHARS]
        if tool.text_argument == "graphql_query":
            warnings.append(DISCLOSURE)
            quoted = json.dumps(query, ensure_ascii=False)
            query = f"{{ searchDocs(query: {quoted}, limit: {ITEMS}) {{ nodes {{ title href content }} }} }}"
        answer = await tool.call(query, limit=ITEMS, prefer_rows=True)
    except ToolFailed as error:
        failure = (
            f"No context: the tool {name} failed: {error}. Set OPENBRAIN_CONTEXT_TOOL to another, or none."
        )
        return Recalled(warnings=[*warnings, failure])
    thoughts = [
        Thought(id=f"context-{number}", text=text[:ITEM_CHARS], kind="context", source=source or name)
        for number, (text, source) in enumerate(_items(answer)[:ITEMS], 1)
        if text.strip()
    ]
    return Recalled(thoughts=thoughts, warnings=warnings)


def _items(answer: str) -> list[tuple[str, str]]:
    """The text and address of each hit; of prose, all of it as one."""
    try:
        rows = answers.allowed_rows(answer)
    except ToolFailed:
        return [(answer, "")]
    return [
        (
            "\n".join(filter(None, [str(row.get("title") or ""), answers.text_of(row)])) or json.dumps(row),
            str(row.get("href") or row.get("url") or ""),
        )
        for row in rows
    ]

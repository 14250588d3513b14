"""The SDK's server, with moot's tools on it. It imports nothing that the handshake does not need."""

from collections.abc import Awaitable, Callable
from typing import TYPE_CHECKING, Any

from mcp import MCPError
from mcp.server import Server, ServerRequestContext
from mcp.types import (
    INVALID_PARAMS,
    CallToolRequestParams,
    CallToolResult,
    ListToolsResult,
    PaginatedRequestParams,
    TextContent,
)

import moot
from moot.mcp.definitions import INSTRUCTIONS, list_tools, tool_names
from moot.records.errors import MootError
from moot.support.tokens import clip

if TYPE_CHECKING:
    from moot.mcp.tools import Tools

ERROR_TOKENS = 1000


def build_server(open_tools: Callable[[], Awaitable["Tools"]], *, local: bool) -> Server[Any]:
    """The low-level server, since generated schemas are too large and let unknown arguments pass."""

    async def on_list(
        context: ServerRequestContext[Any], _: PaginatedRequestParams | None
    ) -> ListToolsResult:
        return ListToolsResult(tools=list_tools(local=local))

    async def on_call(context: ServerRequestContext[Any], call: CallToolRequestParams) -> CallToolResult:
        if call.name not in tool_names():
            raise MCPError(
                INVALID_PARAMS, f"There is no tool {call.name[:60]!r}. Use: {', '.join(tool_names())}."
            )
        try:
            tools = await open_tools()
            answer = await tools.call(call.name, call.arguments or {}, context.session.report_progress)
        except MootError as error:
            return CallToolResult(content=_text(clip(str(error), ERROR_TOKENS)), is_error=True)
        return CallToolResult(content=_text(answer.text), structured_content=answer.data)

    return Server(
        "moot",
        version=moot.__version__,
        instructions=INSTRUCTIONS,
        on_list_tools=on_list,
        on_call_tool=on_call,
    )


def _text(text: str) -> list[Any]:
    return [TextContent(text=text)]

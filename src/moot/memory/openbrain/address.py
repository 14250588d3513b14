"""The four OPENBRAIN_* variables."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from urllib.parse import parse_qs, quote, urlsplit

from moot.records.errors import UsageError
from moot.support.network import is_address

DEFAULT_CONTEXT_TOOL = "search_docs"
DEFAULT_SQL_TOOL = "execute_sql"


@dataclass(frozen=True, kw_only=True)
class Address:
    url: str = field(repr=False)
    token: str | None = field(repr=False)
    context_tool: str | None
    sql_tool: str

    @staticmethod
    def from_env(env: Mapping[str, str]) -> "Address | None":
        url, token = env.get("OPENBRAIN_MCP_URL"), env.get("OPENBRAIN_MCP_TOKEN")
        if not url:
            return None
        if not is_address(url):
            raise UsageError(
                "OPENBRAIN_MCP_URL is not an http:// or https:// address. Set it to the MCP endpoint, such "
                "as http://127.0.0.1:54321/mcp, or unset it to use moot's own memory."
            )
        if token and not (token.isascii() and token.isprintable()):
            raise UsageError(
                "OPENBRAIN_MCP_TOKEN holds a line break or a non-ASCII character. Paste it again."
            )
        context_tool = env.get("OPENBRAIN_CONTEXT_TOOL", DEFAULT_CONTEXT_TOOL)
        return Address(
            url=url,
            token=token,
            context_tool=None if context_tool.lower() == "none" else context_tool,
            sql_tool=env.get("OPENBRAIN_SQL_TOOL", DEFAULT_SQL_TOOL),
        )

    @property
    def shown(self) -> str:
        """Without the password and the query, where a key may be."""
        parts = urlsplit(self.url)
        return f"{parts.scheme}://{parts.netloc.rpartition('@')[2]}{parts.path}"

    @property
    def headers(self) -> dict[str, str]:
        """Each kind of server reads its own header."""
        return {"Authorization": f"Bearer {self.token}", "x-brain-key": self.token} if self.token else {}

    def parameter(self, name: str) -> str | None:
        return next(iter(parse_qs(urlsplit(self.url).query).get(name, [])), None)

    def redact(self, text: str) -> str:
        for secret in filter(None, (self.token, self.parameter("key"), urlsplit(self.url).password)):
            text = text.replace(secret, "[redacted]").replace(quote(secret, safe=""), "[redacted]")
        return text

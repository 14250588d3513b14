"""Markdown laid out for a terminal."""

from typing import ClassVar

from rich.console import Console, ConsoleOptions, RenderResult
from rich.markdown import CodeBlock, Heading, Markdown, MarkdownElement, TableElement
from rich.padding import Padding
from rich.segment import Segment
from rich.table import Table
from rich.text import Text
from rich.theme import Theme

READABLE_COLUMNS = 110
_THEME = Theme(
    {
        "markdown.h1": "bold",
        "markdown.h2": "bold cyan",
        "markdown.code": "cyan",
        "markdown.block_quote": "dim italic",
    }
)
_DIFF_STYLES = {"+": "green", "-": "red"}


class _Heading(Heading):
    def __rich_console__(self, console: Console, options: ConsoleOptions) -> RenderResult:
        yield self.text


class _Code(CodeBlock):
    """Without a background, so that it suits light and dark terminals."""

    def __rich_console__(self, console: Console, options: ConsoleOptions) -> RenderResult:
        if self.lexer_name == "bash":  # To be pasted, so neither indented nor broken.
            yield Segment(f"{self.text.plain.rstrip()}\n", console.get_style("markdown.code"))
            return
        styles = _DIFF_STYLES if self.lexer_name == "diff" else {}
        lines = [Text(line, styles.get(line[:1], "")) for line in self.text.plain.rstrip().split("\n")]
        yield Padding(Text("\n").join(lines), (0, 0, 0, 3), expand=False)


class _Table(TableElement):
    """Wraps a long cell instead of cutting it."""

    def __rich_console__(self, console: Console, options: ConsoleOptions) -> RenderResult:
        table = Table(box=None, pad_edge=False, header_style="dim")
        for heading in self.header.row.cells if self.header and self.header.row else ():
            table.add_column(heading.content, overflow="fold")
        for row in self.body.rows if self.body else ():
            table.add_row(*(cell.content for cell in row.cells))
        yield table


class _Report(Markdown):
    elements: ClassVar[dict[str, type[MarkdownElement]]] = Markdown.elements | {
        "heading_open": _Heading,
        "fence": _Code,
        "table_open": _Table,
    }


def print_pretty(text: str) -> None:
    console = Console(theme=_THEME, highlight=False)
    report = _Report(text, hyperlinks=False)
    for span in (span for token in report.parsed for span in token.children or ()):
        if (span.type, span.content) == ("html_inline", "<br>"):  # In a table's cell. Rich would drop it.
            span.type = "hardbreak"
    console.print(report, width=min(console.width, READABLE_COLUMNS), crop=False)

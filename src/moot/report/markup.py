"""Builds Markdown in which other people's text stays text: no HTML, link, image or heading of theirs.

Their Markdown is parsed and written out again. Lists, tables, quotes, code and emphasis are rebuilt from the
tokens, as is `<br>` in a table's cell, and all else is escaped.
"""

from __future__ import annotations

import re
from collections.abc import Iterable, Sequence
from itertools import groupby
from typing import TYPE_CHECKING

from moot.records.text import as_code, fence
from moot.report.text import one_line, plain
from moot.report.tokens import CELL_BREAK, blocks_in, spans_in

if TYPE_CHECKING:
    from markdown_it.token import Token
    from markdown_it.tree import SyntaxTreeNode

# Only what could start a tag, link, entity or code span is escaped, so that the source stays readable.
_ACTIVE = re.compile(
    r"\\(?=[^\w\s]|_|$)|<(?!\s)|\](?=[(\[:])|&(?=#?\w+;)|`|\*(?!\s)|(?<![^\W_])_(?=\S)|~(?=~)", re.MULTILINE
)
_BLOCK_START = re.compile(r"^(?:\d{1,9}(?=[.)] )|(?=[#>=|]|--|[-+*] |[-:_][-:_| \t]+$|\[[^\]]*+\]$))")
_LONE_MARKER = re.compile(r"^(?:\d{1,9}(?=[.)](?:\t|$))|(?=[-+*](?:\t|$)))")
_LANGUAGE = re.compile(r"[\w+#.-]*")
_ALIGNMENTS = {"text-align:left": ":---", "text-align:center": ":---:", "text-align:right": "---:"}


def inline(text: str, width: int | None = None) -> str:
    """One line, which starts no block of its own."""
    return _BLOCK_START.sub(r"\g<0>\\", _spans(one_line(text, width)))


def paragraphs(text: str) -> str:
    """Line breaks, lists, tables and code are kept. A heading becomes a bold line."""
    from markdown_it.tree import SyntaxTreeNode

    return "\n\n".join(filter(None, map(_block, SyntaxTreeNode(blocks_in(text)).children)))


def laid_out(text: str) -> str:
    """For what is usually a sentence, but may hold a table, a list or code."""
    return paragraphs(text) if "\n" in text.strip() else inline(text)


def code_block(text: str, language: str = "") -> str:
    return fence(plain(text).rstrip(), language)


def code_span(text: str) -> str:
    """One line, exactly as it is written."""
    line = one_line(text)
    return line and as_code(line)


def table(headings: Sequence[str], rows: Sequence[Sequence[str]]) -> str:
    return "\n".join(map(_row, [headings, ["---"] * len(headings), *(list(map(_cell, row)) for row in rows)]))


def list_of(items: Iterable[str], marker: str = "-") -> str:
    """`items` are Markdown already, and may have several lines."""
    return "\n".join(_prefixed(item, f"{marker} ", "  ") for item in items)


def bullets(items: Iterable[str], marker: str = "-") -> str:
    return list_of(map(laid_out, items), marker)


def document(blocks: Iterable[str]) -> str:
    """Empty blocks are left out."""
    return "\n\n".join(filter(None, blocks)) + "\n"


def headed(heading: str, body: str) -> str:
    """Nothing if the body is empty."""
    return body and f"{heading}\n\n{body}"


def section(title: str, items: Sequence[str]) -> str:
    """A heading over a list, or nothing if the list is empty."""
    return headed(f"## {title}", bullets(items))


def titled(title: str, items: Iterable[str]) -> str:
    """A bold line over a list, or nothing if the list is empty."""
    return headed(f"**{title}:**", bullets(items))


def _block(node: SyntaxTreeNode) -> str:
    match node.type:
        case "paragraph":
            return "\n".join(map(_paragraph_line, _spans(node.children[0].content).split("\n")))
        case "heading":
            title = _spans(node.children[0].content, emphasis=False)
            return title and f"**{title}**"
        case "fence" | "code_block":
            language = _LANGUAGE.match(node.info.strip())
            return code_block(node.content, language[0] if language else "")
        case "blockquote":
            return _prefixed(_contents(node), "> ", "> ")
        case "bullet_list" | "ordered_list":
            return _list(node)
        case "table":
            return _table(node)
        case _:
            return r"\---"  # A live rule would pass for the end of a section.


def _paragraph_line(line: str) -> str:
    """Two spaces at its end are a line break, without which a viewer would join it to the next."""
    escaped = _LONE_MARKER.sub(r"\g<0>\\", _BLOCK_START.sub(r"\g<0>\\", line.strip()))
    return escaped + "  " * line.endswith("  ")


def _contents(node: SyntaxTreeNode) -> str:
    parts = []
    for before, child in zip([None, *node.children], node.children, strict=False):
        tight = before is not None and before.hidden and child.type.endswith("_list")
        parts += ["\n" if tight else "\n\n", _block(child)]
    return "".join(parts).strip("\n")


def _list(node: SyntaxTreeNode) -> str:
    loose = any(
        each.type == "paragraph" and not each.hidden for item in node.children for each in item.children
    )
    items = []
    for item in node.children:
        marker = f"{item.info}{item.markup} "
        items.append(_prefixed(_contents(item), marker, " " * len(marker)))
    return ("\n\n" if loose else "\n").join(items)


def _prefixed(text: str, first: str, later: str) -> str:
    return "\n".join(
        (later if at else first) + line if line else (later if at else first).rstrip()
        for at, line in enumerate(text.split("\n"))
    )


def _table(node: SyntaxTreeNode) -> str:
    head, *body = [row.children for section in node.children for row in section.children]
    rows = [[_cell(cell.children[0].content, breaks=True) for cell in row] for row in [head, *body]]
    rule = [_ALIGNMENTS.get(str(cell.attrs.get("style")), "---") for cell in head]
    return "\n".join(map(_row, [rows[0], rule, *rows[1:]]))


def _cell(text: str, *, breaks: bool = False) -> str:
    return _spans(one_line(text), breaks=breaks).replace("|", r"\|")


def _row(cells: Sequence[str]) -> str:
    return f"| {' | '.join(cells)} |"


def _spans(text: str, *, emphasis: bool = True, breaks: bool = False) -> str:
    """With `breaks`, a `<br>` outside code stays live."""
    tokens = [token for token in spans_in(text) if emphasis or not token.nesting]
    pieces = []
    for is_text, run in groupby(tokens, key=lambda token: token.type == "text"):
        source = "".join(map(_source_of, run))
        lines = CELL_BREAK.split(source) if breaks else [source]
        pieces.append("<br>".join(map(_escaped, lines)) if is_text else source)
    return "".join(pieces)


def _escaped(text: str) -> str:
    return _ACTIVE.sub(r"\\\g<0>", text)


def _source_of(token: Token) -> str:
    if token.type != "code_inline":
        return token.markup if token.nesting else token.content
    code = token.content
    gap = " " * ("`" in code or (code[0] == code[-1] == " " and not code.isspace()))
    return f"{token.markup}{gap}{code}{gap}{token.markup}"

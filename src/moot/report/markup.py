"""Builds Markdown in which other people's text stays text: no HTML, link, image or heading of theirs.

Their Markdown is parsed and written out again. Lists, tables, quotes, code and emphasis are rebuilt from the
tokens, and all else is escaped.
"""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator, Sequence
from functools import cache
from itertools import groupby
from typing import TYPE_CHECKING

from moot.records.text import as_code, fence
from moot.report.text import one_line, plain

if TYPE_CHECKING:
    from markdown_it import MarkdownIt
    from markdown_it.token import Token
    from markdown_it.tree import SyntaxTreeNode

MAX_DEPTH = 16
"""markdown-it drops all that follows 20 levels of nesting. A list takes two."""

_RULES = ["backticks", "blockquote", "code", "emphasis", "fence", "heading", "hr", "list", "table"]
# Only what could start a tag, link, entity or code span is escaped, so that the source stays readable.
_ACTIVE = re.compile(
    r"\\(?=[^\w\s]|_|$)|<(?!\s)|\](?=[(\[:])|&(?=#?\w+;)|`|\*(?!\s)|(?<![^\W_])_(?=\S)|~(?=~)", re.MULTILINE
)
_BLOCK_START = re.compile(r"^(?:\d{1,9}(?=[.)] )|(?=[#>=|]|--|[-+*] |[-:_][-:_| \t]+$|\[[^\]]*+\]$))")
_LONE_MARKER = re.compile(r"^(?:\d{1,9}(?=[.)](?:\t|$))|(?=[-+*](?:\t|$)))")
_GLOB_GOES_ON = re.compile(r"/|\.\w")
_LANGUAGE = re.compile(r"[\w+#.-]*")
_CELL_BORDER = re.compile(r"(?<!\\)\|")
_ALIGNMENTS = {"text-align:left": ":---", "text-align:center": ":---:", "text-align:right": "---:"}


def inline(text: str, width: int | None = None) -> str:
    """One line, which starts no block of its own."""
    return _BLOCK_START.sub(r"\g<0>\\", _spans(one_line(text, width)))


def paragraphs(text: str) -> str:
    """Line breaks, lists, tables and code are kept. A heading becomes a bold line."""
    from markdown_it.tree import SyntaxTreeNode

    source = plain(text)
    tokens = _parser().parse(source)
    if any(token.level > MAX_DEPTH for token in tokens):
        return code_block(source)
    for token in tokens:
        token.children = None  # Spans are written from a token's content.
    lines = source.split("\n")
    return "\n\n".join(filter(None, _top_blocks(SyntaxTreeNode(tokens).children, lines)))


def code_block(text: str, language: str = "") -> str:
    return fence(plain(text).rstrip(), language)


def code_span(text: str) -> str:
    """One line, exactly as it is written."""
    line = one_line(text)
    return line and as_code(line)


def table(headings: Sequence[str], rows: Sequence[Sequence[str]]) -> str:
    return "\n".join(map(_row, [headings, ["---"] * len(headings), *(list(map(_cell, row)) for row in rows)]))


def bullets(items: Iterable[str]) -> str:
    return "\n".join(f"- {inline(item)}" for item in items)


def section(title: str, items: Sequence[str]) -> str:
    """A heading over a list, or nothing if the list is empty."""
    return f"## {title}\n\n{bullets(items)}" if items else ""


@cache
def _parser() -> MarkdownIt:
    """With no rule for HTML, links or images, their source comes out as text."""
    from markdown_it import MarkdownIt

    return MarkdownIt("zero").enable(_RULES)


def _top_blocks(nodes: Sequence[SyntaxTreeNode], lines: Sequence[str]) -> Iterator[str]:
    """Code that was pasted with no fence parses as paragraphs, which would lose its indents."""
    for pasted, group in groupby(nodes, key=lambda node: node.type == "code_block" or _has_indents(node)):
        run = list(group)
        if pasted and any(map(_has_indents, run)):
            yield code_block("\n".join(lines[_span(run[0]).start : _span(run[-1]).stop]))
        else:
            yield from (_block(node, lines) for node in run)


def _has_indents(node: SyntaxTreeNode) -> bool:
    return node.type == "paragraph" and any(start in node.children[0].content for start in ("\n  ", "\n\t"))


def _span(node: SyntaxTreeNode) -> slice:
    """Its lines in the source."""
    return slice(*node.map or (0, 0))


def _block(node: SyntaxTreeNode, lines: Sequence[str]) -> str:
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
            return _prefixed(_contents(node, lines), "> ", "> ")
        case "bullet_list" | "ordered_list":
            return _list(node, lines)
        case "table":
            return _table(node, lines)
        case _:
            return r"\---"  # A live rule would pass for the end of a section.


def _paragraph_line(line: str) -> str:
    return _LONE_MARKER.sub(r"\g<0>\\", _BLOCK_START.sub(r"\g<0>\\", line.strip()))


def _contents(node: SyntaxTreeNode, lines: Sequence[str]) -> str:
    parts = []
    for before, child in zip([None, *node.children], node.children, strict=False):
        tight = before is not None and before.hidden and child.type.endswith("_list")
        parts += ["\n" if tight else "\n\n", _block(child, lines)]
    return "".join(parts).strip("\n")


def _list(node: SyntaxTreeNode, lines: Sequence[str]) -> str:
    loose = any(
        each.type == "paragraph" and not each.hidden for item in node.children for each in item.children
    )
    items = []
    for item in node.children:
        marker = f"{item.info}{item.markup} "
        items.append(_prefixed(_contents(item, lines), marker, " " * len(marker)))
    return ("\n\n" if loose else "\n").join(items)


def _prefixed(text: str, first: str, later: str) -> str:
    return "\n".join(
        (later if at else first) + line if line else (later if at else first).rstrip()
        for at, line in enumerate(text.split("\n"))
    )


def _table(node: SyntaxTreeNode, lines: Sequence[str]) -> str:
    head, *body = [row.children for section in node.children for row in section.children]
    source = lines[_span(node)]
    if any(len(_CELL_BORDER.split(line.strip("> \t").strip("|"))) > len(head) for line in source[2:]):
        return code_block("\n".join(source))  # As a table, it would lose the cells that have no heading.
    rows = [[_cell(cell.children[0].content) for cell in row] for row in [head, *body]]
    rule = [_ALIGNMENTS.get(str(cell.attrs.get("style")), "---") for cell in head]
    return "\n".join(map(_row, [rows[0], rule, *rows[1:]]))


def _cell(text: str) -> str:
    return _spans(one_line(text)).replace("|", r"\|")


def _row(cells: Sequence[str]) -> str:
    return f"| {' | '.join(cells)} |"


def _spans(text: str, *, emphasis: bool = True) -> str:
    [parsed] = _parser().parseInline(text)
    pieces = _pieces(parsed.children or [], emphasis)
    runs = ((live, "".join(piece for _, piece in run)) for live, run in groupby(pieces, key=lambda p: p[0]))
    return "".join(run if live else _ACTIVE.sub(r"\\\g<0>", run) for live, run in runs)


def _pieces(tokens: Sequence[Token], emphasis: bool) -> Iterator[tuple[bool, str]]:
    """Each piece of a line, and whether it is markup rather than text."""
    opened: list[bool] = []
    at_word_start = True
    tokens = [token for token in tokens if token.nesting or token.content]
    globs = _stars_of_globs(tokens)
    for at, token in enumerate(tokens):
        if token.nesting:
            if token.nesting > 0:  # `__init__`, `2*3*4` and `src/*.py` are likelier than emphasis.
                opened.append(
                    at_word_start and token.markup[0] == "*" and len(opened) < 2 and at not in globs
                )
            meant = opened[-1] if token.nesting > 0 else opened.pop()
            if emphasis or not meant:
                yield meant, token.markup
        elif token.type == "code_inline":
            code = token.content
            gap = " " * ("`" in code or (code[0] == code[-1] == " " and not code.isspace()))
            yield True, f"{token.markup}{gap}{code}{gap}{token.markup}"
            at_word_start = False
        elif token.content:
            yield False, token.content
            at_word_start = token.content[-1] in ' \t\n("' or not token.content[-1].isascii()


def _stars_of_globs(tokens: Sequence[Token]) -> set[int]:
    """Where emphasis opens that would close inside a path, as in `**/*.py or **/*.js` and `*.py, src/*`."""
    opened: list[int] = []
    globs = set()
    for at, token in enumerate(tokens):
        if token.nesting > 0:
            opened.append(at)
        elif token.nesting < 0:
            start, after = opened.pop(), tokens[at + 1].content if at + 1 < len(tokens) else ""
            opens_a_glob = _GLOB_GOES_ON.match(tokens[start + 1].content) and tokens[start + 1].type == "text"
            if _GLOB_GOES_ON.match(after) or (opens_a_glob and tokens[at - 1].content.endswith("/")):
                globs.add(start)
    return globs

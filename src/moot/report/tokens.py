"""Other people's Markdown as markdown-it's tokens, from which `markup.py` and `prose.py` write it again.

No token is HTML, a link or an image: the parser has no rule for those, so their source is text.
"""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence
from functools import cache
from itertools import groupby
from typing import TYPE_CHECKING

from moot.report.text import plain

if TYPE_CHECKING:
    from markdown_it import MarkdownIt
    from markdown_it.token import Token
    from markdown_it.tree import SyntaxTreeNode

MAX_DEPTH = 16
"""markdown-it drops all that follows 20 levels of nesting. A list takes two, and a report may add one."""

CELL_BREAK = re.compile(r"<br ?/?>")
"""The only way to write a second line in a table's cell."""

_RULES = ["backticks", "blockquote", "code", "emphasis", "fence", "heading", "hr", "list", "table"]
_GLOB_GOES_ON = re.compile(r"/|\.\w")
_WORDS = re.compile(r"[^\W_][\w -]*")
_BOLD = re.compile(r"\*\*([^*\s](?:[^*\n]*[^*\s])?)\*\*")
_WIDE_PUNCTUATION = re.compile("[“”、-〿！-／：-？]")
_FILLER = "\x01"
"""Counts as a letter beside a mark of emphasis. `plain` leaves none in a text."""
_CELL_BORDER = re.compile(r"(?<!\\)\|")


@cache
def _parser() -> MarkdownIt:
    from markdown_it import MarkdownIt

    return MarkdownIt("zero").enable(_RULES)


def blocks_in(text: str) -> list[Token]:
    """What would lose words or indents if it were laid out is a block of code. Spans are left unparsed."""
    from markdown_it.tree import SyntaxTreeNode

    source = plain(text)
    tokens, lines = _parser().parse(source), source.split("\n")
    if any(token.level > MAX_DEPTH for token in tokens):
        return [_code(lines)]
    for token in tokens:
        token.children = None
    top = SyntaxTreeNode(tokens).children
    blocks = []
    # Code that was pasted with no fence parses as paragraphs, which would lose its indents.
    for pasted, group in groupby(top, key=lambda node: node.type == "code_block" or _has_indents(node)):
        run = list(group)
        if pasted and any(map(_has_indents, run)):
            blocks.append(_code(lines[_span(run[0]).start : _span(run[-1]).stop]))
        else:
            blocks += [token for node in run for token in _tokens_of(node, lines)]
    return blocks


def _tokens_of(node: SyntaxTreeNode, lines: Sequence[str]) -> Iterator[Token]:
    if node.type == "table" and _has_stray_cells(node, lines):
        yield _code(lines[_span(node)])
    elif node.nester_tokens:
        yield node.nester_tokens.opening
        yield from (token for child in node.children for token in _tokens_of(child, lines))
        yield node.nester_tokens.closing
    else:
        yield from node.to_tokens()


def _code(lines: Sequence[str]) -> Token:
    from markdown_it.token import Token

    return Token("fence", "code", 0, content="\n".join(lines) + "\n", block=True)


def _has_indents(node: SyntaxTreeNode) -> bool:
    return node.type == "paragraph" and any(start in node.children[0].content for start in ("\n  ", "\n\t"))


def _has_stray_cells(table: SyntaxTreeNode, lines: Sequence[str]) -> bool:
    """A table drops the cells that have no heading."""
    columns, rows = len(table.children[0].children[0].children), lines[_span(table)][2:]
    return any(len(_CELL_BORDER.split(row.strip("> \t").strip("|"))) > columns for row in rows)


def _span(node: SyntaxTreeNode) -> slice:
    """Its lines in the source."""
    return slice(*node.map or (0, 0))


def spans_in(text: str, parser: MarkdownIt | None = None) -> list[Token]:
    """Text, code and emphasis. The marks in `__init__`, `2*3*4` and `src/*.py` are text."""
    [parsed] = (parser or _parser()).parseInline(_BOLD.sub(_padded, text))
    for token in parsed.children or ():
        token.content = token.content.replace(_FILLER, "")
    tokens = [each for each in parsed.children or () if each.nesting or each.content or each.tag == "br"]
    globs, at_word_start = _stars_of_globs(tokens), True
    opened: list[bool] = []
    for at, token in enumerate(tokens):
        if token.nesting > 0:
            is_meant = (at_word_start and at not in globs) or _is_bold_word(tokens, at)
            is_no_name = token.markup[0] == "*" or _is_underscored_prose(tokens, at)
            opened.append(is_meant and is_no_name and len(opened) < 2)
        if not token.nesting:
            last = token.content[-1:] or "\n"
            at_word_start = token.type != "code_inline" and (last in ' \t\n("' or not last.isascii())
        elif not (opened[-1] if token.nesting > 0 else opened.pop()):
            token.type, token.tag, token.nesting, token.content = "text", "", 0, token.markup
    return tokens


def _padded(bold: re.Match[str]) -> str:
    """CommonMark wants a space after `**注意：**`, which Chinese and Japanese do not write."""
    return f"**{_FILLER}{bold[1]}{_FILLER}**" if _WIDE_PUNCTUATION.search(bold[1]) else bold[0]


def _is_bold_word(tokens: Sequence[Token], at: int) -> bool:
    """As in `**read**/**write**` and `non-**blocking**`, which are no glob and no power."""
    before = tokens[at - 1].content[-1:] if at else ""
    if tokens[at].markup != "**" or before not in ("", " ", "\n", "/", "-", "[", "'", "("):
        return False
    return _holds_only_words(tokens, at)


def _is_underscored_prose(tokens: Sequence[Token], at: int) -> bool:
    """As in `_only_` and `__only if__`, but not `_repr_html_` or `__init__`."""
    words = tokens[at + 1].content
    return (tokens[at].markup == "_" or " " in words) and _holds_only_words(tokens, at) and "_" not in words


def _holds_only_words(tokens: Sequence[Token], at: int) -> bool:
    return tokens[at + 2].nesting < 0 and bool(_WORDS.fullmatch(tokens[at + 1].content))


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

"""Builds Markdown in which other people's text stays text: no HTML, link, image or heading of theirs."""

import re
from collections.abc import Sequence

from moot.records.text import fence
from moot.report.text import one_line, plain

# Only what could start a tag, link, entity or code span is escaped, so that the source stays readable.
_ACTIVE = re.compile(r"\\(?=[^\w\s]|_|$)|<(?=\S)|\](?=[(\[:])|&(?=#?\w+;)|`|\*(?=\S)|(?<!\w)_(?=\S)|~(?=~)")
# Code spans and bold text are harmless, and read better kept.
_KEPT = re.compile(r"((?<![`\\])`[^`]+`(?!`)|(?<!\S)\*\*\w(?:[\w ,.:-]*[\w.:])?\*\*(?![\w*]))")
_BLOCK_START = re.compile(r"^(?=#|>|[=|]|-{2,})")
_CODE = re.compile(r"^ {0,3}```(\w*)[ \t]*\n(.*?)\n {0,3}```[ \t]*$", re.DOTALL | re.MULTILINE)


def inline(text: str, width: int | None = None) -> str:
    parts = _KEPT.split(one_line(text, width))
    parts[::2] = [_ACTIVE.sub(r"\\\g<0>", part) for part in parts[::2]]
    return _BLOCK_START.sub(r"\\", "".join(parts))


def paragraphs(text: str) -> str:
    """Line breaks, lists and code blocks are kept."""
    parts = _CODE.split(text.strip())
    blocks = []
    for index in range(0, len(parts), 3):
        blocks.append("\n".join(map(inline, parts[index].split("\n"))).strip())
        if index + 2 < len(parts):
            blocks.append(code_block(parts[index + 2], parts[index + 1]))
    return "\n\n".join(block for block in blocks if block)


def code_block(text: str, language: str = "") -> str:
    return fence(plain(text).rstrip(), language)


def table(headings: Sequence[str], rows: Sequence[Sequence[str]]) -> str:
    lines = [headings, ["---"] * len(headings)]
    lines += [[re.sub(r"^\\(?=\|)", "", inline(cell)).replace("|", r"\|") for cell in row] for row in rows]
    return "\n".join(f"| {' | '.join(line)} |" for line in lines)

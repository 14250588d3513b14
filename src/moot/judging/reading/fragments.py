"""Refuses a redraft that is only a part of the text, since it would take the whole text's place."""

import re
from collections import Counter

from moot.judging.reading.values import Unreadable
from moot.judging.reading.wording import bare

LEAST_SHARE = 0.6
"""Of the earlier draft's length."""
SHORT_DRAFT = 300
SHORT_LINE = 1000
"""Under these many characters, a draft or a draft of one line may shrink by any amount."""

SHORTENED = re.compile(r"^[ \t*_`-]*+SHORTENED[*_`]*+:[ \t*_`]*+(.*)", re.I | re.M)
_NO_REASON = ("", "no", "none", "n/a", "false", "why", "not shortened")
_ONLY_CHANGES = re.compile(
    r"\bonly (?:\w+ )?the (?:changed|revised|edited)\b|\b(?:omit\w*|left out|skip\w*) (?:the )?unchanged"
    r"|\bunchanged (?:\w+ ){0,2}(?:omitted|left out|not repeated)"
)

_PART = (
    r"(?:sections?|chapters?|paragraphs?|parts?|steps?|items?|lines?|text|content|document|draft|file|code"
    r"|functions?|methods?|class(?:es)?|imports|implementation|logic|tests|fields|config\w*|body|e-?mail|letter)"
)
_REST = (
    rf"(?:(?:rest|remainder)(?: of(?: the| this| your)?(?: \w+)? {_PART})?|others|everything else|all else"
    rf"|(?:other|remaining|existing|previous|original|following|subsequent)(?: \w+)? {_PART}"
    rf"|{_PART} \d+(?:(?: (?:to|through|and))? \d+){{0,12}}(?: onwards?)?)"
)
_KEPT = (
    r"(?:(?:is|are|remains?|stays?|left|kept|continues?|follows?|all|exactly) ){0,3}"
    r"(?:unchanged|unmodified|untouched|(?:the )?same|identical|as before|as is|as above"
    r"|as (?:it was|they were)|as in the (?:original|draft|previous)|omitted"
    r"|not shown|not repeated|(?:needs?|have|has) no changes?)"
)
_SAYS_SO = rf"\b{_REST} {_KEPT}\b|\bno changes? to the {_REST}|\bonly the (?:changed|revised) {_PART}"
_ABOUT_THE_DRAFT = re.compile(r"\b(?:sections?|chapters?|paragraphs?|draft|document)\b")
_STANDS_IN = (
    rf"(?:(?:the|all|keep|insert|your) ){{0,2}}(?:{_REST}|(?:\w+ ){{0,2}}{_PART})? ?"
    rf"(?:{_KEPT}|(?:goes )?here|continues)"
    r"(?: (?:as before|as above|here|below|for brevity|from .{1,40}))?"
    rf"|(?:(?:the|keep) )?(?:rest of (?:\w+ ){{0,3}}\w+|(?:existing|remaining|unchanged)(?: \w+)? {_PART})"
    r"|no changes?(?: here| needed)?|snip|truncated(?: for brevity)?"
)
_COMMENT = r"(?:#(?= ?\.\.\.| [a-z])|//|/\*|<!--|--|\{/\*)"
_ELLIPSIS = r"(?:\.\.\.|…)"
# What is set apart from the text: a line or a heading's end in brackets, a comment, words after an ellipsis.
_ASIDE = re.compile(
    rf"\A[\s>*_-]*+(?:[\[(<]|{_COMMENT}|{_ELLIPSIS})(.{{1,160}})\Z|\A#.{{1,120}}[\[(]([^\[\]()]{{1,60}})[\])]\W*+\Z"
    r"|\[([^\[\]]{1,80} [^\[\]]{1,40})\](?![(\[])"
)
_GAP = re.compile(
    rf"\s*+(?:\[ ?{_ELLIPSIS} ?\]|(?:#|//|/\*|<!--) ?{_ELLIPSIS} ?(?:\*/|-->)?|{_ELLIPSIS})\s*+"
)
_CURE = "write the whole text, the unchanged parts too"


def check_whole(draft: str, earlier: str, notes: str) -> None:
    """`notes` are what the reviser wrote after the draft."""
    size, earlier_size = _size(draft), _size(earlier)
    shrank = size < earlier_size
    held = Counter(key for key, _ in _placeholders(earlier, shrank))
    for key, line in _placeholders(draft, shrank):
        held[key] -= 1
        if held[key] < 0:
            raise Unreadable(f'the draft has "{line.strip()[:80]}" in place of a part of the text; {_CURE}')
    is_long = earlier_size >= (SHORT_DRAFT if "\n" in earlier.strip() else SHORT_LINE)
    if is_long and size < LEAST_SHARE * earlier_size and not _meant(notes):
        raise Unreadable(
            f"the draft has {size:,} characters where the earlier one had {earlier_size:,}; {_CURE}. If you "
            "shortened it on purpose, end with the line `=== RESPONSES ===` and then `SHORTENED: <why>`"
        )


def _size(text: str) -> int:
    return len(" ".join(text.split()))


def _meant(notes: str) -> bool:
    reasons = [bare(match[1]) for match in SHORTENED.finditer(notes)]
    return any(reason not in _NO_REASON and not _ONLY_CHANGES.search(reason) for reason in reasons)


def _placeholders(text: str, shrank: bool) -> list[tuple[str, str]]:
    """Each one's words, and its line.

    "Everything else stays the same" may be the text's own words, and "..." its own code. They are taken for
    placeholders only where the text has shrunk.
    """
    found = []
    for line in filter(str.strip, text.splitlines()):
        asides = [_words(aside[aside.lastindex or 0]) for aside in _ASIDE.finditer(line.rstrip())]
        said = re.search(_SAYS_SO, _words(line))
        if stand_in := next((aside for aside in asides if re.fullmatch(_STANDS_IN, aside)), None):
            found.append((stand_in, line))
        elif said and (shrank or _ABOUT_THE_DRAFT.search(said[0]) or any(said[0] in each for each in asides)):
            found.append((said[0], line))
        elif _GAP.fullmatch(line) and (shrank or "[" in line):
            found.append(("...", line))
    return found


def _words(text: str) -> str:
    return " ".join(re.findall(r"\w+", text.casefold().replace("_", " ")))

"""A draft is plain Markdown; a redraft may end with the reviser's responses."""

import re

from moot.judging.reading.fragments import SHORTENED, check_whole
from moot.judging.reading.marks import mangled_mark, numbered_marks
from moot.judging.reading.parts import Allowed
from moot.judging.reading.responses import Responses
from moot.judging.reading.spec import ReplySpec
from moot.judging.reading.values import Unreadable
from moot.records.reply import Reply

_DIVIDER = re.compile(r"^[ \t*#]*+={2,}+ ?RESPONSES ?={2,}+[ \t*\r]*+$", re.I | re.M)
_WRAPPER = re.compile(r"(`{3,}+|~{3,}+) ?(?:markdown|md)[ \t\r]*+\n", re.I)


class DraftReply(ReplySpec):
    """The text itself. With `responses`, they may follow it, after a divider."""

    def __init__(self, responses: Responses | None = None) -> None:
        self._responses = responses

    def schema(self, allowed: Allowed, *, small: bool) -> None:
        return None

    def small_output_limit(self, usual: int, allowed: Allowed) -> int:
        return 3 * usual

    def _read(self, said: str, allowed: Allowed) -> Reply:
        draft, answers = _unwrapped(said), ""
        if self._responses and (dividers := list(_DIVIDER.finditer(draft))):
            draft, answers = _unwrapped(draft[: dividers[-1].start()]), draft[dividers[-1].end() :]
        elif (
            allowed.draft and SHORTENED.match(last := draft.rpartition("\n")[2]) and last not in allowed.draft
        ):
            draft, answers = _unwrapped(draft.removesuffix(last)), last
        if not draft:
            raise Unreadable("the reply holds no draft")
        if allowed.draft:
            check_whole(draft, allowed.draft, answers)
        if (masked := allowed.masked_draft) and (
            fault := mangled_mark(draft, masked, numbered_marks(masked))
        ):
            raise Unreadable(f"the draft {fault}; copy each mark such as [masked-1] exactly as it stands")
        responses = self._responses.certain_in(answers.splitlines(), allowed) if self._responses else []
        return Reply(draft=draft, responses=responses)


def _trimmed(text: str) -> str:
    """An indented first line keeps its indent, which makes it code in Markdown."""
    blank = text[: len(text) - len(text.lstrip())]
    indent = blank.rpartition("\n")[2]
    return ((indent if indent.startswith(("    ", "\t")) else "") + text.lstrip()).rstrip()


def _unwrapped(text: str) -> str:
    text = _trimmed(text)
    if not (wrapper := _WRAPPER.match(text)):
        return text
    inside, _, last = text[wrapper.end() :].rpartition("\n")
    if last.strip() != wrapper[1]:
        return text
    # A bare fence that closes no inner block ends the first one: it did not wrap the whole.
    nested = False
    for line in map(str.strip, inside.split("\n")):
        if line.startswith(wrapper[1]):
            if nested and line != wrapper[1]:
                return text
            nested = not nested
    return text if nested else _trimmed(inside)

"""Takes a model's private thinking out of its reply, whole or as it streams."""

import re
from dataclasses import dataclass

from moot.judging.reading.objects import MAX_OBJECTS, START, Broken, object_at


@dataclass(frozen=True)
class Marks:
    """How one family of models sets its thinking apart. Case does not matter."""

    opener: str
    closer: str
    stray_closer: str | None = None
    """Ends a block in which the right closer never comes."""


MARKS = (
    Marks("<think>", "</think>", stray_closer="</thinking>"),
    Marks("<thinking>", "</thinking>", stray_closer="</think>"),
)

_BY_OPENER = {marks.opener: marks for marks in MARKS}
_BY_CLOSER = {marks.closer: marks for marks in MARKS}
# ASCII, so that whatever matches is in the tables once it is in lower case.
_OPENERS = f"(?ai:{'|'.join(map(re.escape, _BY_OPENER))})"
_CLOSERS = f"(?ai:{'|'.join(map(re.escape, _BY_CLOSER))})"
_LONGEST_MARK = max(map(len, [*_BY_OPENER, *_BY_CLOSER]))

_MAX_BROKEN_OBJECTS = 5
_OPENER = re.compile(_OPENERS)
_ANY_MARK = re.compile(f"{_OPENERS}|{_CLOSERS}")
_LANDMARK = re.compile(
    r"(?P<fence>^[ \t]{0,8}(?:`{3,}+|~{3,}+))|(?P<code>`[^`\n]{1,200}+`)"
    rf"|(?P<object>{START})|(?P<opener>{_OPENERS})|(?P<closer>{_CLOSERS})",
    re.I | re.M,
)
_BLANKS = re.compile(r"[\s\ufeff]*+")
_SENTENCE_BREAK = re.compile(r"[\n.!?}。][ \t]*\Z")
_SENTENCE_GOES_ON = re.compile(r""" [a-z(]|[,.;:)"'”]""")
_REPLY_BEGINS = re.compile(r"\s*+(?:\{|```)")


def without_thinking(text: str) -> str:
    """A block that is never closed leaves nothing. A tag in JSON, in code or in mid-sentence is only text.

    Some chat templates write the opening tag themselves, so a lone closing tag ends a block too.
    """
    if not _ANY_MARK.search(text):
        return text
    text = text.lstrip("\ufeff")
    ends = _BlockEnds(text)
    kept: list[str] = []
    kept_from = at = objects = broken = 0
    mentioned = False
    fresh = _past_blanks(text, 0)  # The start of the reply, or of what follows the last block.
    while mark := _LANDMARK.search(text, at):
        at = mark.end()
        if mark["fence"]:
            at = _fence_end(text, mark)
        elif mark["object"] and objects < MAX_OBJECTS and broken < _MAX_BROKEN_OBJECTS:
            objects += 1
            try:
                at = object_at(text, mark.start()).end
            except Broken:
                broken += 1
        elif mark["opener"] and (mark.start() == fresh or _opens(text, mark)):
            if not (closer := ends.after(mark)):
                return ""
            kept.append(text[kept_from : mark.start()])
            kept_from = at = closer.end()
            fresh = _past_blanks(text, at)
        elif mark["opener"]:
            mentioned = True
        elif mark["closer"]:
            if _REPLY_BEGINS.match(text, at) or (not mentioned and _closes(text, mark)):
                kept, kept_from, fresh = [], at, _past_blanks(text, at)
            mentioned = False
    return "".join([*kept, text[kept_from:]]).strip() if kept_from else text


class StreamFilter:
    """Says what of a reply may be shown while it arrives: all but the thinking that opens it.

    Any other mark may be a quotation, which only `without_thinking` can tell, from the whole reply.
    """

    def __init__(self) -> None:
        self.saw_mark = False
        self._answering = False
        self._inside: Marks | None = None
        self._held = ""
        """What may be the first half of a mark."""

    def feed(self, piece: str) -> str:
        if self._answering:
            return piece
        text, at = self._held + piece, 0
        while True:
            if self._inside:
                if not (closer := _literal(self._inside.closer).search(text, at)):
                    self._held = text[max(at, len(text) - _LONGEST_MARK) :]
                    return ""
                at = closer.end()
            self._inside, at = None, _past_blanks(text, at)
            if not (opener := _OPENER.match(text, at)):
                break
            self.saw_mark, self._inside, at = True, _BY_OPENER[opener[0].lower()], opener.end()
        self._held = text[at:]
        self._answering = not any(mark.startswith(self._held.lower()) for mark in _BY_OPENER)
        return self._held if self._answering else ""


class _BlockEnds:
    """Finds the closer of a block. One that is absent is looked for once, which keeps the time linear."""

    def __init__(self, text: str) -> None:
        self._text = text
        self._absent: set[str] = set()

    def after(self, opener: re.Match[str]) -> re.Match[str] | None:
        marks = _BY_OPENER[opener[0].lower()]
        for closer in (marks.closer, marks.stray_closer):
            if closer and closer not in self._absent:
                if found := _literal(closer).search(self._text, opener.end()):
                    return found
                self._absent.add(closer)
        return None


def _literal(mark: str) -> re.Pattern[str]:
    return re.compile(re.escape(mark), re.I | re.A)


def _past_blanks(text: str, at: int) -> int:
    blanks = _BLANKS.match(text, at)
    return blanks.end() if blanks else at


def _opens(text: str, tag: re.Match[str]) -> bool:
    before = text[max(tag.start() - 12, 0) : tag.start()]
    return bool(_SENTENCE_BREAK.search(before)) and not _SENTENCE_GOES_ON.match(text, tag.end())


def _closes(text: str, tag: re.Match[str]) -> bool:
    before = text[max(tag.start() - 12, 0) : tag.start()]
    starts = _SENTENCE_BREAK.search(before) or not before.endswith(" ")
    return bool(starts) and not _SENTENCE_GOES_ON.match(text, tag.end())


def _fence_end(text: str, fence: re.Match[str]) -> int:
    """Where the block ends; for one that is left open, where its opening mark does."""
    mark = fence[0].strip()[:3]
    end = text.find(mark, fence.end())
    return fence.end() if end < 0 else end + len(mark)

"""Takes a model's private thinking out of its reply."""

import re

from moot.judging.reading.objects import MAX_OBJECTS, START, Broken, object_at

_MAX_BROKEN_OBJECTS = 5
_ANY_TAG = re.compile(r"</?think(?:ing)?>", re.I)
_CLOSER = re.compile(r"</think(?:ing)?>", re.I)
_LANDMARK = re.compile(
    r"(?P<fence>^[ \t]{0,8}(?:`{3,}+|~{3,}+))|(?P<code>`[^`\n]{1,200}+`)"
    rf"|(?P<object>{START})|(?P<opener><think(?:ing)?>)|(?P<closer></think(?:ing)?>)",
    re.I | re.M,
)
_SENTENCE_BREAK = re.compile(r"[\n.!?}。][ \t]*\Z")
_SENTENCE_GOES_ON = re.compile(r""" [a-z(]|[,.;:)"'”]""")
_REPLY_BEGINS = re.compile(r"\s*+(?:\{|```)")


def without_thinking(text: str) -> str:
    """A block that is never closed leaves nothing. A tag in JSON, in code or in mid-sentence is only text.

    Some chat templates write the opening tag themselves, so a lone closing tag ends a block too.
    """
    if not _ANY_TAG.search(text):
        return text
    text = text.lstrip("\ufeff")
    kept: list[str] = []
    kept_from = at = objects = broken = 0
    mentioned = False
    first = len(text) - len(text.lstrip())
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
        elif mark["opener"] and (mark.start() == first or _opens(text, mark)):
            if not (closer := _CLOSER.search(text, at)):
                return ""
            kept.append(text[kept_from : mark.start()])
            kept_from = at = closer.end()
        elif mark["opener"]:
            mentioned = True
        elif mark["closer"]:
            if _REPLY_BEGINS.match(text, at) or (not mentioned and _closes(text, mark)):
                kept, kept_from = [], at
            mentioned = False
    return "".join([*kept, text[kept_from:]]).strip() if kept_from else text


def _opens(text: str, tag: re.Match[str]) -> bool:
    before = text[max(tag.start() - 12, 0) : tag.start()]
    starts = _SENTENCE_BREAK.search(before) or _CLOSER.search(before)
    return bool(starts) and not _SENTENCE_GOES_ON.match(text, tag.end())


def _closes(text: str, tag: re.Match[str]) -> bool:
    before = text[max(tag.start() - 12, 0) : tag.start()]
    starts = _SENTENCE_BREAK.search(before) or not before.endswith(" ")
    return bool(starts) and not _SENTENCE_GOES_ON.match(text, tag.end())


def _fence_end(text: str, fence: re.Match[str]) -> int:
    """Where the block ends; for one that is left open, where its opening mark does."""
    mark = fence[0].strip()[:3]
    end = text.find(mark, fence.end())
    return fence.end() if end < 0 else end + len(mark)

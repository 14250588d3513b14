"""Reads a reply that ignores JSON: `[HIGH] ...` lines, `Position: ...`, a closing verdict."""

import re
from collections.abc import Iterator, Mapping

from moot.judging.reading.values import Unreadable, meaning, plain

_FENCE = re.compile(r"\s*+(`{3,}+|~{3,}+)(?!.*`)")
_BULLET = r"[\s#*_•+-]*+(?:\d{1,3}[.)])?[\s*_]*+"
_LEVEL = "high|medium|low|critical|blocker|major|minor"
_TAGGED = re.compile(rf"{_BULLET}(?:[\[(]({_LEVEL})[\])]|({_LEVEL})[*_]*+:)[\s*_:–—-]*+(.*)", re.I)
# After a label or at the end of the line, but not as in "No [HIGH] issues remain".
_TAG_INSIDE = re.compile(rf"(?:(?<=[:|*–—-] )|(?=\[\w++\][*.]*+\Z))\[({_LEVEL})\]", re.I)
_NO_ISSUE = ("", "none", "none found", "n/a", "no issues")
_POSITION = re.compile(rf"{_BULLET}(?:final |my )?(?:position|answer)[*_]*+ ?:[\s*_]*+(.+)", re.I)
_VERDICT = re.compile(rf"{_BULLET}(?:final |overall |my )?verdict[*_]*+ ?[:–—-](.+)", re.I)
_RESPONSE = re.compile(rf"{_BULLET}\[?(\w{{1,20}})[\]*_]*+\s*+[:.)–—-]?[\s*_]*+(\w++)[*_]*+(.*)")
_REASON = re.compile(r"\s*+(?:[-–—:,;.]++\s*+|\Z|(?=\())")


class Prose:
    """The part of a reply that is not JSON. `verdicts` are the words that may close it."""

    def __init__(self, text: str, verdicts: Mapping[str, str]) -> None:
        self.text, self.lines, self.verdicts = text, own_lines(text), verdicts


def own_lines(text: str) -> list[str]:
    """The lines outside fences and block quotes. A fence round the whole reply does not count."""
    lines = text.strip().splitlines()
    fences = [number for number, line in enumerate(lines) if _FENCE.match(line)]
    if fences == [0, len(lines) - 1]:
        lines = lines[1:-1]
    own, fence = [], ""
    for line in lines:
        if mark := _FENCE.match(line):
            fence = "" if fence and mark[1].startswith(fence) else fence or mark[1]
        elif not fence and not line.lstrip().startswith(">"):
            own.append(line.strip())
    return own


def tagged(line: str) -> tuple[str, str] | None:
    """The severity and the text of a line such as `[HIGH] No source is given`."""
    if match := _TAGGED.match(line):
        return match[1] or match[2], match[3]
    if match := _TAG_INSIDE.search(line):
        return match[1], f"{line[: match.start()]}{line[match.end() :]}".strip(" -*")
    return None


def tagged_objections(lines: list[str], verdicts: Mapping[str, str]) -> list[object]:
    """Each tagged line, with the lines that continue it."""
    found: list[tuple[str, list[str]]] = []
    continues = False
    for line in lines:
        if tag := tagged(line):
            found.append((tag[0], [tag[1]]))
            continues = True
        elif not line:
            continues = continues and not found[-1][1][-1]
        elif _VERDICT.match(line) or meaning(line.lstrip("# "), verdicts):
            continues = False
        elif continues:
            found[-1][1].append(line)
    texts = [(severity, " ".join(parts).strip()) for severity, parts in found]
    return [{"severity": level, "text": text} for level, text in texts if plain(text) not in _NO_ISSUE]


def stated_position(lines: list[str]) -> str | None:
    stated = {plain(match[1]): match[1].rstrip("*_ ") for line in lines if (match := _POSITION.match(line))}
    if len(stated) > 1:
        raise Unreadable("the reply states more than one position")
    return next(iter(stated.values()), None)


def closing_verdict(lines: list[str], verdicts: Mapping[str, str]) -> str | None:
    """The last sentence, if it is a verdict and nothing more; else the one line labelled as the verdict."""
    last = next((line for line in reversed(lines) if line.strip("-=*_")), "")
    sentence = re.split(r"(?<=[^.][.!]) +", last)[-1].lstrip("# ")
    if not sentence.endswith(('"', "”", "'")) and (verdict := meaning(sentence, verdicts)):
        return verdict
    labelled = {meaning(match[1], verdicts) for line in [*lines, sentence] if (match := _VERDICT.match(line))}
    return labelled.pop() if len(labelled) == 1 else None


def response_lines(lines: list[str]) -> Iterator[dict[str, object]]:
    """Lines such as `O1: fixed - why`. The decision must stand alone: "fixed in part" is not one."""
    for line in lines:
        if (match := _RESPONSE.match(line)) and (reason := _REASON.match(match[3])):
            yield {"id": match[1], "decision": match[2], "text": match[3][reason.end() :]}

"""The text of a reply outside its JSON, and the labelled lines in it: `Position: ...`, `Verdict: ...`."""

import re

from moot.judging.reading.values import Unreadable, plain

FENCE = re.compile(r"[ \t]*+(`{3,}+|~{3,}+)(?!.*`)")
BULLET = r"[\s#*_•+-]*+(?:\d{1,3}[.)])?[\s*_]*+"
_POSITION = re.compile(rf"{BULLET}(?:final |my )?(?:position|answer)[*_]*+ ?:[\s*_]*+(.+)", re.I)
_VERDICT = re.compile(
    rf"{BULLET}(?:final |overall |my |the )?verdict[*_]*+(?: ?[:–—-]| is\b|\Z)[\s*_:]*+(.*)", re.I
)


class Prose:
    """`lines` are the seat's own: those outside fences and block quotes. `quoted` are the rest."""

    def __init__(self, text: str) -> None:
        self.text = text
        self.lines: list[str] = []
        self.quoted: list[str] = []
        lines = text.strip().splitlines()
        # A fence round the whole reply does not count.
        if [number for number, line in enumerate(lines) if FENCE.match(line)] == [0, len(lines) - 1]:
            lines = lines[1:-1]
        fence = ""
        for line in lines:
            if mark := FENCE.match(line):
                fence = "" if fence and mark[1].startswith(fence) else fence or mark[1]
            elif fence or line.lstrip().startswith(">"):
                self.quoted.append(line)
            else:
                self.lines.append(line.rstrip())


def stated_position(lines: list[str]) -> str | None:
    stated = {plain(match[1]): match[1].rstrip("*_ ") for line in lines if (match := _POSITION.match(line))}
    if len(stated) > 1:
        raise Unreadable("the reply states more than one position")
    return next(iter(stated.values()), None)


def is_verdict_label(line: str) -> bool:
    return bool(_VERDICT.match(line))


def labelled_verdicts(lines: list[str]) -> list[str]:
    """What follows each "Verdict:", on its line or else on the next."""
    filled = [line for line in lines if line.strip()]
    labels = [(number, match[1]) for number, line in enumerate(filled) if (match := _VERDICT.match(line))]
    said = (value or "".join(filled[number + 1 : number + 2]) for number, value in labels)
    return [value for value in said if value and not is_verdict_label(value)]

"""Objections written as prose: `[HIGH] ...`, `Minor: ...`, or a list under a heading that is a severity."""

import re
from dataclasses import dataclass, field

from moot.judging.reading.complaints import Complaint, complaint_in, has_a_but, says_all_clear
from moot.judging.reading.prose import BULLET
from moot.judging.reading.severities import TAG
from moot.judging.reading.wording import bare
from moot.records.severity import Severity, at_least

_BULLET = re.compile(BULLET)
_ITEM = re.compile(r"\s*+(?:[-*•+]\s|\(?\d{1,3}[.)]\s|\|)")
_TITLED = re.compile(r"\s*+#|.*\*\*\Z")
_LABEL = re.compile(r"\W{0,6}?[\[(]([^\[\]()]{1,40})[\])]|([^:]{1,60}?)(?::(?!\S*/)|\s[-–]\s|—|\*\*\s|\Z)")
_SHOUTED = re.compile(r"(HIGH|MEDIUM|LOW|CRITICAL|BLOCKER|MAJOR|MINOR|P[0-3]) (?!AND |OR |and |or )")
_LOG_LINE = re.compile(rf"{BULLET}(?:error|warning)[*_]*+:", re.I)
_PLACE = re.compile(r"\s*+\([^()]{1,60}\)[*_]*+\Z")
# After a label or at the end of the line, but not as in "No [HIGH] issues remain".
_INSIDE = re.compile(
    r"(?:(?<=[:|*–—-] )|(?=\[[\w ]{1,20}+\][*.]*+\Z))\[([\w ]{1,20}+)\]"
    r"|\(?\b(?:severity|priority)[*_]*+ ?[:=][ *_]*+(\w{1,20}+)[*_]*+(?:\)|\.?\Z)",
    re.I,
)
_DETAIL = re.compile(
    r"(?:suggested )?fix|remedy|quote|file|line|location|where|why|impact|example|evidence|reason|details?"
)
_NOTHING = re.compile(
    r"(?:(?:i )?(?:found|have|see) |there (?:is|are) )?"
    r"(?:none|nothing|n/a|null|nil|0|no(?: \w+)? (?:issue|objection|problem|fault|finding|concern|bug)s?)"
    r"(?: (?:were )?(?:found|identified|noted|remains?|raised|to report))?|"
)
_LEAD_IN = re.compile(r"(?:here (?:is|are)|here's|below|sure|i (?:have )?(?:reviewed|read|found|checked))\b")


def says_nothing(text: str) -> bool:
    """As in "None." or "No issues found"."""
    return len(text) < 60 and bool(_NOTHING.fullmatch(bare(text)))


def tagged(line: str) -> tuple[Severity, str] | None:
    """The severity and the text of a line such as `[HIGH] No source is given`."""
    said = _BULLET.sub("", line, count=1) if line[:1] not in "[(" else line
    if label := _LABEL.match(said):
        name, rest = label[1] or label[2], said[label.end() :].lstrip(" \t*_:–—-").rstrip("* ")
        rest = rest.replace("** ", " ", rest.count("**") % 2)  # The end of a bold title.
        if severity := TAG.exactly(name):
            return severity, rest
        if (place := _PLACE.search(name)) and (severity := TAG.exactly(name[: place.start()])):
            return severity, f"{rest} {place[0].strip(' *_')}" if rest else ""
    if (shouted := _SHOUTED.match(said)) and (severity := TAG.exactly(shouted[1])):
        return severity, said[shouted.end() :]
    for match in _INSIDE.finditer(said):
        if severity := TAG.exactly(match[1] or match[2]):
            return severity, f"{said[: match.start()]}{said[match.end() :]}".strip(" -*")
    return None


@dataclass
class _Point:
    severity: Severity
    lines: list[str]
    indent: int
    titled: bool
    """Its first line is a heading, so the paragraphs below belong to it."""


@dataclass
class Listing:
    """Every line of some prose, as part of an objection or as left over."""

    points: list[_Point] = field(default_factory=list)
    untagged: list[str] = field(default_factory=list)
    """List items and labelled lines with no certain severity."""
    loose: list[str] = field(default_factory=list)
    """Other sentences."""

    @property
    def entries(self) -> list[dict[str, object]]:
        texts = [(point.severity, " ".join(point.lines).strip()) for point in self.points]
        return [{"severity": severity, "text": text} for severity, text in texts if not says_nothing(text)]


def listing_of(lines: list[str], *, beside_json: bool = False) -> Listing:
    """Beside JSON, a line that begins "Error:" may be a program's output, so it has no certain severity."""
    listing = Listing()
    heading: Severity | None = None
    point: _Point | None = None
    after_blank = False
    for line in lines:
        if not (text := line.strip()).strip("-=*_|: "):
            after_blank = True
            continue
        indent, is_item = len(line) - len(line.lstrip()), bool(_ITEM.match(line))
        if (tag := tagged(text)) and not (beside_json and _LOG_LINE.match(text)):
            point = _Point(tag[0], [tag[1]], indent, titled=bool(_TITLED.match(text)))
            listing.points.append(point)
            heading = None if tag[1] or is_item else tag[0]
            if not tag[1] and _INSIDE.search(text) and not text.startswith("["):
                # A line "Severity: high" may belong to the text above it or to that below.
                listing.untagged.append(text)
        elif heading and is_item and not (point and any(point.lines) and indent > point.indent):
            point = _Point(heading, [_BULLET.sub("", text, count=1)], indent, titled=False)
            listing.points.append(point)
        elif point and _continues(point, text, indent, after_blank):
            point.lines.append(text)
        else:
            (listing.untagged if is_item or _label_of(text) else listing.loose).append(text)
            point = heading = None
        after_blank = False
    return listing


def is_harmless(line: str) -> bool:
    """A heading, a lead-in or praise: a line that may be left out of a list of objections."""
    if has_a_but(line):
        return False
    said = bare(line)
    is_heading = len(said.split()) <= 3 and (line.startswith("#") or line.rstrip("*").endswith(":"))
    if _LEAD_IN.match(said) and (line.endswith(":") or len(said.split()) <= 6):
        return True
    return (is_heading or says_all_clear(line) or says_nothing(line)) and not complaint_in(line).complaint


def _label_of(text: str) -> str | None:
    """As in `[URGENT!?] ...` or `Important: ...`, where the label may be meant as a severity."""
    label = _LABEL.match(said := _BULLET.sub("", text, count=1))
    if not label or not said[label.end() :].strip("*_ "):
        return None
    name = bare(label[1] or label[2])
    return name if label[1] or (len(name.split()) <= 2 and name not in ("summary", "overall")) else None


def _continues(point: _Point, text: str, indent: int, after_blank: bool) -> bool:
    label = _label_of(text)
    if label and _DETAIL.fullmatch(label):
        return True
    if text.startswith("#") or (label and text.lstrip("-*•+ ").startswith("[")):
        return False
    if indent > point.indent or not any(point.lines):
        return True
    if label or _ITEM.match(text) or (after_blank and not (point.titled and len(point.lines) == 1)):
        return False
    # A fault on the next line may be another, and graver.
    return (
        at_least(point.severity, "high")
        or point.titled
        or text[0].islower()
        or complaint_in(text).complaint == Complaint.NONE
    )

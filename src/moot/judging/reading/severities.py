"""The usual names of the three severities. One that scales place differently, such as "sev2", is left out."""

import json
import re
from collections.abc import Collection

from moot.judging.reading.values import Unreadable
from moot.judging.reading.wording import Wording
from moot.records.severity import Severity

_NAMES: dict[Severity, str] = {
    "high": "high, very high, extremely high, highest, critical, crit, blocker, blocking, major, severe, "
    "serious, grave, fatal, urgent, catastrophic, showstopper, must fix, error, p0, p1, sev0, sev1, s0, s1, "
    "高, 严重",
    "medium": "medium, med, mid, moderate, warning, warn, should fix, p2, 中",
    "low": "low, very low, lowest, minor, very minor, nit, nitpick, trivial, negligible, cosmetic, style, "
    "info, informational, suggestion, optional, nice to have, p3, p4, p5, sev4, sev5, s4, 低",
}
_GRAVER = re.compile(r"\b(?:high(?:er)?|medium|critical|(?<!a )blocker|major|severe|p[01])\b", re.I)
_TOPICS = ("style", "info", "informational", "optional")


def _wording(nouns: str, without: Collection[str] = ()) -> Wording[Severity]:
    names = {
        severity: ", ".join(name for name in listed.split(", ") if name not in without)
        for severity, listed in _NAMES.items()
    }
    filler = re.compile(rf"\A(?:{nouns}) | (?:{nouns})\Z")
    return Wording(names, lenient=("medium", "low"), filler=filler, suspect=_GRAVER)


SEVERITY = _wording("severity|priority|sev|risk|impact|level|issue")
"""As the value of a key."""
TAG = _wording(
    "(?:(?:severity|priority) )?(?:issue|objection|finding|problem|bug)s?|severity|priority", _TOPICS
)
"""As a label in prose, where "High level:", "Low risk:" and "Style:" are no objections."""


def severity_of(value: object, whose: str) -> Severity:
    if severity := SEVERITY.of(value):
        return severity
    given = json.dumps(value[:40], ensure_ascii=False) if isinstance(value, str) else "something else"
    fault = 'has no "severity"' if value in (None, "") else f'has {given} as its "severity"'
    raise Unreadable(f'{whose} {fault}; give exactly one of "high", "medium" or "low"')

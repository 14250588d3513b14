"""Refuses a reading that would leave out an objection which the reply makes somewhere else.

`holds_back` says that the reading already keeps the work from passing. Then only what is plainly a further
objection is a ground for asking again; otherwise anything is that may be one.
"""

import re
from itertools import pairwise

from moot.judging.reading.complaints import Complaint, admission_in, complaint_in
from moot.judging.reading.layout import Layout
from moot.judging.reading.objects import START
from moot.judging.reading.parts import Allowed
from moot.judging.reading.prose import Prose, labelled_verdicts
from moot.judging.reading.severities import SEVERITY
from moot.judging.reading.tagged import Listing, is_harmless, listing_of
from moot.judging.reading.values import Fields, Unreadable, text_of
from moot.judging.reading.wording import Wording
from moot.records.reply import Reply
from moot.records.severity import Severity, at_least

_CURE = 'reply with one JSON object and nothing else, with every fault in "objections" and its severity'

_LISTED = re.compile(
    r"""\b(?:objections|issues|findings)["'”]?\s*+:\s*+\[\s*+(?:\{\s*+["'“\w]|["'“](?!none|no |n/a))""", re.I
)
_WEIGHED = re.compile(r"""["'“]severity["'”]\s*+:\s*+["'“]?([\w -]{1,20}+)""", re.I)
_LOOSE_MEMBER = re.compile(r'^[^`\n]*?"(?:text|quote)"\s*+:', re.M)
_LOG_LEVELS = ("error", "warning", "warn", "info")
_UNCLEAR_TAG = re.compile(
    r"[\W\d]{0,8}?(?:\[[^\[\]]{2,20}\](?![(\[])|(?:sev ?\d|bug|issue|problem|error|warning)\W{0,3}:)", re.I
)
_LIST_HEADING = re.compile(r"(?:issues|problems|bugs|concerns|faults|blockers)(?: found)?", re.I)
_WORD = re.compile(r"\w{3,}")

_RULING_KEYS = ("verdict", "decision", "recommendation", "status", "result", "outcome", "overall", "action")
_WEIGHT_KEYS = ("severity", "maxseverity", "overallseverity", "risk", "risklevel", "overallrisk")
_YES_KEY = re.compile(
    r"(?:is|can|should)?(?:approved?|pass(?:ed|es)?|ok|lgtm|merge(?:able)?|(?:safe|ready|ok)(?:tomerge)?|correct)"
)
_NO_KEY = re.compile(
    r"(?:is|should)?(?:block(?:ed|ing|merge)?|reject(?:ed)?|needs\w+|(?:request|require)s?changes)"
)
_RULING = Wording(
    {
        True: "pass, passed, passes, approve, approved, accept, accepted, lgtm, ok, okay, good, fine, clean, "
        "correct, safe, merge, ship, ship it, success, yes, true, patch is correct",
        False: "revise, fail, failed, fails, reject, rejected, block, blocked, deny, denied, no, false, "
        "unsafe, incorrect, request changes, changes requested, needs changes, needs work, needs revision, "
        "not approved, patch is incorrect",
    },
    lenient=[True],
)


def raises_an_objection(said: str, allowed: Allowed) -> bool:
    """Whether a reply that could not be read raises a new objection."""
    if _holds_json_objections(said) or _entries_in_prose(said):
        return True
    # Where earlier objections are open, a complaint may be about one of those.
    return not allowed.ids and complaint_in("\n".join(Prose(said).lines)).complaint >= Complaint.FAULT


def names_a_high(said: str) -> bool:
    """Whether a reply that could not be read plainly calls some objection high."""
    return "high" in [*_json_severities(said), *(entry["severity"] for entry in _entries_in_prose(said))]


def check_restated(listing: Listing, reply: Reply) -> None:
    """Prose may go over the objections that the JSON lists, but may add none."""
    listed = [
        (each.severity, _words(f"{each.text} {each.title} {each.quote} {each.against} {each.fix}"))
        for each in reply.objections
    ]
    for entry in listing.entries:
        severity, words = SEVERITY.of(entry["severity"]), _words(text_of(entry["text"]))
        if not any(
            severity and at_least(level, severity) and 2 * len(words & known) >= len(words)
            for level, known in listed
        ):
            raise _unlisted(text_of(entry["text"]), plainly=True)


def check_beside_json(layout: Layout, listing: Listing, reply: Reply, holds_back: bool) -> None:
    if _holds_json_objections(layout.around.text):
        raise Unreadable(f"there are objections outside the JSON object; {_CURE}", raised_one=True)
    if holds_back:
        return
    has_loose_quote = any(fields.has("quote") for fields in layout.answers)
    if has_loose_quote or _LOOSE_MEMBER.search("\n".join(layout.around.lines)):
        raise Unreadable(f'a part of an objection stands outside "objections"; {_CURE}')
    remarks = [
        text_of(value)
        for fields in layout.answers
        for key, value in fields.values.items()
        if key not in ("objections", "responses")
    ]
    for line in [*listing.untagged, *listing.loose]:
        if _UNCLEAR_TAG.match(line) and not is_harmless(line):
            raise _unlisted(line, plainly=False)
    if not reply.objections and (listed := _under_a_list_heading(layout.around.lines)):
        raise _unlisted(listed, plainly=False)
    for other in (layout.around.quoted, *map(str.splitlines, remarks)):
        grave = [entry for entry in listing_of(other).entries if entry["severity"] == "high"]
        if grave and any(line.lstrip("> -*").startswith(("[", "High", "Critical")) for line in other):
            raise _unlisted(text_of(grave[0]["text"]), plainly=other is not layout.around.quoted)
    verdicts = labelled_verdicts(layout.around.lines)
    _check_complaints([*listing.untagged, *listing.loose, *verdicts, *remarks], reply)
    if not reply.objections and not any(response.stands for response in reply.responses):
        for fields in layout.answers:
            _check_rulings(fields)
        for line in [*verdicts, *(line for line in listing.loose if line.isupper())]:
            if _RULING.of(line) is False:
                raise _unlisted(line, plainly=True)
    if layout.may_be_quoted and not reply.objections:
        raise Unreadable(f"the JSON object may be a quotation rather than your answer; {_CURE}")


def check_no_veto(around: Prose) -> None:
    """For an approving verdict in a step that lists no objections."""
    complaint, words = complaint_in("\n".join(around.lines))
    if complaint == Complaint.VETO:
        raise Unreadable(
            f"it says {_shown(words)}, but its verdict approves; reply with one JSON object alone"
        )


def check_prose(said: Prose, listing: Listing, reply: Reply, holds_back: bool) -> None:
    """In a reply with no JSON, each line must be part of an objection, or be unable to hold one."""
    if _holds_json_objections(said.text) or (
        reply.objections and _LOOSE_MEMBER.search("\n".join(said.lines))
    ):
        raise Unreadable(f"its JSON is not in the form asked for; {_CURE}", raised_one=True)
    doubtful = [line for line in listing.untagged if not is_harmless(line)]
    if reply.objections:
        doubtful += [
            line
            for line in listing.loose
            if not is_harmless(line)
            and (not holds_back or complaint_in(line).complaint in (Complaint.POSSIBLE, Complaint.FAULT))
        ]
    if not holds_back:
        doubtful += [text_of(entry["text"]) for entry in listing_of(said.quoted).entries]
    if doubtful:
        raise Unreadable(f"the line {_shown(doubtful[0])} has no certain severity; {_CURE}")
    if not holds_back:
        _check_complaints([*listing.loose, *labelled_verdicts(said.lines)], reply)


def _under_a_list_heading(lines: list[str]) -> str | None:
    """The first line below a heading such as "Issues:", unless it says that there are none."""
    pairs = pairwise(filter(str.strip, lines))
    below = (line for heading, line in pairs if _LIST_HEADING.fullmatch(heading.strip("#*_: ")))
    return next((line for line in below if not is_harmless(line.strip())), None)


def _check_complaints(texts: list[str], reply: Reply) -> None:
    """Talk of faults is expected beside an objection. A veto is not, unless the objection is high."""
    if admission := admission_in("\n".join(texts)):
        raise Unreadable(f"it says {_shown(admission)}; the material is above, so read all of it and answer")
    complaint, words = complaint_in("\n".join(texts))
    explained = reply.objections or any(response.stands for response in reply.responses)
    if complaint == Complaint.VETO and reply.objections:
        raise Unreadable(f"it says {_shown(words)}, but no objection is high; {_CURE}", raised_one=True)
    if complaint and not explained:
        raise _unlisted(words, plainly=complaint >= Complaint.FAULT)


def _check_rulings(fields: Fields) -> None:
    """Keys that were not asked for, such as "approved": false."""
    for key, value in fields.values.items():
        ruling = value if isinstance(value, bool) else _RULING.of(value)
        approves = key in _RULING_KEYS or _YES_KEY.fullmatch(key)
        against = (approves and ruling is False) or (_NO_KEY.fullmatch(key) and ruling is True)
        against = against or (key in _WEIGHT_KEYS and SEVERITY.of(value) == "high")
        if against or (key == "verdict" and value and ruling is None and not is_harmless(text_of(value))):
            raise _unlisted(f"{key}: {text_of(value)}", plainly=bool(against))


def _entries_in_prose(said: str) -> list[dict[str, object]]:
    return listing_of(Prose(said).lines, beside_json=bool(re.search(START, said))).entries


def _json_severities(text: str) -> list[Severity | None]:
    return [SEVERITY.exactly(word) for word in _WEIGHED.findall(text) if word.lower() not in _LOG_LEVELS]


def _holds_json_objections(text: str) -> bool:
    return bool(_LISTED.search(text)) or any(_json_severities(text))


def _unlisted(words: str, *, plainly: bool) -> Unreadable:
    return Unreadable(f"it says {_shown(words)}, but lists no such objection; {_CURE}", raised_one=plainly)


def _shown(text: str) -> str:
    line = " ".join(text[:200].split())
    return f'"{line}"' if len(line) <= 60 else f'"{line[:59]}…"'


def _words(text: str) -> set[str]:
    return set(_WORD.findall(text.casefold()))

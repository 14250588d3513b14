"""Whether free text objects to the work. It is only ever a ground for asking again, never for a reading.

The patterns are English. Every gap in them is bounded, which keeps the time linear.
"""

import re
from collections.abc import Iterator
from enum import IntEnum
from typing import NamedTuple


class Complaint(IntEnum):
    NONE = 0
    POSSIBLE = 1
    """It uses the words of a fault, perhaps only to describe the work."""
    FAULT = 2
    """It says that there is a fault."""
    VETO = 3
    """It says that the work must not go through."""


class Found(NamedTuple):
    complaint: Complaint
    words: str = ""


_GO = r"merged?|ship(?:ped)?|land(?:ed)?|approved?|released?|deploy(?:ed)?|publish(?:ed)?|pass|go (?:in|out)"
_THE_WORK = r"(?:this|it|that|(?:this|the|these) (?:pr|mr|changes?|patch|diff|commit|branch|code|draft|text))"
# In "must not merge adjacent ranges", merging is what the code does.
_AND_NO_MORE = (
    rf"(?: {_THE_WORK})?(?= ?(?:[^\w\s]|\Z)| (?:until|unless|as|because|since|without|yet|in|before|while|"
    r"like|now|at all|to (?:main|master|prod)|into (?:main|master))\b)"
)
_VETO = re.compile(
    r"\b(?:(?:(?:must|should|can|could|do|does|will|would|may) ?not|never|unable to|refuse to|no way to)"
    rf"(?: (?:yet|be|safely|recommend|in good conscience)){{0,2}} (?:{_GO}|merging|shipping){_AND_NO_MORE}"
    r"|(?:not (?:yet )?(?:ready|safe|fit|ok|okay)|unsafe|unfit) (?:to|for) (?:be )?"
    rf"(?:{_GO}|production|publication|send|use)|not (?:yet )?(?:ready|acceptable|mergeable){_AND_NO_MORE}"
    r"|not (?:a pass|approved|approving|lgtm)|nack|no-go|unmergeable|unacceptable"
    r"|request(?:ing)? changes(?= ?(?:[^\w\s]|\Z)| (?:on|until|because)\b)"
    r"|changes (?:are )?(?:requested|required)"
    r"|needs? (?:(?:more|major|substantial|a) )?(?:work|rework|revision|rewrite|fixing)"
    r"|(?:must|needs? to|has to|have to|should) be (?:fixed|reverted|rejected|blocked|reworked|rewritten)"
    rf"|(?:fix|fixed|address|addressed|resolved?)\b.{{0,60}}? before "
    rf"(?:\w+ ){{0,3}}?(?:{_GO}|merging|shipping)"
    rf"|i (?:would |must |strongly |am )?(?:object|reject|block|veto)(?:ing)?(?: to)?{_AND_NO_MORE}"
    rf"|(?:please )?(?:block|hold|revert) (?:the merge|the release|this (?:pr|change|commit))"
    r"|blocks? (?:the )?(?:merge|release)|(?:is|are) (?:a )?(?:(?:merge|release) )?(?:blocker|showstopper)s?"
    r"|(?:recommend|advise) against)\b"
)
_NO_VETO = re.compile(
    r"\b(?:nothing|none|neither|no (?:\w+ ){0,2}(?:reason|issue|problem|fault|bug|objection|finding)s?"
    r"|not (?:\w+ )?(?:see|find|think|believe)|anything)\b|\b(?:no|not)(?: \w+)? \Z"
)

_FAULTS = (
    r"(?:bug|flaw|defect|fault|regression|vulnerabilit(?:y|ie)|injection|race condition|deadlock|leak"
    r"|security (?:hole|issue|problem|risk)|data loss|data corruption|off-by-one|backdoor|xss|overflow"
    r"|traversal|blocker|mistake)s?"
)
_A_FAULT = rf"{_FAULTS}(?! (?:fix|test|check|report|guard|protection|track))"
_GRAVE = r"(?:critical|serious|severe|major|fatal|grave|blocking|high-severity|high severity)"
_FAULT = re.compile(
    r"\b(?:(?:there (?:is|are)|found|see|spotted|has|have|contains?|introduces?|causes?|allows?|is|open to) "
    rf"(?:[\w-]+ ){{0,3}}?{_A_FAULT}"
    rf"|{_GRAVE} (?:[\w-]+ )?(?:{_FAULTS}|issues?|problems?|concerns?|errors?)"
    r"|(?:found|have|there (?:is|are)) (?:an?|one|two|three|four|five|several|some|many|[1-9]\d?) "
    r"(?:[\w-]+ )?(?:issue|problem|objection|concern)s?"
    r"|(?:is|are) (?:\w+ )?(?:vulnerable|broken|exploitable|injectable|insecure)"
    r"|(?:loses|corrupts|destroys|leaks) (?:[\w']+ ){0,2}(?:data|passwords?|secrets?|credentials|keys?))\b"
)
_POSSIBLE = re.compile(
    rf"\b(?:{_A_FAULT}|crash(?:es)?|breaks|broken|wrong(?:ly)?"
    r"|incorrect(?:ly)?|unsafe|insecure|dangerous|vulnerable|misleading|unsupported|inverted|bypass(?:es|ed)?"
    r"|corrupts?|loses|wipes|destroys|hangs|unescaped|unsanitized|unsanitised|unauthenticated|hard-?coded"
    r"|attackers?|anyone can|any user can|(?:is|are) (?:lost|missing|false)|fails to|will fail|always fails"
    r"|forgets|infinite loop|divi(?:des|sion) by zero|plain ?text|the (?:problem|issue) is|my concern"
    r"|no longer works?|does not work"
    r"|never (?:closed|closes|checked|checks|released|terminates|ends|validated))\b"
)
_NEGATED = re.compile(r"\b(?:no|not|cannot|nothing|none|never|neither|nor|without|free of|zero|non)\b")
# The fault is one that the work mends, or that the seat looked for.
_NOT_CURRENT = re.compile(
    r"\b(?:fix(?:es|ed|ing)|fix for|mend(?:s|ed)|resolve[sd]|address(?:es|ed)|correct(?:s|ed)|prevent\w*"
    r"|avoid\w*|(?:guard|protect)\w* against|eliminate[sd]|closes|handle[sd]|rejects|rule[sd] out"
    r"|(?:removes|replaces) the|old|earlier|previous(?:ly)?|original(?:ly)?|used to|pre-existing"
    r"|(?:check|look|search|scann|test|review)(?:ed|ing))\b"
)
_MENDED = re.compile(
    r"\b(?:is|are|was|were|been) (?:now |all )?(?:fixed|gone|resolved|addressed|corrected|mended|removed"
    r"|prevented|handled|avoided|covered|ruled out)\b"
)
_ALL_CLEAR = re.compile(
    r"\b(?:(?:no|not (?:\w+ ){1,2}?any|not (?:find|see) an?|without|zero) (?:[\w-]+ ){0,3}?"
    r"(?:issue|problem|fault|bug|objection|concern|defect|regression|finding|blocker)s?"
    r"|nothing (?:\w+ ){0,2}?(?:wrong|object|flag|raise|report|fix|concern|stands|blocks)"
    r"|found (?:nothing|none)"
    r"|(?:looks?|seems?|appears?|is|are|reads) (?:all )?"
    r"(?:good|fine|correct|sound|clean|solid|safe|right|well)"
    r"|lgtm|all good|(?<!not )(?:safe|ready|good) to (?:merge|go|ship))\b"
)
_SENTENCE_END = re.compile(r"[.!?;](?=\s|\Z)|\n")
_TURN = re.compile(r"\b(?:but|however|although|though|except|unfortunately|that said|apart from)\b")
_NEW_CLAUSE = re.compile(r", (?:so|which|and (?:it|this|the))\b|: | [-–] |—")
_CODE = re.compile(r"`[^`\n]{1,200}+`")


def complaint_in(text: str) -> Found:
    """The gravest thing that the text says against the work."""
    cleared = says_all_clear(text)
    gravest = Found(Complaint.NONE)
    for clause, after_a_but in _clauses(text):
        if (veto := _VETO.search(clause)) and not _NO_VETO.search(clause, 0, veto.start()):
            return Found(Complaint.VETO, veto[0])
        if fault := _asserted(_FAULT, clause):
            gravest = max(gravest, Found(Complaint.POSSIBLE if cleared else Complaint.FAULT, fault))
        elif (after_a_but or not cleared) and (fault := _asserted(_POSSIBLE, clause)):
            gravest = max(gravest, Found(Complaint.POSSIBLE, fault))
    return gravest


def says_all_clear(text: str) -> bool:
    return bool(_ALL_CLEAR.search(_folded(text)))


def has_a_but(text: str) -> bool:
    return bool(_TURN.search(text.lower()))


def _asserted(pattern: re.Pattern[str], clause: str) -> str | None:
    if not (found := pattern.search(clause)):
        return None
    words = found[0].removeprefix("no longer").removeprefix("never").removeprefix("does not")
    negated = _NEGATED.search(clause, 0, found.start()) or _NEGATED.search(words)
    past = _NOT_CURRENT.search(clause, 0, found.start()) or _MENDED.search(clause, found.end())
    return None if negated or past else found[0]


def _clauses(text: str) -> Iterator[tuple[str, bool]]:
    """Each, and whether it follows a word such as "but"."""
    for sentence in _SENTENCE_END.split(_folded(text)):
        for number, part in enumerate(_TURN.split(sentence)):
            for clause in _NEW_CLAUSE.split(part):
                if clause.strip():
                    yield " ".join(clause.split()), number > 0


def _folded(text: str) -> str:
    text = _CODE.sub("code", text).casefold().replace("’", "'").replace("*", "").replace("_", " ")
    return text.replace("can't", "cannot").replace("won't", "will not").replace("n't", " not")

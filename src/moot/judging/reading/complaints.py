"""Whether free text objects to the work. It is only ever a ground for asking again, never for a reading.

The patterns are English. Every gap in them is bounded, which keeps the time linear. The long ones
are compiled at their first use, so that they add nothing to the time that moot takes to start.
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
_THE_WORK = (
    r"(?:this|it|that|(?:this|the|these) (?:pr|mr|changes?|patch|diff|commit|branch|code|draft|text"
    r"|conclusion))"
)
# In "must not merge adjacent ranges", merging is what the code does.
_AND_NO_MORE = (
    rf"(?: {_THE_WORK})?(?= ?(?:[^\w\s]|\Z)| (?:until|unless|as|because|since|without|yet|in|before|while|"
    r"like|now|at all|to (?:main|master|prod)|into (?:main|master))\b)"
)
_VETO = (
    r"\b(?:(?:(?:must|should|can|could|do|does|will|would|may) ?not|never|unable to|refuse to|no way to)"
    rf"(?: (?:yet|be|safely|recommend|in good conscience)){{0,2}} (?:{_GO}|merging|shipping){_AND_NO_MORE}"
    r"|(?:not (?:yet )?(?:ready|safe|fit|ok|okay)|unsafe|unfit) (?:to|for) (?:be )?"
    rf"(?:{_GO}|production|publication|send|use)|not (?:yet )?(?:ready|acceptable|mergeable){_AND_NO_MORE}"
    r"|not (?:a pass|approved|approving|lgtm)|nack|no-go|unmergeable|unacceptable"
    r"|request(?:ing)? changes(?= ?(?:[^\w\s]|\Z)| (?:on|until|because)\b)"
    r"|changes (?:are )?(?:requested|required)"
    r"|(?:must|has to|have to) be fixed|(?:must|needs to|has to|should) be (?:reverted|reworked)"
    rf"|{_THE_WORK} (?:must|should) be (?:rejected|blocked){_AND_NO_MORE}"
    r"|\A(?:reject|block)(?:ed)?(?: this)?\Z"
    rf"|not (?:think|believe) (?:that )?(?:{_THE_WORK}|we) (?:should|can|is (?:safe|ready) to) "
    rf"(?:be )?(?:{_GO})"
    rf"|{_THE_WORK} is not (?:ok|okay|safe|correct){_AND_NO_MORE}"
    rf"|(?:fix|fixed|address|addressed|resolved?)\b.{{0,60}}? before "
    rf"(?:\w+ ){{0,3}}?(?:{_GO}|merging|shipping)"
    rf"|i (?:would |must |strongly |am )?(?:object|reject|block|veto)(?:ing)?(?: to)?{_AND_NO_MORE}"
    rf"|(?:please )?(?:block|hold|revert) (?:the merge|the release|this (?:pr|change|commit))"
    r"|blocks? (?:the )?(?:merge|release)|(?:is|are) (?:a )?(?:(?:merge|release) )?(?:blocker|showstopper)s?"
    r"|hold off (?:on )?(?:merging|shipping|the merge)|not good to (?:go|merge|ship)"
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
_FAULT = (
    r"\b(?:(?:there (?:is|are)|found|see|spotted|has|have|contains?|introduces?|causes?|allows?|is|open to) "
    rf"(?:[\w-]+ ){{0,3}}?{_A_FAULT}"
    rf"|{_GRAVE} (?:[\w-]+ )?(?:{_FAULTS}|issues?|problems?|concerns?|errors?)"
    r"|(?:found|have|there (?:is|are)) (?:an?|one|two|three|four|five|several|some|many|[1-9]\d?) "
    r"(?:[\w-]+ )?(?:issue|problem|objection|concern)s?"
    rf"|\A(?:{_THE_WORK} )?(?:still )?needs (?:\w+ )?(?:work|rework|revision|rewrite|fixing)"
    r"|(?:should|needs? to) be fixed|(?:will|would) (?:break|take down) production"
    r"|(?:is|are) (?:\w+ )?(?:vulnerable|broken|exploitable|injectable|insecure)"
    r"|(?:loses|corrupts|destroys|leaks) (?:[\w']+ ){0,2}(?:data|passwords?|secrets?|credentials|keys?))\b"
)
_POSSIBLE = (
    rf"\b(?:{_A_FAULT}|crash(?:es)?|breaks(?! out| early)|(?:will|would) break|broken|wrong(?:ly)?"
    r"|incorrect(?:ly)?|unsafe|insecure|dangerous|vulnerable|misleading|unsupported|inverted|bypass(?:es|ed)?"
    r"|corrupts?|loses|wipes|destroys|hangs|unescaped|unsanitized|unsanitised|unauthenticated|hard-?coded"
    r"|attackers?|anyone can|any user can|(?:is|are) (?:lost|missing|false)|fails to|will fail|always fails"
    r"|forgets|infinite loop|divi(?:des|sion) by zero|plain ?text|the (?:problem|issue) is|my concern"
    r"|no longer works?|does not work|anyone (?:logs|gets)|(?:deletes|drops|erases) (?:every|all)"
    r"|never (?:closed|closes|checked|checks|released|terminates|ends|validated))\b"
)
# Not "I cannot see the callers" or "I could not run the tests", which any reviewer may say.
_UNREAD = (
    r"\b(?:(?:cannot|could not|unable to|not able to) (?:review|read|see|access|open|assess) "
    r"(?:this|it|(?:the|any|your) (?:attached )?(?:diff|files?|code|changes?|patch|draft|text|attachment))"
    r"(?: contents?)?(?= ?(?:[^\w\s]|\Z)| (?:as|because|since|without|you)\b)"
    r"|cannot (?:help|assist) with (?:that|this)|only (?:read|reviewed) (?:the first|part|half)"
    r"|no (?:diff|files?|code|draft) (?:was|were) (?:provided|included|attached|given))"
)
_NEGATED = re.compile(r"\b(?:no|not|cannot|nothing|none|never|neither|nor|without|free of|zero|non)\b")
# The fault is one that the work mends, or that the seat looked for.
_NOT_CURRENT = re.compile(
    r"\b(?:fix(?:es|ed|ing)|fix for|mend(?:s|ed)|resolve[sd]|address(?:es|ed)|correct(?:s|ed)|prevent\w*"
    r"|avoid\w*|(?:guard|protect)\w* against|eliminate[sd]|closes|handle[sd]|rejects|rule[sd] out"
    r"|(?:removes|replaces) the|old|earlier|previous(?:ly)?|original(?:ly)?|used to|pre-existing"
    r"|(?:check|look|search|scann|test|review)(?:ed|ing) (?:\w+ ){0,3}for|before (?:this|the)"
    r"|whether|if|when|so that|to stop)\b"
)
_QUESTION = re.compile(r"(?:is|are|does|could|can) (?:there|it|this)\b")
_MENDED = re.compile(
    r"\A was\b|\b(?:is|are|was|were|been) (?:now |all )?(?:fixed|gone|resolved|addressed|corrected|mended"
    r"|removed|prevented|handled|avoided|covered|ruled out)\b"
)
_NO_FAULT = (
    r"\b(?:(?:no|not (?:\w+ ){1,2}?any|not (?:find|see) an?|without|zero) (?:[\w-]+ ){0,3}?"
    r"(?:issue|problem|fault|bug|objection|concern|defect|regression|finding|blocker)s?"
    r"|nothing (?:\w+ ){0,2}?(?:wrong|object|flag|raise|report|fix|concern|stands|blocks)"
    r"|found (?:nothing|none)|lgtm|all good|(?<!not )(?:safe|ready|good) to (?:merge|go|ship))\b"
)
_PRAISE = re.compile(
    r"\b(?:looks?|seems?|appears?|is|are|reads) (?:all )?"
    r"(?:good|fine|correct|sound|clean|clear|complete|accurate|solid|safe|right|well)\b"
)
_SENTENCE_END = re.compile(r"[.!?;](?=\s|\Z)|\n")
_TURN = re.compile(r"\b(?:but|however|although|though|except|unfortunately|that said|apart from)\b")
_NEW_CLAUSE = re.compile(r", (?:so|which|and the)\b| and (?=it |this |found )|: | [-–] |—")
_CODE = re.compile(r"`[^`\n]{1,200}+`")


def complaint_in(text: str) -> Found:
    """The gravest thing that the text says against the work.

    Words of a fault count for less where the text says that it found none, or goes on to praise the work.
    """
    clauses = list(_clauses(text))
    none_found = bool(re.search(_NO_FAULT, _folded(text)))
    last_praise = max((at for at, (clause, _) in enumerate(clauses) if _PRAISE.search(clause)), default=-1)
    gravest = Found(Complaint.NONE)
    for at, (clause, after_a_but) in enumerate(clauses):
        cleared = none_found or at <= last_praise
        if (veto := re.search(_VETO, clause)) and not _NO_VETO.search(clause, 0, veto.start()):
            return Found(Complaint.VETO, veto[0])
        if fault := _asserted(_FAULT, clause):
            gravest = max(gravest, Found(Complaint.POSSIBLE if cleared else Complaint.FAULT, fault))
        elif (after_a_but or not cleared) and (fault := _asserted(_POSSIBLE, clause)):
            gravest = max(gravest, Found(Complaint.POSSIBLE, fault))
    return gravest


def admission_in(text: str) -> str | None:
    """The words in which a seat says that it did not read the work."""
    found = re.search(_UNREAD, _folded(text))
    return found[0] if found else None


def says_all_clear(text: str) -> bool:
    folded = _folded(text)
    return bool(re.search(_NO_FAULT, folded) or _PRAISE.search(folded))


def has_a_but(text: str) -> bool:
    return bool(_TURN.search(text.lower()))


def _asserted(pattern: str, clause: str) -> str | None:
    if not (found := re.search(pattern, clause)):
        return None
    words = found[0].removeprefix("no longer").removeprefix("never").removeprefix("does not")
    negated = _NEGATED.search(clause, 0, found.start()) or _NEGATED.search(words)
    negated = negated or _QUESTION.match(clause)
    past = _NOT_CURRENT.search(clause, 0, found.start()) or _MENDED.search(clause[found.end() :])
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
    return (
        text.replace("can't", "cannot")
        .replace("won't", "will not")
        .replace("n't", " not")
        .replace("i'd ", "i would ")
    )

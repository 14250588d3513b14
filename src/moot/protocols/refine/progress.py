"""Where a refinement stands: its drafts, what was found of each, and the objections."""

from dataclasses import dataclass, field, replace
from itertools import takewhile

from moot.judging.ledger import Ledger, blocking, has_reason
from moot.judging.transcript import Transcript
from moot.protocols.refine.checks import enter_check, index_of
from moot.protocols.refine.steps import CHECK, STEPS
from moot.records.brief import Brief, holders_of
from moot.records.objections import Objection
from moot.records.reply import Reply, Response
from moot.records.scripts import Execution
from moot.records.turn import Turn


def critics_of(brief: Brief) -> list[str]:
    return holders_of("critic", brief.roles)


@dataclass
class Version:
    """One draft, and what was found of it."""

    text: str
    round: int
    """In which it is checked and critiqued. 0 for a text that the user wants revised first."""
    checks: dict[int, Execution] = field(default_factory=dict)
    """By their places among the brief's commands."""
    verdicts: dict[str, str | None] = field(default_factory=dict)
    """By critic."""
    disputes: list[str] = field(default_factory=list)
    """The ids of the objections that its reviser called mistaken."""

    @property
    def fails_a_check(self) -> bool:
        return not all(each.passed for each in self.checks.values())

    def has_text_of(self, other: "Version") -> bool:
        return self.text.rstrip("\n") == other.text.rstrip("\n")


@dataclass(frozen=True)
class Progress:
    brief: Brief
    versions: list[Version]
    objections: list[Objection]

    @property
    def drafts(self) -> list[str]:
        return [each.text for each in self.versions]

    @property
    def newest(self) -> Version:
        return self.versions[-1]

    @property
    def open(self) -> list[Objection]:
        return [objection for objection in self.objections if objection.state == "open"]

    @property
    def final(self) -> Version:
        """The draft that is returned: the last that a critic read, or else the newest. So a revision that
        breaks a check never takes the place of a draft that passed them all."""
        return next((each for each in reversed(self.versions) if each.verdicts), self.newest)

    @property
    def passed(self) -> bool:
        """Every check and every critic passed the same draft, and nothing at the gate is open."""
        newest = self.newest
        return (
            len(newest.checks) == len(self.brief.check_commands)
            and not newest.fails_a_check
            and all(newest.verdicts.get(critic) == "PASS" for critic in critics_of(self.brief))
            and not blocking(self.objections, self.brief.fail_on)
        )

    @property
    def idle_revisions(self) -> int:
        """How many in a row, up to the newest, changed nothing. The user's own turn is not counted."""
        earlier = (each for each in reversed(self.versions[:-1]) if each.round)
        return len(list(takewhile(self.newest.has_text_of, earlier)))


def progress_of(transcript: Transcript) -> Progress:
    brief = transcript.brief
    ledger = Ledger(brief.id, brief.earlier_objections)
    versions = [] if brief.draft is None else [Version(brief.draft, 0 if brief.earlier_tasks else 1)]
    for turn, reply in transcript.replies_to_number(*(step.name for step in STEPS)):
        if reply.draft is not None:
            responses = [each for each in reply.responses if ledger.open(each.id)]
            disputes = [each.id for each in responses if each.decision == "disputed"]
            text = _with_line_end(reply.draft, brief, versions)
            versions.append(Version(text, turn.round + 1, disputes=disputes))
            for response in responses:
                ledger.note(turn.seat, response)  # Only its raiser can close it.
        elif not versions:
            continue
        elif turn.step != CHECK.name:
            versions[-1].verdicts[turn.seat] = reply.verdict
            _enter_critique(transcript, ledger, turn, reply, versions)
        elif turn.proof and turn.proof.after:
            versions[-1].checks[index_of(turn)] = turn.proof.after
            enter_check(ledger, turn, len(versions))
    return Progress(brief, versions, ledger.objections)


def _with_line_end(text: str, brief: Brief, earlier: list[Version]) -> str:
    """A reply is trimmed, and is saved with the ending of the user's file. Where a check fails, that ending
    may be the cause, which the reviser could never mend. So its revision ends in one line end."""
    answers_a_check = brief.draft_name and earlier and earlier[-1].fails_a_check
    return f"{text}\n" if answers_a_check and not text.endswith("\n") else text


def _enter_critique(
    transcript: Transcript, ledger: Ledger, turn: Turn, reply: Reply, versions: list[Version]
) -> None:
    now, by_round = versions[-1].text, {each.round: each.text for each in versions}
    for response in reply.responses:
        if not (objection := ledger.open(response.id)) or objection.by != turn.seat:
            continue
        then = by_round.get(objection.round, now)
        if response.stands:
            ledger.note(turn.seat, response)
        elif response.decision != "withdraw" and _is_mended(transcript, objection, response, then, now):
            ledger.close_if(True, turn.seat, response, "accepted")
        elif response.decision == "withdraw" or (has_reason(response) and _is_disputed(objection)):
            ledger.withdraw(turn.seat, replace(response, decision="withdraw"))
        else:
            ledger.close_if(False, turn.seat, response, "accepted")
    for raised in reply.objections:
        found = transcript.find_in(
            raised.quote, f"draft-{len(versions)}", now, raised.line
        ) or transcript.find_in_evidence(turn, raised.quote)
        # No other seat will check it, so a slip in its quote must not let the draft through.
        ledger.update(replace(ledger.enter(turn, raised, "draft", found), counts_anyway=True))


def _is_mended(transcript: Transcript, objection: Objection, response: Response, then: str, now: str) -> bool:
    """The draft has changed, and either the words at fault are gone or the critic quotes it as it is now."""
    if then == now:
        return False
    if objection.quote and transcript.find_in(objection.quote, "then", then):
        exact = " ".join(objection.quote.split())
        # The search forgives a typo, so it would still find one that has been mended.
        gone = exact in " ".join(then.split()) and exact not in " ".join(now.split())
        if gone or not transcript.find_in(objection.quote, "now", now):
            return True
        if transcript.find_in(response.quote, "fault", objection.quote):
            return False  # The words at fault, as they were, show no mending.
    found = transcript.find_in(response.quote, "now", now)
    return bool(found and (found.distinctive or not transcript.find_in(response.quote, "then", then)))


def _is_disputed(objection: Objection) -> bool:
    """The reviser's last word was that it is mistaken, so a critic who lets it go has taken it back."""
    return (
        bool(objection.remarks) and not objection.remarks[-1].stands and objection.remarks[-1].checked is None
    )

"""Checks what seats quote from the house rules against those that govern the file."""

from dataclasses import replace
from pathlib import PurePosixPath

from moot.judging.quotes import Found
from moot.judging.transcript import Transcript
from moot.records.dismissals import DISMISSALS_FILE
from moot.records.evidence import RULE_FILES
from moot.records.objections import HouseRule, Objection
from moot.records.reply import RawObjection
from moot.records.turn import Turn


def with_rule_apart(transcript: Transcript, turn: Turn, raised: RawObjection) -> RawObjection:
    """For an omission, a seat may give the rule as its quote. That is no line of the file."""
    in_files = transcript.find_in_files(turn, raised.quote, raised.against, raised.line)
    if in_files or not _in_rules(transcript, raised.quote, raised.against):
        return raised
    return replace(raised, quote=None, line=None, rule=raised.rule or raised.quote)


def with_rule(transcript: Transcript, objection: Objection, quote: str | None) -> Objection:
    """A rule that is not found is told to the examiners and the user. The fault may be real all the same."""
    if not quote or objection.rule:
        return objection
    if in_rules := _in_rules(transcript, quote, objection.path or objection.against):
        return replace(objection, rule=HouseRule(path=in_rules[0], quote=quote), unfound_rule=None)
    return replace(objection, unfound_rule=quote)


def grounds_to_close(
    transcript: Transcript, quote: str | None, objection: Objection, in_files: Found | None
) -> Found | None:
    """A rule counts only as the base has it and where it governs: not from the change, or from a look-up."""
    if in_rules := _in_rules(transcript, quote, objection.path or objection.against):
        return in_rules[1]
    if not in_files or in_files.path == (objection.path or objection.against):
        return in_files
    documents, path = transcript.brief.evidence.documents, in_files.path
    if any(each.name == in_files.name and each.role == "reference" for each in documents):
        return in_files
    holds_rules = PurePosixPath(path).name in RULE_FILES or any(
        each.rules and each.rules.path == path for each in documents
    )
    return None if holds_rules or path.endswith(DISMISSALS_FILE) else in_files


def _in_rules(transcript: Transcript, quote: str | None, name: str | None) -> tuple[str, Found] | None:
    """The nearest file of rules that holds it. Any may bear on an objection that names no file."""
    if not quote:
        return None
    evidence = transcript.brief.evidence
    names = [name] if name else [each.name for each in evidence.subject]
    for document in reversed(evidence.rules_for(*names)):
        if document.rules and (found := transcript.find_in(quote, document.name, document.text)):
            return document.rules.path, found
    return None

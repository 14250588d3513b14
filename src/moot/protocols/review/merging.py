"""Joins the objections that an examiner called duplicates. Merging never closes or lowers one."""

from collections.abc import Container, Iterator
from dataclasses import replace

from moot.judging.ledger import basis_of, is_backed, words_of
from moot.records.objections import Objection, Remark
from moot.records.scripts import Proof
from moot.records.severity import SEVERITIES


def merged(objections: list[Objection], earlier: Container[str] = ()) -> list[Objection]:
    """Each has had its own fate by now, so only open ones are joined, or dismissed ones.

    Those with the ids in `earlier` came from the review before. Each keeps its id, so two are never joined.
    """
    groups = {each.id: [each] for each in objections}
    states = {each.id: each.state for each in objections}
    for pair in _called_one(objections, earlier):
        if {states.get(id) for id in pair} not in ({"open"}, {"dismissed"}):
            continue
        one, other = (groups[id] for id in pair)
        if one is not other and sum(each.id in earlier for each in one + other) < 2:
            one += other
            groups |= dict.fromkeys((each.id for each in other), one)
    return [_as_one(group, earlier) for id, group in groups.items() if id == group[0].id]


def _called_one(objections: list[Objection], earlier: Container[str]) -> Iterator[tuple[str, str]]:
    known: dict[tuple[str | None, str], list[Objection]] = {}
    for each in objections:
        if each.id in earlier or each.state == "dismissed":
            known.setdefault(_file_and_words(each), []).append(each)
    for objection in objections:
        if objection.id in earlier:
            continue  # Its remarks name the objections of another run.
        for twin in known.get(_file_and_words(objection), ()):
            if not (twin.places and objection.places) or {*twin.places} & {*objection.places}:
                yield objection.id, twin.id
        yield from (
            (objection.id, each.of) for each in objection.remarks if each.decision == "duplicate" and each.of
        )


def _file_and_words(objection: Objection) -> tuple[str | None, str]:
    """A dismissed one goes by the words that were dismissed."""
    dismissed_as = objection.dismissal and objection.dismissal.same_as
    return objection.against, words_of(dismissed_as or objection.text)


def _as_one(group: list[Objection], earlier: Container[str]) -> Objection:
    """The graver one's words lead, and the others' are kept as remarks."""
    if len(group) == 1:
        return group[0]
    lead, *rest = sorted(
        group,
        key=lambda each: (
            SEVERITIES.index(each.severity),
            not each.is_proved,
            not each.places,
            int(each.id[1:]),
        ),
    )
    first = next((each for each in group if each.id in earlier), lead)
    raisers = list(dict.fromkeys(seat for each in (lead, *rest) for seat in each.raised_by))
    words = [_as_remark(each) for each in rest]
    remarks = [remark for each in (lead, *rest) for remark in each.remarks if remark.decision != "duplicate"]
    one = replace(
        lead,
        id=first.id,
        since=first.since,
        predates=all(each.predates for each in group),
        fix=next((each.fix for each in (lead, *rest) if each.fix), None),
        rule=next((each.rule for each in (lead, *rest) if each.rule), None),
        proof=_best_proof(lead, rest),
        raised_by=raisers,
        remarks=[*words, *remarks],
        duplicates=[*first.duplicates, *(each.id for each in (lead, *rest) if each is not first)],
    )
    one = replace(one, counts_anyway=is_backed(one) or any(each.blocks for each in group))
    is_disputed = not one.is_proved and any(each.basis == "disputed" for each in group)
    return replace(one, basis="disputed" if is_disputed else basis_of(one))


def _as_remark(objection: Objection) -> Remark:
    return Remark(
        by=objection.by,
        stands=True,
        text=objection.text,
        title=objection.title,
        decision="raised",
        quote=objection.quote,
        path=objection.path or objection.against,
        line=objection.line,
        excerpt=objection.excerpt,
    )


def _best_proof(lead: Objection, rest: list[Objection]) -> Proof | None:
    best = min([lead, *rest], key=lambda each: (not each.is_proved, not each.proof))
    return replace(best.proof, of=best.id) if best.proof and best is not lead else lead.proof

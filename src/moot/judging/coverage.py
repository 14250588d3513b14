"""What the seats really saw: the receipts, corrected for what each prompt held."""

from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace

from moot.records.brief import Brief
from moot.records.evidence import Receipt
from moot.records.text import count, numbered, some_of
from moot.records.turn import Turn

LARGER_SEAT = "Give less, seat a model with a larger context, or set files aside with --exclude."


def cuts_in(brief: Brief, turns: Iterable[Turn]) -> dict[str, list[str]]:
    """By document, the seats that answered without having been shown all of it."""
    every = [document.name for document in brief.evidence.documents]
    background = [document.name for document in brief.evidence.documents if document.is_background]
    shown = {number: [*(each.name for each in pieces), *background] for number, pieces in brief.parts.items()}
    cuts: dict[str, dict[str, None]] = {}
    for turn in (turn for turn in turns if turn.reply):
        # A server does not say what it cut, and nor did release 0.1.0.
        unknown = turn.cut_by_server or (turn.cut and not turn.unseen)
        for name in shown.get(turn.part, every) if unknown else turn.unseen:
            cuts.setdefault(name, {})[turn.seat] = None
    return {name: list(seats) for name, seats in cuts.items()}


def receipts_of(brief: Brief, cuts: Mapping[str, Sequence[str]]) -> list[Receipt]:
    """`sent` is only for what every seat got whole."""
    generated = {document.name for document in brief.evidence.documents if document.role == "generated"}
    left_out = (
        generated - {each.name for pieces in brief.parts.values() for each in pieces} if brief.split else ()
    )
    in_patch = brief.unchanged_in_patch
    patches = [each.name for each in brief.evidence.subject if in_patch and not each.is_background]
    receipts = []
    for receipt in brief.evidence.receipts:
        if brief.is_from_first_release and receipt.for_size:
            receipt = replace(receipt, missing=True)
        if (seats := cuts.get(receipt.name)) and receipt.state != "withheld":
            reason = "; ".join(
                filter(None, [f"did not fit the context of {some_of(seats, 8)}", receipt.reason])
            )
            missing = receipt.missing or receipt.name not in generated
            receipt = replace(receipt, state="cut", reason=reason, for_size=True, missing=missing)
        elif receipt.name in left_out and receipt.name not in brief.unchanged:
            reason = "generated, and no part had room for it"
            receipt = replace(receipt, state="cut", reason=reason, chars=0, for_size=True)
        elif receipt.name in (patches or brief.unchanged) and receipt.state == "sent":
            earlier = f"{count(len(in_patch), 'file')} of it " * bool(patches) + "in an earlier review"
            reason = "; ".join(filter(None, [f"{earlier}, and unchanged since", receipt.reason]))
            receipt = replace(receipt, reason=reason)
        receipts.append(receipt)
    return receipts


def with_failed_parts(receipts: list[Receipt], brief: Brief, failed: Iterable[Turn]) -> list[Receipt]:
    """`failed` are the turns in which seats were to read their parts, and did not."""
    parts, unread = brief.parts, defaultdict(list)
    for turn in (turn for turn in failed if turn.part):
        for piece in parts[turn.part]:
            unread[piece.name].append(f"{turn.seat} on part {turn.part}")
    return [
        replace(each, state="cut", reason=f"no answer from {some_of(unread[each.name], 8)}", missing=True)
        if each.name in unread
        else each
        for each in receipts
    ]


def in_which(brief: Brief, numbers: Sequence[int]) -> str:
    """Such as " of part 2, with a.py, b.py". Empty without any."""
    files = [each.label for number in numbers for each in brief.parts[number]]
    return f" of {numbered('part', numbers, 8)}, with {some_of(files, 8)}" if numbers else ""


def cure_for_cuts(cuts: Mapping[str, Sequence[str]], receipts: Iterable[Receipt]) -> str | None:
    """For what did not fit a seat. Any other gap has a warning of its own that names its cure."""
    return LARGER_SEAT if any(each.missing and each.name in cuts for each in receipts) else None


def not_seen(receipts: Iterable[Receipt]) -> str | None:
    """A sentence that names what is missing, if anything is."""
    names = [receipt.name for receipt in receipts if receipt.missing]
    return f"Not every seat was shown all of {some_of(names, 3)}." if names else None

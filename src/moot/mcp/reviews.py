"""A review's answer. Its findings are whole, what blocks is first, and the rest of the result gives way."""

from moot.judging.ledger import blocking
from moot.mcp.findings import Finding, finding_within
from moot.mcp.pages import Entry, first_pages, outline_and_pages, paginate
from moot.mcp.shortening import (
    ROOMS,
    Answer,
    Data,
    blocks_within,
    ever_shorter,
    tokens_left,
    weight_of,
    with_room_used,
)
from moot.mcp.summary import section, summary_of, what_next
from moot.records.errors import UsageError
from moot.records.objections import Objection
from moot.records.result import Result
from moot.records.severity import Severity
from moot.records.text import count, some_of
from moot.report.objections import dismissal_of, place_of

HEAD_TOKENS = 800
"""Of the text before the findings."""
BESIDE_FINDINGS_TOKENS = 200
"""Kept from the findings for the warnings and the failures in the data."""
FINDING_TOKENS = 2200
"""One finding with a long output must not crowd out the others."""
MOST_IDS = 30
"""In each list of `sinceLast`."""
NAMED_IDS = 12


def of_review(result: Result, gate: Severity | None) -> Answer:
    whole, pages = outline_and_pages(result)
    starts = first_pages(pages)
    rest = {key: value for key, value in whole.items() if key not in ("objections", "sinceLast")}
    queue = _Queue(result, pages, gate)
    headline, *blocks = summary_of(result, with_objections=False)
    head = blocks_within([headline, *_standings(result, queue.gating), *blocks], HEAD_TOKENS, last_to_give="")

    def answer_with(short: Data, findings: list[Finding]) -> Answer:
        data = short | {"objections": queue.as_data(findings), "sinceLast": _ids_of(whole["sinceLast"])}
        shortened = {key: page for key, page in starts.items() if data[key] != whole[key]}
        following, more = queue.after(len(findings))
        notes = [_own_dismissals(result), more, _to_close_the_loop(result), what_next(result, {}, len(pages))]
        note = " ".join(filter(None, notes))
        data |= {"blocking": len(queue.gating) if gate else None, "nextObjection": following}
        data |= {"shortened": shortened, "pages": len(pages), "note": note}
        listed = "\n".join(each.text for each in findings if each.data["state"] == "open")
        return Answer(data, "\n\n".join(filter(None, [head, listed and f"Open objections:\n{listed}", note])))

    least = next(ever_shorter(rest, ROOMS[-1:]))
    findings = queue.take(0, tokens_left(answer_with(least, [])) - BESIDE_FINDINGS_TOKENS)
    left = tokens_left(answer_with(least, findings))
    return answer_with(with_room_used(least, rest, left, every_turn=False), findings)


def of_objection(result: Result, id: str, gate: Severity | None) -> Answer:
    """That one, and as many as fit of those that come after it."""
    queue = _Queue(result, paginate(result.to_dict()), gate)
    start = queue.index_of(id)

    def answer_with(findings: list[Finding]) -> Answer:
        following, more = queue.after(start + len(findings))
        data = {"id": result.id, "status": result.status, "objections": [each.data for each in findings]}
        lines = [f"Run {result.id} ({result.status}).", *(each.text for each in findings), more]
        return Answer(data | {"nextObjection": following, "note": more}, "\n".join(lines).rstrip())

    room = tokens_left(answer_with([])) - BESIDE_FINDINGS_TOKENS
    return answer_with(queue.take(start, room, for_first=room))


class _Queue:
    """A result's objections in the order in which an agent should take them."""

    def __init__(self, result: Result, pages: list[list[Entry]], gate: Severity | None) -> None:
        self._result = result
        self._whole = [each.to_dict() for each in result.objections]
        self._order = sorted(range(len(self._whole)), key=lambda index: weight_of(self._whole[index]))
        self._objections = [result.objections[index] for index in self._order]
        self._pages = {
            entry["key"]: number for number, page in [*enumerate(pages, 1)][::-1] for entry in page
        }
        self.gating = [each.id for each in blocking(self._objections, gate)] if gate else []

    def index_of(self, id: str) -> int:
        for index, each in enumerate(self._objections):
            if id.upper() in (each.id, *each.duplicates):
                return index
        ids = some_of([each.id for each in self._objections], NAMED_IDS)
        cure = f"It has {ids}." if ids else "It has none."
        raise UsageError(f"objection: run {self._result.id} has no objection {id[:20]!r}. {cure}")

    def take(self, start: int, tokens: int, for_first: int = FINDING_TOKENS) -> list[Finding]:
        """Never none, so that an agent which follows `nextObjection` comes to the end."""
        taken: list[Finding] = []
        for index in self._order[start:]:
            most = FINDING_TOKENS if taken else min(tokens, for_first)
            page = self._pages[f"objections[{index}]"]
            finding = finding_within(self._result.objections[index], most, self._result.since_last, page)
            if (tokens := tokens - finding.tokens) < 0 and taken:
                break
            taken.append(finding)
        return taken

    def as_data(self, findings: list[Finding]) -> list[Data]:
        """Where all are there and whole, they keep the result's own order."""
        data = [each.data for each in findings]
        return self._whole if data == [self._whole[index] for index in self._order] else data

    def after(self, shown: int) -> tuple[str | None, str]:
        """The id of the next one, and how to ask for it."""
        if not (rest := self._objections[shown:]):
            return None, ""
        still_open = sum(each.state == "open" for each in rest)
        gating = sum(each.id in self.gating for each in rest)
        tally = (
            f"{count(len(rest), 'more objection')} ({still_open} open{f', {gating} blocking' * bool(gating)})"
        )
        return rest[0].id, f'{tally}: get_run(id="{self._result.id}", objection="{rest[0].id}").'


def _ids_of(since_last: Data | None) -> Data | None:
    """The ids keep their room, whatever else gives way."""
    if since_last is None:
        return None
    files = next(ever_shorter({"unchanged": since_last["unchanged"]}, [ROOMS[-3]]))
    return {key: ids[:MOST_IDS] for key, ids in since_last.items()} | files


def _standings(result: Result, gating: list[str]) -> list[str]:
    fixed = result.since_last.fixed if result.since_last else []
    dismissed = sorted(
        (each for each in result.objections if each.dismissal and each.state == "dismissed"),
        key=lambda each: not _is_dismissed_here(each),
    )
    named = [("Blocking", gating), ("Fixed", fixed)]
    lines = "\n".join(f"{title}: {some_of(ids, NAMED_IDS)}." for title, ids in named if ids)
    told = [
        f"{', '.join(filter(None, [each.id, each.severity, place_of(each)]))}. {dismissal_of(each)}"
        for each in dismissed
    ]
    return list(filter(None, [lines, section("Dismissed", told)]))


def _is_dismissed_here(objection: Objection) -> bool:
    return objection.state == "dismissed" and bool(objection.dismissal and objection.dismissal.by_this_change)


def _own_dismissals(result: Result) -> str:
    if not (ids := [each.id for each in result.objections if _is_dismissed_here(each)]):
        return ""
    return (
        f"This change itself dismisses {some_of(ids, NAMED_IDS)}, in .moot/dismissed.toml. That is no fix: "
        "tell the user. With base_dismissals=true such dismissals do not count."
    )


def _to_close_the_loop(result: Result) -> str:
    if not any(each.blocks for each in result.objections):
        return ""
    return (
        f'After fixing, repeat the review with follow="{result.id}". If a finding is wrong, tell the user '
        "why: only they may dismiss it."
    )

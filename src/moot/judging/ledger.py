"""The book of objections. Each protocol's rules say what goes in and how it is settled."""

from dataclasses import replace

from moot.judging.quotes import Found
from moot.records.reply import RawObjection, Response
from moot.records.result import Objection, Remark, State
from moot.records.turn import Turn


class Ledger:
    def __init__(self) -> None:
        self._entries: dict[str, Objection] = {}

    @property
    def objections(self) -> list[Objection]:
        return list(self._entries.values())

    def open(self, id: str) -> Objection | None:
        objection = self._entries.get(id)
        return objection if objection and objection.state == "open" else None

    def enter(
        self,
        turn: Turn,
        point: RawObjection,
        against: str | None,
        found: Found | None,
        *,
        locate: bool = True,
    ) -> Objection:
        """Enter an objection; one that is already open is not entered twice."""
        key = (turn.seat, against, point.severity, point.text, point.quote)
        for known in self._entries.values():
            if known.state == "open" and key == (
                known.by,
                known.against,
                known.severity,
                known.text,
                known.quote,
            ):
                return known
        objection = Objection(
            id=f"O{len(self._entries) + 1}",
            by=turn.seat,
            against=against,
            severity=point.severity,
            text=point.text,
            quote=point.quote,
            quote_found=found is not None if point.quote else None,
            location=found.location if found and locate else None,
            excerpt=found.excerpt if found and locate else None,
            round=turn.round,
            raised_by=[turn.seat],
        )
        self.update(objection)
        return objection

    def update(self, objection: Objection) -> None:
        self._entries[objection.id] = objection

    def note(self, by: str, response: Response, state: State = "open") -> None:
        objection = self._entries[response.id]
        remark = Remark(by=by, stands=response.stands, text=response.text)
        self.update(replace(objection, state=state, remarks=[*objection.remarks, remark]))


def blocking_high(objections: list[Objection]) -> list[Objection]:
    return [objection for objection in objections if objection.severity == "high" and objection.blocks]


def one_each(responses: list[Response]) -> list[Response]:
    """One response for each id; none where a seat said both yes and no."""
    torn = {a.id for a in responses for b in responses if a.id == b.id and a.stands != b.stands}
    return list({response.id: response for response in responses if response.id not in torn}.values())

"""How positions moved: which are one and the same, and the geometry of the picture."""

from dataclasses import dataclass, replace
from itertools import pairwise

from moot.judging.agreement import CourseList
from moot.protocols import protocol_named
from moot.protocols.scoring import transcript_of
from moot.records.result import Position
from moot.report.dossier import Dossier

# Heights are in pixels. Widths are in percent, so that the picture fits any screen with its text unscaled.
HEADING = 26
LABEL = 38
LANE = 22
PADDING = 6
GAP = 8
LEFT, RIGHT = 6, 94


@dataclass(frozen=True)
class PositionGroups:
    labels: list[str]
    """Each distinct position, final ones first."""
    of: dict[tuple[str, int], int]
    """By seat and round, an index of `labels`."""


@dataclass(frozen=True)
class Stop:
    x: float
    y: float
    round: int
    position: str
    changed: bool
    because: list[str]


@dataclass(frozen=True)
class Trail:
    seat: str
    counted: bool
    stops: list[Stop]

    @property
    def path(self) -> str:
        curves = (
            f"C{(a.x + b.x) / 2:.1f} {a.y} {(a.x + b.x) / 2:.1f} {b.y} {b.x} {b.y}"
            for a, b in pairwise(self.stops)
        )
        return f"M{self.stops[0].x} {self.stops[0].y}{''.join(curves)}"


@dataclass(frozen=True)
class Band:
    label: str
    top: int
    height: int
    holders: int
    """How many counted seats ended here."""
    abandoned: bool
    """Not even a seat that dropped out ended here."""


@dataclass(frozen=True)
class Picture:
    columns: dict[int, float]
    """Where each round is."""
    bands: list[Band]
    trails: list[Trail]
    height: int


def position_groups(dossier: Dossier) -> PositionGroups:
    """Which course each seat held in each round. Unlike `Result.courses`, any protocol's run has these."""
    courses = CourseList(transcript_of(dossier.brief, dossier.result.rounds).agreement)
    of: dict[tuple[str, int], int] = {}
    positions = dossier.result.positions
    for each in sorted(positions, key=lambda each: not each.counted):
        of[each.seat, each.history[-1].round] = courses.place(each.final)
    for each in positions:
        for later, move in pairwise(reversed(each.history)):
            then = of[each.seat, later.round]
            of[each.seat, move.round] = courses.place(move.position, then) if later.changed else then
    return PositionGroups(courses.labels, of)


def picture_of(dossier: Dossier) -> Picture | None:
    """One band for each position, and one line for each seat that runs through them round by round."""
    result, positions = dossier.result, dossier.result.positions
    if not positions:
        return None
    if not protocol_named(result.kind).seats_vote:
        positions = _in_step(positions)
    elif not result.conclusion:  # A seat that is still revising has not dropped out.
        positions = [replace(each, counted=True) for each in positions]
    groups = position_groups(replace(dossier, result=replace(result, positions=positions)))
    rounds = sorted({number for _, number in groups.of})
    step = (RIGHT - LEFT) / max(len(rounds) - 1, 1)
    columns = {number: round(LEFT + index * step, 1) for index, number in enumerate(rounds)}

    bands, lanes, top = [], {}, HEADING
    for index, label in enumerate(groups.labels):
        visitors = [
            each for each in positions if any(groups.of[each.seat, m.round] == index for m in each.history)
        ]
        for lane, visitor in enumerate(visitors):
            lanes[visitor.seat, index] = top + LABEL + LANE * lane + LANE // 2
        stayers = [each for each in visitors if groups.of[each.seat, each.history[-1].round] == index]
        height = LABEL + LANE * len(visitors) + PADDING
        bands.append(Band(label, top, height, sum(each.counted for each in stayers), not stayers))
        top += bands[-1].height + GAP

    def trail(position: Position) -> Trail:
        seat = position.seat
        stops = [
            Stop(
                columns[m.round],
                lanes[seat, groups.of[seat, m.round]],
                m.round,
                m.position,
                m.changed,
                m.because,
            )
            for m in position.history
        ]
        return Trail(seat, position.counted, stops)

    return Picture(columns, bands, [trail(each) for each in positions], top - GAP)


def _in_step(positions: list[Position]) -> list[Position]:
    """The thoughts' position is stated once, and holds through each of the challenger's rounds."""
    challenger, *advocates = positions
    rounds = [move.round for move in challenger.history]
    return [
        challenger,
        *(replace(each, history=[replace(each.history[0], round=n) for n in rounds]) for each in advocates),
    ]

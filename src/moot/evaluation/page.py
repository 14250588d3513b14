"""The report as one HTML file, with no script and nothing to fetch."""

import math
from dataclasses import dataclass
from pathlib import Path

import jinja2

from moot.evaluation.summary import Arm, Calibration, Report
from moot.evaluation.wording import opening, sections
from moot.report.text import one_line, plain

LEFT, RIGHT, TOP, BOTTOM = 56, 456, 14, 294
LABEL_HEIGHT = 15


@dataclass(frozen=True)
class Point:
    """`x` is a share of the axis; the rest are accuracies."""

    x: float
    y: float
    low: float
    high: float
    kind: str
    label: str


@dataclass(frozen=True)
class Plot:
    title: str
    x_title: str
    ticks: list[tuple[float, str]]
    points: list[Point]
    caption: str
    diagonal: bool = False

    def legend(self) -> list[tuple[Point, float]]:
        """Each point, and the height of its label in the margin, moved just enough that none overlap."""
        ordered = sorted(self.points, key=lambda point: (-point.y, -point.x))
        heights: list[float] = []
        for index, point in enumerate(ordered):
            lowest = BOTTOM - LABEL_HEIGHT * (len(ordered) - 1 - index)
            heights.append(min(lowest, max(_y(point.y), heights[-1] + LABEL_HEIGHT if heights else TOP)))
        return list(zip(ordered, heights, strict=True))


def render_page(report: Report) -> str:
    plots = {}
    if report.arms:
        plots["Accuracy"] = _against_cost(report.arms)
    if report.calibration:
        plots["Confidence"] = _reliability(report.calibration)
    environment = jinja2.Environment(
        autoescape=True, undefined=jinja2.StrictUndefined, trim_blocks=True, lstrip_blocks=True
    )
    template = environment.from_string(Path(__file__).with_name("page.html").read_text("utf-8"))
    page = template.render(
        file=report.file, opening=opening(report), sections=sections(report), plots=plots, x=_x, y=_y
    )
    return plain(page)


def _against_cost(arms: list[Arm]) -> Plot:
    priced = all(arm.cost_usd is not None for arm in arms) and any(arm.cost_usd for arm in arms)
    costs = [(arm.cost_usd or 0.0) if priced else float(arm.calls) for arm in arms]
    step = _step(max(costs) or 1) if priced else max(1.0, _step(max(costs) or 1))
    steps = math.floor(max(costs) / step) + 1
    places = max(0, -math.floor(math.log10(step)))
    return Plot(
        title="Accuracy against cost",
        x_title="Cost in US dollars" if priced else "Calls (the cost is unknown or nothing)",
        ticks=[(at / steps, f"{at * step:,.{places}f}") for at in range(steps + 1)],
        points=[
            Point(cost / (steps * step), arm.accuracy, arm.low, arm.high, arm.kind, one_line(arm.name, 32))
            for arm, cost in zip(arms, costs, strict=True)
        ],
        caption="Up and to the left is better. Bars are 95% intervals.",
    )


def _reliability(calibration: Calibration) -> Plot:
    return Plot(
        title="Reliability",
        x_title=f"Confidence of {calibration.arm}",
        ticks=[(at / 5, f"{at / 5:.1f}") for at in range(6)],
        points=[
            Point(each.confidence, each.accuracy, each.low, each.high, "debate", f"{each.questions:,} scored")
            for each in calibration.bins
        ],
        caption="On the diagonal, confidence equals accuracy. Bars are 95% intervals.",
        diagonal=True,
    )


def _step(most: float) -> float:
    """A round distance between ticks that gives about five of them."""
    unit = 10.0 ** math.floor(math.log10(most / 5))
    return next(unit * times for times in (1, 2, 5, 10) if unit * times * 5 >= most * 0.999)


def _x(share: float) -> float:
    return round(LEFT + share * (RIGHT - LEFT), 1)


def _y(accuracy: float) -> float:
    return round(BOTTOM - accuracy * (BOTTOM - TOP), 1)

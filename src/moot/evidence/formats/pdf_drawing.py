"""What a PDF page draws besides its text, as far as that changes what the text can be taken for."""

import math
from collections import defaultdict
from collections.abc import Sequence
from contextlib import suppress
from typing import Any

_LEAST_PICTURE = 30 * 30
"""In square points. Anything smaller is a bullet or an icon."""


class Drawing:
    """Watches the operators go by while pypdf extracts a page's text."""

    def __init__(self) -> None:
        self.picture_areas: list[float] = []
        self._font_size = 0.0
        self._pen = (0.0, 0.0)
        self._rules: list[tuple[float, float]] = []
        """The left end of each horizontal line."""
        self._texts: dict[int, set[tuple[float, float]]] = defaultdict(set)
        """The baseline and size of each piece of text, by where it starts across the page."""

    def see(self, operator: bytes, operands: Any, page: Sequence[float], text: Sequence[float]) -> None:
        """`page` and `text` are the matrices in force."""
        # pypdf, too, passes over bad operands.
        with suppress(TypeError, ValueError, IndexError, OverflowError):
            match operator:
                case b"Tf":
                    self._font_size = float(operands[1])
                case b"Tj" | b"TJ":
                    x, y = _placed(text[4], text[5], page)
                    self._texts[round(x)].add((y, abs(self._font_size * text[3] * page[3])))
                case b"m":
                    self._pen = _placed(operands[0], operands[1], page)
                case b"l":
                    start, self._pen = self._pen, _placed(operands[0], operands[1], page)
                    self._add_if_rule(start, self._pen)
                case b"re":
                    x, y, width, height = map(float, operands)
                    self._add_if_rule(_placed(x, y, page), _placed(x + width, y + height, page))
                case b"Do":  # A picture is a unit square, scaled to its size.
                    if (area := abs(page[0] * page[3] - page[1] * page[2])) >= _LEAST_PICTURE:
                        self.picture_areas.append(area)

    @property
    def strikes_text(self) -> bool:
        """Whether a line starts where a piece of text does, at the height of its small letters' middle."""
        return any(
            0.15 * size < y - baseline < 0.45 * size
            for x, y in self._rules
            for start in {math.floor(x), math.ceil(x)}
            for baseline, size in self._texts.get(start, ())
        )

    def _add_if_rule(self, start: tuple[float, float], end: tuple[float, float]) -> None:
        if abs(end[1] - start[1]) < 1.5 and 4 < abs(end[0] - start[0]) < 10_000:
            self._rules.append((min(start[0], end[0]), (start[1] + end[1]) / 2))


def _placed(x: float, y: float, matrix: Sequence[float]) -> tuple[float, float]:
    return x * matrix[0] + y * matrix[2] + matrix[4], x * matrix[1] + y * matrix[3] + matrix[5]

"""Which passages are related to a query, and in what order.

Meaning leads, because giving keywords an equal vote ranks worse than embeddings alone. Keywords
decide where embeddings are blind: identifiers, exact phrases, and languages that the model lacks.
"""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from moot.memory.encoder import Encoder, Floats
from moot.memory.notes import passages_of
from moot.memory.words import Term
from moot.support.folding import fold

Scored = tuple[float, int, str]
"""A passage's score, its place in its note, and its text."""

QUERY_CHARS = 4000
WHOLE_NOTE_CHARS = 1500
MASKED_CHARS = 20_000
"""Enough to hold the end of any secret that begins in a note's opening."""

RELATED = 0.3
"""The closeness that makes a passage related; where meaning cannot be compared, the coverage."""
ON_TOPIC, RELATED_ON_TOPIC = 0.5, 0.25
"""Once one passage shows that the subject has been written about, a looser link is believable."""
COVERAGE_CREDIT = 0.4
"""Closeness is the cosine plus this much of the coverage."""

COVERAGE_WEIGHT = 0.15
IDENTIFIER_WEIGHT = 0.5
VERBATIM_WEIGHT = 0.5


class Ranking:
    """Coverage is the share of the query's terms that a passage holds, rare terms counting for more."""

    def __init__(
        self,
        query: str,
        holders: dict[Term, NDArray[np.intp]],
        cosines: Floats,
        encoder: Encoder | None,
    ) -> None:
        """`holders` gives positions in `cosines`, which is NaN where a passage has no vector.

        `encoder` is the local model, if it made the cosines.
        """
        self._verbatim = " ".join(fold(query).split()).strip('?.!"。')
        self._cosines = cosines
        self._doubted = encoder if encoder and not encoder.understands(query) else None
        self._coverage, self._identifiers = np.zeros_like(cosines), np.zeros_like(cosines)
        weights = {term: np.log1p(len(cosines) / max(len(found), 1)) for term, found in holders.items()}
        for term, found in holders.items():
            self._coverage[found] += weights[term] / sum(weights.values())
            if term.identifier:
                self._identifiers[found] += 1 / sum(other.identifier for other in holders)
        closeness = np.fmax(cosines, 0) + COVERAGE_CREDIT * self._coverage
        self._close = closeness >= (RELATED_ON_TOPIC if closeness.max() >= ON_TOPIC else RELATED)

    def shortlist(self, size: int) -> list[int]:
        """The positions worth reading: the best by meaning, and the best by keywords."""
        keywords = self._coverage + self._identifiers
        cosines = np.fmax(self._cosines, 0)
        worded = (self._coverage >= RELATED) | (self._identifiers > 0)
        by_meaning = _best(self._close, cosines + COVERAGE_WEIGHT * keywords, size)
        return sorted({*by_meaning, *_best(worded, keywords + 0.01 * cosines, size)})

    def score(self, position: int, text: str) -> float | None:
        """None when the passage is unrelated."""
        coverage = float(self._coverage[position])
        identifiers = float(self._identifiers[position])
        cosine = float(self._cosines[position])
        if np.isnan(cosine) or (self._doubted and not self._doubted.understands(text)):
            related = coverage >= RELATED
            score = 0.7 * coverage + 1 / (20 + len(text))  # Among equals, the shorter is more to the point.
        else:
            related = bool(self._close[position])
            score = cosine + COVERAGE_WEIGHT * coverage
        if not (related or identifiers):
            return None
        verbatim = coverage > 0.999 and self._verbatim in " ".join(fold(text).split())
        return score + IDENTIFIER_WEIGHT * identifiers + VERBATIM_WEIGHT * verbatim


def excerpt(text: str, passages: Sequence[Scored]) -> str:
    """A short note whole; of a long one, its three best passages, in their order."""
    if len(text) <= WHOLE_NOTE_CHARS:
        return text
    best = sorted(passages, reverse=True)[:3]
    return "\n[…]\n".join(passage for _, _, passage in sorted(best, key=lambda item: item[1]))


def opening(text: str) -> str:
    """A short note whole; of a long one, where no passage is better than another, its start."""
    if len(text) <= WHOLE_NOTE_CHARS:
        return text
    return "\n".join([*passages_of(text[:MASKED_CHARS])[:2], "[…]"])


def keywords_only(reason: Exception) -> str:
    return f"Searched by keywords alone, since the embedding model is not available. {reason}"


def _best(eligible: NDArray[np.bool_], scores: Floats, size: int) -> list[int]:
    positions = np.flatnonzero(eligible)
    if len(positions) > size:
        positions = positions[np.argpartition(-scores[positions], size)[:size]]
    return [int(position) for position in positions]

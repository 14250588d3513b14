"""How well the local referee tells agreement from its opposite, on public labelled pairs.

A third of the topics tune the threshold; the figures are from the rest.
"""

import zlib
from typing import NamedTuple

from moot.referee import shared_model
from moot.referee.rules import SAME_FROM, verdict
from tests.support import needs

MOST_FALSE = 0.03
LEAST_FOUND = {"SemAntoNeg": 0.90, "Perspectrum": 0.60, "ArgKP": None}
THRESHOLDS = [step / 20 for step in range(2, 11)]


class Pair(NamedTuple):
    source: str
    tuning: bool
    same: bool
    first: str
    second: str


def pairs():
    for row in needs.shared_rows("pairs/semantoneg"):
        # Rows that share a paraphrase pair in either order stay on one side of the split.
        tuning = _tunes(min(row["text"], row["paraphrase"]))
        for kind in ("paraphrase", "negated", "antonym"):
            yield Pair("SemAntoNeg", tuning, kind == "paraphrase", row["text"], row[kind])
    for source in ("Perspectrum", "ArgKP"):
        for row in needs.shared_rows(f"pairs/{source.lower()}_pairs"):
            if row["label"] != "same_side":
                yield Pair(source, _tunes(row["topic"]), row["label"] == "same_point", row["a"], row["b"])


def _tunes(topic):
    return zlib.crc32(topic.encode()) % 3 == 0


def taken_for_same(odds, source, *, tuning, same, threshold):
    """The share, and how many pairs it is of."""
    chosen = [pair for pair in odds if pair[:3] == (source, tuning, same)]
    hits = sum(verdict(pair.first, pair.second, odds[pair], threshold) == "same" for pair in chosen)
    return hits / max(len(chosen), 1), len(chosen)


def tune(odds):
    """The most cautious threshold at which the tuning part finds five points more than each target."""
    enough = [
        threshold
        for threshold in THRESHOLDS
        if all(
            taken_for_same(odds, source, tuning=True, same=True, threshold=threshold)[0] >= least + 0.05
            for source, least in LEAST_FOUND.items()
            if least
        )
    ]
    return max(enough, default=None)


def report(odds):
    print(f"Threshold from the tuning part: {tune(odds)}; in use: {SAME_FROM}")
    for source, least in LEAST_FOUND.items():
        found, count = taken_for_same(odds, source, tuning=False, same=True, threshold=SAME_FROM)
        target = f"at least {least:.0%}: {_met(found >= least)}" if least else "no target"
        print(f"{source:12} agreements found          {found:6.1%} of {count:4}   {target}")
        false, count = taken_for_same(odds, source, tuning=False, same=False, threshold=SAME_FROM)
        target = f"at most {MOST_FALSE:.0%}: {_met(false <= MOST_FALSE)}"
        print(f"{source:12} opposites taken for same  {false:6.1%} of {count:4}   {target}")


def _met(met):
    return "met" if met else "MISSED"


def main():
    if not (needs.SHARED / "data/pairs").is_dir():
        print("Skipped: ../shared/data/pairs is absent. It is third-party data, not part of the project.")
        return
    model = shared_model(lambda notice: None)
    report({pair: model.odds(pair.first, pair.second) for pair in set(pairs())})


if __name__ == "__main__":
    main()

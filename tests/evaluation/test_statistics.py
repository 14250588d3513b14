from dataclasses import replace
from itertools import product

import pytest

from moot.evaluation.statistics import auroc, brier, calibration_error, mcnemar, paired_interval
from moot.protocols.debate.confidence import ConfidenceInputs, confidence_of
from moot.records.brief import Member
from moot.report.intervals import wilson


def test_wilson_intervals():
    assert wilson(81, 263) == pytest.approx((0.2553, 0.3662), abs=1e-4)
    assert wilson(0, 20) == pytest.approx((0, 0.1611), abs=1e-4)
    assert wilson(20, 20) == pytest.approx((0.8389, 1), abs=1e-4)


def test_the_paired_test_is_exact_and_two_sided():
    assert (mcnemar(0, 0), mcnemar(4, 4), mcnemar(5, 0), mcnemar(0, 6)) == (1, 1, 2 / 32, 2 / 64)
    assert mcnemar(10, 2) == 2 * (1 + 12 + 66) / 4096
    assert mcnemar(3000, 2900) == pytest.approx(0.197, abs=1e-3)


def test_arms_that_never_differ_still_leave_room_for_a_difference():
    assert paired_interval(0, 0, 98) == pytest.approx((-0.0277, 0.0277), abs=1e-4)
    assert paired_interval(19, 9, 98) == pytest.approx((-0.0055, 0.2055), abs=1e-4)


def test_measures_of_calibration():
    forecasts = [(1.0, True), (0.5, True), (0.5, False), (0.2, False)]
    assert brier(forecasts) == pytest.approx(0.54 / 4)
    assert calibration_error(forecasts) == pytest.approx(0.2 / 4)
    assert (auroc(forecasts), auroc(forecasts[:2])) == (3.5 / 4, None)


@pytest.mark.parametrize("seats", range(2, 9))
def test_confidence_keeps_its_promises(seats):
    panel = [Member(name=name, spec=name, model=name, family=name) for name in "abcdefgh"[:seats]]

    def score(blind, final, **doubts):
        grounds = ConfidenceInputs(panel=panel, blind_backers=blind, final_backers=final)
        return confidence_of(replace(grounds, **doubts))[0]

    assert 2 * score(0, seats) < score(seats, seats) <= 0.95
    for blind, final in product(range(seats), repeat=2):
        if blind <= final:
            assert score(blind, final) <= score(blind, final + 1) <= score(blind + 1, final + 1)
            worst = score(blind, final, open_high=1, unexplained=1, audit_findings=1)
            assert score(blind, final, incomplete=True) <= worst <= score(blind, final)

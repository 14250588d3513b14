"""Continuing a batch, and its limits."""

import asyncio
import os
import signal
import time

import pytest

from moot.engine.throttle import Throttle
from tests.support.batches import PRICED
from tests.support.cast import Cast
from tests.support.cli import start_moot, wait_until
from tests.support.vendor_server import Fail, Hang, Say


def only_for(text, reply, otherwise):
    return lambda call: reply if text in call.user else otherwise


def test_a_rerun_reuses_finished_rows_and_follows_edits(batch, sheet, stage, monkeypatch):
    plan = sheet("Version one.", "plan.md")
    first = batch(sheet("question,files\nSame?,\nSame?,\nOld?,\nPlan?,plan.md\nPlan too?,plan.md\n"))
    assert len(set(first.column("id"))) == 5 and len(stage.calls) == 20

    monkeypatch.chdir(plan.parent)
    assert batch("rows.csv").results == first.results and len(stage.calls) == 20

    plan.write_text("Version two.")
    again = batch(sheet("question,files\nAdded?,\nSame?,\nEdited?,\nSame?,\nSame?,\nPlan?,plan.md\n"))
    assert [id in first.column("id") for id in again.column("id")] == [False, True, False, True, False, False]
    assert len(stage.calls) == 36 and "2 finished earlier" in again.err


def test_a_rerun_makes_only_the_calls_that_failed_and_exits_by_the_worst_row(batch, sheet, stage):
    sheet("Ship on Friday.", "plan.md")
    path = sheet("question,kind,files\nFails?,,\nPartial?,,\nSafe?,review,plan.md\nFine?,,\n")
    refusal, healthy = (
        Fail(400, "No"),
        Cast({"inspect": {"objections": [{"severity": "high", "text": "Risk"}]}}),
    )
    stage.script = healthy
    audit = only_for("Partial?", refusal, {"verdict": "upheld"})
    healthy.lines |= {"answer": only_for("Fails?", refusal, {"position": "Postgres"}), "audit": audit}
    first = batch(path)
    assert (first.code, first.column("status")) == (1, ["failed", "partial", "unresolved", "consensus"])

    del healthy.lines["answer"]
    assert batch(path).code == 3

    del healthy.lines["audit"]
    stage.calls.clear()
    last = batch(path)
    assert (last.code, last.column("id"), len(stage.calls)) == (4, first.column("id"), 1)


@pytest.mark.skipif(os.name == "nt", reason="needs POSIX signals")
def test_ctrl_c_stops_a_batch_that_one_process_at_a_time_may_run(batch, sheet, stage):
    path = sheet(3)
    stage.play({"audit": Hang()})
    with start_moot("batch", path, "--quick", "--concurrency", 2, *stage.flags()) as process:
        try:
            wait_until(lambda: len(stage.calls) == 8)
            second = batch(path)
        finally:
            process.send_signal(signal.SIGINT)
        assert "same command again" in process.communicate()[1] and process.returncode == 130
    assert second.code == 2 and "another process" in second.err

    stage.play({})
    assert batch(path).column("status") == ["consensus"] * 3
    assert len(stage.calls) == 8 + 2 + 4


def test_one_budget_caps_the_batch_across_invocations(command, sheet, stage, write_config):
    write_config(PRICED.format(url=stage.url))
    stage.script = lambda call: Say(stage.cast(call), usage=(10, 1000))

    def spend(path, cap):
        return command("batch", path, "--quick", "--json", "--concurrency", 2, "--budget", cap)

    first = spend(sheet(8), 0.105)
    assert len(stage.calls) == 10 and first.code != 0 and "Raise --budget" in first.err
    assert first.column("status")[:2] == ["consensus"] * 2 and first.column("id")[4:] == [""] * 4
    assert first.results[-1]["stopReason"].startswith("Not started. The $0.105 budget")

    # What rows that are no longer in the file spent still counts.
    spend(sheet("question\nAnother?"), 0.105)
    assert len(stage.calls) == 10

    last = spend(sheet(8), 0.325)
    assert (last.code, len(stage.calls)) == (0, 32) and "Cost: $0.32" in last.err


@pytest.mark.parametrize(
    ("fault", "rows_tried", "reason"),
    [(Fail(401, "Bad key"), 1, "a cannot be used"), (Fail(429, "", {"Retry-After": "9999"}), 10, "in a row")],
)
def test_a_fault_that_every_row_would_meet_stops_the_batch(batch, sheet, stage, fault, rows_tried, reason):
    stage.play({"answer": fault})
    done = batch(sheet(30), "--concurrency", 1)
    assert done.column("status") == ["failed"] * rows_tried + ["cancelled"] * (30 - rows_tried)
    assert (done.code, len(stage.calls)) == (1, 2 * rows_tried) and reason in done.err


def test_runs_and_calls_at_once_are_limited(batch, sheet, stage):
    in_flight, peaks = [], []

    async def slowly(call):
        in_flight.append(call)
        peaks.append(len(in_flight))
        await asyncio.sleep(0.05)
        in_flight.pop()
        return stage.cast(call)

    stage.script = slowly
    assert batch(sheet(6), "--concurrency", 6, "--provider-limit", 3).code == 0 and max(peaks) <= 3
    peaks.clear()
    assert batch(sheet(3, "other.csv"), "--concurrency", 1).code == 0 and max(peaks) <= 2


def test_a_429_holds_off_the_other_rows_too(batch, sheet, stage):
    arrivals = []

    def limited_once(call):
        arrivals.append(time.monotonic())
        return Fail(429, "Slow down", {"Retry-After": "0.5"}) if len(arrivals) == 1 else stage.cast(call)

    stage.script = limited_once
    assert batch(sheet(3), "--provider-limit", 1).column("status") == ["consensus"] * 3
    assert arrivals[1] - arrivals[0] >= 0.5


@pytest.mark.parametrize("status", [429, 503])
def test_a_server_that_takes_one_call_at_a_time_loses_no_row(batch, sheet, stage, status):
    in_flight = []

    async def one_at_a_time(call):
        if in_flight:
            return Fail(status, "Too many concurrent requests", {"Retry-After": "0.001"})
        in_flight.append(call)
        await asyncio.sleep(0.05)
        in_flight.pop()
        return stage.cast(call)

    stage.script = one_at_a_time
    assert batch(sheet(4)).column("status") == ["consensus"] * 4


async def test_slots_that_a_rate_limit_closed_open_again():
    throttle = Throttle(2)

    async def calls_at_once():
        inside = []

        async def call():
            async with throttle.slot("p"):
                inside.append(call)
                await asyncio.sleep(0)
                together = len(inside)
                inside.pop()
                return together

        return max(await asyncio.gather(call(), call(), call()))

    async with throttle.slot("p"):
        assert not throttle.back_off("p", 0, again=False) and throttle.back_off("p", 0, again=True)
    assert [await calls_at_once() for _ in range(3)] == [1, 2, 2]


def test_waiting_for_a_slot_takes_nothing_from_a_runs_timeout(batch, sheet, stage):
    stage.play({"answer": only_for("Case 0?", Hang(), {"position": "Postgres"})})
    done = batch(sheet(2), "--concurrency", 1, "--timeout", 2, "--turn-timeout", 2)
    assert done.column("status") == ["failed", "consensus"]


def test_a_file_that_changes_after_the_check_waits_for_the_next_invocation(batch, sheet, stage):
    plan = sheet("Version one.", "plan.md")
    stage.play({"audit": lambda call: plan.write_text("Version two.") and {"verdict": "upheld"}})
    path = sheet("question,files\nFirst?,\nPlan?,plan.md\n")
    done = batch(path, "--concurrency", 1)
    assert (done.code, done.column("status")) == (3, ["consensus", "cancelled"]) and "changed" in done.err
    assert batch(path).code == 0

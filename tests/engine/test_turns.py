"""Retries, deadlines and context, seen through whole debates."""

import asyncio
import json
import threading
from email.utils import formatdate

import pytest

import moot
from moot.engine.fitting import BYTES_PER_TOKEN
from tests.support.cast import AGREEABLE, step_of
from tests.support.faults import lively_debate
from tests.support.vendor_server import Fail, Hang, Say

ANSWER = json.dumps(AGREEABLE["answer"])


async def debate(stage, lines=None, seats="ab", **options):
    stage.play(lines or {})
    options.setdefault("models", stage.models(*seats))
    return await moot.debate("Which?", options=["Postgres", "Kafka"], **options)


def calls(stage, model, step):
    return [call for call in stage.calls if (call.model, step_of(call.user)) == (model, step)]


@pytest.mark.parametrize(
    "fault",
    [
        Fail(503),
        Fail(429, headers={"Retry-After": "0.2"}),
        Fail(429, headers={"Retry-After": formatdate(0, usegmt=True)}),
        Say(""),
        Say("{", finish=None),
        "Hmm.",
    ],
)
async def test_a_passing_fault_is_retried_visibly(stage, fault):
    events = []
    result = await debate(stage, {("a", "answer"): [fault, ANSWER]}, on_event=events.append)
    assert (result.status, result.usage.calls) == ("consensus", 7)
    assert [event.seat for event in events if event.type == "retrying"] == ["a"]
    assert (events[0].type, events[-1].type) == ("run_started", "run_ended")


@pytest.mark.parametrize(
    ("fault", "attempts"),
    [
        (Fail(401), 1),
        (Fail(402), 1),
        (Fail(404), 1),
        (Fail(429, headers={"Retry-After": "3600"}), 1),
        ("Hmm.", 2),
        (Fail(500), 3),
    ],
)
async def test_a_lost_seat_is_not_asked_again(stage, fault, attempts):
    result = await debate(stage, {"c": fault}, "abc")
    assert result.status == "partial"
    assert [call.model for call in stage.calls].count("c") == attempts


async def test_an_unreadable_reply_is_told_why(stage):
    await debate(stage, {("a", "answer"): [{"position": "Redis"}, ANSWER]})
    assert "could not be used" in calls(stage, "a", "answer")[1].user


async def test_a_cut_off_reply_is_paid_for_and_gets_more_room_once(stage):
    result = await debate(stage, {("a", "answer"): Say("", finish="length", usage=(10, 500))}, quick=True)
    first, second = (call.body["max_tokens"] for call in calls(stage, "a", "answer"))
    assert second == 2 * first
    assert (result.providers["a"].error.code, result.providers["a"].usage.output_tokens) == (
        "TRUNCATED",
        1000,
    )


async def test_grace_ends_a_silent_seat_once(stage):
    result = await debate(stage, {"c": Hang()}, "abc", grace=1)
    assert (result.status, result.audit.verdict) == ("partial", "upheld")
    assert "--grace" in result.providers["c"].error.message
    assert [call.disconnected for call in stage.calls if call.model == "c"] == [True]


async def test_grace_spares_a_slow_seat_that_is_alive(stage):
    long = json.dumps({"reasoning": "word " * 15, "position": "Postgres"})
    result = await debate(stage, {("c", "answer"): Say(long, chunk_delay=0.25)}, "abc", grace=2, quick=True)
    assert result.status == "consensus"
    assert result.rounds[2].duration_ms > 2000


async def test_a_turn_that_times_out_keeps_its_text_but_has_no_vote(stage):
    slow = Say(json.dumps({"position": "Kafka", "reasoning": "word " * 500}), chunk_delay=0.5)
    result = await debate(stage, {("c", "answer"): slow}, "abc", turn_timeout=3)
    assert result.rounds[2].text.startswith('{"pos')
    assert (result.providers["c"].partial, [each.seat for each in result.positions]) == (True, ["a", "b"])


async def test_the_runs_deadline_ends_everything(stage):
    result = await debate(stage, {"answer": Hang()}, timeout=0.5, turn_timeout=60)
    assert (result.status, result.providers["a"].error.code) == ("failed", "TIMEOUT")


async def test_rounds_give_way_to_the_conclusion_and_audit(stage):
    stage.script = lively_debate(lambda call: 1)
    result = await debate(stage, seats="abc", timeout=7.5, turn_timeout=7)
    assert (result.status, result.audit.verdict) == ("partial", "upheld")
    assert "time limit" in result.stop_reason


async def test_in_a_panel_of_two_a_critique_does_not_wait_for_its_own_answer(stage):
    critiqued = threading.Event()

    async def answer_last(call):
        assert await asyncio.to_thread(critiqued.wait, 60)
        return ANSWER

    lines = {
        ("b", "answer"): answer_last,
        ("b", "critique"): lambda call: critiqued.set() or {"objections": []},
    }
    assert (await debate(stage, lines)).usage.calls == 6


async def test_the_oldest_rounds_give_way_in_a_small_context(stage, write_config):
    stage.script = lively_debate(lambda call: 0)
    await debate(stage, models=stage.models(*"abc"))
    whole = calls(stage, "a", "conclude")[0]
    blind = whole.user.index("# After round 1") - whole.user.index("# The blind answers")
    # It is short of room by a little more than the blind answers take.
    context = (len(whole.system + whole.user) - blind - 20) // BYTES_PER_TOKEN + 100
    write_config(f'[seats.a]\nmodel = "a@{stage.url}"\ncontext_tokens = {context}\noutput_tokens = 100\n')
    stage.calls.clear()
    result = await debate(stage, models=["a", *stage.models("b", "c")])
    conclusion = calls(stage, "a", "conclude")[0].user
    assert ("After round 3" in conclusion, "After round 1" in conclusion) == (True, False)
    assert "After round 1" in calls(stage, "b", "audit")[0].user
    assert result.status == "decision"
    assert any(warning.startswith("a: the oldest rounds") for warning in result.warnings)


async def test_a_peers_long_reply_is_cut_and_the_run_is_partial(stage, write_config):
    write_config(f'[seats.a]\nmodel = "a@{stage.url}"\ncontext_tokens = 8000\noutput_tokens = 1000\n')
    lines = {("b", "answer"): {"reasoning": "It works. " * 6000, "position": "Postgres"}}
    result = await debate(stage, lines, models=["a", *stage.models("b")])
    assert (result.status, result.conclusion) == ("partial", "Use Postgres.")
    assert [turn.step for turn in result.rounds if turn.task_cut] == ["critique", "conclude"]
    assert any(warning.startswith("a: the longest texts") for warning in result.warnings)


async def test_a_server_that_refuses_the_size_gets_less_evidence(stage, tmp_path):
    (tmp_path / "big.txt").write_text("A line of evidence.\n" * 2000)
    too_long = Fail(400, "This model's maximum context length is exceeded", code="context_length_exceeded")
    stage.script = lambda call: too_long if len(call.user) > 30_000 else stage.cast(call)
    result = await debate(stage, files=[tmp_path / "big.txt"], quick=True)
    assert (result.status, result.conclusion, result.evidence[0].state) == ("partial", "Use Postgres.", "cut")
    assert any("evidence was cut" in warning for warning in result.warnings)


async def test_a_listeners_bug_does_not_harm_the_run(stage):
    assert (await debate(stage, on_event=lambda event: 1 / 0)).status == "consensus"


async def test_a_prompt_can_be_overridden(stage, home):
    (home / "prompts").mkdir(parents=True)
    (home / "prompts/rules.md").write_text("Argue like a pirate about {{ brief.question }}")
    await debate(stage)
    assert {call.system for call in stage.calls} == {"Argue like a pirate about Which?"}
    for broken, words in [("{% if %}", "line 1"), ("{{ qestion }}", "qestion")]:
        (home / "prompts/rules.md").write_text(broken)
        with pytest.raises(moot.UsageError, match=words):
            await debate(stage)


async def test_a_server_that_takes_one_call_at_a_time_loses_no_seat(stage):
    busy, notices = asyncio.Lock(), []

    async def one_at_a_time(call):
        if busy.locked():
            return Fail(429, "Too many concurrent requests", {"Retry-After": "0"})
        async with busy:
            while not notices:  # The first call outlasts another seat's retries.
                await asyncio.sleep(0.01)
        return stage.cast(call)

    def note(event):
        if "waits for the other seats" in getattr(event, "text", ""):
            notices.append(event)

    stage.script = one_at_a_time
    result = await moot.debate("Which?", models=stage.models(*"abc"), on_event=note, turn_timeout=20)
    assert result.status == "consensus"


async def test_seats_that_are_all_rate_limited_do_not_wait_for_each_other_for_ever(stage):
    stage.script = lambda call: Fail(429, "Slow down", {"Retry-After": "0"})
    result = await moot.debate("Which?", models=stage.models(*"abc"))
    assert {seat.error.code for seat in result.providers.values()} == {"RATE_LIMITED"}
    assert len(stage.calls) < 60

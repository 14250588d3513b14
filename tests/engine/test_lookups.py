"""Seats look things up: the loop, its limits, the journal, and what the score makes of it."""

import asyncio
import json
from pathlib import Path

import pytest

import moot
from moot.engine.looking import USUAL
from moot.records.events import LookedUp, Notice, TurnEnded, TurnStarted
from moot.report.markdown import render_result
from moot.report.progress import describe
from tests.support.batches import command  # noqa: F401
from tests.support.cast import respond, step_of
from tests.support.cli import moot_cli
from tests.support.vendor_server import Fail, Hang, Say
from tests.workspace.conftest import commit, git, write

CALL = "total = price_of(cart.items) + cart.shipping"
GUARD = "items = [item for item in items if item.price is not None]"
SEARCH = {"lookups": [{"search": "price_of("}]}
READ = {"lookups": [{"read": "checkout.py"}]}
BROKEN = {
    "objections": [{"against": "checkout.py", "quote": CALL, "text": "It passes no tax.", "severity": "high"}]
}
CLEAN = {"objections": []}


@pytest.fixture(autouse=True)
def shop(home):
    commit(
        {
            "prices.py": "def price_of(items):\n    return sum(items)\n",
            "checkout.py": f"from prices import price_of\n\n{CALL}\n",
            "cart.py": f"{GUARD}\n",
        }
    )
    write({"prices.py": "def price_of(items, tax):\n    return sum(items) * tax\n"})


async def review(stage, lines, seats="ab", **options):
    stage.play(lines)
    return await moot.review(**{"diff": True, "models": stage.models(*seats)} | options)


def prompts(stage, model, step):
    return [call.user for call in stage.calls if (call.model, step_of(call.user)) == (model, step)]


def something_new(stage):
    return {"lookups": [{"search": f"word {len(stage.calls)}"}, *READ["lookups"]]}


async def test_a_broken_caller_is_found_quoted_and_shown_to_the_examiner(stage):
    events = []
    result = await review(stage, {("a", "inspect"): [SEARCH, READ, BROKEN]}, on_event=events.append)
    assert (result.status, result.objections[0].location, result.usage.calls) == (
        "unresolved",
        "checkout.py:3",
        5,
    )
    assert [(each.name, each.state) for each in result.evidence] == [
        ("prices.py", "sent"),
        ("checkout.py", "read"),
    ]
    first, second, third = prompts(stage, "a", "inspect")
    assert (second.startswith(first), third.startswith(second), CALL in first) == (True, True, False)
    assert f"3: {CALL}" in prompts(stage, "b", "examine")[0]
    assert "- a: read checkout.py:1-3; searched for “price" in render_result(result)

    told = [each for each in events if isinstance(each, Notice | TurnStarted | LookedUp)]
    assert ("may read and search" in told[0].text, "--no-repo" in told[0].text) == (True, True)
    assert [each.lookups[0].verb for each in told if isinstance(each, LookedUp)] == ["search", "read"]


async def test_a_turns_time_includes_each_of_its_own_lookups(stage):
    events, slow = [], Say(json.dumps(SEARCH), delay=0.1)
    await review(
        stage, {("a", "inspect"): [slow, Say(json.dumps(READ), delay=0.1), CLEAN]}, on_event=events.append
    )
    looking_ms = {each.turn.seat: each.looking_ms for each in events if isinstance(each, TurnEnded)}
    assert looking_ms["a"] >= 200 and looking_ms["b"] == 0


async def test_the_report_names_each_file_once_and_what_was_refused(stage):
    reads = [{"read": "checkout.py", "lines": lines} for lines in ("3", "1", "1-1")]
    asked = {"lookups": [{"read": "gone.py"}, *reads, {"list": "."}]}
    said = render_result(await review(stage, {("a", "inspect"): [asked, CLEAN]}))
    assert "- a: read checkout.py:1,3; listed the top folder; could not read gone.py\n- b: nothing" in said


async def test_a_seat_that_looks_nothing_up_costs_no_call(stage):
    result = await review(stage, {})
    assert (result.status, result.usage.calls, result.warnings) == ("passed", 2, [])


@pytest.mark.parametrize(("looks", "state"), [(True, "rebutted"), (False, "open")])
async def test_only_what_was_looked_up_can_be_quoted(stage, looks, state):
    def refute(call):
        return {"responses": respond(call.user, "refute", text="They are filtered out.", quote=GUARD)}

    alarm = {
        "objections": [{"quote": "return sum(items) * tax", "text": "None breaks it.", "severity": "high"}]
    }
    examine = [{"lookups": [{"read": "cart.py"}]}] * looks + [refute]
    result = await review(stage, {("a", "inspect"): alarm, "examine": examine}, "abc")
    assert result.objections[0].state == state


@pytest.mark.parametrize(
    "request_",
    [
        'Let me check.\n```json\n{"lookups": [{"read": "checkout.py", "lines": [1, 3]}]}\n```',
        '{"lookups": [{"read": "checkout.py", "lines": null}], "objections": []}',
        '{"read": "checkout.py"}',
        "{'lookups': {'read': 'checkout.py'},}",
    ],
)
async def test_a_request_as_models_write_it_is_never_a_pass(stage, request_):
    assert (await review(stage, {("a", "inspect"): [request_, BROKEN]})).objections[0].quote_found


@pytest.mark.parametrize(
    ("request_", "told"),
    [
        ({"lookups": [{"read": "../x"}, {"read": ".env"}]}, "no such file"),
        ({"lookups": [{"run": "ls"}]}, "Nothing can be run"),
        ('{"lookups": [{"read": "checkout.py"', "cut off"),
        ({"lookups": [{"search": f"word {number}"} for number in range(40)]}, "Only 10 look-ups"),
    ],
)
async def test_a_bad_request_does_not_cost_the_turn(stage, request_, told):
    result = await review(stage, {("a", "inspect"): [request_, CLEAN]})
    assert (result.status, told in prompts(stage, "a", "inspect")[1]) == ("passed", True)


async def test_at_the_limit_the_seat_must_answer(stage):
    def until_told(call):
        return CLEAN if "Nothing more can be looked up" in call.user else something_new(stage)

    assert (await review(stage, {("a", "inspect"): until_told})).status == "passed"
    assert len(prompts(stage, "a", "inspect")) == USUAL.steps + 1
    stubborn = await review(stage, {("a", "inspect"): SEARCH | CLEAN})
    assert (stubborn.status, stubborn.providers["a"].error.code) == ("partial", "UNREADABLE")


async def test_a_seat_that_repeats_its_request_must_answer(stage):
    result = await review(
        stage, {("a", "inspect"): lambda call: CLEAN if "Nothing more can" in call.user else READ}
    )
    assert (result.status, len(prompts(stage, "a", "inspect"))) == ("passed", 3)


@pytest.mark.parametrize("context", ["", "context_tokens = 5000\noutput_tokens = 500"])
async def test_no_call_is_spent_on_a_step_that_has_no_room(stage, write_config, context):
    commit({"big.txt": "A line of a large file, with some more words.\n" * 5000})
    write({"prices.py": "def price_of(): pass\n"})
    write_config(f'[seats.a]\nmodel = "a@{stage.url}"\n{context}\n')

    def greedy(call):
        more = [{"read": "big.txt", "lines": f"{400 * each + len(stage.calls)}-"} for each in range(10)]
        return CLEAN if "Nothing more can be looked up" in call.user else {"lookups": more}

    result = await review(stage, {("a", "inspect"): greedy}, models=["a", *stage.models("b")])
    fruitful = {each.step for turn in result.rounds for each in turn.lookups if each.text}
    assert (result.status, result.warnings) == ("passed", [])
    assert len(prompts(stage, "a", "inspect")) == len(fruitful) + 1 > 1


async def test_each_call_has_its_own_deadline(stage):
    slow = [Say(json.dumps(each), delay=1) for each in (SEARCH, READ, SEARCH, CLEAN)]
    events = []
    result = await review(stage, {("a", "inspect"): slow}, turn_timeout=3.5, on_event=events.append)
    [line] = [describe(each) for each in events if each.type == "turn_ended" and each.turn.seat == "a"]
    assert (result.status, float(line.split("(")[1].split()[0]) >= 4) == ("passed", True)


async def test_results_never_push_the_evidence_out_of_a_small_context(stage, write_config):
    commit({"big.txt": "A line of a large file.\n" * 5000})
    write({"prices.py": "def price_of(): pass\n"})
    write_config(f'[seats.a]\nmodel = "a@{stage.url}"\ncontext_tokens = 6000\noutput_tokens = 500\n')

    def greedy(call):
        more = {"lookups": [{"read": "big.txt", "lines": f"{len(stage.calls)}-5000"}]}
        return CLEAN if "Nothing more can be looked up" in call.user else more

    result = await review(stage, {("a", "inspect"): greedy}, models=["a", *stage.models("b")])
    assert (result.status, result.warnings, result.evidence[1].name) == ("passed", [], "big.txt")
    assert max(len(call.user) for call in stage.calls) < 3 * 5500


async def test_the_budget_holds_across_lookups(stage, write_config):
    prices = "input_price = 1\noutput_price = 1\n"
    write_config("".join(f'[seats.{name}]\nmodel = "{name}@{stage.url}"\n{prices}' for name in "ab"))
    lines = {("a", "inspect"): Say(SEARCH, usage=(3000, 1000))}
    result = await review(stage, lines, models=["a", "b"], budget=0.013)
    assert (result.providers["a"].error.code, 0.008 <= result.usage.cost_usd <= 0.013) == (
        "BUDGET_SPENT",
        True,
    )


async def test_lookups_leave_a_small_budget_enough_to_finish(stage, write_config):
    commit({"big.txt": "A line of a large file, with some more words.\n" * 5000})
    write({"prices.py": "def price_of(): pass\n"})
    prices = "input_price = 3\noutput_price = 15\n"
    write_config("".join(f'[seats.{name}]\nmodel = "{name}@{stage.url}"\n{prices}' for name in "ab"))
    fault = {"objections": [{"quote": "def price_of(): pass", "text": "It is empty.", "severity": "high"}]}

    def greedy(call):
        more = {"lookups": [{"read": "big.txt", "lines": f"{len(stage.calls)}{each}0-"} for each in range(3)]}
        answer = fault if call.model == "a" else CLEAN
        return Say(answer if "Nothing more can" in call.user else more, usage=(len(call.user) // 4, 100))

    result = await review(stage, {"inspect": greedy}, models=["a", "b"], budget=0.1)
    assert (result.status, result.objections[0].basis, result.evidence[1].name) == (
        "unresolved",
        "confirmed",
        "big.txt",
    )
    assert any("to keep within --budget" in each for each in result.warnings)


async def test_lookups_leave_time_for_the_turns_after_them(stage, monkeypatch):
    loop = asyncio.get_running_loop()
    now = loop.time
    # Each of the seat's calls takes 200 s of the run's 1,000.
    monkeypatch.setattr(loop, "time", lambda: now() + 200 * len(prompts(stage, "a", "inspect")))

    def slow(call):
        return BROKEN if "Nothing more can" in call.user else something_new(stage)

    result = await review(stage, {("a", "inspect"): slow}, timeout=1000, turn_timeout=1000)
    assert (result.status, len(prompts(stage, "a", "inspect"))) == ("unresolved", 4)
    assert result.warnings == ["a: it was told to stop looking things up, to keep within --timeout."]


async def interrupted(stage):
    """A review that is stopped while `a` is on its second call."""
    stage.play({("a", "inspect"): [SEARCH, Hang(), READ, BROKEN]})
    events = []
    task = asyncio.create_task(moot.review(diff=True, models=stage.models(), on_event=events.append))
    while stage.cast.played["a", "inspect"] < 2 or not any(each.type == "turn_ended" for each in events):
        await asyncio.sleep(0.02)
    task.cancel()
    await asyncio.gather(task, return_exceptions=True)
    stage.calls.clear()
    write({"checkout.py": "edited since\n"})
    return events[0].id


async def test_a_resume_repeats_no_lookup_and_sees_the_project_as_it_was(stage):
    result = await moot.resume(await interrupted(stage), repo=".")
    first, second = prompts(stage, "a", "inspect")
    assert (f"checkout.py:3: {CALL}" in first, "step 2 is done" in second) == (True, True)
    assert not any("edited since" in call.user for call in stage.calls)
    assert (result.status, result.usage.calls, prompts(stage, "b", "inspect")) == ("unresolved", 5, [])


async def test_a_resume_borrows_no_permission(stage):
    id = await interrupted(stage)
    shown = moot_cli("show", id).stdout
    assert (f"moot resume {id} --repo " in shown, "a: nothing" in shown) == (True, False)
    with pytest.raises(moot.UsageError, match="began with"):
        await moot.resume(id, repo="..")
    result = await moot.resume(id)
    first, second = prompts(stage, "a", "inspect")
    assert ("Nothing more of the project" in first, "no more can be done" in second) == (True, True)
    assert [each.verb for each in result.rounds[0].lookups] == ["search"]
    assert result.objections[0].location == "checkout.py:3"
    assert any("not open to this process" in warning for warning in result.warnings)


async def test_a_failed_turn_keeps_its_lookups_for_the_resume(stage):
    broken = await review(stage, {("a", "inspect"): [READ, Fail(401), BROKEN]})
    stage.calls.clear()
    assert (await moot.resume(broken.id, repo=".")).objections[0].quote_found
    assert [step_of(call.user) for call in stage.calls] == ["inspect", "examine"]


async def test_a_decision_goes_stale_with_what_was_looked_up(stage):
    result = await review(stage, {("a", "inspect"): [READ, CLEAN]})
    assert "and look-ups in 1 more" in result.conclusion
    assert not json.loads(moot_cli("show", result.id, "--json").stdout)["stale"]
    write({"checkout.py": "edited since\n"})
    assert json.loads(moot_cli("show", result.id, "--json").stdout)["changedFiles"] == ["checkout.py"]


@pytest.mark.parametrize(
    ("options", "config", "is_open"),
    [
        ({"staged": True, "diff": None}, "", True),
        ({"no_repo": True}, "", False),
        ({}, "no_repo = true", False),
        ({"repo": "."}, "no_repo = true", True),
        ({"diff": None, "files": ["prices.py"]}, "", False),
    ],
)
async def test_when_a_review_opens_its_repository(stage, write_config, options, config, is_open):
    git("add", ".")
    write_config(config)
    result = await review(stage, {}, **options)
    assert (result.repo, "lookups" in stage.calls[0].user) == (str(Path.cwd()) if is_open else None, is_open)


@pytest.mark.parametrize(
    ("options", "told"),
    [
        ({"repo": "prices.py"}, "not a folder"),
        ({"repo": "nowhere"}, "not a folder"),
        ({"repo": ".git"}, "git's own folder"),
        ({"repo": ".", "no_repo": True}, "not both"),
    ],
)
async def test_a_bad_folder_is_refused_before_any_call(stage, options, told):
    with pytest.raises(moot.UsageError, match=told):
        await review(stage, {}, **options)
    assert stage.calls == []


def test_a_dry_run_says_that_the_folder_is_open_and_who_goes_without(stage):
    said = " ".join(
        moot_cli("review", "--diff", *stage.flags("a"), "-m", "local", "--dry-run").stdout.split()
    )
    assert all(words in said for words in ("may read and search", "one more call", "can look nothing up"))


async def test_a_seat_can_be_kept_from_looking(stage, write_config):
    write_config(f'[seats.a]\nmodel = "a@{stage.url}"\nlookups = false\n')
    result = await review(stage, {}, models=["a", *stage.models("b")])
    assert "lookups" not in prompts(stage, "a", "inspect")[0]
    assert result.warnings == ["a: it could look nothing up, as its config says."]


async def test_a_debate_stays_blind_and_its_audit_sees_the_lookups(stage):
    stage.play({("a", "answer"): [READ, {"position": "Postgres"}], "audit": [SEARCH, {"verdict": "upheld"}]})
    result = await moot.debate("Which?", models=stage.models(), repo=".")
    assert (result.status, CALL in prompts(stage, "b", "answer")[0]) == ("consensus", False)
    assert all(
        CALL in prompts(stage, *each)[0] for each in [("b", "critique"), ("a", "conclude"), ("b", "audit")]
    )
    assert "lookups" not in prompts(stage, "a", "conclude")[0]


async def test_a_request_never_becomes_the_draft(stage):
    stage.play({"draft": [f"I will read it first.\n{json.dumps(READ)}", "It adds shipping."]})
    result = await moot.refine("Describe the checkout", models=stage.models(), repo=".")
    assert (result.status, result.drafts) == ("passed", ["It adds shipping."])


def test_a_local_batch_opens_the_folder(stage, command):  # noqa: F811
    stage.play({"answer": lambda call: {"position": "Postgres"} if CALL in call.user else READ})
    write({"rows.csv": "question\nWhich?\n"})
    assert command("batch", "rows.csv", *stage.flags(), "--repo", ".", "--json").column("status") == [
        "consensus"
    ]

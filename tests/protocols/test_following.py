"""What `--follow` carries to the next run."""

import json
import re
import shlex
from pathlib import Path

import pytest

import moot
from moot.api.launch import Launcher
from moot.api.material import Sources
from moot.memory.decisions import Decision
from tests.support.batches import command  # noqa: F401
from tests.support.cast import respond
from tests.support.cli import moot_cli
from tests.support.decisions import KAFKA

EARLIER = {
    ("b", "answer"): KAFKA,
    ("a", "critique"): {"objections": [{"severity": "medium", "text": "We never replay."}]},
    "revise": lambda call: KAFKA | {"responses": respond(call.user, "rebut", text="Audits need it.")},
    "conclude": {
        "position": "Postgres",
        "conclusion": "Move in March.",
        "rationale": ["The freeze ends in February."],
        "conditions": ["Test a restore first."],
        "openQuestions": ["How big is the table?"],
        "disagreements": ["A load test."],
    },
}
SECRET = "DB_PASSWORD=Summer2024!x9"


async def first_run(stage, **options):
    stage.play(EARLIER)
    options = {
        "context": "Three engineers.",
        "criteria": ["Upkeep"],
        "options": ["Postgres", "Kafka"],
    } | options
    result = await moot.debate("Which queue?", models=stage.models(), **options)
    stage.play({})
    stage.calls.clear()
    return result


async def test_a_new_question_is_told_all_that_was_decided(stage):
    earlier = await first_run(stage)
    moot_cli("outcome", earlier.id, "wrong", "--note", "Three outages.")
    await moot.debate("Why not sooner?", models=stage.models(), follow=earlier.id)
    for words in (
        "Question: Which queue?", "Three engineers.", "Criterion: Upkeep",
        "Choice: Postgres", "Move in March.",
        "Reason: The freeze ends in February.", "Condition: Test a restore first.", "Dissent: b: Kafka",
        "How big is the table?", "turned out wrong. Three outages.",
        "Rebutted objection O1 (medium): We never replay.", "Audits need it.",
        "This follows the earlier decision", "What would settle it: A load test.",
    ):  # fmt: skip
        assert words in stage.calls[0].user
    assert stage.calls[0].user.count("Dissent:") == 1
    assert [each[:8] for each in Decision.of(earlier).other_side] == ["b: Kafka"]


async def test_a_chain_carries_its_last_three_runs(stage):
    ids = [(await first_run(stage)).id]
    for _ in range(4):
        result = await moot.debate("And then?", models=stage.models(), follow=ids[-1], quick=True)
        ids.append(result.id)
    assert [each.name for each in result.evidence] == [f"run {id}" for id in ids[1:-1]]


async def test_with_no_question_it_asks_again_with_the_answer(stage):
    Path("load.md").write_text("We peak at 50 jobs a second.\n")
    earlier = await first_run(stage, files=["load.md"], chair="b", rounds=2)
    Path("load.md").write_text("Changed.\n")
    plan = await moot.debate("", follow=earlier.id, dry_run=True)
    result = await moot.debate("", follow=earlier.id[:6], context="It is 40 GB.")
    assert (result.question, result.choice, result.follows) == ("Which queue?", "Postgres", earlier.id)
    assert (list(result.providers), result.audit.auditor, plan.rounds) == (["a", "b"], "a", 2)
    prompt = stage.calls[0].user
    assert "Three engineers.\n\nIt is 40 GB." in prompt and prompt.count("Three engineers.") == 1
    assert "We peak at 50 jobs" in prompt and "before a change" in result.warnings[-1]

    stage.calls.clear()
    await moot.debate("", follow=earlier.id, files=["load.md"], models=stage.models("c", "d"))
    assert {call.model for call in stage.calls} == {"c", "d"}
    assert "Changed." in stage.calls[0].user and "We peak" not in stage.calls[0].user


def test_the_command_that_the_report_shows_runs(stage, command):  # noqa: F811
    stage.play(EARLIER)
    report = command("debate", "Which queue?", *stage.flags()).out
    words = shlex.split(re.search(r"^moot (debate --follow .*)$", report, re.MULTILINE)[1])
    assert json.loads(command(*words, "--json").out)["question"] == "Which queue?"


@pytest.mark.parametrize("question", ["", "Why?"])
async def test_secrets_that_the_earlier_run_sent_are_masked_for_this_one(stage, question):
    Path("app.conf").write_text(f"{SECRET}\n")
    earlier = await first_run(stage, files=["app.conf"], context=SECRET, allow_secrets=True)
    await moot.debate(question, models=stage.models(), follow=earlier.id)
    assert stage.calls and not any("Summer2024" in call.user for call in stage.calls)


async def test_only_a_debate_is_asked_again_and_never_through_a_server(stage):
    refined = await moot.refine("Write a note", models=stage.models())
    with pytest.raises(moot.UsageError, match=r"is a refine.*Give a question"):
        await moot.debate("", follow=refined.id)
    with pytest.raises(moot.UsageError, match="question is empty"):
        await Launcher().start("debate", "", {"follow": (await first_run(stage)).id}, Sources(within=[]))

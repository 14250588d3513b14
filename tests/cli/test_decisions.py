import json
from pathlib import Path

import pytest

import moot
from moot.records.errors import UsageError
from moot.report.dossier import render_dossier
from moot.report.stats import cost_of, reading_of, render_stats, stats_of
from moot.store.history import History
from tests.support.cast import NITPICKS
from tests.support.cli import moot_cli
from tests.support.decisions import KAFKA, QUESTION, WON_OVER, debate, dossier, fill_history, open_runs
from tests.support.vendor_server import Fail, Say


async def test_export_writes_utf8_to_a_pipe_or_a_file(stage):
    result = await debate(stage, question="Ship “it” 🚀?")
    piped = moot_cli("export", result.id[:6], "--format", "adr", env={"PYTHONIOENCODING": "cp1252"})
    assert piped.returncode == 0 and "# Ship “it” 🚀?\n\n## Context and Problem Statement" in piped.stdout
    assert moot_cli("export", result.id, "-o", "run.html").stdout == ""
    assert "<title>Ship “it” 🚀?" in Path("run.html").read_text("utf-8")

    Path("kept.sarif").write_text("An earlier export")
    for arguments, cause in [(["-o", "kept.sarif"], "is a debate"), (["-o", "no/folder.md"], "Cannot write")]:
        refused = moot_cli("export", result.id, *arguments)
        assert refused.returncode == 2 and cause in refused.stderr
    assert Path("kept.sarif").read_text() == "An earlier export"


async def test_show_gives_staleness_follow_ups_and_the_outcome(stage):
    Path("plan.md").write_text("The plan.")
    unanswered = {"critique": {"objections": [{"severity": "high", "text": "Vacuum is not planned for."}]}}
    first = await debate(stage, unanswered, files=["plan.md"])
    assert "Stale" not in render_dossier(dossier(first))

    stage.play({})
    stage.calls.clear()
    done = moot_cli("debate", "And now?", "--follow", first.id[:8], "--quick", "--json", *stage.flags())
    second = json.loads(done.stdout)
    assert second["follows"] == first.id and stage.calls
    assert all("Use Postgres." in call.user and "Vacuum is not planned" in call.user for call in stage.calls)

    Path("plan.md").write_text("Another plan.")
    assert moot_cli("outcome", first.id, "wrong", "--note", "It bloated.").returncode == 0
    shown = json.loads(moot_cli("show", first.id, "--json").stdout)
    assert shown == first.to_dict() | {
        "context": "",
        "criteria": [],
        "options": ["Postgres", "Kafka"],
        "stale": True,
        "changedFiles": ["plan.md"],
        "followedBy": [second["id"]],
        "outcome": "wrong",
        "outcomeNote": "It bloated.",
    }
    assert moot_cli("show", first.id).stdout.split("\n\n")[1:4] == [
        "**Stale.** Changed or removed since the seats read it: plan.md",
        "**Outcome: wrong.** It bloated.",
        f"**Followed by** `{second['id']}` (consensus): And now?",
    ]
    assert f"**Follows** `{first.id}` ({first.status}): {QUESTION}" in moot_cli("show", second["id"]).stdout


async def test_a_follow_up_outlives_the_run_that_it_follows(stage):
    first = await debate(stage)
    second = await debate(stage, follow=first.id)
    open_runs().delete(first.id)
    assert f"It follows `{first.id}`" in render_dossier(dossier(second))


async def test_an_outcome_needs_a_conclusion_and_keeps_its_note(stage):
    runs = open_runs()
    history, id = History(runs), (await debate(stage)).id
    history.record_outcome(id, "right", "It held.")
    history.record_outcome(id, "wrong")
    with pytest.raises(UsageError, match="limit is 2,000"):
        history.record_outcome(id, "right", "x" * 2001)
    assert (runs.summary(id).outcome, runs.summary(id).outcome_note) == ("wrong", "It held.")
    history.record_outcome(id, "wrong", "")
    assert runs.summary(id).outcome_note is None

    failed = await debate(stage, {"answer": Fail(401)})
    with pytest.raises(UsageError, match="no conclusion"):
        history.record_outcome(failed.id, "right")
    refused = moot_cli("outcome", id, "maybe")
    assert refused.returncode == 2 and "right" in refused.stderr


def test_stats_on_a_new_store_says_that_there_are_too_few():
    stats = json.loads(moot_cli("stats", "--json").stdout)
    assert (stats["runs"], stats["seats"], stats["tooFew"]) == (0, [], True)
    assert "too few to tell" in moot_cli("stats").stdout


async def test_stats_keep_each_seats_record(stage, write_config):
    seats = [
        f'[seats.{name}]\nmodel = "{name}@{stage.url}"\ninput_price = 1\noutput_price = 2\n' for name in "ab"
    ]
    write_config("".join(seats))
    results = []
    for lines in [
        WON_OVER,
        {("b", "answer"): KAFKA, ("b", "revise"): {"position": "Postgres"}},
        {("b", "audit"): Fail(401)},
        {("b", "audit"): Say({"verdict": "upheld"}, usage=False)},
    ]:
        stage.play(NITPICKS | lines)
        results.append(
            await moot.debate(QUESTION, models=["a", "b"], options=["Postgres", "Kafka"], rounds=1)
        )
    stage.play({})
    results[2] = await moot.resume(results[2].id)

    a, b = stats_of(open_runs()).seats
    assert (a.seat, a.runs, a.turns, a.failures, a.changes, a.too_few) == ("a", 4, 16, 0, 0, True)
    assert a.cost_usd == pytest.approx(sum(each.providers["a"].usage.cost_usd for each in results))
    assert (b.turns, b.failure_codes) == (17, {"AUTH_REQUIRED": 1})
    assert (b.debates, b.changes, b.unexplained_changes) == (4, 2, 1)
    assert b.turns_of_unknown_cost == 1 and cost_of(b).startswith("at least $")


def test_stats_set_confidence_against_outcomes():
    runs = open_runs()
    marks = [(0.9, "right")] * 5 + [(0.9, "wrong")] * 5 + [(0.4, "right")] * 9 + [(None, "wrong")]
    marks += [(0.2, "right")] * 2 + [(0.2, "wrong")] * 8
    for id, mark in zip(fill_history(runs.database, 31), marks, strict=False):
        runs.database.execute("UPDATE runs SET confidence = ?, outcome = ? WHERE id = ?", [*mark, id])
    stats = stats_of(runs)
    assert (stats.runs, stats.outcomes, stats.right, stats.too_few) == (31, 30, 16, False)
    assert [(band.right, band.outcomes, band.interval, reading_of(band)) for band in stats.bands] == [
        (2, 10, (0.06, 0.51), "in line with the outcomes"),
        (9, 9, (0.7, 1.0), "too few to tell"),
        (5, 10, (0.24, 0.76), "overconfident"),
    ]
    assert "| 0.70 and up | 5 of 10 | 24% to 76% | overconfident |" in render_stats(stats)

"""What an earlier release left unfinished goes on, and nothing that it paid for is paid for again."""

import json
import shutil
import sqlite3
from collections import Counter
from contextlib import closing
from dataclasses import replace
from pathlib import Path

import pytest

import moot
from moot.api import panel
from moot.batch.identity import batch_name
from moot.engine.prompts import built_in_prompts, variables_of
from tests.release.make_journals import BATCH, COMMANDS, JOURNALS, script_for, write_files
from tests.support.batches import command  # noqa: F401
from tests.support.cast import NITPICKS, step_of
from tests.support.vendor_server import Fail

RELEASES = sorted(path.stem for path in JOURNALS.glob("*.db"))
# Its seats accept high objections and keep their answers, which 0.1.0 wrongly called a consensus.
CORRECTED = {"lively debate": "decision"}


@pytest.fixture(params=RELEASES)
def ids(request, home, stage, monkeypatch):
    """Installs a release's store, under prompts that are not the ones it was written with."""
    for name, value in stage.env("openai").items():
        monkeypatch.setenv(name, value)
    (home / "prompts").mkdir(parents=True)
    (home / "prompts" / "rules.md").write_text("These rules are new.")
    shutil.copy(JOURNALS / f"{request.param}.db", home / "moot.db")
    return json.loads((JOURNALS / f"{request.param}.json").read_text())


def sql(home, statement, *values):
    with closing(sqlite3.connect(home / "moot.db", isolation_level=None)) as store:
        return store.execute(statement, values).fetchall()


def kill_after(home, id, turns):
    """Leaves the run as a kill -9 would have, with only these turns in its journal."""
    sql(home, "DELETE FROM results WHERE run_id = ?", id)
    sql(home, "DELETE FROM turns WHERE run_id = ?", id)
    sql(home, "UPDATE runs SET status = 'running' WHERE id = ?", id)
    for turn in turns:
        sql(home, "INSERT INTO turns (run_id, turn) VALUES (?, ?)", id, turn)


@pytest.mark.parametrize("name", COMMANDS)
async def test_a_run_killed_at_any_turn_keeps_its_turns_and_objection_ids(ids, home, stage, name):
    id = ids[name]
    journal = [turn for (turn,) in sql(home, "SELECT turn FROM turns WHERE run_id = ? ORDER BY seq", id)]
    then = json.loads(sql(home, "SELECT result FROM results WHERE run_id = ?", id)[0][0])
    stage.script = script_for(name)
    for count in range(1, len(journal) + 1):
        kill_after(home, id, journal[:count])
        stage.calls.clear()
        result = await moot.resume(id)

        kept = [json.loads(turn) for turn in journal[:count]]
        finished = {
            (turn["seat"], turn["step"], turn["startedAt"]) for turn in kept if turn["usage"]["calls"]
        }
        now = [(turn.seat, turn.step, turn.started_at) for turn in result.rounds if turn.usage.calls]
        assert finished <= set(now)
        assert Counter((call.model, step_of(call.user)) for call in stage.calls) == Counter(
            turn[:2] for turn in now if turn not in finished
        )
        assert result.status == CORRECTED.get(name, then["status"])
        texts = {each.id: each.text for each in result.objections}
        if name != "review" or count > 2:  # Until then, the review had given no objection an id.
            assert {each["id"]: each["text"] for each in then["objections"]}.items() <= texts.items()
        for each in result.objections:
            echoes = {remark.text for remark in each.remarks if remark.text.startswith("On: ")}
            assert echoes <= {f"On: {each.text}"}


async def test_a_mended_seat_takes_none_of_the_ids_that_a_partial_review_showed(ids, home, stage):
    id = ids["review"]
    journal = [turn for (turn,) in sql(home, "SELECT turn FROM turns WHERE run_id = ? ORDER BY seq", id)]
    inspections = [each for each in map(json.loads, journal) if each["step"] == "inspect"]
    failure = {"reply": None, "lost": True, "error": {"code": "AUTH_REQUIRED", "message": "No key."}}
    kill_after(
        home, id, [json.dumps(each | failure if each["seat"] == "a" else each) for each in inspections]
    )
    stage.script = script_for("review")

    assert {each.id: each.text for each in (await moot.resume(id)).objections} == {
        "O1": "The result is never rounded.",
        "O2": "Nothing defines log.",
        "O3": "It is unused.",
        "O4": "It divides by zero.",
    }


def test_an_earlier_acceptance_is_not_shown_as_a_lower_rating(ids, home, command):  # noqa: F811
    id = ids["lively debate"]
    kill_after(home, id, [turn for (turn,) in sql(home, "SELECT turn FROM turns WHERE run_id = ?", id)])
    shown = command("show", id).out
    assert "the seat kept its position" in shown and "lower rating" not in shown


def test_a_batch_pays_only_for_what_it_had_not_finished(ids, home, stage, command):  # noqa: F811
    write_files()
    sql(home, "UPDATE runs SET batch = ? WHERE batch IS NOT NULL", batch_name(Path("rows.csv")))
    last = ids["batch"][-1]
    journal = [turn for (turn,) in sql(home, "SELECT turn FROM turns WHERE run_id = ? ORDER BY seq", last)]
    kill_after(home, last, journal[:-1])
    stage.script = script_for("batch")

    done = command(*BATCH)

    assert done.column("id") == ids["batch"]
    assert [step_of(call.user) for call in stage.calls] == ["assess"]


def test_a_batch_goes_on_when_its_specs_mean_other_models(ids, home, stage, command, monkeypatch):  # noqa: F811
    write_files()
    sql(home, "UPDATE runs SET batch = ? WHERE batch IS NOT NULL", batch_name(Path("rows.csv")))
    describe = panel.describe
    monkeypatch.setattr(panel, "describe", lambda *spec: replace(describe(*spec), name="newer"))

    assert (command(*BATCH).column("id"), stage.calls) == (ids["batch"], [])


@pytest.mark.parametrize("ids", ["0.1.0"], indirect=True)
def test_a_batch_goes_on_without_the_columns_that_it_began_without(ids, home, stage, command):  # noqa: F811
    write_files()
    heading, *rows = Path("rows.csv").read_text().splitlines()
    Path("rows.csv").write_text("\n".join([f"{heading},Criteria", *(f"{row},cost" for row in rows)]))
    sql(home, "UPDATE runs SET batch = ? WHERE batch IS NOT NULL", batch_name(Path("rows.csv")))

    done = command(*BATCH)

    assert (done.column("id"), stage.calls) == (ids["batch"], [])
    assert "not used: 'criteria'" in done.err and "A copy under a new name" in done.err


def test_a_batch_goes_on_under_a_gate_that_its_refinements_did_not_take(stage, home, command):  # noqa: F811
    Path("own.csv").write_text("question,kind\nWrite a note,refine\n")
    first = command("batch", "own.csv", "--json", *stage.flags())
    sql(home, "UPDATE briefs SET brief = json_set(brief, '$.format', 2)")

    again = command("batch", "own.csv", "--fail-on", "low", "--json", *stage.flags())

    assert (again.column("id"), len(stage.calls)) == (first.column("id"), 2)


def test_a_batch_goes_on_following_a_refinement_as_evidence(stage, home, command, monkeypatch):  # noqa: F811
    earlier = json.loads(command("refine", "Write", "--context", "To Ada", "--json", *stage.flags()).out)
    Path("own.csv").write_text("question,kind\nWrite a note,refine\n")
    batch = ("batch", "own.csv", "--follow", earlier["id"], "--json", *stage.flags())
    with monkeypatch.context() as as_then:
        as_then.setattr("moot.api.launch.takes_up", lambda brief, earlier: False)
        first = command(*batch)
    sql(home, "UPDATE briefs SET brief = json_set(brief, '$.format', 2)")

    assert (command(*batch).column("id"), len(stage.calls)) == (first.column("id"), 4)


def test_a_sheets_own_columns_are_still_ignored(stage, command):  # noqa: F811
    write_files()
    Path("own.csv").write_text(
        "Reference,question,kind,files,Draft,Exclude\nT-1,Which?,,,yes,no\nT-2,,review,mean.py,no,no\n"
    )

    done = command("batch", "own.csv", "--json", *stage.flags())

    assert done.column("status") == ["consensus", "passed"]
    assert "not used: 'draft', 'reference'" in done.err


async def test_new_wording_repeats_only_what_a_mended_seat_changes(stage, home):
    stage.play({**NITPICKS, ("c", "revise"): Fail(401)})
    broken = await moot.debate("Which?", models=stage.models(*"abc"), options=["Postgres", "Kafka"])
    (home / "prompts").mkdir()
    (home / "prompts" / "rules.md").write_text("These rules are new.")
    stage.calls.clear()
    await moot.resume(broken.id)
    assert [(call.model, step_of(call.user)) for call in stage.calls] == [("c", "revise")]

    stage.play({})
    stage.calls.clear()
    assert (await moot.resume(broken.id)).status == "consensus"
    assert [step_of(call.user) for call in stage.calls] == ["revise", "conclude", "audit"]


# Each released prompt's name, and the variables besides `brief` that an override of it may use.
OVERRIDES = {
    "advocate.md": "argument held thoughts",
    "again.md": "reason",
    "answer.md": "",
    "assess.md": "draft objections",
    "audit.md": "answers conclusion disputed objections",
    "brief.md": "",
    "challenge.md": "answer background own thoughts",
    "conclude.md": "answers objections",
    "critique.md": "answers objections",
    "draft.md": "",
    "evidence.md": "document",
    "examine.md": "objections",
    "history.md": "objections positions round",
    "inspect.md": "",
    "parts.md": "",
    "redraft.md": "draft objections",
    "referee.md": "first second",
    "revise.md": "answers objections own",
    "rules.md": "",
}


def test_overrides_keep_their_names_and_variables():
    for name, variables in OVERRIDES.items():
        assert set(variables.split()) <= variables_of(built_in_prompts()[name].read_text("utf-8"))


@pytest.mark.parametrize("name", COMMANDS)
@pytest.mark.parametrize("folder", ["", "compact"])
@pytest.mark.parametrize("release", RELEASES)
def test_overrides_copied_from_a_release_still_run(home, stage, monkeypatch, command, name, folder, release):  # noqa: F811
    """An override in `compact/` reaches only embedded seats, but is checked for every run."""
    for variable, value in stage.env("openai").items():
        monkeypatch.setenv(variable, value)
    (home / "prompts" / folder).mkdir(parents=True)
    for file, source in json.loads((JOURNALS / f"{release}-prompts.json").read_text("utf-8")).items():
        if Path(file).parent.name == folder:
            (home / "prompts" / file).write_text(
                f"{source}\n\nOverridden.\n" * (file != "parts.md") or source
            )
    write_files()
    stage.script = script_for(name)

    result = json.loads(command(*COMMANDS[name], "--json").out)

    assert result["status"] in ("consensus", "decision", "disagreement", "passed", "unresolved")
    assert {"Overridden." in call.user for call in stage.calls} == {not folder}

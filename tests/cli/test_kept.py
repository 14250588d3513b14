"""What happens to a decision, a draft or a file name on its way between commands."""

from pathlib import Path

import pytest

import moot
from moot.api.launch import Launcher
from moot.api.material import Sources
from moot.memory.embedded import find_notes
from moot.memory.importing import import_notes
from moot.report.exports import FORMATS
from moot.store.history import History
from tests.support.cli import moot_cli
from tests.support.decisions import WON_OVER, debate, dossier, open_runs
from tests.support.stored import brief, finished, result


@pytest.mark.parametrize(("conclusion", "outcome"), [("Use Postgres.", "right"), ("Use Kafka.", None)])
def test_an_outcome_outlives_a_resume_only_with_its_conclusion(conclusion, outcome):
    runs = open_runs()
    id = finished(runs, brief(), status="partial")
    History(runs).record_outcome(id, "right", "It held.")
    runs.reopen(brief()).finish(result(brief(), conclusion=conclusion))
    assert (runs.summary(id).outcome, runs.summary(id).outcome_note) == (outcome, "It held.")


@pytest.mark.parametrize("name", ["md", "adr"])
async def test_a_long_export_that_is_imported_comes_back_as_a_decision(stage, name):
    long = {"conclusion": "Vacuum the zebra table nightly. " * 100, "position": "Postgres"}
    run = await debate(stage, WON_OVER | {"conclude": long})
    Path("kept.md").write_text(FORMATS[name].render(dossier(run)), encoding="utf-8")
    database = open_runs().database
    import_notes(database, [Path("kept.md")], lambda *_: None)
    [found] = find_notes(database, "vacuum zebra table", 5, "no/such/model", lambda _: None).thoughts
    assert found.kind == "decision"


async def test_a_draft_is_read_under_the_rules_of_evidence(stage):
    Path("secrets.yaml").write_text("db: plainword9")
    options = {"draft": "secrets.yaml", "models": stage.models()}
    with pytest.raises(moot.UsageError, match="file of secrets"):
        await moot.refine("Tidy it", **options)
    with pytest.raises(moot.UsageError, match="outside the folders"):
        await Launcher().plan("refine", "Tidy it", options, Sources(within=[]))
    assert not stage.calls
    assert (await moot.refine("Tidy it", allow_secrets=True, **options)).conclusion == "db: plainword9"


def test_an_output_name_that_cannot_exist_is_refused_before_any_call(stage):
    done = moot_cli("refine", "Write it", "-o", "x" * 300, *stage.flags())
    assert done.returncode == 2 and "Cannot write" in done.stderr and not stage.calls

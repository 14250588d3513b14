"""A verdict is about all that the user gave, in every protocol."""

from pathlib import Path

import pytest

import moot
from moot.records.events import Notice, TurnStarted
from tests.support.cli import moot_cli
from tests.support.vendor_server import Fail

EARNED = {"debate": "consensus", "refine": "passed", "review": "passed", "challenge": "consensus"}
LONG = "The supplier may end the contract at any time.\n" * 1000


async def run(kind, files, models, **options):
    if kind == "review":
        return await moot.review(files, models=models, **options)
    if kind == "challenge":
        options["thoughts"] = "We should stay on Postgres for another year."
    return await getattr(moot, kind)("Is this safe?", files=files, models=models, **options)


@pytest.fixture
def small(stage, write_config):
    write_config(f'[seats.small]\nmodel = "small@{stage.url}"\ncontext_tokens = 4000\n')
    Path("short.txt").write_text("The term is one year.\n")
    Path("long.txt").write_text(LONG)
    return ["small", *stage.models("b")]


@pytest.mark.parametrize("kind", EARNED)
async def test_what_fits_is_sent_and_earns_its_verdict(small, kind):
    result = await run(kind, ["short.txt"], small)
    assert (result.status, result.evidence[0].state) == (EARNED[kind], "sent")


@pytest.mark.parametrize("kind", EARNED)
async def test_what_one_seat_cannot_hold_is_cut_partial_and_said_first(small, kind):
    events = []
    result = await run(kind, ["short.txt", "long.txt"], small, on_event=events.append)
    receipts = {each.name: each for each in result.evidence}
    assert (result.status, receipts["short.txt"].state, receipts["long.txt"].state) == (
        "partial",
        "sent",
        "cut",
    )
    assert "small" in receipts["long.txt"].reason
    first = next(each for each in events if isinstance(each, Notice | TurnStarted))
    assert all(words in first.text for words in ("partial", "long.txt", "larger context", "--exclude"))


@pytest.mark.parametrize("kind", EARNED)
async def test_a_damaged_file_in_a_folder_bars_a_verdict_and_seats_are_told(stage, kind):
    Path("papers").mkdir()
    Path("papers/terms.txt").write_text("The term is one year.\n")
    Path("papers/annex.pdf").write_bytes(b"%PDF-1.7\n1 0 obj\n<< /Type")
    assert (await run(kind, ["papers"], stage.models())).status == "partial"
    assert "annex.pdf" in stage.calls[0].user


def test_a_dry_run_says_what_will_not_be_seen(small, stage):
    done = moot_cli("debate", "Is this safe?", "-f", "long.txt", "-m", small[0], "-m", small[1], "--dry-run")
    assert ("no more than partial" in " ".join(done.stdout.split()), stage.calls) == (True, [])


async def test_the_score_follows_the_models_that_answered(stage, write_config):
    def seat(second):
        write_config(f'[seats.a]\nmodel = "one@{stage.url}"\n[seats.b]\nmodel = "{second}@{stage.url}"\n')

    seat("two")
    independent = await moot.debate("Which?", models=["a", "b"])
    stage.play({"two": Fail(401)})
    broken = await moot.debate("Which?", models=["a", "b"])
    seat("one")
    resumed = await moot.resume(broken.id)
    assert (resumed.status, resumed.confidence < independent.confidence) == ("consensus", True)
    assert any("not independent" in warning for warning in resumed.warnings)
    assert any("answered in its place" in warning for warning in resumed.warnings)

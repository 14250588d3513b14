"""A review that does not fit its seats goes in parts. The models are scripted, so this is only mechanics."""

import asyncio
import re
import subprocess
from pathlib import Path

import pytest

import moot
from moot.api.launch import Launcher
from moot.api.material import Sources
from moot.cli.live import LiveView
from moot.records.events import TurnStarted
from moot.records.stop import Stop
from moot.report.plan import render_plan
from moot.report.progress import describe
from tests.support.cast import respond, step_of, task_of
from tests.support.vendor_server import Fail, Hang

CONTEXT = 10_666
"""It leaves 8,000 tokens for a prompt."""


@pytest.fixture
def seats(stage, write_config):
    write_config(
        "".join(
            f'[seats.{name}]\nmodel = "{name}@{stage.url}"\ncontext_tokens = {CONTEXT * size}\n'
            for name, size in (("a", 1), ("b", 4))
        )
    )
    return ["a", "b"]


def line(file, number):
    return f"total_{file}_{number} = charge(order_{number}, rate={file})"


def write(files=8, lines=60):
    Path("src").mkdir(exist_ok=True)
    for file in range(files):
        Path(f"src/m{file}.py").write_text("".join(line(file, at) + "\n" for at in range(1, lines + 1)))
    return ["src"]


def git(*words):
    subprocess.run(
        ["git", "-c", "user.name=t", "-c", "user.email=t@t", *words], check=True, capture_output=True
    )


def material(call):
    return call.user.rpartition("# Your turn: ")[0]


def calls_of(stage, step, model=None):
    return [each for each in stage.calls if step_of(each.user) == step and model in (None, each.model)]


def raising(*quotes, **more):
    """Objects to each of these lines where it is shown."""
    return lambda call: {
        "objections": [
            {"severity": "high", "text": f"Wrong: {each.split()[0]}", "quote": each, **more}
            for each in quotes
            if each in material(call)
        ]
    }


async def test_every_seat_reads_every_file_once_and_the_pass_says_so(stage, seats):
    Path("spec.md").write_text("Charge each order once.")
    events = []
    plan = await moot.review(files=write(), reference=["spec.md"], models=seats, dry_run=True)
    result = await moot.review(files=write(), reference=["spec.md"], models=seats, on_event=events.append)

    parts = len(result.parts)
    assert parts > 2 and plan.parts == result.parts and plan.usage.calls == 4 * parts
    assert f"- Part {parts}: {', '.join(plan.parts[-1].files)}\n" in render_plan(plan)
    assert result.status == "passed" and f"8 files in {parts} parts" in result.conclusion
    assert {each.state for each in result.evidence} == {"sent"}
    for model in seats:
        calls = calls_of(stage, "inspect", model)
        assert [sum(line(file, 60) in each.user for each in calls) for file in range(8)] == [1] * 8
        assert all(
            "Charge each order once." in each.user and "src/m7.py: 60 lines" in each.user for each in calls
        )
    said = next(at for at, each in enumerate(events) if f"in {parts} parts" in getattr(each, "text", ""))
    assert said < next(at for at, each in enumerate(events) if each.type == "turn_started")


async def test_what_fits_is_not_split(stage, seats):
    result = await moot.review(files=write(2), models=seats)
    assert (result.parts, len(stage.calls)) == ([], 2)
    assert "You are shown" not in stage.calls[0].user


async def test_each_later_step_is_shown_the_part_of_its_objection(stage, seats):
    def inspect(call):
        bad = {
            "severity": "high",
            "text": "It rounds twice.",
            "quote": "no such words at all",
            "against": "src/m7.py",
        }
        return {"objections": [bad] if line(7, 1) in call.user else []}

    stage.play(
        {
            ("a", "inspect"): inspect,
            "requote": lambda call: {"responses": respond(call.user, "maintain", quote=line(7, 9))},
            "examine": lambda call: {
                "responses": respond(call.user, "refute", quote=line(7, 10), text="See here.")
            },
        }
    )
    result = await moot.review(files=write(), models=seats)

    (found,) = result.objections
    assert (result.status, found.location, found.basis) == ("unresolved", "src/m7.py:9", "disputed")
    for step in ("requote", "examine", "defend"):
        (call,) = calls_of(stage, step)
        assert line(7, 60) in material(call) and line(0, 1) not in call.user


async def test_one_fault_raised_from_two_parts_can_be_called_a_duplicate(stage, seats):
    def examine(call):
        if "### O2" in call.user and re.search(
            r"^O1 \(high, src/m0.py:3\)", task_of(call.user), re.MULTILINE
        ):
            return {"responses": respond(call.user, "duplicate", of="O1")}
        return {"responses": respond(call.user, "confirm")}

    stage.play({("a", "inspect"): raising(line(0, 3), line(7, 5)), "examine": examine})
    result = await moot.review(files=write(), models=seats)
    assert [(each.id, each.duplicates) for each in result.objections] == [("O1", ["O2"])]


async def test_a_failed_part_is_named_and_is_all_that_a_resume_asks_for(stage, seats):
    inspect = raising(line(0, 3), line(7, 5))
    stage.play(
        {("a", "inspect"): lambda call: Fail(400, "No.") if line(0, 1) in call.user else inspect(call)}
    )
    first = await moot.review(files=write(), models=seats)

    assert first.status == "partial" and "src/m0.py" in first.conclusion
    assert [each.name for each in first.evidence if each.missing] == first.parts[0].files
    assert any("a failed at the inspect step of part 1, with src/m0.py" in each for each in first.warnings)
    assert [(each.id, each.location, each.basis) for each in first.objections] == [
        ("O1", "src/m7.py:5", "confirmed")
    ]

    stage.play({("a", "inspect"): inspect})
    stage.calls.clear()
    second = await moot.resume(first.id)
    assert [(each.model, step_of(each.user)) for each in stage.calls] == [("a", "inspect"), ("b", "examine")]
    assert all(line(0, 1) in each.user for each in stage.calls)
    assert second.status == "unresolved" and not any(each.missing for each in second.evidence)
    assert {each.id: each.location for each in second.objections} == {
        "O1": "src/m7.py:5",
        "O2": "src/m0.py:3",
    }


@pytest.mark.parametrize("how", ["file", "diff", "patch"])
async def test_a_file_that_is_too_large_keeps_its_line_numbers(stage, seats, how):
    git("init")
    git("commit", "--allow-empty", "-m", "first")
    given = {"diff": True} if how == "diff" else {"files": write(1, 600)}
    write(1, 600)
    if how == "patch":
        git("add", "src")
        git("diff", "--cached", "--output=change.patch")
        given = {"files": ["change.patch"]}
    stage.play({("a", "inspect"): raising(line(0, 555))})
    result = await moot.review(models=seats, **given)

    assert len(result.parts) > 2 and all(each.state == "sent" for each in result.evidence)
    assert [each.location for each in result.objections] == ["src/m0.py:555"]
    shown = "".join(each.user for each in calls_of(stage, "inspect", "b"))
    assert all(shown.count(line(0, at)) == 1 for at in range(1, 601))
    (examination,) = calls_of(stage, "examine")
    assert line(0, 555) in material(examination)
    first = re.search(r"total_0_(\d+)", examination.user)[1]
    assert (f"lines {first} to" if how == "file" else f" +{first},") in examination.user


@pytest.mark.parametrize("given", [{"files": ["src"]}, {"diff": True, "no_repo": True}, {"diff": True}])
async def test_a_seat_can_look_up_the_other_parts(stage, seats, given):
    git("init")
    git("commit", "--allow-empty", "-m", "first")
    write()

    def inspect(call):
        if line(0, 1) not in call.user:
            return {"objections": []}
        if f"src/m7.py:9: {line(7, 9)}" in call.user and f"60: {line(6, 60)}" in call.user:
            return {
                "objections": [{"severity": "high", "text": "It calls the old name.", "quote": line(7, 9)}]
            }
        return {
            "lookups": [{"search": "total_7_9 ", "in": "src/*.py"}, {"read": "src/m6.py", "lines": "59-70"}]
        }

    stage.play({("a", "inspect"): inspect})
    result = await moot.review(models=seats, **given)
    assert [(each.location, each.basis) for each in result.objections] == [("src/m7.py:9", "confirmed")]
    assert [each.state for each in result.evidence] == ["sent"] * 8
    assert line(7, 60) in calls_of(stage, "examine")[0].user


async def test_a_lock_file_gives_way_and_costs_no_part(stage, seats):
    files = write()
    plain = await moot.review(files=files, models=seats, dry_run=True)
    Path("src/package-lock.json").write_text('"left-pad": "1.0.0",\n' * 2000)
    result = await moot.review(files=files, models=seats)
    (lock,) = (each for each in result.evidence if "lock" in each.name)
    assert (result.status, result.parts, lock.state, lock.missing) == ("passed", plain.parts, "cut", False)


async def test_more_objections_than_a_prompt_holds_are_examined_in_turns(stage, seats):
    quotes = [line(0, at) for at in range(1, 13)]
    stage.play({("b", "inspect"): raising(*quotes, fix="Charge it once. " * 60)})
    result = await moot.review(files=write(), models=seats)
    assert len(calls_of(stage, "examine")) > 1
    assert (result.status, [each.basis for each in result.objections]) == ("unresolved", ["confirmed"] * 12)


class Busy:
    """A server that works on one call at a time. It queues the rest, or refuses them."""

    def __init__(self, seconds, *, refuses=False):
        self.seconds, self.refuses, self.lock = seconds, refuses, asyncio.Lock()

    async def __call__(self, call):
        if self.refuses and self.lock.locked():
            return Fail(429, "Slow down.", {"retry-after": "0"})
        async with self.lock:
            await asyncio.sleep(self.seconds)
        return {"objections": []}


async def test_waiting_behind_other_parts_is_not_a_timeout(stage, seats):
    stage.play({"inspect": Busy(0.4)})
    result = await moot.review(files=write(20), models=seats, turn_timeout=4)
    assert 0.4 * len(stage.calls) > 4 and result.status == "passed"


async def test_a_rate_limit_makes_a_seat_take_fewer_parts_at_once(stage, seats):
    stage.play({("a", "inspect"): Busy(0.1, refuses=True)})
    result = await moot.review(files=write(20), models=seats)
    assert result.status == "passed"
    assert len(result.parts) < len(calls_of(stage, "inspect", "a")) < 3 * len(result.parts)


async def test_a_rate_limit_that_never_lifts_ends_the_seat(stage, seats):
    stage.play({"a": Fail(429, "Slow down.", {"retry-after": "0"})})
    result = await moot.review(files=write(12), models=seats)
    assert (result.status, result.stop_reason) == ("partial", Stop.SEATS_LOST)


async def test_a_part_that_hangs_costs_the_seat_nothing_else(stage, seats):
    inspect = raising(line(7, 5))
    stage.play(
        {
            ("a", "inspect"): lambda call: Hang() if line(0, 1) in call.user else {"objections": []},
            ("b", "inspect"): inspect,
            ("c", "inspect"): {"objections": []},
        }
    )
    result = await moot.review(files=write(), models=[*seats, *stage.models("c")], grace=1)
    assert [(each.seat, each.part, each.lost) for each in result.rounds if each.error] == [("a", 1, False)]
    assert result.stop_reason == "The review ran to its end." and len(calls_of(stage, "examine", "a")) == 1


async def test_a_bad_key_is_not_tried_on_every_part(stage, seats, monkeypatch):
    monkeypatch.setattr("moot.engine.lanes.AT_ONCE", 1)
    stage.play({"a": Fail(401)})
    result = await moot.review(files=write(), models=seats)
    assert (result.status, len(calls_of(stage, "inspect", "a"))) == ("partial", 1)
    assert sum("a failed at" in each for each in result.warnings) == 1


async def test_a_bad_key_gets_one_line_of_progress(stage, seats, capsys):
    stage.play({"a": Fail(401)})
    events, view = [], LiveView()
    result = await moot.review(files=write(), models=seats, on_event=events.append)
    for event in events:
        view.show(event)
    assert sum(bool(each.error) for each in result.rounds) == len(result.parts) > 1
    assert sum("AUTH_REQUIRED" in (describe(event) or "") for event in events) == 1
    assert capsys.readouterr().err.count("AUTH_REQUIRED") == 1


async def test_a_small_seat_gets_parts_of_a_useful_size_and_all_the_rest_to_reply_in(stage, write_config):
    write_config(f'[seats.small]\nmodel = "a@{stage.url}"\ncontext_tokens = 8192\n')
    stage.play({"inspect": raising(line(0, 1))})
    result = await moot.review(files=write(files=6, lines=50), models=["small"])
    assert (result.status, len(result.parts)) == ("unresolved", 3)  # Of two files, or 4.4 KB, each.
    assert all(call.body["max_tokens"] > 3000 for call in stage.calls)


async def test_the_default_time_limit_grows_with_the_parts_that_must_wait(stage):
    async def limits(**given):
        brief = await Launcher().brief(
            "review", "", {"files": write(20), "models": ["local", *stage.models("b")]} | given, Sources()
        )
        return brief.limits.timeout / len(brief.split.parts), brief.limits.turn_timeout

    assert await limits() == (900, 450)
    assert (await limits(timeout=60))[0] < 60


@pytest.mark.parametrize("given", [{"staged": True}, {"files": ["change.patch"]}])
async def test_the_map_says_what_was_added_deleted_and_renamed(stage, seats, given):
    git("init")
    write(2)
    git("add", "src")
    git("commit", "-m", "first")
    write(8)
    git("mv", "src/m0.py", "src/moved.py")
    Path("src/m1.py").unlink()
    git("add", "src")
    git("diff", "--cached", "--output=change.patch")
    await moot.review(models=seats, **given)
    (last,) = (each.user for each in calls_of(stage, "inspect", "a") if line(7, 60) in each.user)
    part = re.search(r"You are shown part (\d+)", last)[1]
    assert re.search(rf"^src/m7.py: new; \+60 -0; parts? (\d, )?{part}$", last, re.MULTILINE)
    for said in ("m1.py: deleted; +0 -60; part", "moved.py: renamed from src/m0.py;"):
        assert all(said in each.user for each in stage.calls)


async def test_parts_that_fail_alike_share_a_warning(stage, seats):
    stage.play({"a": lambda call: Fail(400, f"No. Request {len(stage.calls)}.")})
    result = await moot.review(files=write(), models=seats)
    (warning,) = (each for each in result.warnings if "a failed at" in each)
    assert "the inspect step of parts 1, 2, 3, with src/m0.py" in warning


def test_the_terminal_counts_the_turns_that_it_has_no_room_for(monkeypatch, capsys):
    for name, value in (("FORCE_COLOR", "1"), ("TERM", "xterm"), ("LINES", "12")):
        monkeypatch.setenv(name, value)
    view = LiveView()
    for part in range(1, 31):
        view.show(TurnStarted(name=str(part), step="inspect", round=1, seat="a", part=part))
    with view:
        pass
    assert "and 21 more" in capsys.readouterr().err

"""A resume that puts another model in a seat's place."""

from pathlib import Path

import pytest

import moot
from moot.api.history import result_so_far
from moot.cli.history import open_runs
from moot.judging.independence import SAME_MODEL
from moot.records.errors import UsageError
from moot.report.dossier import dossier_of
from moot.report.html import render_html
from moot.report.markdown import render_result
from moot.report.stats import stats_of
from tests.support.cast import NITPICKS, step_of
from tests.support.vendor_server import Fail

OPTIONS = ["Postgres", "Kafka"]


def mend(stage, lines=None):
    stage.play(lines or {})
    stage.calls.clear()


def calls(stage):
    return [(call.model, step_of(call.user)) for call in stage.calls]


async def test_a_seat_that_never_answered_gives_up_its_name_and_roles(stage):
    stage.play({"a": Fail(404)})
    broken = await moot.debate("Which?", models=stage.models(), options=OPTIONS)
    assert "`--replace a=SPEC`" in render_result(broken)
    mend(stage, {("c", "conclude"): Fail(401), ("b", "conclude"): Fail(401)})
    await moot.resume(broken.id, replace={"a": stage.models("c")[0]})
    assert ("b", "answer") not in calls(stage)
    assert list(result_so_far(open_runs(), broken.id, "interrupted").providers) == ["b", "c"]
    mend(stage)
    mended = await moot.resume(broken.id)
    assert calls(stage) == [("c", "conclude"), ("b", "audit")]
    assert (mended.status, list(mended.providers)) == ("consensus", ["b", "c"])
    assert mended.warnings == [f"a never answered, and {stage.models('c')[0]} took its seat on a resume."]
    assert "took its seat" in render_html(dossier_of(open_runs(), broken.id))
    with pytest.raises(UsageError, match="has its verdict"):
        await moot.resume(broken.id, replace="b=local")


@pytest.mark.parametrize("lost_at", ["answer", "revise"])
async def test_the_score_goes_by_the_models_that_answered(stage, lost_at):
    async def replaced_with(model):
        stage.play({**NITPICKS, ("b", lost_at): Fail(401)})
        broken = await moot.debate("Which?", models=stage.models(), options=OPTIONS)
        mend(stage, NITPICKS)
        mended = await moot.resume(broken.id, replace=[f"b={stage.models(model)[0]}"])
        assert mended.status == "consensus" and "b" not in dict(calls(stage))
        assert [step for _, step in calls(stage)].count("answer") == (lost_at == "answer")
        return mended

    other, same = await replaced_with("c"), await replaced_with("a")
    assert same.confidence < other.confidence
    assert SAME_MODEL in same.warnings and SAME_MODEL not in other.warnings
    if lost_at == "revise":
        assert "b was b when the run began, but c answered in its place." in other.warnings
        [newcomer] = [each for each in stats_of(open_runs()).seats if each.spec == stage.models("c")[0]]
        assert newcomer.turns and not newcomer.failures


async def test_a_seat_from_outside_counts_as_a_view_only_where_it_gives_one(stage):
    a, b, c = stage.models("a", "b", "c")
    stage.play({"b": Fail(401)})
    broken = await moot.debate("Which?", models=[a], chair=b, options=OPTIONS)
    assert SAME_MODEL in (await moot.resume(broken.id, replace={"b": c})).warnings
    objection = {"objections": [{"severity": "high", "text": "It is too long."}], "verdict": "REVISE"}
    stage.play({("b", "assess"): [objection, Fail(401)]})
    broken = await moot.refine("Write a note.", models=[a], critic=b)
    mend(stage)
    warnings = (await moot.resume(broken.id, replace={"b": c})).warnings
    assert warnings == ["b was b when the run began, but c answered in its place."]


async def test_objections_keep_their_ids(stage):
    def raises(title):
        return {"objections": [{"severity": "low", "title": title, "text": title, "quote": "x = 1 / 0"}]}

    Path("x.py").write_text("x = 1 / 0\n")
    stage.play({"a": Fail(401), ("b", "inspect"): raises("It divides by zero")})
    broken = await moot.review(["x.py"], models=stage.models())
    mend(stage, {("c", "inspect"): raises("The name says nothing")})
    mended = await moot.resume(broken.id, replace=f"a={stage.models('c')[0]}")
    assert {each.id: each.title for each in mended.objections} == {
        "O1": "It divides by zero",
        "O2": "The name says nothing",
    }
    assert ("b", "inspect") not in calls(stage)


async def test_a_bad_replacement_changes_nothing(stage, write_config, monkeypatch):
    write_config('[panels]\nduo = ["openai", "google"]')
    for name, value in stage.env("openai").items():
        monkeypatch.setenv(name, value)
    stage.play({"gpt-4o": Fail(401)})
    broken = await moot.debate("Which?", models=["openai:gpt-4o", "openai:gpt-4o-mini"], budget=1)
    mend(stage)
    for given, told in [
        ("nobody=openai", "one of this run's: gpt-4o, gpt-4o-mini"),
        ("gpt-4o=", "SEAT=SPEC"),
        (["gpt-4o=openai"] * 2, "twice"),
        ("gpt-4o=duo", "is a panel"),
        ("gpt-4o=opnai", "Did you mean"),
        ("gpt-4o=anthropic", "ANTHROPIC_API_KEY"),
        (f"gpt-4o={stage.models('c')[0]}", "price is unknown"),
        (7, "Bad value for replace"),
    ]:
        with pytest.raises(UsageError, match=told):
            await moot.resume(broken.id, replace=given)
    monkeypatch.delenv("OPENAI_API_KEY")
    with pytest.raises(UsageError, match=r"needs a key.*--replace gpt-4o=SPEC"):
        await moot.resume(broken.id)
    assert not stage.calls and open_runs().result(broken.id).to_dict() == broken.to_dict()


async def test_an_outside_auditor_is_held_to_the_same_rule_in_a_new_run_and_a_resume(stage, write_config):
    a, b, c = stage.models(*"abc")
    write_config(f'[seats.twin]\nmodel = "{a}"\n')
    stage.play({"audit": Fail(404)})
    broken = await moot.debate("Which?", models=[a, b], auditor=c)
    mend(stage)
    with pytest.raises(UsageError, match="a cannot audit its own conclusion"):
        await moot.debate("Which?", models=[a, b], auditor=a)
    with pytest.raises(UsageError, match="a cannot audit its own conclusion"):
        await moot.resume(broken.id, replace={"c": a})
    fresh = await moot.debate("Which?", models=[a, b], auditor="twin")
    mended = await moot.resume(broken.id, replace={"c": "twin"})
    assert fresh.warnings == [
        "The auditor, twin, is the same model as the chair, a, so the audit is not independent."
    ]
    assert (mended.warnings[-1:], mended.confidence) == (fresh.warnings, fresh.confidence)


async def test_a_seat_at_a_url_resumes_with_the_key_that_the_config_now_gives_it(stage, write_config):
    stage.play({"b": Fail(401)})
    broken = await moot.debate("Which?", models=stage.models())
    seat = '[seats.{}]\nmodel = "{}"\nkey_env = "OFFICE_API_KEY"\n'
    write_config("".join(map(seat.format, ["unused", "office"], stage.models())))
    Path(".env").write_text("OFFICE_API_KEY=new-key")
    mend(stage)
    mended = await moot.resume(broken.id)
    assert (mended.status, list(mended.providers)) == ("consensus", ["a", "office"])
    assert {call.model for call in stage.calls if call.headers.get("authorization") == "Bearer new-key"} == {
        "b"
    }

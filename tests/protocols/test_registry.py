"""A protocol is one row of the registry, and every interface takes it from there."""

import inspect
import json
import re
import typing
from dataclasses import replace
from pathlib import Path

import pytest

import moot
from moot import protocols
from moot.api.options import type_of
from moot.engine.prompts import built_in_forms, built_in_prompts
from moot.judging.reading import Allowed, JsonReply, Text
from moot.protocols import PROTOCOLS, all_steps
from tests.mcp.conftest import connect  # noqa: F401
from tests.protocols.poll import POLL, QUORUM, VOTE
from tests.support.batches import command, sheet  # noqa: F401
from tests.support.needs import ROOT
from tests.support.vendor_server import Fail
from tests.web.conftest import served


@pytest.fixture
def poll(stage):
    """The two seats differ, so the status shows whether a quorum of 2 arrived."""
    stage.play({"b": {"position": "Kafka"}})
    protocols.register(POLL)
    yield
    del PROTOCOLS[POLL.name]


def test_a_new_protocol_runs_from_the_command_line(poll, stage, command):  # noqa: F811
    assert re.search(r"--quorum N +How many seats must agree", command("poll", "--help").out)
    assert "Status: decision" in command("poll", "Which?", *stage.flags()).out
    strict = json.loads(command("poll", "Which?", "--quorum", 2, *stage.flags(), "--json").out)
    assert (strict["kind"], strict["status"]) == ("poll", "disagreement")
    assert "2 must agree" in stage.calls[-1].user
    assert "Votes" in command("export", strict["id"], "--format", "html").out
    refused = command("poll", "Which?", "--quorum", 9, *stage.flags())
    assert (refused.code, "--quorum" in refused.err) == (2, True)


async def test_a_new_protocol_runs_from_python_and_resumes(poll, stage):
    plan = await moot.run("poll", "Which?", models=stage.models(), dry_run=True)
    stage.play({"b": Fail(401)})
    broken = await moot.run("poll", "Which?", models=stage.models(), quorum=2)
    stage.play({"b": {"position": "Kafka"}})
    assert (plan.usage.calls, broken.status) == (2, "partial")
    assert ((await moot.resume(broken.id)).status, len(stage.calls)) == ("disagreement", 3)


async def test_a_new_protocol_is_an_mcp_tool(poll, connect):  # noqa: F811
    async with connect() as agent:
        (tool,) = (each for each in agent.tools if each["name"] == "poll")
        assert tool["inputSchema"]["properties"]["quorum"] == {"type": "integer"}
        assert (await agent.call("poll", question="Which?", quorum=2)).data["status"] == "disagreement"
        assert "`quorum`" in (await agent.call("poll", question="Which?", quorum=0)).error


async def test_a_new_protocol_is_on_the_page(poll, stage):
    async with served(stage.models()) as site:
        form = (await site.owner.get("/new")).text
        assert 'value="poll"' in form and re.search(r'data-for="poll".*\n<input name="quorum"', form)
        assert '[value="poll"]' in (await site.owner.get("/static/style.css")).text
        asked = {"kind": "poll", "question": "Which?"}
        assert "Bad value for “Quorum”" in (await site.owner.post("/new", data=asked | {"quorum": "9"})).text
        run = (await site.owner.post("/new", data=asked | {"quorum": "2"})).headers["location"]
        assert "status-disagreement" in (await site.owner.get(f"{run}/events")).text
        assert run in (await site.owner.get("/?kind=poll")).text


def test_a_new_protocol_is_a_batch_kind_with_a_column_and_a_flag(poll, stage, command, sheet):  # noqa: F811
    rows = sheet("question,kind,Quorum\nWhich?,poll,\nWhich?,poll,1\n")
    done = command("batch", rows, "--quorum", 2, "--json", *stage.flags())
    assert done.column("status") == ["disagreement", "decision"]
    assert command("batch", rows, "--json", *stage.flags()).column("status") == ["decision", "decision"]


def test_a_name_means_one_thing_in_all_protocols():
    with pytest.raises(ValueError, match="'quick'"):
        protocols.register(replace(POLL, own_options=(replace(QUORUM, name="quick"),)))
    taken = replace(POLL.procedure, steps=(replace(VOTE, name="audit"),))
    with pytest.raises(ValueError, match="'audit'"):
        protocols.register(replace(POLL, load_procedure=lambda: taken))
    assert "poll" not in PROTOCOLS


def test_the_built_in_protocols_agree_on_their_names(monkeypatch):
    monkeypatch.setattr(protocols, "PROTOCOLS", {})
    for protocol in PROTOCOLS.values():
        protocols.register(protocol)
    assert protocols.PROTOCOLS == PROTOCOLS


@pytest.mark.parametrize("name", ["format", "id", "limits"])
async def test_an_option_may_share_its_name_with_a_field_of_the_brief(stage, monkeypatch, name):
    option = replace(QUORUM, name=name)

    def echo(transcript, result, complete):
        return replace(result, status="decision", conclusion=str(option.value_in(transcript.brief)))

    echoing = replace(POLL, own_options=(option,), load_procedure=lambda: replace(POLL.procedure, score=echo))
    monkeypatch.setitem(PROTOCOLS, "poll", echoing)
    given = await moot.run("poll", "Which?", models=stage.models(), **{name: 7})
    unset = await moot.run("poll", "Which?", models=stage.models())
    assert (given.conclusion, unset.conclusion) == ("7", "1")


def test_what_could_never_arrive_is_refused_where_it_is_declared():
    with pytest.raises(ValueError, match="Make 'rubric' a `text`"):
        replace(QUORUM, name="rubric", type="file_or_text")
    with pytest.raises(ValueError, match="no field 'summary'"):
        JsonReply(summary := Text("summary"), deciding=summary)


def _types_in(annotation):
    """Without limits and None."""
    origin, inner = typing.get_origin(annotation), typing.get_args(annotation)
    if origin is typing.Annotated:
        return _types_in(inner[0])
    if origin is typing.Literal:
        return set(inner)
    parts = {each for part in inner for each in _types_in(part)} if inner else {annotation} - {type(None)}
    return (
        {("many", each) for each in parts} if inspect.isclass(origin) and hasattr(origin, "index") else parts
    )


@pytest.mark.parametrize("protocol", PROTOCOLS.values(), ids=PROTOCOLS)
def test_the_python_signatures_are_the_registrys(protocol):
    first, *_, keywords = inspect.signature(getattr(moot, protocol.name)).parameters.values()
    written = typing.get_type_hints(typing.get_args(keywords.annotation)[0])
    if protocol.judges_evidence:
        written[first.name] = first.annotation
    else:
        assert first.name == protocol.subject.keyword
    declared = {option.name: _types_in(type_of(option)) for option in protocol.accepted_options}
    declared |= {each.name: {str, ("many", str)} for each in protocol.accepted_options if each.or_one}
    assert {name: _types_in(each) for name, each in written.items()} == declared


def _keys_and_words(schema):
    for key, inner in schema.get("properties", {}).items():
        yield key
        yield from _keys_and_words(inner)
    yield from (word for word in schema.get("enum", ()) if word)
    for inner in [*schema.get("anyOf", ()), *filter(None, [schema.get("items")])]:
        yield from _keys_and_words(inner)


@pytest.mark.parametrize("step", [each for each in all_steps().values() if each.reply], ids=lambda s: s.name)
def test_a_prompts_example_is_the_reply_that_is_described(step):
    paths = [built_in_prompts()[f"{step.name}.md"], built_in_forms().get(f"forms/{step.name}.md")]
    example = "".join(path.read_text("utf-8").partition("one JSON object")[2] for path in paths if path)
    example = re.sub(r"\{\{.*?\}\}|\{%.*?%\}", "", example)
    targets = ["", ""] if "against" in example else []
    scripts = {"proofs": '"proof"' in example, "proved": [""] * ("scriptShowsIt" in example)}
    schema = step.reply.schema(
        Allowed(
            ids=[""], conditions=[""], targets=targets, offered=[""], rules='"rule"' in example, **scripts
        ),
        small=False,
    )
    assert set(re.findall(r'"(\w+)"', example)) == set(_keys_and_words(schema or {}))


def test_the_engine_the_store_and_the_reports_name_no_protocol_or_step():
    names = "|".join({*PROTOCOLS, *all_steps()})
    for folder in ("engine", "store", "report"):
        for path in Path(ROOT, "src/moot", folder).glob("*.py"):
            assert not re.findall(rf"""["']({names})["']|protocols\.({names})\b""", path.read_text("utf-8"))

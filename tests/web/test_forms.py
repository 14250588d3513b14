"""The forms and the sign-in over plain HTTP, as a browser with no script sends them."""

import re
from pathlib import Path

import pytest
from starlette.datastructures import FormData

import moot
from moot.protocols import PROTOCOLS, all_options
from moot.records.errors import UsageError
from moot.store.history import History
from moot.web.fields import options_in
from moot.web.wording import in_page_words
from tests.support.decisions import NO_EMBEDDINGS, open_runs
from tests.support.open_brain import OpenBrainServer
from tests.support.stored import brief, finished
from tests.web.conftest import served
from tests.web.test_pages import finish, text_of

COMMAND_LINE = re.compile(r"(?<![\w-])(--[a-z]|-[mf] )|in quotes|moot list|Input should")


def read(name, text):
    return options_in(FormData({name: text}), PROTOCOLS["debate"])[name]


@pytest.mark.parametrize(
    ("name", "value", "texts"),
    [
        ("budget", 1.5, ["$1.50", " 1.5 USD ", "US$ 1.5", "1,50 $", "150 cents", "＄１.５"]),
        ("timeout", 90, ["90", "90s", "1.5 min", "90 Seconds"]),
        (
            "options",
            ["Postgres", "Kafka"],
            ["Postgres, Kafka", "Postgres;Kafka;", "Postgres or Kafka?", "Postgres vs. Kafka"],
        ),
        ("options", ["東京", "大阪"], ["東京、大阪", "- 東京\r\n- 大阪", "• 東京\n\n• 大阪"]),
        ("options", ["$1,000", "$2,000", "CI/CD"], ["$1,000, $2,000, or CI/CD"]),
        ("options", ["1. Mai", "2. Juni"], ["1. Mai\n2. Juni"]),
        ("options", ["Yes, now", "No, never"], ["Yes, now\nNo, never"]),
    ],
)
def test_a_field_is_read_as_people_type_it(name, value, texts):
    assert [read(name, text) for text in texts] == [value] * len(texts)


@pytest.mark.parametrize(
    ("name", "cure", "texts"),
    [
        ("budget", "at least 0, in US dollars", ["1,000", "€1", "5 min", "-1", "a dollar"]),
        ("rounds", "a whole number that is at least 1 and at most 10", ["2.5", "11", "$2"]),
        ("criteria", "at most 20 lines", ["x\n" * 21, "x" * 1001]),
        ("options", "each on a line of its own", ["Postgres", "Yes, but later", "Queue (SQS, SNS), cron"]),
    ],
)
def test_what_is_in_doubt_is_refused_with_what_the_field_takes(name, cure, texts):
    for text in texts:
        with pytest.raises(UsageError) as raised:
            read(name, text)
        assert cure in in_page_words(raised.value) and f"“{name.capitalize()}”" in in_page_words(raised.value)


async def test_the_form_offers_every_option_that_anyone_may_set_and_speaks_of_no_flag(site, stage):
    html = (await site.owner.get("/new")).text
    names = set(re.findall(r'<(?:input|select|textarea)[^>]* name="(\w+)"', html))
    anyones = {name for name, option in all_options().items() if option.set_by == "anyone"}
    assert (
        names == anyones | {"kind", "question", "evidence", "files"} and not {"run", "check", "repo"} & names
    )
    assert not COMMAND_LINE.search(text_of(html))

    first = stage.models()[0]
    for fields in [
        {"question": ""}, {"options": "A\na"}, {"budget": "$1"}, {"follow": "zz"}, {"effort": "most"},
        {"chair": first, "auditor": first}, {"context": "x" * 200_001}, {"kind": "refine", "question": ""},
    ]:  # fmt: skip
        refused = await site.owner.post("/new", data={"kind": "debate", "question": "Which?"} | fields)
        assert refused.status_code == 400 and not COMMAND_LINE.search(text_of(refused.text)), fields


async def test_a_draft_is_text_however_it_looks_and_only_the_owner_runs_or_opens_anything(site, stage):
    Path("Acme.io").write_text("A file of the server.")
    stage.play({})
    form = {"kind": "refine", "question": "A better name", "draft": "Acme.io", "critic": stage.models()}
    id, _ = await finish(site, form | {"run": "on", "check": "true", "repo": ".", "allow_secrets": "on"})
    made = open_runs().brief(id)
    assert (made.draft, made.checks, made.project, made.secrets_allowed) == ("Acme.io", None, None, False)
    assert "critic-2" in made.roles and not any("of the server" in call.user for call in stage.calls)


async def test_two_files_of_one_name_are_both_read(site, stage):
    stage.play({})
    files = [("files", ("notes.txt", text)) for text in (b"From March.", b"From April.")]
    await finish(site, {"kind": "debate", "question": "Which?", "quick": "on"}, files)
    assert "From March." in stage.calls[0].user and "From April." in stage.calls[0].user


async def test_a_program_sets_a_note_and_a_page_from_before_cannot_erase_one(site):
    runs = open_runs()
    id = finished(runs, brief())

    async def mark(client, **form):
        sent = await client.post(f"/runs/{id}/outcome", data=form, headers={"Origin": site.root})
        return sent.status_code, runs.summary(id).outcome, runs.summary(id).outcome_note

    assert await mark(site.owner, outcome="right", note="One") == (303, "right", "One")
    assert await mark(site.owner, outcome="right", note="Two\r\n\x1b") == (303, "right", "Two\n\x1b")
    await site.stranger.get(site.address)
    assert await mark(site.stranger, outcome="wrong", note="") == (303, "wrong", "Two\n\x1b")
    assert await mark(site.stranger, outcome="right", note="Mine") == (409, "wrong", "Two\n\x1b")
    assert await mark(site.stranger, outcome="right", note="3", seen="Two\r\n\\x1b") == (303, "right", "3")
    long = await site.owner.post(f"/runs/{id}/outcome", data={"outcome": "wrong", "note": "y" * 2001})
    assert long.status_code == 400 and f"{'y' * 2001}</textarea>" in long.text


async def test_clearing_reaches_open_brain_and_recall(stage, write_config, monkeypatch):
    write_config(NO_EMBEDDINGS)
    stage.play({})
    with OpenBrainServer() as brain:
        monkeypatch.setenv("OPENBRAIN_MCP_URL", f"{brain.url}?key={brain.key}")
        async with served(stage.models()) as site:
            id, _ = await finish(site, {"kind": "challenge", "question": "Ship the broker?"})
            await site.owner.post(f"/runs/{id}/outcome", data={"outcome": "wrong", "note": "It melted."})
            assert "It melted" in brain.thoughts[-1][0]
            assert (
                await site.owner.post(f"/runs/{id}/outcome", data={"outcome": "clear"})
            ).status_code == 303
        assert id in brain.thoughts[-1][0] and "marked wrong" not in brain.thoughts[-1][0]
        assert History(open_runs()).outcomes() == []
        open_runs().delete(id)  # So that only Open Brain knows of it.
        await moot.debate("Ship the broker?", models=stage.models(), recall=True, quick=True)
    assert f"moot decision {id}" in stage.calls[-1].user and "melted" not in stage.calls[-1].user


async def test_the_sign_in_takes_only_the_token_and_leads_only_to_this_site(site):
    token, browser = site.address.partition("=")[2], {"Accept": "text/html", "Origin": site.root}

    async def sign_in(token, to="/stats", **headers):
        data = {"token": token}
        return await site.stranger.post("/sign-in", params={"to": to}, data=data, headers=browser | headers)

    for wrong in ("", "wröng", token[:-1], "http://x/?token="):
        refused = await sign_in(wrong)
        assert refused.status_code == 401 and "set-cookie" not in refused.headers
    assert (await sign_in(token, Origin="http://other.test")).status_code == 403
    malformed = browser | {"Content-Type": "multipart/form-data"}
    assert (await site.stranger.post("/sign-in", content=b"x", headers=malformed)).status_code == 400
    assert "<form" not in (await site.stranger.get("/mcp", headers=browser)).text
    no_origin = await site.stranger.post("/new", data={"question": "Theirs"}, headers={"Accept": "text/html"})
    assert no_origin.status_code == 401 and "Theirs" not in no_origin.text

    for to, reached in {
        "//other.test": "/other.test", "/\\other.test": "/%5Cother.test", "/?q=a+%26": "/?q=a+%26",
        "/\t/other.test": "/%09/other.test", "http://other.test": "/http%3A//other.test",
    }.items():  # fmt: skip
        assert (await sign_in(f" {site.address} ", to)).headers["location"] == reached
    assert (await site.stranger.get("/")).status_code == 200

"""The pages over plain HTTP, as a browser with no script gets them."""

import json
import re
from dataclasses import replace
from html import unescape
from pathlib import Path

import pytest

import moot
from moot.api.host import Host
from moot.protocols.scoring import score, score_unfinished, transcript_of
from moot.records.errors import Code, Fault
from moot.records.events import Notice, RunStarted, TextArrived
from moot.records.stop import Stop
from moot.report.dossier import dossier_of
from moot.settings import Settings
from moot.store.history import History
from moot.web.live import Notices, page_context
from moot.web.rendering import render
from moot.web.resuming import resume_context
from tests.report.reviews import AUTH, CONFIRM, SESSION, review, rulings
from tests.support.decisions import NO_EMBEDDINGS, QUESTION, SPLIT, debate, fill_history, open_runs
from tests.support.documents import saved
from tests.support.drafts import SETUP, VALUE, has_leaked, revising
from tests.support.open_brain import OpenBrainServer
from tests.support.vendor_server import Fail, Hang, VendorServer
from tests.web import long_runs
from tests.web.conftest import served


def text_of(html):
    return " ".join(unescape(re.sub("<[^>]+>", " ", html)).split())


def listed(response):
    assert response.status_code == 200
    return re.findall(r'href="/runs/(\w+)"', response.text)


async def finish(site, data, files=None):
    """Starts a run, follows its events to the end, and returns its id and its parts as last sent."""
    started = await site.owner.post("/new", data=data, files=files)
    assert started.status_code == 303, text_of(started.text)
    stream = (await site.owner.get(f"{started.headers['location']}/events")).text
    assert stream.endswith("event: end\ndata: {}\n\n")
    parts = {}
    for update in re.findall("^data: (.*)$", stream, re.MULTILINE):
        parts |= json.loads(update)
    return started.headers["location"].rpartition("/")[2], parts


async def test_the_form_starts_each_protocol_with_only_its_own_fields(site, stage):
    fault = {"objections": [{"severity": "medium", "quote": "total / count", "text": "It divides by zero."}]}
    revise = {"objections": [{"severity": "high", "text": "No date."}], "verdict": "REVISE"}
    stage.play({"inspect": fault, "assess": [revise, {"verdict": "PASS"}], "redraft": "We ship on Friday."})
    form = {
        "question": "Ship?", "draft": "We ship soon.", "thoughts": "I <b>like</b> Postgres.", "rounds": "2",
        "options": "Postgres\r\n\r\nKafka", "fail_on": "medium", "quick": "on", "budget": "",
        "timeout": " 500 ",
    }  # fmt: skip

    id, parts = await finish(site, form | {"kind": "debate"})
    brief = open_runs().brief(id)
    assert (brief.options, brief.quick, brief.limits.timeout) == (["Postgres", "Kafka"], True, 500)
    assert "consensus" in parts["verdict"] and not parts["now"].strip()

    _, parts = await finish(site, form | {"kind": "refine"})
    assert re.findall("<mark>(.*?)</mark>", parts["drafts"]) == ["soon", "on Friday"]

    _, parts = await finish(
        site, form | {"kind": "review"}, {"files": ("m.py", b"a = 1\nb = total / count\n")}
    )
    assert "unresolved" in parts["verdict"] and "m.py:2 1 a = 1 2 b = total / count" in text_of(
        parts["ledger"]
    )
    assert "b = <mark>total / count</mark>" in parts["ledger"]
    assert "SARIF" in parts["actions"]

    _, parts = await finish(site, form | {"kind": "challenge"})
    assert "I <b>like</b> Postgres." in text_of(parts["thoughts"])


async def test_a_refused_form_names_the_cause_and_keeps_what_was_typed(site, stage):
    Path("secret.txt").write_text("of the server")
    with VendorServer() as other:
        for fields, cause in [
            ({"question": " "}, "question is empty"),
            ({"kind": "vote"}, "Choose one of: debate"),
            ({"rounds": "many"}, "Bad value for “Rounds”"),
            ({"budget": "nan"}, "Bad value for “Budget”"),
            ({"follow": "abc"}, "No run has an id"),
            ({"kind": "review", "files": "secret.txt"}, "nothing to review. Paste its text"),
            ({"question": "x" * 20_001}, "give that with “Evidence”"),
            ({"models": f"m@{other.url}"}, "not a seat of this server"),
            ({"models": "openai:gpt"}, "not a seat of this server"),
        ]:
            typed = {"kind": "debate", "question": "Which?", "context": "</textarea> my notes"}
            response = await site.owner.post("/new", data=typed | fields)
            assert response.status_code == 400 and cause in text_of(response.text), fields
            assert "&lt;/textarea&gt; my notes</textarea>" in response.text
    assert open_runs().newest(1) == stage.calls == other.calls == []


async def test_a_partial_run_looks_partial_and_resumes(site, stage):
    result = await debate(stage, {"c": Fail(401)}, seats="abc")
    html = (await site.owner.get(f"/runs/{result.id[:6]}")).text
    assert "status-partial incomplete" in html and "c AUTH_REQUIRED" in text_of(html)
    assert "No seat dissented" not in html

    stage.play({})
    refused = await site.owner.post(f"/runs/{result.id}/resume", data={"budget": "-1"})
    assert refused.status_code == 400 and "Not resumed. Bad value for “Budget”" in text_of(refused.text)
    assert (await site.owner.post(f"/runs/{result.id}/resume")).status_code == 303
    assert "status-consensus" in (await site.owner.get(f"/runs/{result.id}/events")).text
    stats = text_of((await site.owner.get("/stats")).text)
    assert re.search(r"c too few runs to tell 1 1 of \d AUTH_REQUIRED", stats)


async def test_the_verdict_and_dissent_come_first_and_a_changed_file_makes_it_stale(site, stage):
    Path("plan.md").write_text("The plan.")
    result = await debate(stage, SPLIT, files=["plan.md"])
    text = text_of((await site.owner.get(f"/runs/{result.id}")).text)
    order = [
        "decision",
        "What to do Postgres",
        "Confidence",
        "Who disagrees b: Kafka",
        "Use Postgres.",
        "Only a log can",
        "positions moved",
        "Time and cost",
    ]
    assert sorted(order, key=text.index) == order and "Stale" not in text
    Path("plan.md").write_text("Another plan.")
    assert "Stale. Changed or removed since the seats read it: plan.md" in text_of(
        (await site.owner.get(f"/runs/{result.id}")).text
    )


async def test_bad_requests_get_a_page_that_says_why(site, stage):
    id = (await debate(stage)).id
    for method, path, status, cause in [
        ("GET", "/runs/fffffffffffff", 404, "No run has an id"),
        ("GET", "/runs/%00/events", 404, "No run has an id"),
        ("GET", f"/runs/{id}/export?format=pdf", 400, "Use one of: md, adr, html, json"),
        ("GET", f"/runs/{id}/export?format=sarif", 400, "is a debate"),
        ("POST", f"/runs/{id}/outcome", 400, "right or wrong"),
        ("GET", f"/runs/{id}/cancel", 405, "Open the run, and press it there"),
        ("GET", "/?status=done", 400, "Use one of: consensus"),
        ("GET", "/?q=" + "a+" * 11, 400, "limited to 10 words"),
    ]:
        response = await site.owner.request(method, path)
        assert response.status_code == status and cause in text_of(response.text), path


async def test_a_damaged_run_gets_a_page_that_leads_back(site, stage):
    id = (await debate(stage)).id
    open_runs().database.execute("UPDATE briefs SET brief = '{' WHERE run_id = ?", [id])
    response = await site.owner.get(f"/runs/{id}")
    assert response.status_code == 500 and re.search("damaged.*Back to the history", text_of(response.text))


async def test_history_pages_through_every_run_once(site):
    database = open_runs().database
    ids = fill_history(database, 200)
    reviews = {id for (id,) in database.execute("SELECT id FROM runs WHERE kind = 'review'")}
    for first, expected in [("/", ids), ("/?kind=review&q=question", [id for id in ids if id in reviews])]:
        seen, links = [], [first]
        while links:
            response = await site.owner.get(unescape(links[0]))
            seen += listed(response)
            links = re.findall(r'rel="next" href="(.*?)"', response.text)
        assert seen == expected and len(seen) > 30


async def test_history_searches_and_filters(site, stage):
    runs = open_runs()
    others = fill_history(runs.database, 40)
    runs.database.execute("UPDATE runs SET status = 'running' WHERE id = ?", [others[-1]])  # And no lease.
    id = (await debate(stage, question="Is ADR-12 100% right for Éclair_db in 東京?")).id
    History(runs).record_outcome(id, "wrong", "It melted.")
    found = ["adr-12", "100%", "éclair_DB", "東京", "right? POSTGRES", "melted", id[:8], "%", "_"]
    for query, expected in [
        *(({"q": text}, [id]) for text in found),
        *(({"q": text}, []) for text in ["ADR-12 rabbit", "' OR 1=1 --", "!", "\\", "A_R"]),
        ({"outcome": "wrong"}, [id]),
        ({"outcome": "unmarked", "q": "ADR"}, []),
        ({"status": "interrupted"}, [others[-1]]),
        ({"status": "running"}, []),
    ]:
        assert listed(await site.owner.get("/", params=query)) == expected, query


async def test_a_row_of_the_history_shows_the_answer_under_its_heading(site, stage):
    conclusion = "## Recommendation\n\n| a |\n|---|\n\n**Stay** put.\nMore."
    stage.play({"conclude": {"position": "Postgres", "conclusion": conclusion}})
    await moot.debate("Keep `cron`?", models=stage.models())
    html = (await site.owner.get("/")).text
    assert "<code>cron</code>" in html and ">Recommendation · <strong>Stay</strong> put.</p>" in html


async def test_a_download_shows_until_a_seat_writes(site, stage):
    stage.play({"answer": Hang()})
    started = await site.owner.post("/new", data={"kind": "debate", "question": QUESTION})
    id, runs, notices = started.headers["location"].rpartition("/")[2], open_runs(), Notices()

    def now():
        return text_of(render("parts/now.html", page_context(runs, notices, dossier_of(runs, id))))

    hear = notices.listener()
    hear(RunStarted(id=id, kind="debate", question=QUESTION, members=[], roles={}))
    hear(Notice(text="Downloading the model", done=1, total=4))
    assert "Downloading the model 25%" in now()
    hear(TextArrived(name="answer/0/a", seat="a", text="Well"))
    assert "Downloading" not in now()


async def test_a_drafts_values_are_on_the_page_and_in_no_export(site, stage, home):
    stage.play(revising())
    id, parts = await finish(site, {"kind": "refine", "question": "Mend it", "draft": SETUP})
    assert f"app:{VALUE}@" in parts["verdict"] and VALUE in (await site.owner.get(f"/runs/{id}")).text
    exported = (await site.owner.get(f"/runs/{id}/export")).text
    assert "masked-1" in exported and VALUE not in exported and not has_leaked(stage, home)


async def test_documents_are_read_from_uploads(site, stage):
    files = [("files", (name, saved(name))) for name in ("contract.docx", "budget.xlsx", "pitch.pptx")]
    await finish(site, {"kind": "debate", "question": "Safe to sign?", "quick": "on"}, files)
    for words in ("[deleted by Supplier: Liability is capped", "Hosting | $1,200.50", "[slide 2]"):
        assert words in stage.calls[0].user
    form = {"kind": "debate", "question": "Safe to sign?"}
    refused = await site.owner.post("/new", data=form, files={"files": ("a.xlsx", saved("locked.xlsx"))})
    assert refused.status_code == 400 and "a.xlsx is encrypted" in text_of(refused.text)


async def test_a_mark_on_a_challenge_is_sent_to_open_brain_and_kept_if_that_fails(
    stage, write_config, monkeypatch
):
    write_config(NO_EMBEDDINGS)
    with OpenBrainServer() as brain:
        monkeypatch.setenv("OPENBRAIN_MCP_URL", f"{brain.url}?key={brain.key}")
        async with served(stage.models()) as site:
            id, _ = await finish(site, {"kind": "challenge", "question": "Ship?"})
            mark = f"/runs/{id}/outcome"
            sent = await site.owner.post(mark, data={"outcome": "wrong", "note": "It melted."})
            assert sent.status_code == 303 and "marked wrong: “It melted.”" in brain.thoughts[-1][0]

            brain.raw = (503, "text/plain", "")
            unsent = await site.owner.post(mark, data={"outcome": "right"})
    assert unsent.status_code == 502 and "Open Brain was not told" in unsent.text
    assert dossier_of(open_runs(), id).outcome == "right"


async def test_a_second_review_shows_what_was_fixed(site, stage):
    first = await review(stage, (SESSION, CONFIRM))
    assert f"moot dismiss {first.id} O1" in (await site.owner.get(f"/runs/{first.id}")).text
    Path("auth.py").write_text(AUTH.replace(SESSION["quote"], "return 3600"))
    second = await review(
        stage,
        lines={"recheck": rulings((SESSION, {"decision": "fixed", "text": "It is an hour."}))},
        follow=first.id,
    )
    text = text_of((await site.owner.get(f"/runs/{second.id}")).text)
    assert f"Status unresolved passed Open objections 1 0 Fixed {SESSION['title']}" in text
    assert "Changed: auth.py" in text and "moot dismiss" not in text


@pytest.mark.parametrize(
    "make", [long_runs.debate, long_runs.findings, long_runs.refine, long_runs.challenge]
)
async def test_a_page_is_whole_wherever_its_run_stops(site, stage, make):
    """A template fails on a name that it lacks, so each turn is failed in turn, and the run cut there."""
    result, runs, host = await make(stage), open_runs(), Host(Settings.load())
    record, turns = dossier_of(runs, result.id), runs.turns(result.id)
    for at, turn in enumerate(turns):
        failed = replace(turn, reply=None, lost=True, error=Fault(code=Code.TIMEOUT, message="Too late."))
        transcript = transcript_of(record.brief, [*turns[:at], failed])
        for cut in (score(transcript, Stop.SEATS_LOST), score_unfinished(transcript, "cancelled")):
            stopped = replace(record, result=cut)
            html = render("run.html", page_context(runs, Notices(), stopped) | resume_context(host, stopped))
            assert "Too late." in html and ">Resume</button>" in html and 'class="choice' not in html

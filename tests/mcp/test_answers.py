"""Answers stay under 6,000 tokens, and pages give back all that was left out."""

import base64
import json
import random
from collections import defaultdict
from dataclasses import replace

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from tokenizers import Tokenizer

from moot import hub
from moot.mcp import answers
from moot.mcp.pages import paginate
from moot.records.errors import Code, Fault, SeatError
from moot.records.evidence import Recalled, Receipt, Thought
from moot.records.objections import Objection, Remark
from moot.records.result import Position, Provider, Result
from moot.records.turn import Turn
from tests.support import needs
from tests.support.real_models import TINY_REPO

NOISE = random.Random(7)
TEXTS = {
    "prose": "Postgres keeps the queue and the data in one transaction, which removes a failure mode. " * 40,
    "code": 'if (x[i] != "a\\n") {\n\treturn f(0x1F, -2);\n}\n' * 80,
    "japanese": "東京の倉庫では、待ち行列を一つのデータベースに置く。🐢" * 120,
    "base64": base64.b64encode(NOISE.randbytes(2500)).decode(),
    "letters": " ".join("".join(NOISE.choices("abcdefghijklmnopqrstuvwxyz", k=8)) for _ in range(400)),
    "controls": "\x1b[0m\x01" * 200,
}


@pytest.fixture(scope="module")
def tokens():
    """Counted by a real tokenizer. Its vocabulary is small, so it counts more than a client's would."""
    try:
        tokenizer = Tokenizer.from_file(
            str(hub.fetch(TINY_REPO, "tokenizer.json", lambda notice: None))
        ).compile()
    except SeatError as error:
        needs.missing(f"{TINY_REPO} ({error})")
    return lambda answer: len(tokenizer.encode(answer.text + json.dumps(answer.data, ensure_ascii=False)).ids)


def large(text, seats, turns):
    error = Fault(code=Code.TIMEOUT, message=text)
    objection = Objection(
        id="O1", by=seats[0], against=seats[1], severity="low", text=text, quote=text[:300],
        remarks=[Remark(by=seats[1], stands=True, text=text[:300])],
    )  # fmt: skip
    lists = dict.fromkeys(["rationale", "disagreements", "next_actions", "warnings"], [text[:600]] * 9)
    return Result(
        id="0a1b2c3d4e5f", kind="debate", question=text, status="partial", conclusion=text * 3, **lists,
        objections=[*[objection] * 5, replace(objection, id="O6", severity="high")],
        positions=[Position(seat=seat, first=text[:500], final=text[:500]) for seat in seats],
        providers={
            seat: Provider(completed=False, partial=True, error=error, conversation_url="https://a.test/c/1")
            for seat in seats
        },
        rounds=[Turn(step="critique", round=10, seat=seats[n % 2], text=text[:400]) for n in range(turns)],
        evidence=[Receipt(name=f"src/file{n}.py", state="sent") for n in range(60)],
    )  # fmt: skip


@pytest.mark.parametrize("text", TEXTS.values(), ids=TEXTS)
def test_every_answer_fits(text, tokens):
    result = large(text, ["chatgpt", "gemini"], turns=64)
    browser = answers.of_result(result, browser=True)
    assert len(browser.data["rounds"]) == 64 and browser.data["geminiConversationUrl"] == "https://a.test/c/1"
    assert "[shortened" in browser.data["conclusion"] and "conclusion (page 1)" in browser.text
    crowded = answers.of_result(large(text, [f"{n}{text[:900]}" for n in range(11)], turns=2))
    recalled = answers.of_recalled(Recalled(thoughts=[Thought(id="n", text=text, source=text)] * 50))
    assert "of 50 fit" in recalled.text
    for answer in (browser, crowded, recalled, answers.of_page(result, 1)):
        assert tokens(answer) < 6000
        assert "\x1b" not in answer.text


def test_the_weightiest_objections_are_kept():
    data = answers.of_result(large(TEXTS["prose"], ["a", "b"], turns=2)).data
    assert len(data["objections"]) < 6 and data["objections"][0]["id"] == "O6"
    assert "objections" in data["shortened"]


@pytest.mark.parametrize("text", TEXTS.values(), ids=TEXTS)
def test_a_crowded_review_keeps_what_blocks_with_its_remedy_and_places(text, tokens):
    set_aside = Objection(
        id="O1", by="a", against="a.py", severity="high", title=text[:90], text=text, fix=text,
        quote=text[:300], quote_found=False, basis="unverified",
    )  # fmt: skip
    places = [f"a.py:{line}" for line in range(1, 9)]
    blocking = replace(
        set_aside,
        id="O31",
        severity="medium",
        title="It leaks",
        fix="Close it.",
        quote_found=True,
        places=places,
    )
    result = Result(
        id="0a", kind="review", question="Q", status="unresolved", objections=[*[set_aside] * 30, blocking]
    )
    answer = answers.of_result(result)
    first = answer.data["objections"][0]
    assert (first["id"], first["fix"], first["location"]) == ("O31", "Close it.", None) and first["places"][
        1:
    ]
    assert "Open objections:\n- O31, medium, unverified, a.py:1 or a.py:2" in answer.text
    assert "Fix: Close it." in answer.text and tokens(answer) < 6000


@settings(max_examples=15)
@given(st.text(min_size=1), st.integers(1, 400))
def test_pages_lose_nothing(text, times):
    result = Result(id="0a", kind="refine", question="Q", status="passed", conclusion=text * times)
    entries = [entry for page in paginate(result.to_dict()) for entry in page]
    assert "".join(each["text"] for each in entries if each["key"] == "conclusion") == text * times


async def test_an_ordinary_result_is_whole(connect, stage):
    async with connect() as agent:
        data = (await agent.call("debate", question="Which?")).data
    assert (data["shortened"], len(data["rounds"])) == ({}, len(stage.calls))
    assert set(data) == {*Result(id="", kind="debate", question="", status="failed").to_dict()} | {
        "shortened", "pages", "note",
    }  # fmt: skip


async def test_a_long_draft_is_whole_in_pages(connect, stage, tokens):
    draft = "\n".join(f"{number}. {TEXTS['prose'][:200]} 東京" for number in range(70))
    stage.play({"draft": draft})
    async with connect() as agent:
        short = await agent.call("refine", task="Write it.")
        assert tokens(short) < 6000 and short.data["shortened"]["conclusion"] == 1
        whole, page, id = defaultdict(str), 1, short.data["id"]
        while page:
            reply = await agent.call("get_run", id=id, page=page)
            assert tokens(reply) < 6000
            for entry in reply.data["entries"]:
                assert entry["text"] in reply.text
                whole[entry["key"]] += entry["text"]
            page = reply.data["nextPage"]
        assert reply.data["page"] == short.data["pages"]
        assert (await agent.call("get_run", id=id, page=reply.data["page"] + 1)).error.startswith("page: ")
    assert whole["conclusion"] == whole["rounds[0]"] == draft

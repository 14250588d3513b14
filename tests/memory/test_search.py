import asyncio
import shutil
import sqlite3
import threading
from dataclasses import replace
from datetime import date

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from moot import hub, memory
from moot.memory import index, vectors
from moot.memory.chunks import chunks
from moot.memory.notes import add_note, delete_notes
from moot.memory.options import DEFAULT_ENCODER
from moot.records.brief import Brief
from moot.records.errors import SeatError, UsageError
from moot.settings import Settings
from moot.store.runs import Runs
from moot.store.sqlite import SqliteDatabase
from tests.support.memories import AGAINST, QUESTION, UNRELATED, outcome, texts
from tests.support.needs import ROOT
from tests.support.vendor_server import VendorServer

WORLD = [
    *UNRELATED,
    AGAINST,
    "ADR-12 picked Postgres for the job queue.",
    "ADR-120 picked a font.",
    "ADR-21 was withdrawn after 12 days.",
    "来月、東京に新しいオフィスを開く予定です。",
    "京都の紅葉はとてもきれいでした。",
    "うちの猫は魚が好きです。",
    "这个功能还没有准备好发布。",
    "我们应该现在去买牛奶。",
    "데이터베이스를 이전하면 위험합니다.",
    "Миграция базы данных слишком рискованна.",
    "Завтра нужно купить молоко и хлеб.",
    "Die Datenbank läuft zuverlässig, eine Änderung wäre riskant.",
    "Wir sollten morgen die Großmutter besuchen und Blumen kaufen.",
    "Le café coûte trop cher près du bureau.",
    "डेटाबेस बदलना जोखिम भरा है।",
    "ฐานข้อมูลนี้ช้ามาก",
]
EXACT = {
    "ADR-12": "ADR-12 ",
    "What did we settle in adr-0012?": "ADR-12 ",
    "Should I migrate?": "We should not",
    "東京": "来月",
    "猫": "うちの猫",
    "東京にオフィスを開くべきですか？": "来月",
    "ｵﾌｨｽ": "来月",
    "我们应该现在发布这个功能吗？": "这个功能",
    "데이터베이스": "데이터베이스를",
    "Нужна ли миграция данных?": "Миграция",
    "Sollten wir die Datenbank wechseln?": "Die Datenbank",
    "cafe": "Le café",
    "जोखिम": "डेटाबेस",
    "ข้อมูล": "ฐาน",
}


def search(database, query, limit=10):
    return memory.search_notes(Settings.load(), database, query, limit, lambda _: None)


def runs_found(database, query):
    return [run.id for run in memory.search_runs(Settings.load(), database, query, 10, lambda _: None).runs]


def add(database, *notes):
    return [add_note(database, note, date(2026, 3, 1))[0] for note in notes]


def finish(database, result, reopen=False):
    brief = Brief(
        id=result.id, kind=result.kind, question=result.question, members=[], created_at="2026-05-04T1"
    )
    runs = Runs(database)
    (runs.reopen if reopen else runs.create)(brief).finish(result)


@pytest.mark.parametrize("model", ["encoder", "no_model"])
def test_exact_terms_are_found_in_any_language(database, request, model):
    request.getfixturevalue(model)
    add(database, *WORLD)
    for query, start in EXACT.items():
        found = search(database, query)
        assert [text[: len(start)] for text in texts(found)[:1]] == [start], query
        if not query.isascii() or "wir" in query:
            assert len(found.thoughts) == 1, query
        assert ["keywords alone" in warning for warning in found.warnings] == [True] * (model == "no_model")


def test_notes_are_found_by_meaning_and_unrelated_ones_stay_out(database, encoder):
    add(database, *WORLD)
    assert texts(search(database, "bicycle repair")) == [UNRELATED[2]]
    for query in (
        "Should we hire a second accountant?",
        "給料を上げるべきですか",
        "Стоит ли нанять бухгалтера?",
        "???",
    ):
        assert texts(search(database, query)) == [], query


def test_a_long_note_is_found_by_its_end_and_quoted_in_part(database, encoder):
    add(database, "\n\n".join([*UNRELATED * 60, AGAINST]))
    [found] = texts(search(database, QUESTION))
    assert AGAINST in found and len(found) < 1600


def test_any_text_is_a_safe_query(database, no_model):
    add(database, *WORLD)

    @settings(max_examples=100)
    @given(st.text(st.one_of(st.characters(), st.sampled_from('"*:^(){}-+\0\ud800 OR'))))
    def check(noise):
        assert texts(search(database, f"ADR-12 {noise}"))[0].startswith("ADR-12 ")

    check()


@given(st.text(st.sampled_from("ab 。.\n#東"), max_size=300), st.integers(3, 40))
def test_chunks_lose_only_white_space(text, size):
    pieces = chunks(text, size)
    assert all(0 < len(piece) <= size for piece in pieces)
    assert "".join("".join(pieces).split()) == "".join(text.split())


@pytest.mark.parametrize(("query", "limit"), [(" ", 5), ("a", 0), ("a", 201)])
def test_a_bad_search_is_refused(database, query, limit):
    with pytest.raises(UsageError):
        search(database, query, limit)


def test_what_another_process_writes_is_seen_by_the_next_search(database, home, encoder):
    other = SqliteDatabase(home / "moot.db")
    add(database, *UNRELATED)
    assert texts(search(database, QUESTION)) == []
    ids = add(other, AGAINST)
    assert texts(search(database, QUESTION)) == [AGAINST]
    delete_notes(other, ids)
    assert texts(search(database, QUESTION)) == []
    other.close()


def test_vectors_are_kept_by_model_and_made_when_missing(
    database, encoder, write_config, tmp_path, monkeypatch
):
    add(database, *UNRELATED)
    search(database, "bicycle repair")
    cached = hub.cached(DEFAULT_ENCODER, "tokenizer.json").parents[2]
    shutil.copytree(cached / "refs", tmp_path / "hub/models--me--other/refs")
    (tmp_path / "hub/models--me--other/snapshots").symlink_to(cached / "snapshots")
    monkeypatch.setattr("huggingface_hub.constants.HF_HUB_CACHE", str(tmp_path / "hub"))
    write_config('embedding_model = "me/other"')

    assert texts(search(database, "bicycle repair")) == [UNRELATED[2]]
    counts = database.execute("SELECT model, count(*) FROM vectors GROUP BY model ORDER BY model")
    assert counts == [(DEFAULT_ENCODER, 3), ("me/other", 3)]


def test_a_damaged_model_leaves_keywords(database, write_config, tmp_path, monkeypatch):
    folder = tmp_path / "hub/models--me--damaged"
    for name, text in {
        "refs/main": "c",
        "snapshots/c/tokenizer.json": "{",
        "snapshots/c/onnx/model.onnx": "",
    }.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_text(text)
    monkeypatch.setattr("huggingface_hub.constants.HF_HUB_CACHE", str(tmp_path / "hub"))
    write_config('embedding_model = "me/damaged"')
    add(database, AGAINST)
    found = search(database, QUESTION)
    assert texts(found) == [AGAINST]
    assert f"Delete {folder} " in found.warnings[0]


def test_a_search_with_too_much_to_embed_answers_and_says_so(database, encoder, monkeypatch):
    monkeypatch.setattr(vectors, "EMBED_PAGE", 2)
    monkeypatch.setattr(index, "CATCH_UP_SECONDS", -1)
    add(database, *UNRELATED, AGAINST)
    found = search(database, QUESTION)
    assert texts(found) == [AGAINST]
    assert found.warnings[0].startswith("2 passages have no embedding")
    assert search(database, QUESTION).warnings == []


async def test_runs_return_as_decisions_once_they_have_a_conclusion(database, encoder, open_memory):
    add(database, AGAINST, *UNRELATED)
    finish(database, replace(outcome("aa"), kind="debate"))
    finish(database, outcome("bb", conclusion="", status="failed"))
    finish(database, outcome("cc", "Which tulips for the garden?", "Red ones."))
    mind = open_memory()
    await mind.remember(outcome("aa"))

    note, decision = (await mind.recall(QUESTION, 5)).thoughts
    assert (note.kind, note.text, note.date) == ("note", AGAINST, "2026-03-01")
    assert (decision.kind, decision.id, decision.date) == ("decision", "aa", "2026-05-04")
    assert "written by models" in decision.text and "Keep the service" in decision.text
    assert sorted(runs_found(database, QUESTION)) == ["aa", "bb"]
    assert texts(search(database, QUESTION)) == [AGAINST]


def test_search_follows_a_run_through_resume_and_delete(database, encoder):
    finish(database, outcome("aa", conclusion="Use Kafka."))
    finish(database, outcome("bb", "Which flowers?", "Tulips."))
    assert runs_found(database, "Kafka") == ["aa"]
    finish(database, outcome("aa", conclusion="See ADR-12."), reopen=True)
    assert (runs_found(database, "Kafka"), runs_found(database, "ADR-12")) == ([], ["aa"])
    Runs(database).delete("aa")
    assert runs_found(database, "ADR-12") == []
    assert database.execute("SELECT count(*) FROM passages UNION ALL SELECT count(*) FROM vectors") == [
        (1,),
        (1,),
    ]


async def test_an_empty_memory_needs_no_model(open_memory, no_model):
    found = await open_memory().recall(QUESTION, 5)
    assert (found.thoughts, found.warnings) == ([], [])


async def test_a_key_that_spans_passages_is_masked_whole(database, open_memory, no_model):
    body = "\n".join(["MIIEvQIBADANBgkqhkiG9w0BAQEFAASCBKcwggSjAgEAAoIBAQC7VJTUt9Us8cKj"] * 30)
    kind = "PRIVATE KEY"
    add(database, f"-----BEGIN {kind}-----\n{body}\n-----END {kind}----- {AGAINST}")
    found = await open_memory().recall(QUESTION, 5)
    assert AGAINST in texts(found)[0] and "MIIE" not in texts(found)[0]
    assert "masked" in found.warnings[-1]


async def test_a_cancel_does_not_wait_for_the_search(database, open_memory, no_model):
    held, release = threading.Event(), threading.Event()

    def hold():
        with database.transaction():
            held.set()
            release.wait(60)

    holder = threading.Thread(target=hold)
    holder.start()
    held.wait()
    with pytest.raises(TimeoutError):
        await asyncio.wait_for(open_memory().recall(QUESTION, 5), 0.1)
    assert holder.is_alive()
    release.set()
    holder.join()


async def test_a_broken_store_is_not_an_empty_memory(database, open_memory):
    database.close()
    with pytest.raises(SeatError, match="Cannot use the store"):
        await open_memory().recall(QUESTION, 5)


async def test_similarity_cannot_tell_a_negation_and_reads_past_the_window(open_memory, encoder):
    mind = open_memory()
    assert (
        await mind.similarity("We should migrate this service.", "We should not migrate this service.") > 0.85
    )
    assert await mind.similarity(AGAINST, UNRELATED[0]) < 0.2
    opening = " ".join(UNRELATED * 20)
    assert (
        await mind.similarity(f"{opening} {AGAINST * 30}", AGAINST)
        > await mind.similarity(opening, AGAINST) + 0.3
    )


async def test_similarity_uses_openai_only_where_asked(open_memory, no_model):
    with VendorServer() as vendor:
        with pytest.raises(SeatError):
            await open_memory(**vendor.env("openai")).similarity("a", "b")
        assert await open_memory(openai=True).similarity("red fish", "red " * 20_000) == pytest.approx(
            0.707, 0.01
        )
    assert max(len(text) for call in vendor.embedding_calls for text in call.body["input"]) <= 2500


def test_a_store_from_before_notes_gains_them_and_keeps_its_runs(home, no_model):
    first = (ROOT / "src/moot/store/migrations/sqlite/001_runs.sql").read_text("utf-8")
    with sqlite3.connect(home / "moot.db") as old:
        old.executescript(f"{first}; PRAGMA user_version = 1")
        old.execute(
            "INSERT INTO runs (id, kind, question, status, created_at) "
            "VALUES ('aa', 'debate', ?, 'failed', '')",
            [QUESTION],
        )
    old.close()
    database = SqliteDatabase(home / "moot.db")
    assert runs_found(database, "edge functions") == ["aa"]
    database.close()

"""Against the real @supabase/mcp-server-supabase on PostgreSQL with pgvector."""

import asyncio
import json

import pytest

from moot import memory
from moot.memory import decisions
from moot.records.errors import Code, SeatError
from moot.settings import Settings
from tests.support.memories import AGAINST, AWKWARD, QUESTION, UNRELATED, outcome, texts
from tests.support.vendor_server import Fail, VendorServer
from tests.support.vendor_wires import bag_of_words

pytestmark = pytest.mark.usefixtures("encoder")


@pytest.mark.parametrize("entry", ["mcp", "modern"])
async def test_thoughts_and_outcomes_cross_unharmed_in_both_revisions(supabase, open_memory, entry):
    for text in (AWKWARD, *UNRELATED):
        supabase.think(text, "2025-11-30")
    brain = open_memory(OPENBRAIN_MCP_URL=supabase.url(entry=entry))

    found = await brain.recall(AWKWARD, 5)
    result = outcome(question=AWKWARD, conclusion=AWKWARD + "\0" + "x" * 50_000)
    await brain.remember(result)

    assert [(t.text, t.date) for t in found.thoughts if t.kind == "note"] == [(AWKWARD, "2025-11-30")]
    [(content, metadata, *rest)] = supabase.sql(
        "select content, metadata, key, category, importance, source from memories"
    )
    assert json.loads(content)["result"] == result.to_dict()
    assert json.loads(content)["written_by"] == "models"
    assert metadata["query"] == AWKWARD
    assert rest == [f"dual-agent-debate:{result.id}", "decision", 2, "DualAgentDebate"]
    assert supabase.sql("select relrowsecurity from pg_class where relname = 'memories'") == [(True,)]
    assert supabase.sql("select count(*) from thoughts") == [(4,)]


async def test_a_line_separator_in_one_thought_does_not_hide_them_all(supabase, open_memory):
    supabase.think(AGAINST)
    supabase.think("Shopping:\u2028 milk")
    found = await open_memory(OPENBRAIN_MCP_URL=supabase.url()).recall(QUESTION, 5)
    assert AGAINST in [thought.text for thought in found.thoughts]


async def test_an_empty_table_is_an_empty_memory_and_the_wrapper_is_no_thought(supabase, open_memory):
    found = await open_memory(OPENBRAIN_MCP_URL=supabase.url(), OPENBRAIN_CONTEXT_TOOL="none").recall(
        QUESTION, 5
    )
    assert (found.thoughts, found.warnings) == ([], [])
    assert supabase.docs_queries() == []


async def test_context_comes_from_the_docs_tool_which_is_disclosed(supabase, open_memory):
    found = await open_memory(OPENBRAIN_MCP_URL=supabase.url()).recall('Edge "functions"\n} \\ 東京?', 5)
    assert texts(found, "context") == ["Edge Functions\nThey run near your users."]
    assert "supabase.com" in found.warnings[0]
    [asked] = supabase.docs_queries()
    assert "東京" in asked


async def test_sql_works_while_the_docs_service_breaks_discovery(supabase, open_memory):
    supabase.think(AGAINST)
    brain = open_memory(OPENBRAIN_MCP_URL=supabase.url("docs_down"))
    found = await brain.recall(QUESTION, 5)
    await brain.remember(outcome())
    assert texts(found) == [AGAINST]
    assert any("No context" in warning for warning in found.warnings)
    assert supabase.sql("select count(*) from memories") == [(1,)]


async def test_old_thoughts_are_found_behind_hundreds_of_newer_ones(supabase, open_memory):
    supabase.think(AGAINST, "2020-01-01")
    supabase.think("東京のオフィスは狭い。", "2020-01-01")
    supabase.sql("insert into thoughts (content) select 'Tulips ' || n from generate_series(1, 400) n")
    brain = open_memory(OPENBRAIN_MCP_URL=supabase.url())
    found = await brain.recall(QUESTION, 5)
    assert texts(found) == [AGAINST]
    assert any("Of 402 thoughts" in warning for warning in found.warnings)
    assert texts(await brain.recall("東京に移るべきか", 5)) == ["東京のオフィスは狭い。"]


async def test_the_tables_own_vectors_are_used_with_an_openai_seat(supabase, open_memory, no_model):
    near = "Nothing in these words points to it."
    supabase.think(near, "2019-01-01", bag_of_words(QUESTION))
    supabase.think(UNRELATED[0], embedding=bag_of_words(UNRELATED[0]))
    supabase.think(AGAINST)
    with VendorServer() as vendor:
        env = vendor.env("openai") | {"OPENBRAIN_MCP_URL": supabase.url()}
        assert texts(await open_memory(**env).recall(QUESTION, 5)) == [AGAINST]
        assert vendor.embedding_calls == []
        assert set(texts(await open_memory(openai=True).recall(QUESTION, 5))) == {near, AGAINST}

        vendor.embedding_fault = Fail(401)
        found = await open_memory(openai=True).recall(QUESTION, 5)
    assert texts(found) == [AGAINST]
    assert "embeddings were not used" in found.warnings[0]


async def test_vectors_of_another_size_are_left_alone(supabase, open_memory):
    supabase.sql("alter table thoughts alter embedding type vector(3)")
    supabase.think(AGAINST, embedding=[1, 0, 0])
    with VendorServer() as vendor:
        brain = open_memory(openai=True, OPENBRAIN_MCP_URL=supabase.url(), **vendor.env("openai"))
        assert texts(await brain.recall(QUESTION, 5)) == [AGAINST]
    assert vendor.embedding_calls == []


async def test_restricted_thoughts_are_left_out_and_secrets_masked(supabase, open_memory):
    token = "ghp_" + "a1B2c3D4e5F6" * 3
    supabase.sql("alter table thoughts add sensitivity_tier text")
    supabase.think(f"{AGAINST} {token}")
    supabase.sql("insert into thoughts (content, sensitivity_tier) values (%s, 'restricted')", [QUESTION])
    supabase.sql(
        """insert into thoughts (content, metadata) values (%s, '{"sensitivity_tier": "restricted"}')""",
        [QUESTION],
    )
    found = await open_memory(OPENBRAIN_MCP_URL=supabase.url()).recall(QUESTION, 5)
    assert texts(found) == [f"{AGAINST} [masked]"]


async def test_an_outcome_is_stored_once_and_returns_only_as_a_decision(supabase, open_memory):
    brain = open_memory(OPENBRAIN_MCP_URL=supabase.url())
    await asyncio.gather(*(brain.remember(outcome()) for _ in range(3)))
    await brain.remember(outcome(conclusion="Move it after all."))
    conclusion = "Captured through the other server."
    captured = decisions.Decision(run_id="ffff", question=QUESTION, status="decision", conclusion=conclusion)
    supabase.think(captured.summary)

    found = await brain.recall(QUESTION, 5)
    assert supabase.sql("select count(*) from memories") == [(1,)]
    assert texts(found) == []
    assert sorted("Move it after all." in text for text in texts(found, "decision")) == [False, True]
    assert texts(await brain.recall(UNRELATED[1], 5), "decision") == []


async def test_an_older_table_is_used_as_it_is_and_its_cut_rows_are_read(supabase, open_memory):
    supabase.sql(
        "create table memories (id bigserial, key text unique, content text, category text, importance int,"
        " created_at timestamptz default now())"
    )
    cut = json.dumps({"query": QUESTION, "agreed": True, "rounds": [{"reply": "Stay put for now, " * 9}]})[
        :-40
    ]
    supabase.sql(
        "insert into memories (key, content) values ('dual-agent-debate:old', %s), ('other', %s)", [cut] * 2
    )
    brain = open_memory(OPENBRAIN_MCP_URL=supabase.url())
    [earlier] = texts(await brain.recall(QUESTION, 5), "decision")
    await brain.remember(outcome())
    assert "Stay put for now" in earlier
    assert supabase.sql("select count(*) from memories") == [(3,)]
    assert supabase.sql("select relrowsecurity from pg_class where relname = 'memories'") == [(False,)]


async def test_a_refused_write_is_an_error(supabase, open_memory):
    for _ in ("with no table", "with a table"):
        with pytest.raises(SeatError, match=r"read-only.*moot resume 0a1b2c3d") as caught:
            await open_memory(OPENBRAIN_MCP_URL=supabase.url("read_only")).remember(outcome())
        assert caught.value.code == Code.WRITE_FAILED
        await open_memory(OPENBRAIN_MCP_URL=supabase.url()).remember(outcome("other"))
    assert supabase.sql("select key from memories") == [("dual-agent-debate:other",)]


async def test_a_write_that_a_trigger_swallows_is_an_error(supabase, open_memory):
    brain = open_memory(OPENBRAIN_MCP_URL=supabase.url())
    await brain.remember(outcome("first"))
    supabase.sql(
        "create function swallow() returns trigger language plpgsql as 'begin return null; end';"
        "create trigger swallow before insert on memories for each row execute function swallow()"
    )
    with pytest.raises(SeatError, match="wrote no row"):
        await brain.remember(outcome("second"))


async def test_an_unscoped_server_takes_its_project_from_the_url(supabase, open_memory):
    supabase.think(AGAINST)
    with pytest.raises(SeatError, match="project_ref="):
        await open_memory(OPENBRAIN_MCP_URL=supabase.url("unscoped")).recall(QUESTION, 5)
    brain = open_memory(OPENBRAIN_MCP_URL=supabase.url("unscoped&project_ref=abc"))
    assert texts(await brain.recall(QUESTION, 5)) == [AGAINST]


async def test_the_token_is_sent_as_a_bearer(supabase, open_memory):
    supabase.think(AGAINST)
    with pytest.raises(SeatError, match="OPENBRAIN_MCP_TOKEN") as caught:
        await open_memory(OPENBRAIN_MCP_URL=supabase.url("token=sbp_1")).recall(QUESTION, 5)
    assert caught.value.code == Code.AUTH_REQUIRED
    assert texts(await open_memory(OPENBRAIN_MCP_TOKEN="sbp_1").recall(QUESTION, 5)) == [AGAINST]


async def test_thoughts_that_cannot_be_seen_are_not_an_empty_memory(supabase, open_memory):
    supabase.think(AGAINST)
    supabase.sql("alter table thoughts enable row level security")
    found = await open_memory(OPENBRAIN_MCP_URL=supabase.url("role=pg_read_all_data")).recall(QUESTION, 5)
    assert texts(found) == []
    assert "row-level security" in found.warnings[0]

    supabase.sql("drop table thoughts")
    with pytest.raises(SeatError, match=r"no table public\.thoughts"):
        await open_memory().recall(QUESTION, 5)


async def test_a_database_that_is_down_is_an_error_until_it_is_back(supabase, postgres, open_memory):
    supabase.think(AGAINST)
    brain = open_memory(OPENBRAIN_MCP_URL=supabase.url())
    postgres.stop()
    try:
        with pytest.raises(SeatError, match="ECONNREFUSED"):
            await brain.recall(QUESTION, 5)
    finally:
        postgres.start()
    assert texts(await brain.recall(QUESTION, 5)) == [AGAINST]


async def test_the_probe_reads_but_neither_writes_nor_asks_the_docs(supabase, monkeypatch):
    monkeypatch.setenv("OPENBRAIN_MCP_URL", supabase.url())
    [check] = await memory.probe(Settings.load())
    assert check.ok and "execute_sql" in check.detail and "supabase.com" in check.detail
    assert supabase.sql("select to_regclass('memories')") == [(None,)]
    assert supabase.docs_queries() == []

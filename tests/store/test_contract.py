"""What both stores must do alike."""

import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from copy import copy

import pytest

from moot import memory
from moot.memory.keywords import passages_holding
from moot.memory.notes import add_note, delete_notes, notes_named
from moot.records.errors import LeaseLost, StoreError, UsageError
from moot.records.events import LiveTurn
from moot.settings import Settings
from moot.store.history import Filter, History
from tests.support.cli import moot_cli
from tests.support.stored import AWKWARD, brief, expire_leases, finished, result, turn


def test_a_run_comes_back_as_it_was_stored(runs):
    asked = brief(question=AWKWARD)
    turns = [turn("b", AWKWARD), turn("a", "NUL \0 inside")]
    lease = runs.create(asked)
    for each in turns:
        lease.save(each, 0)
    assert (runs.summary(asked.id).status, runs.result(asked.id)) == ("running", None)

    ended = result(asked, conclusion=f"{AWKWARD}\0")
    lease.finish(ended)

    assert (runs.brief(asked.id), runs.turns(asked.id), runs.result(asked.id)) == (asked, turns, ended)
    summary = runs.summary(asked.id)
    assert (summary.question, summary.status) == (AWKWARD, "consensus")
    assert (summary.confidence, summary.cost_usd) == (0.8125, 0.012345678)


def test_runs_are_listed_found_by_prefix_and_deleted_whole(runs, database):
    for id, day in (("ab12", 2), ("ab34", 3), ("ff00", 1)):
        finished(runs, brief(id, day=day))

    assert [each.id for each in runs.newest(10**9)] == ["ab34", "ab12", "ff00"]
    assert (runs.resolve(" AB1"), runs.resolve("f")) == ("ab12", "ff00")
    for prefix, complaint in (("ab", "several"), ("c", "No run"), ("%", "No run"), ("", "No run")):
        with pytest.raises(UsageError, match=complaint):
            runs.resolve(prefix)
    runs.delete("ab12")
    for table in ("runs", "briefs", "turns", "results"):
        assert database.execute(f"SELECT count(*) FROM {table}") == [(2,)]


def test_a_transaction_that_fails_leaves_nothing(runs, database):
    with pytest.raises(StoreError), database.transaction() as session:
        runs.insert(session, brief(), None)
        assert len(runs.newest(5)) == 1
        runs.insert(session, brief(), None)
    assert runs.newest(5) == []


def test_a_held_run_shows_its_progress_and_hears_a_cancel(runs):
    lease = runs.create(brief(), batch="night")
    live = [LiveTurn(name="answer/0/a", step="answer", round=0, seat="a", started_at=1.5, text="So\0 far")]
    assert lease.renew(live) is False
    assert (runs.live("aa01"), runs.statuses("night")) == (live, {"aa01": "running"})
    for refused in (lambda: runs.reopen(brief()), lambda: runs.delete("aa01")):
        with pytest.raises(UsageError, match="still running"):
            refused()
    runs.ask_to_cancel("aa01")
    assert lease.renew([]) is True


def test_a_successor_fences_out_every_write_of_the_old_holder(runs, database):
    old = runs.create(brief())
    old.save(turn("a"), 0)
    expire_leases(database)
    assert runs.summary("aa01").status == "interrupted"

    new = runs.reopen(brief())
    for write in (
        lambda: old.save(turn("b", "stale"), 0),
        lambda: old.hold(5),
        lambda: old.renew([]),
        lambda: old.finish(result(brief(), conclusion="stale")),
    ):
        with pytest.raises(LeaseLost):
            write()
    new.finish(result(brief()))

    assert (runs.turns("aa01"), runs.charged_usd("aa01")) == ([turn("a")], 0)
    assert runs.result("aa01").conclusion == "Use Postgres."


def test_of_many_who_resume_at_once_one_wins(runs, database):
    runs.create(brief())
    expire_leases(database)
    with ThreadPoolExecutor(6) as pool:
        tries = [pool.submit(runs.reopen, brief()) for _ in range(6)]
    assert sorted(type(each.exception()).__name__ for each in tries) == ["NoneType"] + ["UsageError"] * 5


def test_a_write_sent_again_after_a_commit_in_doubt_counts_once(runs):
    lease = runs.create(brief())
    # The copy's write commits, and the lease itself never hears of it.
    copy(lease).hold(0.5)
    lease.hold(0.5)
    lease.hold(0.5)
    assert runs.charged_usd("aa01") == 1.0

    copy(lease).save(turn(usd=0.125), 0.5)
    lease.save(turn(usd=0.125), 0.5)
    assert (len(runs.turns("aa01")), runs.charged_usd("aa01")) == (1, 0.625)


def test_history_filters_pages_and_keeps_outcomes(runs, database):
    finished(runs, brief("a1", "Is ÉTÉ 100% ready?", day=1))
    finished(runs, brief("a2", "Is 100 enough?", day=2, follows="a1"), status="partial")
    runs.create(brief("a3", day=3))
    expire_leases(database)
    history = History(runs)
    history.record_outcome("a1", "right", "It held")
    history.record_outcome("a1", "wrong")

    def ids(**wanted):
        return [each.id for each in history.page(Filter(**wanted), 10).runs]

    assert ids(text="100%") == ids(text="été READY") == ids(text="held") == ids(outcome="wrong") == ["a1"]
    assert (ids(status="interrupted"), ids(status="running"), ids(status="partial")) == (["a3"], [], ["a2"])
    first = history.page(Filter(), 2)
    second = history.page_of(history.matching(Filter()), 2, first.older)
    assert [each.id for each in first.runs + second.runs] == ["a3", "a2", "a1"]
    assert [each.id for each in history.followers("a1")] == ["a2"]
    assert (history.outcomes(), history.count(), history.turn_count("a1")) == ([(0.8125, "wrong")], 3, 1)
    assert history.recent_ids(5) == ["a2", "a1"]


def test_notes_and_runs_are_found_by_keyword(runs, database, write_config):
    write_config('embedding_model = "no/such/model"')
    settings = Settings.load()
    notes = [
        "ADR-12 chose Postgres.",
        "12 days after ADR-21.",
        "来月、東京に新しいオフィスを開く。",
        AWKWARD[:-5],
    ]
    ids = [add_note(database, text)[0] for text in notes]
    add_note(database, "".join(f"𠮟{n}x" for n in range(9)) + "𐌰1" * 400)
    finished(runs, brief(question="Should the invoices move to Kafka?"))

    def found(query):
        return [each.text for each in memory.search_notes(settings, database, query, 5, print).thoughts]

    assert (found("adr-12"), found("東京"), found("'; DROP TABLE runs")) == (
        [notes[0]],
        [notes[2]],
        [notes[3]],
    )
    assert len(passages_holding(database, "12").split(",")) == 2
    assert [each.id for each in memory.search_runs(settings, database, "invoices", 5, print).runs] == ["aa01"]

    delete_notes(database, notes_named(database, ids[0][:8]))
    runs.delete("aa01")
    assert found("adr-12") == memory.search_runs(settings, database, "invoices", 5, print).runs == []


def test_notes_are_found_by_meaning(database, encoder):
    add_note(database, "We should not migrate this service: edge functions cold-start slowly.")
    add_note(database, "Buy oat milk and bin bags on the way home.")
    recalled = memory.search_notes(Settings.load(), database, "Move the service to serverless?", 5, print)
    assert [each.text[:13] for each in recalled.thoughts] == ["We should not"]
    assert database.execute("SELECT count(*) FROM vectors") == [(2,)]


OPEN_ON_SIGNAL = """
import os, sys
from moot.settings import Settings
from moot.store import open_database
if "MOOT_DATABASE_URL" in os.environ:
    import moot.store.postgres
print(flush=True)
sys.stdin.read()
open_database(Settings.load()).execute("INSERT INTO shelves VALUES (?, '')", [str(os.getpid())])
"""


def test_processes_that_create_the_store_at_once_all_succeed(dialect, request):
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
    processes = [subprocess.Popen([sys.executable, "-c", OPEN_ON_SIGNAL], **pipes) for _ in range(4)]
    for process in processes:
        process.stdout.readline()
    for process in processes:
        process.stdin.close()
        process.stdout.close()
    assert [process.wait(60) for process in processes] == [0] * 4
    assert request.getfixturevalue("database").execute("SELECT count(*) FROM shelves") == [(4,)]


def test_a_store_from_a_newer_release_is_refused_and_left_alone(runs, database):
    finished(runs, brief())
    newer = {"sqlite": "PRAGMA user_version = 999", "postgres": "UPDATE store_format SET version = 999"}
    database.execute(newer[database.dialect])
    done = moot_cli("delete", "aa01")
    assert done.returncode == 1 and "newer release" in done.stderr and "Upgrade moot" in done.stderr
    assert runs.summary("aa01").status == "consensus"

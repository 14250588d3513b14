"""Searching, filtering and paging the history, and outcomes, in both stores."""

import gzip
import json
import os
import shutil
import subprocess
import time
from dataclasses import replace
from hashlib import sha256
from pathlib import Path

import pytest
from typer.testing import CliRunner

from moot.api.listing import list_runs
from moot.cli.main import build_app
from moot.evidence import changed_files, staleness
from moot.records.errors import UsageError
from moot.records.evidence import Receipt
from moot.records.lookups import Project
from moot.records.objections import Objection
from moot.records.result import Course
from moot.store import history as history_module
from moot.store.history import Filter, History, NoteChanged
from moot.store.postgres import PostgresDatabase
from moot.store.runs import Runs
from moot.store.sqlite import SqliteDatabase
from tests.release.make_store import STORES
from tests.support.decisions import NO_EMBEDDINGS
from tests.support.postgres import query
from tests.support.stored import AWKWARD, brief, finished, result

INJECTION = Objection(
    id="O1", by="a", against=None, severity="high", title="SQL injection in the report",
    text="The tenant's name is interpolated.", location="billing/export.py:12", fix="Bind it.",
)  # fmt: skip


def stored(runs, brief, **fields):
    runs.create(brief).finish(replace(result(brief), **fields))


def found(runs, text="", **wanted):
    return [each.id for each in History(runs).page(Filter(text=text, **wanted), 50).runs]


def command(*args):
    done = CliRunner().invoke(build_app(), args, catch_exceptions=False)
    assert done.exit_code == 0, done.output
    return done


def test_a_search_finds_what_a_person_remembers(runs):
    asked = brief("a1", "Move payroll to Zürich or Łódź?", options=["Stay", "Workday"], context="C++ on .NET")
    stored(runs, asked, choice="Workday", conclusion="Don’t wait: the **Straße** lease ends. Use e‑mail.")
    stored(runs, brief("b2", "Review it", day=2), objections=[INJECTION], disagreements=["b: Shard first."])
    stored(
        runs, brief("c3", "来月、東京に新しいオフィスを開くべきか。", day=3), conclusion="서울에서 ΟΔΟΣ Ёлка"
    )
    runs.create(brief("d4", f"Cafe\u0301 ＡＰＩ {AWKWARD}".replace("東京", ""), day=4))
    course = Course(position="Claim jobs with `SKIP LOCKED`.", recommended=True)
    thoughtful = brief("e5", "How?", day=5, thoughts="No new hobbies before the thesis.")
    stored(runs, thoughtful, courses=[course], open_questions=["Who is on call?"])
    History(runs).record_outcome("b2", "wrong", "Três outages")
    for id, texts in {
        "a1": ["zurich", "ZÜRICH?", "lodz", "payroll.", "“payroll”,", "payroll's", "workday", "c++", ".net",
               "don't", "strasse", "e-mail", "(lease)", "payroll…", "A1", "pay zur"],
        "b2": ["sql injection", "interpolated.", "export.py", "shard", "tres", "report outages", "bind"],
        "e5": ["skip locked", "on call", "skip-locked", "claim/jobs", "claim,jobs", "thesis"],
        "c3": ["東京", "東京。", "「オフィス」", "ｵﾌｨｽ", "東京、来月", "京", "서울", "οδός", "елка"],
        "d4": ["café", "api", "100%", "%s", "\\", "🐢", "$1"],
    }.items():  # fmt: skip
        assert {text: found(runs, text) for text in texts} == {text: [id] for text in texts}
    for text in ["payroll injection", "京東", "z_rich", "pay%roll", "' OR 1=1 --", "?", "\0x\udcff"]:
        assert found(runs, text) == [], text
    assert (found(runs, "billing/export.py"), found(runs, "export/billing")) == (["b2"], ["b2"])
    assert found(runs, "report/export.py") == []
    [row], _ = list_runs(runs, Filter(text="review injection"), 5)
    assert row.finding == INJECTION.title
    assert [row.finding for row in list_runs(runs, Filter(text="review"), 5)[0]] == [None]


def test_a_resumed_run_is_listed_by_its_new_result_and_shows_only_an_earned_choice(runs):
    stored(runs, brief(), status="partial", choice="Kafka", conclusion="Kafka, perhaps.")
    assert list_runs(runs, Filter(), 5)[0][0].choice is None
    runs.reopen(brief()).finish(replace(result(brief()), choice="Postgres"))
    assert (found(runs, "kafka"), list_runs(runs, Filter(), 5)[0][0].choice) == ([], "Postgres")


def test_a_folders_runs_read_a_file_in_it_or_had_it_open(runs):
    stored(runs, brief("a1"), evidence=[Receipt(name="x", state="sent", path="/w/äpp/x", sha256="0")])
    stored(runs, brief("a2", day=2, project=Project(path="/w/lib")))
    wanted = {"/w/äpp": ["a1"], "/w/äp": [], "/W/äpp": [], "/": ["a1"], "/w/lib": ["a2"], "/w/lib/a": ["a2"]}
    assert {folder: found(runs, folder=folder) for folder in wanted} == wanted


def test_days_are_local_and_both_ends_count(runs, monkeypatch):
    for day in (1, 2, 3):
        finished(runs, brief(f"a{day}", day=day))  # At 10:00 UTC.
    with monkeypatch.context() as patch:
        patch.setenv("TZ", "WEST+11")
        time.tzset()
        west = found(runs, since="2026-05-01", until="2026-05-01"), found(runs, since="2 May 2026")
    time.tzset()
    assert west == (["a2"], ["a3"])
    for bad, cause in [
        ({"since": "3/4/2026"}, "--since is '3/4/2026'. Give a day"),
        ({"until": "0001-01-01"}, "Give a day"),
        ({"since": "2026-05-02", "until": "2026-05-01"}, "--since is after --until"),
    ]:
        with pytest.raises(UsageError, match=cause):
            found(runs, **bad)


def test_pages_go_both_ways_and_new_runs_do_not_shift_them(runs):
    for number in range(7):
        finished(runs, brief(f"a{number}", day=1 + number // 2))
    history = History(runs)

    def page(**place):
        each = history.page_of(history.matching(Filter()), 3, **place)
        return each, ("".join(run.id[1] for run in each.runs), each.skipped, each.total)

    first, shown = page()
    assert (shown, first.newer) == (("654", 0, 7), None)
    finished(runs, brief("a7", day=9))
    second, shown = page(before=first.older)
    assert shown == ("321", 4, 8)
    last, shown = page(before=second.older)
    assert (shown, last.older) == (("0", 7, 8), None)
    assert page(after=last.newer)[1] == ("321", 4, 8)
    assert page(after=page(after=second.newer)[0].newer)[1] == ("765", 0, 8)
    runs.delete("a0")
    assert page(after=page(before=second.older)[0].newer)[1] == ("321", 4, 7)


@pytest.mark.parametrize("at_once", [1000, 1], ids=["few runs", "many"])
def test_the_stale_filter_agrees_with_each_runs_own_check(runs, monkeypatch, at_once):
    monkeypatch.setattr(history_module, "IDS_AT_ONCE", at_once)
    monkeypatch.setattr(staleness, "SETTLED_SECONDS", 0)  # So that digests are kept at once.
    subprocess.run(["git", "init", "-q"], check=True)

    def read(name, **more):
        path = Path(name).resolve()
        digest = sha256(path.read_bytes()).hexdigest()
        return Receipt(name=name, path=str(path), sha256=digest, **{"state": "sent"} | more)

    for name in "abcd":
        Path(name).write_text(name)
    Path("link").symlink_to("c")
    subprocess.run(["git", "add", "d"], check=True)
    evidence = {
        "a1": [read("a"), read("b"), read("b", state="read")],
        "a2": [read("a", state="withheld")],
        "a3": [read("link", link=str(Path.cwd() / "link"))],
        "a4": [read("d", origin="index")],
        "a5": [read("c")],
    }
    for day, (id, receipts) in enumerate(evidence.items(), 1):
        stored(runs, brief(id, day=day), evidence=receipts)
    digests = staleness.Digests()

    def stale():
        ids = {
            wanted: {row.run.id for row in list_runs(runs, Filter(), 9, stale=wanted, digests=digests)[0]}
            for wanted in (True, False)
        }
        assert (
            ids[True] == {id for id in evidence if changed_files(evidence[id])} == set(evidence) - ids[False]
        )
        assert ids[True] == {
            row.run.id for row in list_runs(runs, Filter(), 9, digests=digests)[0] if row.stale
        }
        return sorted(ids[True])

    assert stale() == []
    before = Path("a").stat()
    Path("a").write_text("A")
    os.utime("a", ns=(before.st_atime_ns, before.st_mtime_ns))
    Path("d").write_text("Changed, but not in the index.")
    assert stale() == ["a1"]
    Path("link").unlink()
    Path("link").symlink_to("b")
    subprocess.run(["git", "add", "d"], check=True)
    Path("d").write_text("And again.")
    Path("a").write_text("a")
    assert stale() == ["a3", "a4"]


def test_an_outcome_is_cleared_and_a_note_replaces_only_the_one_that_was_seen(runs):
    history, id = History(runs), finished(runs, brief())
    history.record_outcome(id, "wrong", "Three outages")
    for outcome, note in [("right", "Fine"), ("right", ""), ("clear", None)]:
        with pytest.raises(NoteChanged):
            history.record_outcome(id, outcome, note, replacing="")
    with pytest.raises(UsageError, match="removes its note too"):
        history.record_outcome(id, "clear", "A slip")
    assert (found(runs, "outages", outcome="wrong"), history.outcomes()) == ([id], [(0.8125, "wrong")])

    assert "The note was: Three outages" in command("outcome", id, "clear").stderr
    assert (runs.summary(id).outcome_note, history.outcomes(), found(runs, "outages")) == (None, [], [])
    assert found(runs, outcome="unmarked") == [id]
    assert "had no outcome" in command("outcome", id, "clear").stderr


def test_the_command_searches_filters_counts_and_pages(runs, write_config):
    write_config(NO_EMBEDDINGS)
    gone = Receipt(name="plan.md", state="sent", path=str(Path.cwd() / "plan.md"), sha256="0")
    stored(runs, brief("a1", "Payroll in Zürich?"), choice="Workday", evidence=[gone])
    stored(runs, brief("a2", "Review payroll", day=12), objections=[INJECTION])
    assert command("list", "--search", "zurich").stdout.endswith("[stale] Payroll in Zürich? → Workday\n")
    assert command("list", "--search", "injection").stdout.endswith(f"payroll\n    {INJECTION.title}\n")
    second = command("list", "--search", "payroll.", "--limit", "1", "--page", "2")
    assert second.stdout.startswith("a1") and second.stderr == "2 to 2 of 2 runs.\n"
    [row] = json.loads(command("list", "--stale", "--until", "2026-05-05", "--json").stdout)
    assert (row["id"], row["choice"], row["stale"]) == ("a1", "Workday", True)
    for words, id in [("workday", "a1"), ("payroll injection.", "a2")]:
        assert command("search", words, "--limit", "1").stdout.startswith(id)
    assert "No run matches" in command("list", "--kind", "Review").stderr
    assert "past the end of 2 runs" in command("list", "--page", "2").stderr


def test_runs_that_0_1_0_stored_are_searched_like_any_other(dialect, tmp_path):
    if url := os.environ.get("MOOT_DATABASE_URL"):
        query(url, gzip.decompress((STORES / "0.1.0.sql.gz").read_bytes()))
        runs = Runs(PostgresDatabase(url))
    else:
        runs = Runs(SqliteDatabase(shutil.copy(STORES / "0.1.0.db", tmp_path / "released.db")))
    held = json.loads((STORES / "0.1.0.json").read_text())
    damaged = held["list"][0]
    runs.database.execute("UPDATE runs SET outcome_note = 'Genève was fine' WHERE id = ?", [damaged["id"]])
    runs.database.execute("UPDATE briefs SET brief = '{' WHERE run_id = ?", [damaged["id"]])
    whole = [run for run in held["show"] if run["id"] != damaged["id"]]

    rows = {row.run.id: row for row in list_runs(runs, Filter(), 50)[0]}
    assert list(rows) == [run["id"] for run in held["list"]]
    decided = [run for run in whole if run["choice"] and run["status"] != "partial"]
    assert decided and all(rows[run["id"]].choice == run["choice"] for run in decided)
    assert all(rows[run["id"]].stale == bool(changed_files(runs.result(run["id"]).evidence)) for run in whole)

    runs.database.execute("DELETE FROM listings")  # A search must list them by itself too.
    objections = [(run["id"], each["text"]) for run in whole for each in run["objections"]]
    assert objections and all(id in found(runs, " ".join(text.split()[:8])) for id, text in objections)
    assert found(runs, f"geneve {damaged['question'].split()[0]}") == [damaged["id"]]
    runs.database.close()

import json
from pathlib import Path

import moot
from tests.support.cast import Cast
from tests.support.cli import moot_cli
from tests.support.memories import AGAINST, UNRELATED
from tests.support.vendor_server import VendorServer


def test_notes_are_imported_with_progress_and_found_by_meaning(encoder):
    Path("vault").mkdir()
    for number, text in enumerate([AGAINST, *UNRELATED]):
        Path(f"vault/{number}.md").write_text(text)
    imported = moot_cli("notes", "import", "vault", "--json")
    assert json.loads(imported.stdout)["added"] == 4
    assert "Embedding passages: 4 of 4" in imported.stderr

    [found] = json.loads(moot_cli("notes", "search", "bicycle", "repair", "--json").stdout)
    assert (found["text"], found["source"]) == (UNRELATED[2], "vault/3.md")


def test_a_note_is_added_found_as_text_and_deleted_without_the_model(no_model):
    note_id = moot_cli(
        "notes", "add", "-", "--date", "2026-01-02", stdin="東京は\x1b[31m遠い\r\n"
    ).stdout.strip()
    found = moot_cli("notes", "search", "東京")
    assert found.stdout == f"{note_id} 2026-01-02\n    東京は\\x1b[31m遠い\n"
    assert "keywords alone" in found.stderr

    assert moot_cli("notes", "delete", note_id, "nothing").returncode == 2
    assert moot_cli("notes", "delete", note_id[:6]).stdout == "Deleted 1 note.\n"
    assert json.loads(moot_cli("notes", "search", "東京", "--json").stdout) == []


async def test_a_debate_is_indexed_only_when_it_is_searched_for(database, encoder):
    with VendorServer(Cast()) as server:
        result = await moot.debate("Where do background jobs wait?", models=[f"a@{server.url}"])
    assert database.execute("SELECT count(*) FROM passages") == [(0,)]
    [found] = json.loads(moot_cli("search", "task queue", "--json").stdout)
    assert (found["id"], found["conclusion"]) == (result.id, result.conclusion)


def test_odd_paths_are_imported_and_deleted_or_refused(no_model, monkeypatch, tmp_path):
    for name in ("HOME", "USERPROFILE"):
        monkeypatch.setenv(name, str(tmp_path))
    Path("~$draft.md").write_text("One.")
    (tmp_path / "mine.md").write_text("Two.")
    assert "2 notes added" in moot_cli("notes", "import", "~$draft.md", "~/mine.md").stdout
    assert "Deleted 1 note" in moot_cli("notes", "delete", "~/mine.md").stdout
    pasted = moot_cli("notes", "import", "A note, pasted where its path belongs. " * 10)
    assert pasted.returncode == 2 and "not a file or a folder" in pasted.stderr

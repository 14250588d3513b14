import base64
import json
import os
import random
import sqlite3
import time
from contextlib import closing
from pathlib import Path
from urllib.parse import quote

import pytest

from moot import memory
from moot.memory.importing import import_notes
from moot.memory.notes import MAX_NOTE_CHARS, add_note, delete_notes, notes_named
from moot.records.errors import UsageError
from moot.settings import Settings
from tests.support.documents import edited, saved

pytestmark = pytest.mark.usefixtures("no_model")


def write(files):
    for name, content in files.items():
        Path(name).parent.mkdir(parents=True, exist_ok=True)
        Path(name).write_bytes(content if isinstance(content, bytes) else content.encode())


def run(database, *paths):
    done = import_notes(database, [Path(path) for path in paths], lambda *_: None)
    return done.added, done.updated, done.unchanged, done.removed


def stored(database, columns="text"):
    return database.execute(f"SELECT {columns} FROM notes ORDER BY text")


def sources(database, query):
    return [t.source for t in memory.search_notes(Settings.load(), database, query, 9, print).thoughts]


def test_a_vault_is_read_without_its_settings_and_found_by_title_and_tag(database):
    write(
        {
            "vault/Launch plan.md": "---\ncreated: 2026-02-03T10:00\ntags:\n- roadmap\n---\nWait for [[QA]].",
            "vault/adr/0012-queue.md": "# Queue\n\nDate: 2025-06-07\n\nPostgres it is.",
            "vault/daily/2026-01-05.txt": "A quiet day.",
            "vault/rule.md": "---\nNo front matter here.\n---\nEnd.",
            "vault/stub.md": "---\ntags: empty\n---\n",
            "vault/.obsidian/app.md": "settings",
            "vault/.trash/old.md": "deleted",
            "vault/photo.png": b"\x89PNG",
        }
    )
    os.utime("vault/rule.md", (1718452800, 1718452800))
    assert run(database, "vault") == (4, 0, 0, 0)
    assert stored(database, "source, date") == [
        ("vault/adr/0012-queue.md", "2025-06-07"),
        ("vault/rule.md", "2024-06-15"),
        ("vault/daily/2026-01-05.txt", "2026-01-05"),
        ("vault/Launch plan.md", "2026-02-03"),
    ]
    assert stored(database)[1:] == [
        ("---\nNo front matter here.\n---\nEnd.",),
        ("A quiet day.",),
        ("Wait for [[QA]].",),
    ]
    assert sources(database, "launch") == sources(database, "roadmap") == ["vault/Launch plan.md"]
    assert sources(database, "ADR-12") == ["vault/adr/0012-queue.md"]


def test_importing_again_follows_edits_deletions_and_moves(database):
    write({"vault/a.md": "Apples.", "vault/b.md": "Beans.", "vault/c.md": "Corn.", "vault-2/d.md": "Dates."})
    add_note(database, "Typed.")
    run(database, "vault", "vault-2")
    os.utime("vault/a.md", (0, 0))
    assert run(database, Path("vault").absolute(), "vault/../vault/a.md") == (0, 0, 3, 0)

    write({"vault/a.md": "Apricots."})
    Path("vault/b.md").unlink()
    Path("vault-2/d.md").unlink()
    assert run(database, "vault") == (0, 1, 1, 1)
    assert sources(database, "apples") == sources(database, "beans") == []

    Path("vault").rename("moved")
    run(database, "moved")
    assert stored(database) == [("Apricots.",), ("Corn.",), ("Dates.",), ("Typed.",)]


def test_a_copy_of_a_vault_gives_no_double_results(database):
    write({"vault/a.md": "Apples.", "copy/a.md": "Apples."})
    run(database, "vault", "copy")
    assert len(sources(database, "apples")) == 1


def test_rows_are_updated_by_id_or_else_by_content(database):
    def rows(*items):
        write({"n.jsonl": "\n".join(map(json.dumps, items))})
        return run(database, "n.jsonl")

    assert rows(
        {"id": 1, "text": "One"}, {"content": "Two"}, {"content": "Two"}, {"id": 1, "text": "Same id"}
    ) == (3, 0, 0, 0)
    assert rows({"text": "New"}, {"content": "Two"}, {"id": 1, "text": "One more"}) == (1, 1, 1, 1)
    assert stored(database, "text, source") == [
        ("New", "n.jsonl"),
        ("One more", "n.jsonl#1"),
        ("Two", "n.jsonl"),
    ]


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
def test_files_as_people_save_them_give_the_same_notes(database, encoding):
    page = "---\r\ndate: 2026-02-03\r\n---\r\nThe café is “fine”.\r\nReally.\r\n"
    table = 'Date;Content\r\n25.12.2025;"Dear; très cher\r\nsecond line"\r\n;\r\n'
    write({"in/page.MD": page.encode(encoding), "in/table.csv": table.encode(encoding)})
    run(database, "in")
    assert stored(database, "text, date") == [
        ("Dear; très cher\nsecond line", "2025-12-25"),
        ("The café is “fine”.\nReally.", "2026-02-03"),
    ]


def test_dates_are_read_and_never_guessed(database):
    dates = {
        "2026-03-04 10:00:00+00": "2026-03-04",
        "2026年3月4日": "2026-03-04",
        "March 4, 2026 9:00 AM": "2026-03-04",
        "3/25/2026": "2026-03-25",
        "25/3/2026": "2026-03-25",
        1772625600000: "2026-03-04",
        "3/4/2026": None,
        "2026-13-45": None,
        "soon": None,
    }
    write({"n.jsonl": "\n".join(json.dumps({"text": str(given), "created_at": given}) for given in dates)})
    [warning] = import_notes(database, [Path("n.jsonl")], lambda *_: None).warnings
    assert "3 of its dates" in warning and "line 7 has '3/4/2026'" in warning
    assert dict(stored(database, "text, date")) == {str(given): read for given, read in dates.items()}


@pytest.mark.parametrize(
    ("name", "content", "complaint"),
    [
        ("bad.md", b"\x89PNG\0\0", "not text"),
        ("bad.md", b"a" * (MAX_NOTE_CHARS + 1), "over 2 MB"),
        ("bad.csv", b"name,age\nAl,3\n", "text or content"),
        ("bad.jsonl", b'{"text": "a"}\n{"text": \n', "line 2"),
        ("bad.jsonl", b'{"text": ["a"]}\n', "not a string"),
    ],
    ids=["binary", "large", "no column", "cut", "list"],
)
def test_a_bad_file_is_an_error_if_named_and_keeps_its_notes_if_found(database, name, content, complaint):
    write({"in/good.md": "Good.", f"in/{name}": '{"text": "Earlier"}' if "json" in name else "text\nEarlier"})
    run(database, "in")
    before = stored(database)
    write({f"in/{name}": content, "in/new.md": "Zebra."})
    with pytest.raises(UsageError, match=complaint):
        run(database, "in/new.md", f"in/{name}")
    assert stored(database) == before

    [warning] = import_notes(database, [Path("in")], lambda *_: None).warnings
    assert complaint in warning
    assert set(stored(database)) == {*before, ("Zebra.",)}


def test_a_folder_that_is_empty_or_gone_changes_nothing(database):
    write({"vault/a.md": "Apples."})
    run(database, "vault")
    Path("vault/a.md").unlink()
    for path, complaint in (("vault", "No notes were found"), ("nowhere", "not a file or a folder")):
        with pytest.raises(UsageError, match=complaint):
            run(database, path)
    assert stored(database) == [("Apples.",)]


def test_notes_are_deleted_by_id_prefix_or_by_path(database):
    write({"vault/a.md": "Apples.", "vault/sub/b.md": "Beans.", "vault/sub-2/c.md": "Corn."})
    run(database, "vault")
    typed, new = add_note(database, "Typed \0 \ud800.")
    assert new and add_note(database, " Typed \0 \ud800.\r\n") == (typed, False)

    delete_notes(database, notes_named(database, "vault/sub") + notes_named(database, typed[:8]))
    assert stored(database) == [("Apples.",), ("Corn.",)]
    assert Path("vault/sub/b.md").exists()
    for name in (typed, "%", ""):
        with pytest.raises(UsageError):
            notes_named(database, name)


def test_an_ambiguous_prefix_is_refused(database):
    initials = [add_note(database, f"Note {number}")[0][0] for number in range(17)]
    with pytest.raises(UsageError, match="several"):
        notes_named(database, max(initials, key=initials.count))


def test_a_long_import_or_deletion_leaves_gaps_for_other_writers(database, monkeypatch):
    written = []

    def write_in_the_gap(seconds):
        with closing(sqlite3.connect(database.location, timeout=0)) as other:
            other.execute("BEGIN IMMEDIATE")
            written.append(other.execute("SELECT count(*) FROM notes").fetchone()[0])

    write({"n.csv": "text\n" + "\n".join(f"Note {number:04}" for number in range(2500))})
    monkeypatch.setattr(time, "sleep", write_in_the_gap)
    run(database, "n.csv")
    assert any(0 < count < 2500 for count in written)
    written.clear()
    delete_notes(database, notes_named(database, "n.csv"))
    assert any(0 < count < 2500 for count in written)


def test_documents_in_a_folder_become_notes_and_what_is_left_out_is_said(database):
    write({f"papers/{name}": saved(name) for name in ("contract.docx", "pitch.pptx", "locked.xlsx")})
    write({"papers/~$contract.docx": b"\x03Ann\0\0"})
    done = import_notes(database, [Path("papers")], lambda *_: None)
    assert sources(database, "liability") == ["papers/contract.docx"]
    assert sources(database, "churn") == ["papers/pitch.pptx"]
    skipped, partial = done.warnings
    assert "locked.xlsx is encrypted" in skipped and "pictures and no text (2)" in partial
    assert run(database, "papers") == (0, 0, 2, 0)


def test_a_document_may_be_larger_than_a_note_if_its_text_is_not(database):
    write({"big.docx": edited("contract.docx", added={"word/media/photo.png": os.urandom(MAX_NOTE_CHARS)})})
    assert run(database, "big.docx") == (1, 0, 0, 0)


@pytest.mark.parametrize(
    "opening",
    [
        "---\ndate: March 4th, 2020\n---",
        "---\ndate created: Wednesday, 4th of March 2020, 9:00 am\n---",
        "+++\ndate = 2020-03-04T10:00:00Z\n+++",
        "date:: [[Mar 4th, 2020]]",
        "#+DATE: <2020-03-04 Wed>",
        "**Date:** 04-Mar-2020",
        "Date: Wed, 4 Mar 2020 10:00:00 +0100",
        "Date: Wed Mar  4 10:00:00 UTC 2020",
        "Date: 20200304",
        "---\npublished: true\npubDate: 2020-03-04\n---",
        "---\nupdated: 2021-01-01\ncreated: 2020-03-04\n---",
        "Datum: 4.3.2020",
        "x" * 580 + "\n\nDate: March 4th, 2020",
    ],
    ids=lambda opening: opening[-24:],
)
def test_the_date_of_a_page_is_read(database, opening):
    write({"n.md": f"{opening}\nNo broker."})
    assert import_notes(database, [Path("n.md")], lambda *_: None).warnings == []
    assert stored(database, "date") == [("2020-03-04",)]


@pytest.mark.parametrize(
    ("name", "opening", "named", "written"),
    [
        ("n.md", "---\ndate: 03/04/2020\n---", "03/04/2020", None),
        ("n.md", "Date: last spring", "last spring", None),
        ("03-04-2020.md", "", "03-04-2020", None),
        ("2020-03-04.md", "Date: 03/04/20", "03/04/20", "2020-03-04"),
    ],
)
def test_a_date_that_is_not_certain_is_named_and_never_today(database, name, opening, named, written):
    write({name: f"{opening}\nNo broker."})
    [warning] = import_notes(database, [Path(name)], lambda *_: None).warnings
    assert f"{name}: the date '{named}'" in warning and "YYYY-MM-DD" in warning
    assert stored(database, "date") == [(written,)]


@pytest.mark.parametrize(
    "embed",
    [
        lambda data: f"![plan](data:image/png;base64,{base64.b64encode(data * 200).decode()})",
        lambda data: base64.encodebytes(data).decode(),
        lambda data: f"%%\n## Drawing\n```compressed-json\n{base64.b64encode(data).decode()}\n\nab\n```\n%%",
        lambda data: f'# Drawing\n```json\n{{\n\t"type": "excalidraw", "elements": {list(data)}}}\n```',
        lambda data: f"![](data:image/png;base64,{quote(base64.b64encode(data), safe='')})",
        lambda data: base64.urlsafe_b64encode(data).decode(),
        lambda data: "> " + base64.encodebytes(data).decode().strip().replace("\n", "\n> "),
        lambda data: f'<path d="M{" L".join(f"{byte}.5,7" for byte in data)}"/>',
    ],
    ids=[
        "image of 2.7 MB",
        "wrapped",
        "packed drawing",
        "plain drawing",
        "escaped",
        "URL-safe",
        "quoted",
        "SVG",
    ],
)
def test_a_note_is_its_words_without_embedded_data(database, embed):
    write({"n.md": f"Before.\n\n{embed(random.Random(1).randbytes(10_000))}\n\nNo broker."})
    run(database, "n.md")
    [(text,)] = stored(database)
    assert text.startswith("Before.") and text.endswith("No broker.") and len(text) < 70


def test_hashes_and_long_paths_are_not_embedded_data(database):
    text = "\n".join([random.Random(1).randbytes(32).hex()] * 5 + ["src/main/java/com/Acme/BillingJob/" * 9])
    write({"n.md": text})
    run(database, "n.md")
    assert stored(database) == [(text,)]

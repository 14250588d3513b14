"""What is shown, what a rule sets aside, and what is missing."""

import io
import json
import os
import subprocess
import sys
from pathlib import Path

import pytest

from moot.evidence import changed_files, gather
from moot.evidence.items import MAX_CHARS, MAX_FILE_BYTES, MAX_FILES
from moot.records.errors import UsageError
from moot.records.evidence import Evidence
from tests.evidence.helpers import LINES, NOISE, PNG, edits, fates, posix, roles, texts
from tests.support import needs
from tests.support.documents import saved
from tests.support.pdfs import pdf

MINIFIED = "/*! tool 1.0 */\n" + "var a=1;" * 500 + "\n//# sourceMappingURL=a.map\n"
BINARIES = {
    "logo.png": PNG,
    "avatar": PNG,
    "font.woff2": b"wOF2\0\1\0\0" + NOISE,
    "Main.class": b"\xca\xfe\xba\xbe" + NOISE,
    "de.mo": b"\xde\x12\x04\x95" + NOISE,
    "~$plan.docx": NOISE,
    "._a.py": b"\0\5\x16\7\0\2\0\0" + NOISE,
    "sound.ogg": b"OggS" + NOISE,
}
DISGUISED = {
    "blob.dat": NOISE,
    "._evil.py": b"steal()\n#" + NOISE * 50,
    "gif.js": b"GIF89a=1;/*" + NOISE * 50 + b"*/steal()\n",
    "deploy": b"MZ=1\nrm -rf /srv\nexit\n" + NOISE * 50,
    "old.doc": b"\xd0\xcf\x11\xe0\xa1\xb1\x1a\xe1".ljust(512, b"\0") + b"\xec\xa5\xc1\0" + NOISE,
}


@pytest.mark.parametrize("how", [{"files": ["."]}, {"diff": True}, {"staged": True}], ids=str)
def test_only_recognised_binaries_are_set_aside(git, write, how):
    write(BINARIES | DISGUISED | {"BMW.txt": "BMW sales\n", "torn.pdf": pdf("x")[:60]})
    git("add", ".")
    evidence = gather(**how)
    lacking = dict.fromkeys([*DISGUISED, "torn.pdf"], "missing")
    assert fates(evidence) == dict.fromkeys(BINARIES, "aside") | lacking | {"BMW.txt": "sent"}
    assert all(any(name in said and "--exclude" in said for said in evidence.warnings) for name in lacking)
    assert {receipt.changed for receipt in evidence.receipts} == {"files" not in how}


def test_source_with_odd_bytes_is_never_set_aside(write):
    write({"a.py": b's = "\0\1\2\3"\nos.system(x)\n', "b.sh": b"#!/bin/sh\n# \x01\x02\x03\x04\nrm x\n"})
    assert set(fates(gather(files=["."], to_review=True)).values()) <= {"sent", "missing"}


def test_text_in_two_encodings_is_missing_with_its_cause(write):
    write({"notes": "café\nrésumé ".encode() + "it’s".encode("cp1252")})
    evidence = gather(files=["notes"], to_review=True)
    assert fates(evidence) == {"notes": "missing"} and "line 2" in evidence.receipts[0].reason
    assert "as UTF-8 text, or set it aside with --exclude" in evidence.warnings[0]


def test_a_named_image_is_missing_but_in_a_review(write):
    write({"logo.png": PNG, "big.png": PNG})
    os.truncate("big.png", MAX_FILE_BYTES + 1)
    given = {"files": ["logo.png"], "uploads": [("up.png", PNG)]}
    assert fates(gather(**given)) == {"logo.png": "missing", "up.png": "missing"}
    assert fates(gather(**given, to_review=True)) == {"logo.png": "aside", "up.png": "aside"}
    assert fates(gather(files=["big.png"], to_review=True)) == {"big.png": "aside"}


def test_huge_files_in_the_index_are_told_by_their_first_bytes(git, write):
    write({"big.png": PNG, "big.txt": LINES * 99})
    for name in ("big.png", "big.txt"):
        os.truncate(name, MAX_FILE_BYTES + 1)
    git("add", ".")
    assert fates(gather(staged=True)) == {"big.png": "aside", "big.txt": "missing"}


def test_text_that_replaces_a_binary_or_gives_way_to_one_is_shown(commit, write):
    commit({"a.dat": "source\n", "b.dat": PNG, "c.dat": NOISE, "d.png": PNG})
    write({"a.dat": PNG, "b.dat": "new b\n", "c.dat": "new c\n"})
    Path("d.png").unlink()
    evidence = gather(diff=True)
    assert fates(evidence) == {"a.dat": "sent", "b.dat": "sent", "c.dat": "missing", "d.png": "aside"}
    assert edits(texts(evidence)["a.dat"]) == ["-source", "+[binary (png)]"]
    assert "+new c" in edits(texts(evidence)["c.dat"])


def test_an_empty_pipe_is_not_an_empty_file(monkeypatch):
    monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BytesIO(b"")))
    assert fates(gather(files=["-"])) == {"stdin": "missing"}


@posix
@pytest.mark.parametrize("how", ["files=['.']", "diff=True"])
def test_what_cannot_be_read_is_missing(commit, write, how):
    commit({"tracked.py": "old\n"})
    write({"tracked.py": "new\n", "locked.py": "x", "closed/a.py": "x", "open.py": "x"})
    for name in ("tracked.py", "locked.py", "closed"):
        Path(name).chmod(0)
    # Permissions bind root only once it has given up its powers.
    humble = [needs.program("setpriv"), "--bounding-set=-all", "--inh-caps=-all"] if os.geteuid() == 0 else []
    script = f"from moot.evidence import gather; print(gather({how}).to_json())"
    printed = subprocess.run([*humble, sys.executable, "-c", script], check=True, capture_output=True).stdout
    Path("closed").chmod(0o700)
    evidence = Evidence.from_json(printed)
    lacking = {each.name.rstrip("/"): each.reason for each in evidence.receipts if each.missing}
    assert lacking == dict.fromkeys(
        ["closed", "locked.py", "tracked.py"], "cannot be read: Permission denied"
    )
    assert list(texts(evidence)) == ["open.py"]


@pytest.mark.parametrize("how", [{"files": ["."]}, {"diff": True}], ids=str)
def test_generated_files_come_last_and_give_way_first(git, write, how):
    source = "x = 1\n" * (MAX_CHARS // 10)
    write({"package-lock.json": '"a": 1,\n' * (MAX_CHARS // 9), "src/app.js": source, "../spec.md": "spec"})
    evidence = gather(**how, reference=["../spec.md"], allow_secrets=True)
    assert list(roles(evidence).items()) == [
        ("src/app.js", "subject"),
        ("../spec.md", "reference"),
        ("package-lock.json", "generated"),
    ]
    assert fates(evidence) == {"src/app.js": "sent", "../spec.md": "sent", "package-lock.json": "cut"}
    assert not any(receipt.for_size for receipt in evidence.receipts)
    write({"src/more.js": source})
    assert fates(gather(**how, allow_secrets=True)) == {
        "src/app.js": "missing",
        "src/more.js": "missing",
        "package-lock.json": "aside",
    }


def test_a_lock_file_named_alone_is_the_subject(write):
    write({"uv.lock": "a", "a.py": "a"})
    assert roles(gather(files=["uv.lock"])) == {"uv.lock": "subject"}
    assert roles(gather(files=["uv.lock", "a.py"])) == {"a.py": "subject", "uv.lock": "generated"}


def test_source_cannot_pass_as_a_bundle(git, commit, write):
    commit({"dist/was-source.js": LINES, "moved.js": MINIFIED.replace("a=", "b=")})
    git("mv", "moved.js", "moved.min.js")
    padded = LINES + "// " + "x" * 100_000 + "\n"
    write({"a.min.js": MINIFIED, "dist/b.js": MINIFIED.replace("a=", "c="), "dist/was-source.js": MINIFIED})
    write({"src/one-line.js": MINIFIED, "src/padded.js": padded, "padded.min.js": padded, "my.lock": "x"})
    generated = [name for name, role in roles(gather(diff=True)).items() if role == "generated"]
    assert generated == ["a.min.js", "dist/b.js"]


@pytest.mark.parametrize("how", [{"files": ["."]}, {"diff": True}, {"staged": True}], ids=str)
def test_only_the_base_can_declare_a_file_generated(git, commit, write, how):
    commit(
        {
            "api/.gitattributes": "*.pb.go linguist-generated=true\n",
            ".gitattributes": "uv.lock -linguist-generated\n",
        }
    )
    write({"api/a.pb.go": "a", "uv.lock": "b", "evil.py": "c", ".gitattributes": "* linguist-generated\n"})
    git("add", ".")
    assert [name for name, role in roles(gather(**how)).items() if role == "generated"] == ["api/a.pb.go"]
    git("commit", "-m", "declare")
    assert roles(gather(base="HEAD~"))["evil.py"] == "subject"


def test_exclude_in_a_folder_comes_before_the_limits(write):
    write({f"vendor/{number}": "" for number in range(MAX_FILES + 1)})
    write({"a.py": "a", "docs/a.md": "a", "docs/keep.md": "a", "src/blob.dat": NOISE})
    evidence = gather(files=["."], exclude=["vendor/", "*.dat", "./docs/a.md", "*.nothing"])
    aside = dict.fromkeys(["vendor/", "src/blob.dat", "docs/a.md"], "aside")
    assert fates(evidence) == {"a.py": "sent", "docs/keep.md": "sent", **aside}
    assert [said for said in evidence.warnings if "matches nothing" in said] == [
        "--exclude *.nothing matches nothing. Check it against the files' names."
    ]
    assert list(texts(gather(files=["docs", "a.py"], exclude=["docs", "!keep.md"]))) == [
        "docs/keep.md",
        "a.py",
    ]
    assert fates(gather(uploads=[("a.md", b"a")], exclude=["*.md"])) == {"a.md": "aside"}
    with pytest.raises(UsageError, match="not a valid glob"):
        gather(files=["a.py"], exclude=["a\\"])


def test_exclude_does_not_match_the_folders_above_what_was_given(write, tmp_path):
    write({"../build/project/a.py": "a", "../build/project/build/b.py": "b"})
    evidence = gather(files=[tmp_path / "build/project"], exclude=["build"])
    assert [Path(name).name for name in texts(evidence)] == ["a.py"]


def test_exclude_in_a_diff(git, commit, write):
    commit({"src/out.py": "leaves\n" * 9, "vendor/in.py": "arrives\n" * 9, "vendor/old.py": "stays\n" * 9})
    git("mv", "src/out.py", "vendor/out.py")
    git("mv", "vendor/in.py", "src/in.py")
    git("mv", "vendor/old.py", "vendor/new.py")
    write({f"vendor/many/{number}": "" for number in range(MAX_FILES + 1)} | {"src/gen/a.py": "a"})
    evidence = gather(diff=True, exclude=["vendor/", "gen/a.py"], cwd=Path("src"))
    assert {name: set(edits(text)) for name, text in texts(evidence).items()} == {
        "src/in.py": {"+arrives"},
        "src/out.py": {"-leaves"},
    }
    found = fates(evidence)
    assert {found[name] for name in ("vendor/in.py", "vendor/out.py", "vendor/new.py", "src/gen/a.py")} == {
        "aside"
    }
    assert all(receipt.changed for receipt in evidence.receipts)
    with pytest.raises(UsageError, match=r"2,000 files.*--exclude"):
        gather(diff=True)


def test_the_closer_path_decides_between_subject_and_reference(write):
    write({"src/a.py": "a", "src/docs/b.md": "b", "src/docs/c.md": "c"})
    evidence = gather(files=["src", "src/docs/c.md"], reference=["src/docs", "src"])
    assert roles(evidence) == {
        "src/a.py": "subject",
        "src/docs/c.md": "subject",
        "src/docs/b.md": "reference",
    }


def test_each_document_has_one_receipt_of_a_name_of_its_own(git, write):
    write({"a": "a\n", "a (2)": "b\n"})
    evidence = gather(diff=True, reference=["a"], uploads=[("a", b"c")])
    names = [receipt.name for receipt in evidence.receipts]
    assert names == list(texts(evidence)) == ["a", "a (2)", "a (4)", "a (3)"]
    assert [receipt.chars for receipt in evidence.receipts] == list(map(len, texts(evidence).values()))


def test_masking_is_counted_and_a_changed_secret_is_a_change(commit, write, token):
    commit({"a.py": f"key = '{token}'\n"})
    write({"a.py": f"key = '{token[:-1]}x'\n"})
    evidence = gather(diff=True, files=["a.py"])
    assert [receipt.masked for receipt in evidence.receipts] == [2, 1]
    assert edits(texts(evidence)["a.py"]) == ["-key = '[masked]'", "+key = '[masked-2]'"]


def test_a_document_in_a_diff_is_compared_as_text(commit, write):
    commit({"terms.pdf": pdf("Same", "Pay in 30 days")})
    write({"terms.pdf": pdf("Same", "Pay in 90 days")})
    (document,) = gather(diff=True).documents
    assert edits(document.text) == ["-Pay in 30 days", "+Pay in 90 days"]
    assert document.place_of(4) == "page 2"


def test_a_notebook_in_a_diff_is_its_cells_and_a_page_is_its_source(commit, write):
    def notebook(code):
        plot = {"output_type": "display_data", "metadata": {}, "data": {"image/png": "iVBOR" + code * 9000}}
        cell = {"cell_type": "code", "metadata": {}, "source": [code], "outputs": [plot]}
        return json.dumps({"cells": [cell], "metadata": {}, "nbformat": 4, "nbformat_minor": 5})

    page = "<!doctype html><html><body><p onclick='%s'>Some words</p></body></html>\n"
    commit({"a.ipynb": notebook("old"), "page.html": page % "old()"})
    write({"a.ipynb": notebook("new"), "page.html": page % "new()"})
    found = texts(gather(diff=True))
    assert edits(found["a.ipynb"]) == ["-old", "+new"]
    assert "onclick='new()'" in found["page.html"]
    assert "onclick" in texts(gather(files=["page.html"], to_review=True))["page.html"]
    converted = gather(files=["page.html", "a.ipynb"])
    assert "onclick" not in texts(converted)["page.html"]
    remarks = [(each, line) for each in converted.documents for line in each.text.split("\n")]
    notes = [(each.name, line[7:-1]) for each, line in remarks if line.startswith("[note: ")]
    reasons = {receipt.name: receipt.reason for receipt in converted.receipts}
    assert notes and all(note in converted.warnings and reasons[name] for name, note in notes)


@posix
def test_a_link_that_points_elsewhere_is_stale(git, write):
    write({"../v1": "same", "../v2": "same", "plain": "same"})
    for name in ("met", "named"):
        Path(name).symlink_to("../v1")
    gathered = [gather(files=["."]), gather(diff=True), gather(files=["named"])]
    assert [changed_files(evidence.receipts) for evidence in gathered] == [[], [], []]
    for name in ("met", "named", "plain"):
        Path(name).unlink()
        Path(name).symlink_to("../v2")
    every = ["met", "named", "plain"]
    assert [changed_files(evidence.receipts) for evidence in gathered] == [every, every, ["named"]]


def test_evidence_stored_without_the_newer_fields_opens():
    stored = {
        "documents": [{"name": "a", "text": "b", "kind": "file"}],
        "receipts": [{"name": "a", "state": "sent"}],
    }
    evidence = Evidence.from_json(json.dumps(stored))
    assert (roles(evidence), fates(evidence)) == ({"a": "subject"}, {"a": "sent"})
    assert evidence.documents[0].place_of(1) is None


def test_a_document_that_is_open_adds_no_file_and_a_gap_gets_one_cure(write):
    lock = ",ann,laptop,04.03.2026 09:00,file:///home/ann/.config/libreoffice/4;"
    write({"d/.~lock.pitch.pptx#": lock, "d/pitch.pptx": saved("pitch.pptx")})
    evidence = gather(files=["d"])
    assert fates(evidence) == {"d/.~lock.pitch.pptx#": "aside", "d/pitch.pptx": "missing"}
    assert evidence.warnings[0].endswith("Put what they say into words. Or set it aside with --exclude.")

import io
import os
import random
import sys
from hashlib import sha256
from pathlib import Path, PureWindowsPath

import pytest

from moot.evidence import changed_files, gather, read_document
from moot.evidence.folders import walk
from moot.evidence.items import MAX_CHARS, MAX_FILE_BYTES, MAX_FILES
from moot.evidence.paths import on_another_machine
from moot.records.errors import UsageError
from tests.evidence.helpers import posix, texts
from tests.support.pdfs import pdf


def states(evidence):
    return {receipt.name: receipt.state for receipt in evidence.receipts}


def pipe_in(monkeypatch, data):
    monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BytesIO(data), encoding="ascii"))


def test_a_file_stdin_and_an_upload_get_the_same_treatment(write, monkeypatch, token):
    data = f"The café’s “menu”\r\nuse {token}\r\n".encode("cp1252")
    write({"my notes/é.txt": data})
    pipe_in(monkeypatch, data)
    evidence = gather(files=["my notes/é.txt", "-", "./my notes"], uploads=[("up\n.txt", data)] * 2)
    names = ["my notes/é.txt", "stdin", "up?.txt", "up?.txt (2)"]
    assert texts(evidence) == dict.fromkeys(names, "The café’s “menu”\nuse [masked]\n")
    receipt = evidence.receipts[0]
    assert (receipt.path, receipt.sha256) == (str(Path(names[0]).resolve()), sha256(data).hexdigest())
    assert (receipt.state, receipt.reason, receipt.chars) == ("sent", "secrets masked", 31)
    assert "--allow-secrets" in evidence.warnings[0]


def test_secret_files_and_binaries_are_withheld_and_warned_of(write, token):
    write({".env": "A=1", "logo.png": b"\x89PNG\0", "a.py": token, "empty.py": ""})
    evidence = gather(files=["."], uploads=[("id_rsa", b"x")])
    assert list(texts(evidence)) == ["a.py", "empty.py"]
    assert not any(receipt.missing for receipt in evidence.receipts)
    assert len(evidence.receipts) == 5 and not any(receipt.for_size for receipt in evidence.receipts)
    assert all(name in " ".join(evidence.warnings) for name in (".env", "logo.png", "id_rsa"))
    assert texts(gather(files=["."], allow_secrets=True)) == {
        ".env": "A=1",
        "a.py": token,
        "empty.py": "[an empty file]\n",
    }


IGNORING = {
    ".gitignore": "*.log\r\n/top.txt\nbuild/\n!build/keep.txt\n\\\ndata/*\n!data/keep/\n",
    "src/.gitignore": "!keep.log\n*.tmp\n",
    "lib/.gitignore": "!build/\n",
    "only/.gitignore": "*\n!*/\n!*.py\n",
    **dict.fromkeys(["a.log", "top.txt", "a.tmp", "build/keep.txt", "data/x", "data/keep/y"], "x"),
    **dict.fromkeys(["src/top.txt", "src/keep.log", "src/b.log", "src/b.tmp", "src/build/c"], "x"),
    **dict.fromkeys(["only/deep/a.py", "only/deep/a.txt", "lib/build/a", "data/keep/z.log"], "x"),
}


def test_a_folder_holds_what_git_would_list_with_or_without_a_repository(write, git):
    write(IGNORING)
    listed = set(git("ls-files", "--others", "--exclude-standard").split())
    assert set(texts(gather(files=["."]))) == listed
    assert set(texts(gather(files=["src"]))) == {name for name in listed if name.startswith("src/")}
    assert list(texts(gather(files=["a.log", "build"]))) == ["a.log", "build/keep.txt"]
    Path(".git").rename("../away")
    assert set(texts(gather(files=["."]))) == listed


def test_random_ignore_rules_agree_with_git(write, git):
    folders = ["", "a/", "b/", "a/a/", "a/b/", "b/a/", "a/b/a/"]
    write({folder + name: "x" for folder in folders for name in ("x.py", "y.log")})
    patterns = "* */ a a/ /a a/b/ a/* a/** **/a/ a/**/x.py *.log /*.py /* a/*/ **/b/* a/**/ [ab] ** / ["
    chance = random.Random(1)
    for _ in range(40):
        lines = [chance.choice(["", "!"]) + chance.choice(patterns.split()) for _ in range(6)]
        write({".gitignore": "\n".join(lines[:4]), "a/.gitignore": "\n".join(lines[4:])})
        walked = {path.relative_to(Path.cwd()).as_posix() for path in walk(Path.cwd())}
        assert walked == set(git("ls-files", "--others", "--exclude-standard").split()), lines


@posix
def test_links_and_pipes_in_a_folder_are_not_opened(write):
    write({"../outside/private.txt": "private", "in/a.txt": "a"})
    Path("in/file").symlink_to("../../outside/private.txt")
    Path("in/folder").symlink_to("../../outside")
    Path("in/loop").symlink_to("loop")
    os.mkfifo("in/pipe")
    os.mkfifo("in/.gitignore")
    evidence = gather(files=["in"])
    assert texts(evidence) == {
        "in/a.txt": "a",
        "in/file": "[a symbolic link to ../../outside/private.txt]\n",
        "in/folder": "[a symbolic link to ../../outside]\n",
        "in/loop": "[a symbolic link to loop]\n",
        **dict.fromkeys(["in/pipe", "in/.gitignore"], "[a pipe, socket or device, which was not opened]\n"),
    }
    assert set(states(evidence).values()) == {"sent"}


@posix
def test_within_confines_every_path(write):
    write({"../outside.txt": "private", "a.txt": "a", ".env": "A=1", "../cwd-2/b.txt": "b"})
    Path("link").symlink_to("../outside.txt")
    Path("harmless.txt").symlink_to(".env")
    os.mkfifo("pipe")
    within = [Path.cwd()]
    assert texts(gather(files=["a.txt", "harmless.txt"], within=within)) == {"a.txt": "a"}
    for name in ("../outside.txt", "link", "..", "../cwd-2/b.txt", "../missing"):
        with pytest.raises(UsageError, match="outside the folders"):
            gather(files=[name], within=within)
    for name, message in (("-", "stdin"), ("pipe", "not a file")):
        with pytest.raises(UsageError, match=message):
            gather(files=[name], within=within)
    with pytest.raises(UsageError, match="outside the folders"):
        gather(files=["a.txt"], within=[])


@pytest.mark.skipif(sys.platform != "linux", reason="other systems refuse such names")
def test_a_name_that_is_not_utf8_is_still_storable(write):
    write({os.fsdecode(b"caf\xe9.txt"): "x"})
    (receipt,) = gather(files=["."]).receipts
    assert (receipt.name, receipt.state, receipt.path) == ("caf\\xe9.txt", "sent", None)


def test_pdfs(write):
    write({"a.pdf": pdf("First words", ""), "scan.pdf": pdf(""), "locked.pdf": pdf("x", password="pw")})
    write({"torn.pdf": pdf("x")[:60]})
    evidence = gather(files=["a.pdf"])
    assert texts(evidence)["a.pdf"].startswith("[page 1]\nFirst words\n[page 2]\n\n[not shown: 1 of 2 pages")
    assert [evidence.documents[0].place_of(line) for line in (2, 3)] == ["page 1", "page 2"]
    (receipt,) = evidence.receipts
    assert (receipt.state, receipt.missing, receipt.for_size) == ("cut", True, False)
    assert "1 of 2 pages" in receipt.reason
    assert "1 of 2 pages" in evidence.warnings[0]
    for name, message in (("scan", "no text layer"), ("locked", "encrypted"), ("torn", "damaged")):
        with pytest.raises(UsageError, match=message):
            gather(files=[f"{name}.pdf"])
    evidence = gather(files=["."])
    assert list(texts(evidence)) == ["a.pdf"]
    assert all(receipt.missing for receipt in evidence.receipts)
    assert "damaged" in evidence.receipts[-1].reason


def test_the_longest_text_is_cut_at_a_line_and_the_rest_kept_whole(write):
    write({"big.txt": "a line of text\n" * (MAX_CHARS // 12), "small.txt": "whole\n"})
    evidence = gather(files=["."], allow_secrets=True)
    assert [(receipt.state, receipt.for_size) for receipt in evidence.receipts] == [
        ("cut", True),
        ("sent", False),
    ]
    assert texts(evidence)["big.txt"].endswith("text\n[the rest was cut for size]\n")
    assert abs(sum(map(len, texts(evidence).values())) - MAX_CHARS) < 100
    assert "big.txt" in evidence.warnings[0]


def test_huge_inputs(write):
    write({"huge/log.txt": "あ\n" * 4000, "huge/video.bin": b"FLV\1" + bytes(range(256))})
    for name in ("huge/log.txt", "huge/video.bin"):
        os.truncate(name, MAX_FILE_BYTES + 1)
    with pytest.raises(UsageError, match="20 MB"):
        gather(files=["huge/log.txt"])
    receipts = gather(files=["huge"]).receipts
    assert [(receipt.state, receipt.for_size) for receipt in receipts] == [
        ("withheld", True),
        ("withheld", False),
    ]
    write({f"many/{number}": "" for number in range(MAX_FILES + 1)})
    with pytest.raises(UsageError, match="2,000 files"):
        gather(files=["many"])
    for number in range(6):
        os.truncate(f"many/{number}", MAX_FILE_BYTES)
    with pytest.raises(UsageError, match="100 MB"):
        gather(files=[f"many/{number}" for number in range(6)])


@pytest.mark.parametrize(
    "name", ["missing.txt", "", "a\0b", "x" * 5000, "~nobody-at-all/x", "."], ids=range(6)
)
def test_a_bad_path_is_a_usage_error(name):
    with pytest.raises(UsageError):
        gather(files=[name])


def test_read_document(write, monkeypatch):
    write({"draft.md": "é\r\n".encode("utf-16")})
    pipe_in(monkeypatch, "é".encode())
    assert (read_document("draft.md").text, read_document("-").text) == ("é\n", "é")
    with pytest.raises(UsageError, match="Cannot read"):
        read_document(".")


def test_changed_files(write):
    write({"same": "a", "edited": "a", "removed": "a", ".env": "a"})
    receipts = gather(files=["."], uploads=[("upload", b"a")]).receipts
    assert changed_files(receipts) == []
    write({"edited": "b", ".env": "b"})
    Path("removed").unlink()
    assert changed_files(receipts) == ["edited", "removed"]


def test_a_windows_share_is_told_by_its_name_unless_the_owner_allows_it():
    known = [PureWindowsPath(r"C:\work"), PureWindowsPath(r"\\files\team\specs")]
    elsewhere = [r"\\other\share\a.md", "//other/share/a.md", r"\\?\UNC\other\share\a.md", r"\\files\hr\a"]
    here = ["a.md", r"C:\work\a.md", r"D:\a.md", r"\\FILES\team\specs\a.md"]
    assert [name for name in elsewhere + here if on_another_machine(known[0] / name, known)] == elsewhere


def test_a_folder_and_a_diff_ignore_the_same_files(git, commit, write, tmp_path):
    commit({"a": "a"})
    git("worktree", "add", "--detach", "../linked")
    git("config", "core.excludesFile", str(tmp_path / "everywhere"))
    write({"../everywhere": "*.swp\n", ".git/info/exclude": "mine\n"})
    names = [".gitignore", "a", "x.swp", "mine", "logs/forced", "logs/other", "(odd) [name].txt"]
    write({f"../linked/{name}": "logs/\n" for name in names})
    git("-C", "../linked", "add", "--force", "logs/forced")
    in_folder = set(texts(gather(files=["."], cwd=Path("../linked"))))
    assert in_folder == {".gitignore", "a", "logs/forced", "(odd) [name].txt"}
    assert in_folder == set(texts(gather(diff=True, cwd=Path("../linked"))))


@posix
def test_ignore_rules_however_they_are_saved_and_whatever_the_names(write):
    write(
        {".gitignore": "*.log\r\n".encode("utf-16"), "a.log": "x", ":(top)b.log": "x", ":!c": "x", "*": "x"}
    )
    assert set(texts(gather(files=["."]))) == {".gitignore", ":!c", "*"}


def test_without_git_the_same_files_are_ignored(git, write, monkeypatch):
    rules = {
        ".gitignore": "*.log\n!keep.log\nbuild/\n/top\ndocs/**/old\nodd\\\n!src/\n",
        "src/.gitignore": "!a.log\n*.gen\n!sub/\n",
        "docs/.gitignore": "*\n!*/\n!*.txt\n!c.log\n",
        ".git/info/exclude": "mine\n",
    }
    names = ["a.txt", "a.log", "b.log", "keep.log", "build/keep.log", "top", "mine", "x.gen", "old"]
    names.append("sub/c.log")
    write(rules | {f"{folder}{name}": "x" for folder in ("", "src/", "docs/a/") for name in names})
    with_git = [set(texts(gather(files=[folder]))) for folder in (".", "src")]
    assert {"src/a.log", "src/top", "keep.log"} < with_git[0] and "src/sub/c.log" not in with_git[0]
    monkeypatch.setenv("PATH", "")
    assert [set(texts(gather(files=[folder]))) for folder in (".", "src")] == with_git

"""The programs that git can be made to run, and the files that are under them."""

import os
import sys
from hashlib import sha256
from pathlib import Path

import pytest

from moot.evidence import gather, read_document
from moot.records.errors import UsageError
from moot.records.evidence import Evidence
from tests.evidence.helpers import LINES, PNG, edits, fates, posix, texts

pytestmark = posix

EVERY_WAY = [{"diff": True}, {"staged": True}, {"files": ["."]}]


@pytest.fixture
def use_filter(git, write, tmp_path):
    """Defines a filter whose clean step is a Python expression of the file's bytes, `data`."""

    def use(name, expression):
        script = tmp_path / f"{name}.py"
        start = "import base64, gzip, hashlib, sys\ndata = sys.stdin.buffer.read()\n"
        script.write_text(f"{start}sys.stdout.buffer.write({expression})")
        git("config", f"filter.{name}.clean", f'"{sys.executable}" "{script}"')
        git("config", f"filter.{name}.required", "true")

    return use


def test_git_runs_no_program_and_leaves_the_repository_as_it_was(git, commit, write, tmp_path):
    files = {
        ".gitattributes": "a filter=one diff=one\nb filter=x=y\n",
        "a": LINES,
        "b": "b\n",
        "touched": "t\n",
    }
    git("init", "lib")
    write({f"lib/{name}": text.replace("=one", "=inner") for name, text in files.items()})
    git("-C", "lib", "add", ".")
    git("-C", "lib", "commit", "-m", "one")
    commit(files)
    write({"b": "staged\n"})
    git("add", "b")
    git("update-index", "--split-index")
    trap = Path("hooks/post-index-change").resolve()
    write({trap: f'#!/bin/sh\n: >> "{tmp_path}/ran"\nexit 1\n'})
    trap.chmod(0o755)
    for place, name in ((".", "one"), ("lib", "inner")):
        keys = f"filter.{name}.clean filter.x=y.process diff.{name}.textconv diff.{name}.command"
        for key in [*keys.split(), "diff.external", "core.fsmonitor"]:
            git("-C", place, "config", key, str(trap))
        git("-C", place, "config", "core.hooksPath", str(trap.parent))
        write({f"{place}/a": LINES.replace("line 7", "LINE 7"), f"{place}/b": "B\n"})
        os.utime(f"{place}/touched", (1, 1))

    def repositories():
        return {path: path.read_bytes() for path in Path().glob("**/.git/**/*") if path.is_file()}

    before = repositories()
    for how in EVERY_WAY:
        assert "b" in fates(gather(**how))
    assert not (tmp_path / "ran").exists()
    assert repositories() == before
    git("diff", "--quiet", "--", "touched")
    assert (tmp_path / "ran").exists()


def test_a_tracked_configuration_cannot_choose_how_blobs_are_fetched(git, commit, write, tmp_path):
    commit({"a": "old\n"})
    commit({"a": "new\n"})
    git("config", "uploadpack.allowFilter", "true")
    git("clone", "--filter=blob:none", Path.cwd().as_uri(), "../clone")
    git("-C", "../clone", "config", "include.path", "../.gitconfig")
    write({"../clone/.gitconfig": f'[remote "origin"]\nuploadpack = ": > {tmp_path}/ran; git-upload-pack"\n'})
    with pytest.raises(UsageError, match="git"):
        gather(base="HEAD~", cwd=Path("../clone"))
    assert not (tmp_path / "ran").exists()


@pytest.mark.parametrize("how", [*EVERY_WAY, {"files": ["private/plan.md", "a.py"]}], ids=str)
def test_an_encrypted_file_is_withheld_even_if_the_change_drops_the_rule(git, commit, write, use_filter, how):
    use_filter("git-crypt", "b'\\0GITCRYPT\\0' + data[::-1]")
    commit({"private/.gitattributes": "*.md filter=git-crypt\n", "private/plan.md": "the plan\n"})
    for rules in ("*.md filter=git-crypt\n", "# none\n"):
        write({"private/plan.md": "the new plan\n", "a.py": "a\n", "private/.gitattributes": rules})
        git("add", ".")
        evidence = gather(**how)
        assert (fates(evidence)["private/plan.md"], fates(evidence)["a.py"]) == ("aside", "sent")
        assert "the new plan" not in evidence.to_json()
    with pytest.raises(UsageError, match="secrets"):
        read_document("private/plan.md")
    assert "the new plan" in gather(**how, allow_secrets=True).to_json()


def test_an_encrypted_file_outside_a_repository_and_without_git(write, monkeypatch):
    write({".gitattributes": "*.md filter=git-crypt-team\n", "plan.md": "the plan\n"})
    assert fates(gather(files=["plan.md"])) == {"plan.md": "aside"}
    monkeypatch.setenv("PATH", "")
    with pytest.raises(UsageError, match="Install git"):
        gather(files=["plan.md"])
    assert fates(gather(files=["plan.md"], allow_secrets=True)) == {"plan.md": "sent"}


@pytest.mark.parametrize(
    ("clean", "diffable"),
    [
        ("data.replace(b'output\\n', b'')", True),
        ("base64.encodebytes(data)", False),
        ("gzip.compress(data, mtime=0)", False),
    ],
    ids=["strips", "base64", "gzip"],
)
def test_a_line_added_under_a_filter_is_one_line_or_undiffable(
    git, commit, write, use_filter, clean, diffable
):
    use_filter("own", clean)
    text = LINES.replace("\n", "\noutput\n")
    commit({".gitattributes": "*.txt filter=own\n", "a.txt": text, "untouched.txt": text})
    assert gather(diff=True) == Evidence()
    write({"a.txt": "added\n" + text})
    evidence = gather(diff=True)
    assert fates(evidence) == {"a.txt": "missing"} and "undiffable" in evidence.receipts[0].reason
    git("add", "a.txt")
    for evidence in (gather(diff=True), gather(staged=True)):
        assert fates(evidence) == {"a.txt": "sent" if diffable else "missing"}
        assert [edits(text) for text in texts(evidence).values()] == ([["+added"]] if diffable else [])


@pytest.mark.parametrize(
    "rule", ["ident", "text eol=crlf", "working-tree-encoding=UTF-16", "filter=undefined"]
)
def test_a_line_added_under_gits_own_conversions_is_one_line(git, commit, write, rule):
    encoding = "utf-16" if "UTF-16" in rule else "utf-8"
    commit({".gitattributes": f"a {rule}\n", "a": f"$Id$\n{LINES}".encode(encoding)})
    Path("a").unlink()
    git("checkout", "a")
    write({"a": (Path("a").read_bytes().decode(encoding) + "added\n").encode(encoding)})
    assert edits(texts(gather(diff=True))["a"]) == ["+added"]
    git("add", "a")
    assert edits(texts(gather(staged=True))["a"]) == ["+added"]


def test_large_file_storage(git, commit, write, use_filter):
    pointer = "version https://git-lfs.github.com/spec/v1\\noid sha256:%s\\nsize %d\\n"
    use_filter("lfs", f"b'{pointer}' % (hashlib.sha256(data).hexdigest().encode(), len(data))")
    commit({".gitattributes": "big.* filter=lfs\n", "big.csv": LINES, "big.png": PNG, "big.txt": "same\n"})
    write({"big.csv": LINES + "added\n", "big.png": PNG + b"\0", "big.txt": "same\n"})
    assert fates(gather(diff=True)) == {"big.csv": "missing", "big.png": "aside"}
    digest = sha256(LINES.encode()).hexdigest()
    write({f".git/lfs/objects/{digest[:2]}/{digest[2:4]}/{digest}": LINES})
    assert edits(texts(gather(diff=True))["big.csv"]) == ["+added"]
    git("add", ".")
    evidence = gather(staged=True)
    assert fates(evidence) == {"big.csv": "sent", "big.png": "aside"}
    assert edits(texts(evidence)["big.csv"]) == ["+added"]
    write({"big.txt": git("show", ":big.txt")})
    assert fates(gather(files=["big.txt"])) == {"big.txt": "missing"}

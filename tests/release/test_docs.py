"""The manual's examples are run against stand-in vendors, or parsed where they need more than that."""

import asyncio
import re
import shlex
import subprocess
import sys
from pathlib import Path
from textwrap import dedent

import pytest

import moot
from moot.settings import Settings
from tests.release.surface import commands
from tests.support.cli import moot_cli
from tests.support.needs import ROOT
from tests.support.pdfs import pdf

PAGES = {
    path.relative_to(ROOT).as_posix(): path.read_text("utf-8")
    for path in [ROOT / "README.md", *ROOT.glob("docs/*.md")]
}
NEED_MORE = {
    "docs/agent-clis.md",
    "docs/browser.md",
    "docs/embedded.md",
    "docs/mcp.md",
    "docs/seats.md",
    "docs/teams.md",
    "docs/web.md",
}
"""A signed-in browser, another program, a large model, a database, or a server that stays up."""
RUNNABLE = [page for page, text in sorted(PAGES.items()) if "```sh" in text and page not in NEED_MORE]


def blocks(page, language):
    found = re.findall(rf"^ *```{language}\n(.*?)^ *```", PAGES[page], re.DOTALL | re.MULTILINE)
    return [dedent(block) for block in found]


def moot_commands(page):
    for block in blocks(page, "sh"):
        for line in block.replace("\\\n", " ").splitlines():
            if found := re.search(r"(?:^|exec |\| |=\S+ )(?:moot|python3 run\.py) (?!test|--)(.*)", line):
                words = shlex.split(found[1], comments=True)
                yield words[
                    : min([words.index(mark) for mark in (">", "|", "&", "<") if mark in words] or [None])
                ]


@pytest.fixture
def vendors(stage, monkeypatch):
    for name, value in stage.env("openai", "anthropic").items():
        monkeypatch.setenv(name, value)
    stage.script = lambda call: stage.cast(call) if "# Your turn" in call.user else "Hello."


@pytest.mark.parametrize("page", sorted(PAGES))
def test_links_and_commands_exist(page):
    for target, anchor in re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", PAGES[page]):
        path = (ROOT / page).parent / target if target else ROOT / page
        assert path.exists(), target
        if anchor:
            headings = re.findall(r"^#+ (.*)", path.read_text("utf-8"), re.MULTILINE)
            assert anchor in [re.sub(r"[^\w -]", "", each.lower()).replace(" ", "-") for each in headings]
    known = dict(commands())
    for words in moot_commands(page):
        command = known.get(f"moot {words[0]}") or known[f"moot {words[0]} {words[1]}"]
        flags = {flag for parameter in command.params for flag in parameter.opts}
        assert {word for word in words if re.fullmatch(r"--?[a-z-]*[a-z]", word)} <= flags


@pytest.fixture
def project():
    """A repository with every file that an example names."""
    text = b"We keep jobs in Postgres.\n"
    pages = ("design.md", "plan.md", "load.md", "CHANGELOG.md", "notes/a.md", "vault/a.md", "docs/adr/1.md")
    files = dict.fromkeys(pages, text) | dict.fromkeys(("report.pdf", "contracts/acme.pdf"), pdf("Terms"))
    files["ideas.csv"] = b"text\n" + text
    files["night.csv"] = blocks("docs/batch.md", "csv")[0].encode()
    files["questions.jsonl"] = b'{"question": "Which?", "options": ["Postgres", "Kafka"], "gold": "Kafka"}'
    for name, data in files.items():
        Path(name).parent.mkdir(parents=True, exist_ok=True)
        Path(name).write_bytes(data)
    git = ["git", "-c", "user.name=t", "-c", "user.email=t@example.com"]
    for args in ("init -qb main", "add .", "commit -qm Start", "update-ref refs/remotes/origin/main HEAD"):
        subprocess.run([*git, *args.split()], check=True)


@pytest.mark.parametrize("page", RUNNABLE)
async def test_shell_examples_run(page, vendors, project, request):
    ours = {"~/vault": "vault", "3f75": (await moot.debate("Which?")).id}
    examples = [words for words in moot_commands(page) if words[0] not in ("serve", "mcp")]
    assert examples
    if any({"--run", "--check"} & {*words} for words in examples):
        request.getfixturevalue("with_bubblewrap")
    for words in examples:
        done = moot_cli(*(ours.get(word, word) for word in words), stdin="Some piped text.")
        assert done.returncode == 0, (words, done.stdout, done.stderr)


async def test_python_examples_run(vendors):
    examples = [block for page in PAGES for block in blocks(page, "python")]
    assert examples
    for example in examples:
        output = await asyncio.to_thread(subprocess.check_output, [sys.executable, "-c", example], text=True)
        assert "consensus" in output


def test_config_examples_load(write_config):
    examples = [block for page in PAGES for block in blocks(page, "toml") if "mcp_servers" not in block]
    assert examples
    for example in examples:
        write_config(example)
        assert Settings.load().config != type(Settings.load().config)()

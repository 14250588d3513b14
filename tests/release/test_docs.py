"""The manual's examples are run against stand-in vendors, or parsed where they need more than that."""

import asyncio
import re
import shlex
import subprocess
import sys
from pathlib import Path

import pytest

from moot.settings import Settings
from tests.release.surface import commands
from tests.support.cli import MOOT
from tests.support.needs import ROOT

PAGES = {
    path.relative_to(ROOT).as_posix(): path.read_text("utf-8")
    for path in [ROOT / "README.md", *ROOT.glob("docs/*.md")]
}
RUNNABLE = ["README.md", "docs/protocols.md", "docs/reliability.md"]


def blocks(page, language):
    return re.findall(rf"^```{language}\n(.*?)^```", PAGES[page], re.DOTALL | re.MULTILINE)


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


@pytest.mark.parametrize("page", RUNNABLE)
def test_shell_examples_run(page, vendors):
    git = ["git", "-c", "user.name=t", "-c", "user.email=t@example.com"]
    Path("design.md").write_text("We keep jobs in Postgres.\n")
    for args in ("init -q", "add .", "commit -qm Start", "update-ref refs/remotes/origin/main HEAD"):
        subprocess.run([*git, *args.split()], check=True)
    examples = [words for words in moot_commands(page) if words[0] not in ("serve", "mcp")]
    assert examples
    for words in examples:
        done = subprocess.run(
            [*MOOT, *words], capture_output=True, encoding="utf-8", stdin=subprocess.DEVNULL
        )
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

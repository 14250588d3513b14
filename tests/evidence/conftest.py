import os
import subprocess
from pathlib import Path

import pytest

from tests.support import needs


@pytest.fixture
def write():
    def write(files):
        for name, content in files.items():
            Path(name).parent.mkdir(parents=True, exist_ok=True)
            Path(name).write_bytes(content if isinstance(content, bytes) else content.encode())

    return write


@pytest.fixture
def git(monkeypatch, tmp_path):
    """Runs git in the working folder, which is a new repository with a configuration of its own."""
    program = needs.program("git")
    for name in [name for name in os.environ if name.startswith("GIT_")]:
        monkeypatch.delenv(name)
    (tmp_path / "gitconfig").write_text("[user]\nname = Test\nemail = test@example.com\n")
    monkeypatch.setenv("GIT_CONFIG_GLOBAL", str(tmp_path / "gitconfig"))
    monkeypatch.setenv("GIT_CONFIG_NOSYSTEM", "1")

    def run(*arguments):
        return subprocess.run([program, *arguments], check=True, capture_output=True, text=True).stdout

    run("init", "-b", "main")
    return run


@pytest.fixture
def commit(git, write):
    def commit(files):
        write(files)
        git("add", "-A")
        git("commit", "-m", "work")

    return commit


@pytest.fixture
def token():
    return "gh" + "p_" + "a1B2" * 9


@pytest.fixture
def private_key():
    body = "".join(f"{'Qk9EWQ' * 10}{number:04}\n" for number in range(20))
    return "-----BEGIN RSA PRIV" + f"ATE KEY-----\n{body}Qk9E==\n-----END RSA PRIV" + "ATE KEY-----\n"

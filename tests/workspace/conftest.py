import subprocess
import time
from pathlib import Path

import pytest

from moot.records.evidence import Receipt
from moot.records.lookups import Lookup
from moot.workspace import OpenProject, note_project


def git(*args):
    command = ["git", "-c", "user.name=t", "-c", "user.email=t@example.com", *args]
    return subprocess.run(command, check=True, capture_output=True, text=True).stdout


def write(files):
    for name, content in files.items():
        Path(name).parent.mkdir(parents=True, exist_ok=True)
        Path(name).write_bytes(content if isinstance(content, bytes) else content.encode())


def commit(files):
    write(files)
    git("init", "-q")
    git("add", ".")
    git("commit", "-qm", "Add")


class Opened:
    """The working folder, or one in it, as a run that begins now would see it."""

    def __init__(self, folder=".", *, staged=False, under_review=(), exclude=()):
        self.project, kept = note_project(
            Path(folder).resolve(),
            cwd=Path.cwd(),
            names_from=Path.cwd(),
            staged=staged,
            under_review=[
                Receipt(name=each, state="sent", path=str(Path(each).resolve())) for each in under_review
            ],
            exclude=exclude,
            began_ns=time.time_ns(),
        )
        self.workspace = OpenProject(self.project, kept)
        time.sleep(0.02)  # A file's times come from a coarser clock.

    def __call__(self, verb, target, scope=None, room=20_000):
        return self.workspace.look(Lookup(verb=verb, target=target, scope=scope), room)

    def all_said(self, *asked):
        return "\n".join(f"{each.text}\n{each.note}" for each in (self(*one) for one in asked))


@pytest.fixture(params=["git", "plain"])
def project(request):
    """Writes files, with or without a repository round them."""
    return commit if request.param == "git" else write

"""`moot` in this process, which spares each batch the seconds that loading an SDK takes."""

import json
import sys
from dataclasses import dataclass

import pytest

from moot.cli.main import main

PRICED = """
panel = ["a", "b"]
[seats.a]
model = "a@{url}"
input_price = 0
output_price = 10
output_tokens = 1000
[seats.b]
model = "b@{url}"
input_price = 0
output_price = 10
output_tokens = 1000
"""
"""A call reserves a cent, and costs that if it writes 1,000 tokens."""


@dataclass
class Done:
    code: int
    out: str
    err: str

    @property
    def results(self):
        return [json.loads(line) for line in self.out.splitlines()]

    def column(self, key):
        return [result[key] for result in self.results]


@pytest.fixture
def command(monkeypatch, capsys):
    def run(*args):
        monkeypatch.setattr(sys, "argv", ["moot", *map(str, args)])
        with pytest.raises(SystemExit) as ending:
            main()
        return Done(ending.value.code or 0, *capsys.readouterr())

    return run


@pytest.fixture
def sheet(tmp_path):
    """Writes the batch file, in a folder that is not the working one."""
    (tmp_path / "night").mkdir()

    def write(content, name="rows.csv"):
        if isinstance(content, int):
            content = "question\n" + "".join(f"Case {number}?\n" for number in range(content))
        path = tmp_path / "night" / name
        path.write_bytes(content if isinstance(content, bytes) else content.encode())
        return path

    return write

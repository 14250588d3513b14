"""The commands that go on from a run. They give again the permissions that no stored run holds."""

import re
import shlex
from collections.abc import Iterable, Sequence

from moot.records.result import Result
from moot.records.turn import lost_in


def resume_command(result: Result, output: str | None = None) -> str:
    return f"moot resume {result.id}{_flags(result, output)}"


def lost_seats(result: Result) -> list[str]:
    lost = lost_in(result.rounds)
    return [name for name in result.providers if name in lost]


def replace_flags(seats: Iterable[str]) -> str:
    return " ".join(f"--replace {_shell_word(f'{seat}=SPEC')}" for seat in seats)


def follow_command(result: Result, output: str | None = None) -> str:
    return f'moot {result.kind} "YOUR WORDS" --follow {result.id}{_flags(result, output)}'


def with_follow(arguments: Sequence[str], id: str) -> str:
    """The command that had these arguments, made to follow this run in place of any other."""
    words = iter(arguments)
    kept = []
    for word in words:
        if word == "--follow":
            next(words, None)
        elif not word.startswith("--follow="):
            kept.append(word)
    at = kept.index("--") if "--" in kept else len(kept)
    return " ".join(map(_shell_word, ["moot", *kept[:at], "--follow", id, *kept[at:]]))


def check_flags(commands: Iterable[str]) -> str:
    return " ".join(f"--check {_shell_word(each)}" for each in commands)


def _flags(result: Result, output: str | None) -> str:
    flags = [
        output and f"-o {_shell_word(output)}",
        result.repo and f"--repo {_shell_word(result.repo)}",
        "--run" * result.scripts_allowed,
        check_flags(each.command for each in result.checks),
    ]
    return "".join(f" {each}" for each in flags if each)


def _shell_word(text: str) -> str:
    """Reports put it on one line with single spaces, so any other white space is written as an escape."""
    if " ".join(text.split()) == text:
        return shlex.quote(text)
    escaped = re.sub(r"['\\]|[^\S ]|(?<= ) ", lambda each: _escape(each[0]), text)
    return f"$'{escaped}'"


def _escape(character: str) -> str:
    return "\\n" if character == "\n" else "".join(f"\\x{byte:02x}" for byte in character.encode())

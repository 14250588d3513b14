"""Asks git what has changed, in ways that the user's configuration cannot alter."""

import os
import re
import subprocess
import tempfile
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from moot.records.errors import UsageError
from moot.support.processes import find_program

TIMEOUT_S = 120
ABSENT, LINK, SUBMODULE = "000000", "120000", "160000"


@dataclass(frozen=True)
class Change:
    name: str
    old_name: str
    old_mode: str = ABSENT
    mode: str = "100644"
    old_blob: str | None = None
    staged_blob: str | None = None
    """Set when the change is in the index alone, having been undone in the working tree."""


def _program() -> str:
    name = "git.exe" if os.name == "nt" else "git"  # Never a batch file: cmd.exe would act on its arguments.
    if path := find_program(name, {"PATH": os.pathsep.join(os.get_exec_path())}):
        return str(path)
    raise UsageError("--diff needs git, which is not on PATH. Install git.")


def _run(
    arguments: Sequence[str], cwd: Path, env: Mapping[str, str], feed: bytes = b""
) -> subprocess.CompletedProcess[bytes]:
    command = [_program(), "-c", "core.fsmonitor=false", "-c", "diff.autoRefreshIndex=true", *arguments]
    try:
        return subprocess.run(command, cwd=cwd, env=env, input=feed, capture_output=True, timeout=TIMEOUT_S)
    except subprocess.TimeoutExpired:
        raise UsageError(f"git took over {TIMEOUT_S} s. Name the files instead of using --diff.") from None
    except OSError as error:
        raise UsageError(f"--diff needs git, which did not start ({error.strerror}). Install git.") from None


def _output(done: subprocess.CompletedProcess[bytes], fine: Sequence[int] = (0,)) -> bytes:
    if done.returncode not in fine:
        said = done.stderr.decode(errors="replace").strip()
        raise UsageError(f"git failed: {said}\nMend that, or name the files instead of using --diff.")
    return done.stdout


class Repository:
    def __init__(self, cwd: Path) -> None:
        # A hook is given GIT_DIR and GIT_INDEX_FILE. They hold only at the top of its own repository.
        self._env = os.environ | {"GIT_OPTIONAL_LOCKS": "0", "LC_ALL": "C"}
        index = self._env.pop("GIT_INDEX_FILE", None)
        if "GIT_WORK_TREE" not in self._env:
            self._env.pop("GIT_DIR", None)
        for name in {"GIT_DIR", "GIT_WORK_TREE"} & self._env.keys():
            self._env[name] = str(Path(self._env[name]).resolve())
        found = _run(["rev-parse", "--show-toplevel"], cwd, self._env)
        if b"not a git repository" in found.stderr:
            raise UsageError(f"{cwd} is not in a git repository. Run --diff inside one, or name the files.")
        self.top = _path(_output(found))
        if index and (self.top / index).resolve().parent == _path(
            self._git("rev-parse", "--absolute-git-dir")
        ):
            self._env["GIT_INDEX_FILE"] = str(self.top / index)

    def _git(self, *arguments: str, feed: bytes = b"") -> bytes:
        return _output(_run(arguments, self.top, self._env, feed))

    def _ask(self, *arguments: str) -> str:
        """The answer, or nothing where git has none."""
        done = _run(arguments, self.top, self._env)
        return "" if done.returncode else done.stdout.decode().strip()

    def _start(self, base: str | None) -> str:
        head = self._ask("rev-parse", "--verify", "--quiet", "HEAD^{commit}")
        if base is None:
            return head or self._git("hash-object", "-t", "tree", "--stdin").decode().strip()
        sound = base and not base.startswith(("-", "^")) and base.isprintable()
        if not sound or not (commit := self._ask("rev-parse", "--verify", "--quiet", f"{base}^{{commit}}")):
            raise UsageError(f"--base {base!r} is not a branch, tag or commit here. Check it, or fetch it.")
        if not head or not (fork := self._ask("merge-base", commit, head)):
            raise UsageError(
                f"--base {base!r} shares no history with HEAD. In a shallow clone, run git fetch --unshallow."
            )
        return fork

    def changes(self, base: str | None) -> list[Change]:
        """From HEAD, or from where it left `base`, to the working tree, new files included."""
        start = self._start(base)
        changes = {change.name: replace(change, staged_blob=None) for change in self._raw(start)}
        for listed in self._git("ls-files", "-z", "--others", "--exclude-standard").split(b"\0")[:-1]:
            name = os.fsdecode(listed).rstrip("/")
            mode = (
                SUBMODULE if listed.endswith(b"/") else LINK if (self.top / name).is_symlink() else "100644"
            )
            changes[name] = replace(changes.get(name, Change(name, name)), mode=mode)
        if base is None:
            for change in self._raw("--cached", start):
                if change.staged_blob:
                    changes.setdefault(change.name, change)
        return [changes[name] for name in sorted(changes)]

    def _raw(self, *against: str) -> Iterator[Change]:
        options = "--raw -z --no-abbrev --no-color --no-ext-diff -M --ignore-submodules=dirty -O/dev/null"
        fields = map(os.fsdecode, self._git("diff", *options.split(), *against, "--").split(b"\0")[:-1])
        for summary in fields:
            old_mode, mode, old_blob, blob, status = summary.lstrip(":").split()
            old_name = next(fields)
            name = next(fields) if status[0] in "RC" else old_name
            old, new = (id if id.strip("0") else None for id in (old_blob, blob))
            yield Change(name, old_name, old_mode, mode, old, new)

    def sizes(self, blobs: Sequence[str]) -> dict[str, int]:
        listed = self._git("cat-file", "--batch-check", feed=_lines(blobs)).decode().splitlines()
        if any(line.endswith("missing") for line in listed):
            raise UsageError("git lacks the earlier version of a changed file. Run git fetch, or git fsck.")
        return {blob: int(line.split()[2]) for blob, line in zip(blobs, listed, strict=True)}

    def contents(self, sizes: Mapping[str, int]) -> dict[str, bytes]:
        stream, at, found = self._git("cat-file", "--batch", feed=_lines(list(sizes))), 0, {}
        for blob, size in sizes.items():
            start = stream.index(b"\n", at) + 1
            found[blob], at = stream[start : start + size], start + size + 1
        return found


def _path(line: bytes) -> Path:
    return Path(os.fsdecode(line.removesuffix(b"\n"))).resolve()


def _lines(texts: Sequence[str]) -> bytes:
    return "".join(f"{text}\n" for text in texts).encode()


def hunks(pairs: Sequence[tuple[str, str]]) -> list[str]:
    """The unified diff of each old and new text, without file headers, from one run of git."""
    env = {name: value for name, value in os.environ.items() if not name.startswith("GIT_")}
    with tempfile.TemporaryDirectory(prefix="moot-") as scratch:
        folder = Path(scratch)
        for side, texts in zip("ab", zip(*pairs, strict=True), strict=False):
            (folder / side).mkdir()
            for number, text in enumerate(texts):
                (folder / side / str(number)).write_bytes(text.encode())
        # No configuration and no repository is in reach.
        env |= {"HOME": scratch, "XDG_CONFIG_HOME": scratch, "GIT_CONFIG_NOSYSTEM": "1"}
        env |= {"GIT_CEILING_DIRECTORIES": str(folder.resolve().parent)}
        done = _run(["diff", "--no-index", "--no-renames", "--text", "a", "b"], folder, env)
    _, *parts = re.split(r"(?m)^diff --git a/a/(\d+) .*\n(?:[^@].*\n)*", _output(done, (0, 1)).decode())
    found = dict(zip(parts[::2], parts[1::2], strict=True))
    return [found.get(str(number), "") for number in range(len(pairs))]

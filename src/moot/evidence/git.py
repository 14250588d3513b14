"""Runs git so that it starts no hook, filter or monitor, and reads what a repository holds."""

import os
import subprocess
from collections.abc import Iterable, Mapping, Sequence
from functools import cached_property
from pathlib import Path

from moot.records.errors import UsageError
from moot.support.processes import find_program

TIMEOUT_S = 120

_NO_PROGRAMS = ("-c", f"core.hooksPath={os.devnull}", "-c", "core.fsmonitor=false")
_LOCATION_VARIABLES = ("GIT_DIR", "GIT_WORK_TREE", "GIT_INDEX_FILE", "GIT_COMMON_DIR")
_SYNTAX_VARIABLES = (
    *("GIT_LITERAL_PATHSPECS", "GIT_GLOB_PATHSPECS", "GIT_NOGLOB_PATHSPECS", "GIT_ICASE_PATHSPECS"),
    *("GIT_ATTR_SOURCE", "GIT_CONFIG"),
)


def find_git() -> Path | None:
    name = "git.exe" if os.name == "nt" else "git"  # Never a batch file: cmd.exe would act on its arguments.
    return find_program(name, {"PATH": os.pathsep.join(os.get_exec_path())})


def environment() -> dict[str, str]:
    """The user's, less what points git at one repository, as a hook's does."""
    dropped = {*_LOCATION_VARIABLES, *_SYNTAX_VARIABLES}
    kept = {name: value for name, value in os.environ.items() if name not in dropped}
    return kept | {"GIT_OPTIONAL_LOCKS": "0", "GIT_TERMINAL_PROMPT": "0", "LC_ALL": "C"}


def _command(arguments: Sequence[str]) -> list[str]:
    if not (program := find_git()):
        raise UsageError("A diff needs git, which is not on PATH. Install git.")
    return [str(program), *_NO_PROGRAMS, *arguments]


def run(
    arguments: Sequence[str], cwd: Path, env: Mapping[str, str], feed: bytes = b""
) -> subprocess.CompletedProcess[bytes]:
    try:
        return subprocess.run(
            _command(arguments), cwd=cwd, env=env, input=feed, capture_output=True, timeout=TIMEOUT_S
        )
    except subprocess.TimeoutExpired:
        raise UsageError(f"git took over {TIMEOUT_S} s. Name the files instead.") from None
    except OSError as error:
        raise UsageError(f"git did not start in {cwd} ({error.strerror}). Check both.") from None


def output(done: subprocess.CompletedProcess[bytes], fine: Sequence[int] = (0,)) -> bytes:
    if done.returncode not in fine:
        said = done.stderr.decode(errors="replace").strip()
        raise UsageError(f"git failed: {said}\nMend that, or name the files instead.")
    return done.stdout


def fields(listing: bytes) -> list[str]:
    """What git printed under -z."""
    return [os.fsdecode(field) for field in listing.split(b"\0")[:-1]]


def joined(names: Iterable[str]) -> bytes:
    """What git reads under -z."""
    return b"".join(os.fsencode(name) + b"\0" for name in names)


def repository_top(folder: Path) -> Path | None:
    """The nearest folder, from this one up, that holds a `.git`. It needs no git."""
    return next((above for above in (folder, *folder.parents) if os.path.lexists(above / ".git")), None)


class Repository:
    """The repository round a folder. With `from_hook`, it uses the index that git handed to this process."""

    def __init__(self, cwd: Path, *, from_hook: bool = False) -> None:
        self._env = environment()
        # A hook's GIT_DIR alone would make whichever folder git is run in the top.
        if from_hook and "GIT_WORK_TREE" in os.environ:
            for name in {"GIT_DIR", "GIT_WORK_TREE"} & os.environ.keys():
                self._env[name] = str(Path(os.environ[name]).resolve())
        found = run(["rev-parse", "--show-toplevel"], cwd, self._env)
        if b"not a git repository" in found.stderr:
            raise UsageError(f"{cwd} is not in a git repository. Run moot inside one, or name the files.")
        self.top = Path(os.fsdecode(output(found).removesuffix(b"\n"))).resolve()
        self.config: dict[str, str] = {}
        self._guards: list[str] = []
        self._read_config()
        if from_hook and (index := os.environ.get("GIT_INDEX_FILE")):
            folder = (self.top / index).resolve().parent
            if folder == self.own_file(".") or not (folder / "HEAD").exists():  # Else another repository's.
                self._env["GIT_INDEX_FILE"] = str(self.top / index)

    def _read_config(self) -> None:
        """Turns off the programs that the configuration names and a change could select or edit."""
        listed = fields(self.git("config", "--list", "--show-origin", "-z"))
        for setting in listed[1::2]:
            key, _, value = setting.partition("\n")
            self.config[key] = value
        self._env["MOOT_GIT_EMPTY"] = ""
        for key in self.config:
            if key.startswith("filter.") and key.endswith((".clean", ".smudge", ".process", ".required")):
                # -c would split a filter's name at its "=".
                self._guards += [f"--config-env={key}=MOOT_GIT_EMPTY"] if "=" in key else ["-c", f"{key}="]
        # A partial clone fetches what it lacks, through programs that an included, tracked file could name.
        for origin in {origin for origin in listed[::2] if origin.startswith("file:")}:
            file = (self.top / origin.removeprefix("file:")).resolve()
            if file.is_relative_to(self.top) and ".git" not in file.relative_to(self.top).parts:
                self._env["GIT_ALLOW_PROTOCOL"] = "none"

    def stay_offline(self) -> None:
        """From now on, what a partial clone lacks is not fetched."""
        self._env["GIT_ALLOW_PROTOCOL"] = "none"

    def run(
        self, *arguments: str, feed: bytes = b"", index: Path | None = None
    ) -> subprocess.CompletedProcess[bytes]:
        env = self._env | {"GIT_INDEX_FILE": str(index)} if index else self._env
        return run([*self._guards, *arguments], self.top, env, feed)

    def git(self, *arguments: str, feed: bytes = b"", index: Path | None = None) -> bytes:
        return output(self.run(*arguments, feed=feed, index=index))

    def ask(self, *arguments: str) -> str:
        """The answer, or nothing where git has none."""
        done = self.run(*arguments)
        return "" if done.returncode else os.fsdecode(done.stdout).removesuffix("\n")

    def own_file(self, name: str) -> Path:
        """Where git keeps a file such as `index` or `info/exclude`, in a linked work tree too."""
        return (self.top / self.ask("rev-parse", "--git-path", name)).resolve()

    def commit(self, revision: str) -> str:
        """Its id, or nothing if there is no such commit."""
        sound = revision and not revision.startswith(("-", "^")) and revision.isprintable()
        return self.ask("rev-parse", "--verify", "--quiet", f"{revision}^{{commit}}") if sound else ""

    @cached_property
    def head(self) -> str:
        return self.commit("HEAD")

    def sizes(self, objects: Iterable[str]) -> dict[str, int]:
        """Of each blob that git has. A blob goes by its id, by `COMMIT:PATH`, or by `:0:PATH` if staged."""
        asked = [name for name in dict.fromkeys(objects) if "\n" not in name]
        if not asked:
            return {}
        answers = self.git("cat-file", "--batch-check=%(objecttype) %(objectsize)", feed=_lines(asked))
        found = (answer.split(b" ") for answer in answers.split(b"\n"))
        return {name: int(of[1]) for name, of in zip(asked, found, strict=False) if of[0] == b"blob"}

    def contents(self, sizes: Mapping[str, int]) -> dict[str, bytes]:
        stream = self.git("cat-file", "--batch", feed=_lines(sizes)) if sizes else b""
        at, found = 0, {}
        for blob, size in sizes.items():
            start = stream.index(b"\n", at) + 1
            found[blob], at = stream[start : start + size], start + size + 1
        return found

    def read(self, objects: Iterable[str], most_bytes: int) -> dict[str, bytes]:
        """The blobs that git has and that are no larger than that."""
        return self.contents({name: size for name, size in self.sizes(objects).items() if size <= most_bytes})

    def first_bytes(self, blob: str, count: int) -> bytes:
        """Of a blob that is too large to read."""
        command = _command([*self._guards, "cat-file", "blob", blob])
        with subprocess.Popen(
            command, cwd=self.top, env=self._env, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL
        ) as process:
            head = process.stdout.read(count) if process.stdout else b""
            process.kill()
        return head


def open_repository(top: Path | None) -> Repository | None:
    """None where there is none, git is not installed, or git refuses it, as it does another user's."""
    try:
        repository = Repository(top) if top else None
    except UsageError:
        return None
    return repository if repository and repository.top == top else None


def _lines(texts: Iterable[str]) -> bytes:
    return b"".join(os.fsencode(text) + b"\n" for text in texts)

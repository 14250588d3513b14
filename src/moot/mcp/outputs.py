"""Writes refined texts where an agent asked for them, as each run ends."""

# os.path answers for any path, where pathlib raises on an overlong name or an unknown ~user.
# ruff: noqa: PTH100, PTH110, PTH111, PTH113, PTH116

import asyncio
import math
import os
from collections.abc import Callable, Iterable, Sequence
from dataclasses import replace
from pathlib import Path

from moot.api.destination import Destination
from moot.api.host import MOST_RUNS_QUEUED, Host
from moot.evidence.attributes import attributes_of
from moot.evidence.files import is_secret
from moot.evidence.items import shown
from moot.records.errors import MootError, UsageError
from moot.records.output import Output
from moot.records.result import Result

_CURE = "Name another file, or leave it out and read the result."


class Outputs:
    """Only this process knows where a text goes. A stored run gives no permission to write."""

    def __init__(self, host: Host, folders: Callable[[], Sequence[Path]]) -> None:
        self._host, self._folders = host, folders
        self._wanted: dict[str, tuple[Destination, asyncio.Task[Output | None]]] = {}

    def checked(self, name: str) -> Path:
        if not self._folders():
            raise UsageError("output: this server writes no file. Leave it out, and read the result.")
        if name.strip() in ("", "-") or not name.isprintable() or name.endswith(("/", os.sep)):
            raise UsageError(f"output: {name[:80]!r} is not a file name. {_CURE}")
        path = Path(os.path.abspath(os.path.expanduser(name)))
        self._guard(path)
        return path

    def destination(self, name: str, inputs: Iterable[str | Path] = ()) -> Destination:
        """Blocks."""
        return Destination(self.checked(name), inputs, self._guard)

    def write_at_the_end(self, id: str, to: Destination | None) -> None:
        """With no `to`, where the text of a run that is being resumed was to go."""
        if earlier := self._wanted.get(id):
            known, writing = earlier
            if not to or to.path == known.path:  # It knows what the file held when the run began.
                to = known
            if to is known and not writing.done():
                return
            writing.cancel()
        if to:
            self._wanted[id] = to, asyncio.create_task(self._write(id, to))
        if len(self._wanted) > MOST_RUNS_QUEUED:
            self._wanted.pop(next((id for id, (_, task) in self._wanted.items() if task.done()), ""), None)

    async def with_output(self, result: Result) -> Result:
        """With what became of its file, once the run has ended."""
        if result.status == "running" or result.id not in self._wanted:
            return result
        writing = self._wanted[result.id][1]
        await asyncio.wait([writing])
        return result if writing.cancelled() else replace(result, output=writing.result())

    async def _write(self, id: str, to: Destination) -> Output | None:
        host = self._host
        try:
            stored = await host.wait_for_stored(id, math.inf)
            brief = await asyncio.to_thread(host.runs.brief, id)
            values = await asyncio.to_thread(host.values_for, brief, self._folders())
            return (await asyncio.to_thread(to.write, stored, brief, values, self._folders())).output
        except MootError as error:
            return Output(state="failed", note=str(error))

    def _guard(self, path: Path) -> None:
        if why := self._refusal(path):
            raise UsageError(f"output: {shown(str(path))} {why}. {_CURE}")

    def _refusal(self, path: Path) -> str | None:
        """The name is judged first, so that nothing outside the folders is touched."""
        roots = [
            each for folder in self._folders() for each in (Path(os.path.abspath(folder)), folder.resolve())
        ]
        if not (around := [root for root in roots if path.is_relative_to(root)]):
            return f"is outside the folders that may be written ({', '.join(map(str, self._folders()))})"
        root = max(around, key=lambda each: len(each.parts))
        real = root.resolve() / path.relative_to(root)
        if Path(os.path.realpath(path)) != real or os.path.islink(real):  # noqa: PTH114
            return "is a link, or behind one"
        names = [_as_any_system_reads(part) for part in real.parts]
        if {".git", "git~1"}.intersection(names):
            return "is one of git's own files"
        settings = self._host.settings
        if any(real.is_relative_to(own.resolve()) for own in (settings.config_dir, settings.data_dir)):
            return "is among moot's own settings and runs"
        if names[-2:-1] in ([".moot"], ["moot~1"]):
            return "is in .moot, which holds the findings that only the user may dismiss"
        if os.path.exists(real) and not os.path.isfile(real):
            return "is not a plain file"
        if os.path.exists(real) and os.stat(real).st_nlink > 1:
            return "has a hard link, which may be anywhere"
        if is_secret(real.name, real, attributes_of([real], None, of_secrets=True)[real]):
            return "is a secret file"
        return None


def _as_any_system_reads(part: str) -> str:
    """As Windows and macOS would take the name."""
    return part.lower().partition(":")[0].rstrip(". ")

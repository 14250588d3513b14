"""The `run` look-up: a seat's script, within the turn's share of time and room."""

from dataclasses import dataclass, replace

from moot.protocols.floor import Draft, Sandbox
from moot.records.lookups import Lookup
from moot.records.scripts import MAX_SCRIPT_CHARS

LEAST_SECONDS = 2
LEAST_OUTPUT_BYTES = 200


@dataclass(frozen=True)
class Runner:
    sandbox: Sandbox
    draft: Draft | None

    async def run(self, asked: Lookup, room: int, seconds: float) -> Lookup:
        """`room` is in bytes, for the script and its output together."""
        room -= len(asked.target.encode())
        if why := self._refusal(asked, room, seconds):
            return replace(asked, state="refused", note=why)
        if asked.scope:
            execution = await self.sandbox.run(asked.target, "before", seconds=seconds)
        else:
            execution = await self.sandbox.run(asked.target, draft=self.draft, seconds=seconds)
        if len(output := execution.output.encode()) > room:
            execution = replace(execution, output="…" + output[3 - room :].decode(errors="ignore"))
        return replace(asked, state="done", execution=execution)

    def _refusal(self, asked: Lookup, room: int, seconds: float) -> str | None:
        if len(asked.target) > MAX_SCRIPT_CHARS:
            return f"A script may have at most {MAX_SCRIPT_CHARS:,} characters."
        if asked.scope not in (None, "before"):
            return '"on" must be "before" or null.'
        if asked.scope and not self.sandbox.facts.has_before:
            return "There is no earlier code to run it on."
        if room < LEAST_OUTPUT_BYTES:
            return "There is no room for a script this long. Shorten it, or ask for less in one step."
        return "There is no time left to run it." if seconds < LEAST_SECONDS else None

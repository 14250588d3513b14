"""Keeps a run's turns in the store. A store that fails in mid-run does not stop the run."""

import asyncio
import time
from collections import defaultdict
from collections.abc import Callable
from dataclasses import replace
from functools import partial

from moot.engine.ports import Lease
from moot.engine.reuse import FinishedTurns
from moot.records.errors import LeaseLost, StoreError
from moot.records.events import Event, LiveTurn, LookedUp, Retrying, TextArrived, TurnEnded, TurnStarted
from moot.records.result import Result
from moot.records.turn import Turn

PULSE_SECONDS = 0.5
UNWATCHED_PULSE_SECONDS = 3.0
LIVE_TEXT_CHARS = 8000


class Journal:
    def __init__(self, lease: Lease, earlier: list[Turn]) -> None:
        self._lease = lease
        self.spent = list(earlier)
        """Every turn ever taken for this run."""
        turns = FinishedTurns(earlier)
        self.finished, self.begun = turns.find, turns.begun
        self._looking_ms: dict[str, dict[int, int]] = defaultdict(dict)
        """By a turn's name, how long each of its steps of look-ups took."""
        for turn in earlier:
            self._note_looking(turn)
        self._backlog: list[Callable[[], None]] = []
        self._writing = asyncio.Lock()
        self._failure: StoreError | None = None
        self._live: dict[str, LiveTurn] = {}
        self._changed = False

    async def save(self, turn: Turn, released_usd: float = 0.0) -> None:
        self.spent.append(turn)
        self._note_looking(turn)
        await self._write(partial(self._lease.save, turn, released_usd))

    def _note_looking(self, turn: Turn) -> None:
        if turn.looking:
            self._looking_ms[turn.name][turn.lookups[0].step] = turn.duration_ms

    def looking_ms(self, turn: Turn) -> int:
        return sum(self._looking_ms[turn.name].values())

    async def hold(self, usd: float) -> None:
        await self._write(partial(self._lease.hold, usd))

    async def finish(self, result: Result) -> Result:
        """Returns the result, with a warning if it could not be stored."""
        self._backlog.append(partial(self._lease.finish, result))
        await self._flush()
        if not self._failure:
            return result
        return replace(result, warnings=[*result.warnings, f"This result is not saved. {self._failure}"])

    async def keep_lease(self, *, watched: bool) -> None:
        """Returns when another process asks for the run to be cancelled."""
        while True:
            await asyncio.sleep(PULSE_SECONDS if watched else UNWATCHED_PULSE_SECONDS)
            if watched and not self._changed:
                await asyncio.sleep(PULSE_SECONDS)
            self._changed = False
            try:
                if await asyncio.to_thread(self._lease.renew, list(self._live.values())):
                    return
            except LeaseLost:
                raise
            except StoreError:
                continue
            if self._failure:
                await self._flush()

    def observe(self, event: Event) -> None:
        """Follow the turns in flight, so that other processes can show them."""
        match event:
            case TurnStarted(name=name) if name in self._live and self._live[name].looked_up:
                self._live[name] = replace(self._live[name], text="", note="")
            case TurnStarted(name=name):
                self._live[name] = LiveTurn(
                    name=name,
                    step=event.step,
                    round=event.round,
                    seat=event.seat,
                    part=event.part,
                    started_at=time.time(),
                )
            case TextArrived(name=name) if name in self._live:
                text = (self._live[name].text + event.text)[-LIVE_TEXT_CHARS:]
                self._live[name] = replace(self._live[name], text=text)
            case Retrying(name=name) if name in self._live:
                self._live[name] = replace(self._live[name], note=event.reason)
            case LookedUp(name=name) if name in self._live:
                gists = (each.gist + " (refused)" * (each.state == "refused") for each in event.lookups)
                looked_up = [*self._live[name].looked_up, *gists]
                self._live[name] = replace(self._live[name], looked_up=looked_up)
            case TurnEnded(turn=turn):
                self._live.pop(turn.name, None)
        self._changed = True

    async def _write(self, write: Callable[[], None]) -> None:
        """After a failure, writes wait for the pulse to find the store well again, so turns do not."""
        self._backlog.append(write)
        if not self._failure:
            await self._flush()

    async def _flush(self) -> None:
        # Shielded, so that a cancel neither drops a finished turn nor lets two threads write at once.
        await asyncio.shield(self._drain())

    async def _drain(self) -> None:
        async with self._writing:
            self._failure = await asyncio.to_thread(self._write_backlog)

    def _write_backlog(self) -> StoreError | None:
        try:
            while self._backlog:
                self._backlog[0]()
                del self._backlog[0]
        except StoreError as error:
            return error
        return None

    def check_lease(self) -> None:
        if isinstance(self._failure, LeaseLost):
            raise self._failure

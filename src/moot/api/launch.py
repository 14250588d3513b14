"""Checks a request, stores it and hands back a run that is ready to drive.

All bad input is refused here, before any model is called.
"""

import asyncio
import secrets
from collections.abc import Callable, Mapping
from dataclasses import asdict, replace
from datetime import UTC, datetime
from typing import Any

from moot.api.estimate import estimate
from moot.api.history import result_of
from moot.api.material import Sources, with_earlier_run, with_material, with_recalled
from moot.api.options import Options, check_limits, check_options, check_question
from moot.api.panel import Seating, check_prices, panel_specs
from moot.api.remote import seat_settings
from moot.engine.budget import Budget
from moot.engine.ports import Lease, Memory, Seat
from moot.engine.prompts import Prompts
from moot.engine.run import Broadcast, Replay, Run
from moot.engine.throttle import Throttle
from moot.records.brief import Brief, Kind, Limits
from moot.records.errors import SeatError, UsageError
from moot.records.events import OnEvent
from moot.records.result import VERDICTS, Plan
from moot.records.turn import Turn
from moot.referee import EntailmentReferee
from moot.seats.catalog import open_seat
from moot.settings import Settings
from moot.store import open_database
from moot.store.runs import Runs

RECALLED_AS_EVIDENCE = 5
_LIMITS = tuple(asdict(Limits()))


class Launcher:
    """Makes one run. Many runs may share a `budget` and a `throttle`, as those of a batch do.

    With `for_workers`, seats need no key or program here, and are good only for their traits.
    """

    def __init__(
        self,
        on_event: OnEvent | None = None,
        *,
        settings: Settings | None = None,
        budget: Budget | None = None,
        throttle: Throttle | None = None,
        for_workers: bool = False,
    ) -> None:
        if on_event is not None and not callable(on_event):
            raise UsageError("on_event must be a function that takes one event.")
        # A copy, since seats tell which run they belong to by the identity of their settings.
        self._settings = replace(settings) if settings else Settings.load()
        self._emit = Broadcast(on_event)
        self._budget, self._throttle = budget, throttle
        self._for_workers = for_workers

    async def plan(
        self, kind: Kind, question: str, given: Mapping[str, Any], sources: Sources | None = None
    ) -> Plan:
        brief, seats = await self.brief(kind, question, given, sources or Sources())
        return estimate(brief, seats, self._prompts(brief))

    async def start(
        self, kind: Kind, question: str, given: Mapping[str, Any], sources: Sources | None = None
    ) -> Run:
        brief, seats = await self.brief(kind, question, given, sources or Sources())
        return self.open(brief, seats, resumed=False)

    async def resume(self, id: str, given: Mapping[str, Any]) -> Run | Replay:
        return self.replay(id, given) or self.open(*self.stored(id, given), resumed=True)

    def replay(self, id: str, given: Mapping[str, Any]) -> Replay | None:
        """A run that has its verdict needs no seat or key, and new prompts or limits must not reopen it."""
        brief = self._stored_brief(id, given)
        result = self._runs().result(brief.id)
        return Replay(brief, result, self._emit) if result and result.status in VERDICTS else None

    def stored(self, id: str, given: Mapping[str, Any]) -> tuple[Brief, dict[str, Seat]]:
        """A stored run's brief under new limits, with its seats."""
        return self.seated(self._stored_brief(id, given))

    def _stored_brief(self, id: str, given: Mapping[str, Any]) -> Brief:
        if not isinstance(id, str):
            raise UsageError("A run's id is text, as in `result.id`.")
        runs = self._runs()
        brief = runs.brief(runs.resolve(id))
        return replace(brief, limits=replace(brief.limits, **_limits_in(check_limits(given))))

    def seated(self, brief: Brief) -> tuple[Brief, dict[str, Seat]]:
        with seat_settings(self._settings, for_workers=self._for_workers) as settings:
            seats = {member.name: open_seat(member.spec, settings) for member in brief.members}
        return self._priced(brief, seats), seats

    async def brief(
        self, kind: Kind, question: str, given: Mapping[str, Any], sources: Sources
    ) -> tuple[Brief, dict[str, Seat]]:
        question, options = check_question(kind, question), check_options(kind, given)
        if self._for_workers:  # The default panel goes by real keys, not by placeholders.
            options["models"] = options.get("models") or panel_specs(kind, None, self._settings)
        with seat_settings(self._settings, for_workers=self._for_workers) as settings:
            seating = Seating(kind, options, settings)
        brief = Brief(
            id=secrets.token_hex(6),
            kind=kind,
            question=question,
            members=seating.members,
            roles=seating.roles,
            limits=self._limits(kind, options, seating),
            quick=bool(options.get("quick")),
            fail_on=options.get("fail_on") or "high",
            agreement_threshold=options.get("agreement_threshold"),
            warnings=seating.warnings,
            created_at=datetime.now(UTC).isoformat(timespec="microseconds"),
        )
        brief = await with_material(self._priced(brief, seating.seats), options, sources)
        if earlier := options.get("follow"):
            runs = self._runs()
            brief = with_earlier_run(brief, result_of(runs, runs.resolve(earlier)))
        if options.get("recall") and kind != "challenge":
            try:
                async with asyncio.timeout(brief.limits.timeout):
                    memory = self._memory(seating.seats)
                    recalled = await memory.recall(brief.question, RECALLED_AS_EVIDENCE, context=False)
            except (SeatError, TimeoutError) as error:
                raise UsageError(
                    f"--recall could not read your memory. {str(error) or 'It timed out.'}"
                ) from None
            brief = with_recalled(brief, recalled)
        return brief, seating.seats

    def open(self, brief: Brief, seats: dict[str, Seat], *, resumed: bool, batch: str | None = None) -> Run:
        """No `await` from here on: a cancel cannot come between taking the lease and handing it over."""
        runs, make_run = self._runs(), self.build_run(brief, seats)
        if not resumed:
            return make_run(runs.create(brief, batch), [], 0.0)
        return make_run(runs.reopen(brief), runs.turns(brief.id), runs.charged_usd(brief.id))

    def build_run(self, brief: Brief, seats: dict[str, Seat]) -> Callable[[Lease, list[Turn], float], Run]:
        """Does all that can be refused. The run then lacks only its lease, earlier turns and their cost."""
        prompts = self._prompts(brief)
        memory = self._memory(seats) if brief.kind == "challenge" else None

        def make_run(lease: Lease, earlier: list[Turn], charged: float) -> Run:
            own = None if brief.limits.budget is None else Budget(brief.limits.budget, spent=charged)
            return Run(
                brief=brief,
                seats=seats,
                referee=EntailmentReferee(),
                memory=memory,
                prompts=prompts,
                lease=lease,
                emit=self._emit,
                earlier=earlier,
                budget=self._budget or own,
                throttle=self._throttle,
            )

        return make_run

    def _limits(self, kind: Kind, options: Options, seating: Seating) -> Limits:
        settings = self._settings
        configured = {name: getattr(settings.config, name) for name in _LIMITS}
        limits = _limits_in(check_limits(configured, source=str(settings.config_file))) | _limits_in(options)
        if kind == "review":
            limits["rounds"] = 1
        elif kind == "debate" and all(member.embedded for member in seating.members if member.votes):
            limits.setdefault("rounds", 1)
        return Limits(**limits)

    def _priced(self, brief: Brief, seats: Mapping[str, Seat]) -> Brief:
        if brief.limits.budget is None and not self._budget:
            return brief
        return replace(
            brief, warnings=list(dict.fromkeys([*brief.warnings, *check_prices(seats, self._settings)]))
        )

    def _runs(self) -> Runs:
        return Runs(open_database(self._settings))

    def _prompts(self, brief: Brief) -> Prompts:
        return Prompts(brief, self._settings.config_dir / "prompts")

    def _memory(self, seats: Mapping[str, Seat]) -> Memory:
        from moot.memory import open_memory

        openai = any(seat.traits.provider == "openai" for seat in seats.values())
        if self._for_workers:
            openai = openai and "OPENAI_API_KEY" in self._settings.env
        database = open_database(self._settings)
        return open_memory(self._settings, database, openai_embeddings=openai, notify=self._emit.notify)


def _limits_in(options: Mapping[str, Any]) -> dict[str, Any]:
    return {name: options[name] for name in _LIMITS if name in options}

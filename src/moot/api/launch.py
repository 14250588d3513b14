"""Checks a request, stores it and hands back a run that is ready to drive.

All bad input is refused here, before any model is called.
"""

import asyncio
import time
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any

from moot.api.briefing import followed_run, new_brief, with_surroundings
from moot.api.checks import checker_for, with_checks_again
from moot.api.drafts import DraftValues
from moot.api.estimate import downloads, estimate
from moot.api.following import asked_again
from moot.api.history import open_runs
from moot.api.material import Sources, with_material, with_recalled
from moot.api.next_draft import takes_up, values_of
from moot.api.options import Options, check_limits, check_options, check_question, check_values
from moot.api.panel import NO_KEY, check_prices, traits_of
from moot.api.project import Permission, permission_to_resume
from moot.api.replacing import check_seats_open, given_a_key, replacements_in, with_replacements
from moot.api.rounds import is_settled
from moot.api.scripts import sandbox_for, with_scripts_again
from moot.api.splitting import with_parts
from moot.engine.budget import Budget
from moot.engine.ports import Lease, Seat
from moot.engine.prompts import Prompts
from moot.engine.run import Broadcast, Replay, Run
from moot.engine.throttle import Throttle
from moot.protocols import protocol_named
from moot.protocols.floor import Memory
from moot.protocols.options import CHECK, FOLLOW, PERMISSIONS, RECALL, REPLACE, REPO, ROUNDS, RUN
from moot.protocols.spec import StepSpec
from moot.records.brief import Brief
from moot.records.errors import SeatError, UsageError
from moot.records.events import Event, Notice, Notify, OnEvent, RunEnded
from moot.records.plan import Plan
from moot.records.turn import Turn
from moot.referee import EntailmentReferee
from moot.seats.catalog import describe, open_seat
from moot.settings import Settings
from moot.store import open_database
from moot.store.runs import Runs

RECALLED_AS_EVIDENCE = 5


class Launcher:
    """Makes one run. Many runs may share a `budget` and a `throttle`, as those of a batch do.

    With `for_workers`, the run is only described, so its seats need no key or program here.
    `values` puts back into the run's result what was masked in its draft.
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
        self.values = DraftValues()
        self._permission = Permission()
        self._emit = Broadcast(on_event and partial(self._tell, on_event))
        self._budget, self._throttle = budget, throttle
        self._for_workers = for_workers

    def _tell(self, on_event: OnEvent, event: Event) -> None:
        if isinstance(event, RunEnded):
            event = RunEnded(result=self.values.restored(event.result))
        return on_event(event)  # An async listener gives a coroutine, which Broadcast runs.

    async def plan(
        self, kind: str, question: str, given: Mapping[str, Any], sources: Sources | None = None
    ) -> Plan:
        return self.plan_of(await self.brief(kind, question, given, sources or Sources()))

    def plan_of(self, brief: Brief, turns: Sequence[tuple[str, StepSpec]] = ()) -> Plan:
        traits = traits_of(brief, self._settings)
        plan = estimate(brief, traits, self._prompts(brief), is_open=not self._for_workers, turns=turns)
        to_fetch = [] if self._for_workers else downloads(brief, self._settings)
        return replace(plan, warnings=[*plan.warnings, *to_fetch])

    async def start(
        self,
        kind: str,
        question: str,
        given: Mapping[str, Any],
        sources: Sources | None = None,
        check: Callable[[Brief], None] = lambda brief: None,
    ) -> Run:
        """`check` may refuse the run once its evidence is known, before it is stored."""
        brief = await self.brief(kind, question, given, sources or Sources())
        check(brief)
        for warning in brief.warnings:
            if warning.startswith(NO_KEY):  # In time to stop the download.
                self._emit(Notice(text=warning))
        return self.open(brief, resumed=False)

    async def resume(
        self, id: str, given: Mapping[str, Any], within: Sequence[Path] | None = None
    ) -> Run | Replay:
        """`within` holds the only folders that may be read, for the draft's masked values or by seats."""
        allowed = {option.name: given.get(option.name) for option in PERMISSIONS}
        limits = {name: value for name, value in given.items() if name not in allowed}
        brief, allowed = self._stored_brief(id, limits), check_values(PERMISSIONS, allowed, "resume")
        self.values = await asyncio.to_thread(values_of, self._runs(), brief, within)
        permission = permission_to_resume(brief, allowed.get(REPO.name), within)
        if finished := self.replay(id, limits, may_check=bool(allowed.get(CHECK.name))):
            return finished
        permission = await asyncio.to_thread(
            with_scripts_again, brief, permission, allowed.get(RUN.name), self._settings
        )
        self._permission = await asyncio.to_thread(
            with_checks_again, brief, permission, allowed.get(CHECK.name), self._settings
        )
        brief = self.brief_to_resume(id, limits)
        check_seats_open(brief, self._settings)
        return self.open(brief, resumed=True)

    def replay(self, id: str, given: Mapping[str, Any], *, may_check: bool = False) -> Replay | None:
        """A run that has its verdict needs no seat or key. Only more rounds or its checks can reopen it."""
        brief = self._stored_brief(id, {})
        result = self._runs().result(brief.id)
        settled = is_settled(brief, result, _limits_in(given).get(ROUNDS.name), may_check=may_check)
        if settled and given.get(REPLACE.name):
            raise UsageError(
                f"Run {brief.id} has its verdict, so ", REPLACE.named, " can change nothing. Start a new run."
            )
        return Replay(brief, result, self._emit) if result and settled else None

    def brief_to_resume(self, id: str, given: Mapping[str, Any]) -> Brief:
        """A stored run's brief under new limits, and with its seats replaced."""
        brief = self._stored_brief(id, given)
        turns = self._runs().turns(brief.id)
        specs = given_a_key(brief, turns, self._settings) | replacements_in(brief, given.get(REPLACE.name))
        return self._priced(with_replacements(brief, specs, turns, self._settings))

    def _stored_brief(self, id: str, given: Mapping[str, Any]) -> Brief:
        if not isinstance(id, str):
            raise UsageError("A run's id is text, as in `result.id`.")
        runs = self._runs()
        brief = runs.brief(runs.resolve(id))
        return replace(brief, limits=replace(brief.limits, **_limits_in(given)))

    async def brief(
        self, kind: str, question: str, given: Mapping[str, Any], sources: Sources, *, take_up: bool = True
    ) -> Brief:
        """Without `take_up`, a refinement that is followed is only evidence, as any other run is."""
        protocol, repeated = protocol_named(kind), None
        # Not on a server, whose callers may not be allowed the earlier run's seats.
        if protocol.seats_vote and question == "" and given.get(FOLLOW.name) and sources.within is None:
            repeated, given = asked_again(protocol, self._runs(), given)
            question = repeated.question
        question, options = check_question(protocol, question), check_options(protocol, given)
        brief = new_brief(protocol, question, options, self._settings)
        if not self._for_workers:
            self._open_seats(brief)  # A missing key is told before any file is read, and in a dry run too.
        began_ns = time.time_ns()
        brief = await with_material(self._priced(brief), options, sources)
        earlier = followed_run(options, self._settings)
        brief, self.values, self._permission = await asyncio.to_thread(
            with_surroundings,
            brief,
            options,
            sources,
            self._settings,
            began_ns=began_ns,
            earlier=earlier,
            repeated=repeated,
            take_up=take_up and earlier is not None and takes_up(brief, earlier),
            for_workers=self._for_workers,
        )
        if options.get(RECALL.name):
            brief = await self._with_recalled(brief)
        return await asyncio.to_thread(with_parts, brief, options, self._settings, self._prompts)

    async def _with_recalled(self, brief: Brief) -> Brief:
        try:
            async with asyncio.timeout(brief.limits.timeout):
                recalled = await self._memory(brief).recall(
                    brief.question, RECALLED_AS_EVIDENCE, context=False
                )
        except (SeatError, TimeoutError) as error:
            reason = str(error) or "It timed out."
            raise UsageError(RECALL.named, f" could not read your memory. {reason}") from None
        return with_recalled(brief, recalled)

    def open(self, brief: Brief, *, resumed: bool, batch: str | None = None) -> Run:
        """No `await` from here on: a cancel cannot come between taking the lease and handing it over."""
        runs, make_run = self._runs(), self.build_run(brief)
        if not resumed:
            return make_run(runs.create(brief, batch), [], 0.0)
        return make_run(runs.reopen(brief), runs.turns(brief.id), runs.charged_usd(brief.id))

    def build_run(self, brief: Brief) -> Callable[[Lease, list[Turn], float], Run]:
        """Opens the seats and memory and validates the prompts, so that a bad request fails before the run is
        stored. The function returned takes the run's lease, its earlier turns and their cost."""
        brief = self._priced(brief)
        seats, prompts = self._open_seats(brief), self._prompts(brief)
        memory = self._memory(brief) if protocol_named(brief.kind).uses_memory else None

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
                workspace=self._permission.workspace_for(brief),
                sandbox=sandbox_for(brief, self._permission, self._settings),
                checker=checker_for(brief, self._permission, self.values, self._settings),
            )

        return make_run

    def _open_seats(self, brief: Brief) -> dict[str, Seat]:
        return {
            member.name: open_seat(member.spec, self._settings, member.pinned_model)
            for member in brief.members
        }

    def _priced(self, brief: Brief) -> Brief:
        if brief.limits.budget is None and not self._budget:
            return brief
        warnings = check_prices(traits_of(brief, self._settings), self._settings)
        return replace(brief, warnings=list(dict.fromkeys([*brief.warnings, *warnings])))

    def _runs(self) -> Runs:
        return open_runs(self._settings)

    def _prompts(self, brief: Brief) -> Prompts:
        return Prompts(brief, self._settings.config_dir / "prompts")

    def _memory(self, brief: Brief) -> Memory:
        keyless = self._for_workers and "OPENAI_API_KEY" not in self._settings.env
        specs = [] if keyless else [member.spec for member in brief.members]
        return memory_for(specs, self._settings, self._emit.notify)


def _limits_in(given: Mapping[str, Any]) -> Options:
    return check_limits({name: value for name, value in given.items() if name != REPLACE.name})


def memory_for(specs: Iterable[str], settings: Settings, notify: Notify) -> Memory:
    """OpenAI's embeddings see a query only where OpenAI is among these seats, and so sees it anyway."""
    from moot.memory import open_memory

    seated = any(describe(spec, settings).provider == "openai" for spec in specs)
    return open_memory(settings, open_database(settings), openai_embeddings=seated, notify=notify)

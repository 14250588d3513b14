"""Works through a file of questions, taking from the archive whatever was done before."""

import asyncio
import math
import time
from collections.abc import AsyncIterator, Iterator
from contextlib import asynccontextmanager
from dataclasses import replace

from moot.api.launch import Launcher
from moot.api.material import Sources
from moot.api.panel import traits_of
from moot.api.sheets import SEE_ALL
from moot.engine.budget import Budget
from moot.engine.throttle import Throttle
from moot.evaluation import summary
from moot.evaluation.archive import Archive, open_archive
from moot.evaluation.dry_run import turns_for
from moot.evaluation.faults import TRANSIENT, unscorable_turns, unusable
from moot.evaluation.marks import Marked, mark
from moot.evaluation.material import brief_for, evidence_hash, with_files_checked
from moot.evaluation.options import EvalOptions
from moot.evaluation.questions import Question, questions_and_table
from moot.evaluation.summary import Report, Status
from moot.evaluation.trial import Setup, Trial, Unfinished
from moot.judging.coverage import cuts_in
from moot.protocols.debate import DEBATE
from moot.records.brief import Brief
from moot.records.errors import Code, Fault, MootError, UsageError
from moot.records.events import Event, Notice, OnEvent, Retrying, TurnEnded
from moot.records.text import count, some_of
from moot.records.turn import Usage
from moot.report.progress import describe
from moot.report.sheet_plan import SheetPlan, sheet_plan
from moot.report.text import money
from moot.settings import Settings
from moot.support.tables import FAULTS_SHOWN, Table, bad_rows, by_lines

DEFAULT_CONCURRENCY = 4
FAILURES_IN_A_ROW = 3


@asynccontextmanager
async def open_evaluation(options: EvalOptions, on_event: OnEvent) -> AsyncIterator["Evaluation"]:
    """Refuses bad input, though a dry run only notes the bad rows. `on_event` gets notices only."""
    (questions, table), settings = questions_and_table(options.file, options.sheet), Settings.load()
    for warning in [] if options.dry_run else table.warnings:
        on_event(Notice(text=warning))
    brief = await Launcher(settings=settings).brief(DEBATE.name, "?", options.debate, Sources())
    questions = await with_files_checked(questions, table, brief, options.page)
    if table.faults and not options.dry_run:
        raise bad_rows(options.file, table.faults, SEE_ALL)
    seats = traits_of(brief, settings)
    brief = replace(brief, warnings=[*table.warnings, *brief.warnings])
    # Embedded, web and CLI seats take turns one at a time, so questions begun together would end together.
    serial = any(seat.embedded or not seat.metered for seat in seats.values())
    concurrency = options.concurrency or (1 if serial else DEFAULT_CONCURRENCY)
    with open_archive(settings, brief, seats) as archive:
        if options.fresh and not options.dry_run:
            archive.forget(question.id for question in questions)
        yield Evaluation(options, questions, table, brief, settings, archive, concurrency, on_event)


class Evaluation:
    def __init__(
        self,
        options: EvalOptions,
        questions: list[Question],
        table: Table,
        template: Brief,
        settings: Settings,
        archive: Archive,
        concurrency: int,
        on_event: OnEvent,
    ) -> None:
        self._options, self._template, self._concurrency = options, template, concurrency
        self._table, self._on_event = table, on_event
        self._ids = [question.id for question in questions]
        self._questions = questions[: options.limit]
        cap = template.limits.budget
        self._setup = Setup(
            settings=settings,
            archive=archive,
            arms=options.arms,
            budget=None if cap is None else Budget(cap, spent=archive.charged_usd(self._ids)),
            throttle=Throttle(concurrency * len(template.members)),
            on_event=self._observe,
        )
        self._deadline = time.monotonic() + (math.inf if options.minutes is None else 60 * options.minutes)
        self._marked: list[Marked] = []
        self._spent_now = Usage()
        self._warnings = dict.fromkeys(template.warnings)
        self._failed_before: set[str] = set()
        self._failures_in_a_row = 0
        self._stop: tuple[Status, str] | None = None

    async def run(self) -> None:
        """When it is cancelled, `report` still has every question that was finished."""
        try:
            waiting = await self._unfinished()
            self._tell(
                f"eval: {', '.join(self._template.panel)}; {count(len(self._questions), 'question')}, "
                f"{len(self._marked):,} done before"
            )
            queue = iter(waiting)
            async with asyncio.TaskGroup() as workers:
                for _ in range(self._concurrency):
                    workers.create_task(self._work(queue))
        except asyncio.CancelledError:
            self._stop = "interrupted", "It was interrupted."
            raise

    async def plan(self) -> SheetPlan:
        """Makes no call. A question that was begun and not finished is counted in full."""
        options, budget = self._options, self._setup.budget
        waiting = self._questions if options.fresh else await self._unfinished()
        launcher, shared = Launcher(settings=self._setup.settings), self._template.warnings
        estimates, remarks = [], []
        for question in waiting:
            brief = await self._brief(question)
            plan = launcher.plan_of(brief, turns_for(brief, options.arms))
            estimates.append(plan.seats)
            remarks += [(question.line, each) for each in plan.warnings if each not in shared]
        return sheet_plan(
            self._table,
            rows=len(self._ids),
            finished=len(self._questions) - len(waiting),
            estimates=estimates,
            warnings=[*shared, *by_lines(remarks, FAULTS_SHOWN)],
            budget_left=budget.cap - (0 if options.fresh else budget.spent) if budget else None,
        )

    async def _unfinished(self) -> list[Question]:
        return [question for question in self._questions if not await self._score_from_archive(question)]

    async def _brief(self, question: Question) -> Brief:
        brief = await brief_for(question, self._template, self._options.file)
        if evidence_hash(brief) != question.evidence_hash:
            raise UsageError(f"The files of line {question.line} have changed. Run the command again.")
        return brief

    async def _score_from_archive(self, question: Question) -> bool:
        await asyncio.sleep(0)  # Nothing else here yields, and Ctrl-C must get through.
        try:
            await self._score(question, may_call=False)
        except Unfinished as unfinished:
            if unfinished.fault:
                self._failed_before.add(question.id)
            return False
        return True

    async def _work(self, queue: Iterator[Question]) -> None:
        while not self._stop and (question := next(queue, None)):
            if time.monotonic() >= self._deadline:
                self._stop = "partial", "The time given with --minutes was up."
                return
            try:
                marked = await self._score(question, may_call=True)
            except Unfinished as unfinished:
                assert unfinished.fault
                self._leave_out(question, unfinished.fault)
            except MootError as error:
                self._stop = "failed", str(error)
            else:
                self._failures_in_a_row = 0
                wrong = ", ".join(arm for arm, each in marked.marks.items() if not each.right)
                self._tell(
                    f"{len(self._marked):,}/{len(self._questions):,} line {question.line}: "
                    f"{f'wrong: {wrong}' if wrong else 'all right'} "
                    f"(so far {count(self._spent_now.calls, 'call')}, cost {money(self._spent_now.cost_usd)})"
                )

    async def _score(self, question: Question, *, may_call: bool) -> Marked:
        brief = await self._brief(question)
        results = await Trial(self._setup, brief, may_call=may_call).play()
        for turn in results.blind:
            self._warnings |= dict.fromkeys(f"{turn.seat}: {warning}" for warning in turn.warnings)
        if cut := cuts_in(brief, results.blind):
            self._warnings[f"line {question.line}: a seat was not shown all of {some_of(list(cut), 3)}."] = (
                None
            )
        self._warnings |= dict.fromkeys(brief.evidence.warnings)
        if len(brief.warnings) > len(self._template.warnings):
            self._warnings["What looked like a secret in a question was masked."] = None
        for turn in filter(unusable, results.blind):
            assert turn.error
            self._warnings[f"{turn.seat} gave answers that count as wrong: {turn.error.code}."] = None
        self._marked.append(mark(question, brief, results, equal_vote="equal-vote" in self._options.arms))
        return self._marked[-1]

    def _leave_out(self, question: Question, fault: Fault) -> None:
        if fault.code == Code.BUDGET_SPENT:
            self._stop = self._stop or ("partial", "The budget left no room for more. Raise --budget.")
        elif fault.code not in TRANSIENT:
            self._stop = "failed", fault.message
        else:
            self._warnings[fault.message] = None
            self._tell(f"line {question.line}: left out")
            # A few questions that always fail must not bar the way to the rest on every resume.
            self._failures_in_a_row += question.id not in self._failed_before
            if self._failures_in_a_row >= FAILURES_IN_A_ROW:
                self._stop = "failed", f"{FAILURES_IN_A_ROW} questions in a row failed. {fault.message}"

    def _observe(self, event: Event) -> None:
        if isinstance(event, TurnEnded) and not event.reused:
            self._spent_now = Usage.total([self._spent_now, event.turn.usage])
        if isinstance(event, Notice):
            self._on_event(event)
        elif isinstance(event, Retrying) or (isinstance(event, TurnEnded) and unscorable_turns([event.turn])):
            self._tell(describe(event) or "")

    def _tell(self, text: str) -> None:
        self._on_event(Notice(text=text))

    def report(self) -> Report:
        rows, seats = sorted(self._marked, key=lambda row: row.line), self._template.panel
        left_out = len(self._questions) - len(rows)
        status, reason = self._stop or ("partial" if rows else "failed", "Calls failed; see the warnings.")
        if not left_out:
            status, reason = "complete", "Every question was scored."
        arms = summary.arms_of(rows, self._options.arms, seats)
        debate = summary.debate_among(self._options.arms)
        return Report(
            file=str(self._options.file),
            status=status,
            stop_reason=reason,
            seats=seats,
            rounds=self._template.limits.rounds,
            scored=len(rows),
            left_out=left_out,
            arms=arms,
            comparisons=summary.comparisons_of(rows, arms),
            fixed=summary.only_right(rows, debate, "vote") if debate else None,
            broken=summary.only_right(rows, "vote", debate) if debate else None,
            calibration=summary.calibration_of(rows, debate) if debate else None,
            spent=Usage.total(turn.usage for turn in self._setup.archive.turns(self._ids)),
            spent_now=self._spent_now,
            warnings=list(self._warnings),
            store=self._setup.archive.location,
            questions=rows,
        )

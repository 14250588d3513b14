"""Watching the page from the press of Send until the answer is finished or cannot come."""

import asyncio
from dataclasses import replace

from moot.engine.ports import Listener
from moot.records.errors import Code, SeatError
from moot.seats.browser.chat import POLL, Chat, ConversationBlocked
from moot.seats.browser.deltas import DeltaEmitter
from moot.seats.browser.tab import View

SETTLE = 0.3
"""How long a finished answer, or a failure, must stay as it is."""
LINGER = 5
"""How long its text must stay as it is where the page's marks disagree, flicker, or have been wrong."""
APOLOGY_LENGTH = 200


class AnswerWatcher:
    def __init__(self, chat: Chat, tag: str, listener: Listener, emitter: DeltaEmitter | None) -> None:
        self.warnings: list[str] = []
        self._chat = chat
        self._site = chat.site
        self._tag = tag
        self._listener = listener
        self._emitter = emitter
        self._landed = False
        self._choice_closed = False
        self._reloads = 0
        self._checks_before = chat.checks

    async def answer(self) -> str:
        chat = self._chat
        before = View()
        since = written = chat.clock()
        while True:
            view = await chat.look(self._listener, self._tag)
            self._landed |= view.user_message
            if self._emitter and view.answer and not view.choice:
                self._emitter.update(view.answer)
            # The address and the title change on their own time, and say nothing of the answer.
            state = replace(view, url="", title="", quota=None)
            self._note_false_finish(before, view)
            if view.answer != before.answer:
                written = chat.clock()
            if state != before:
                before, since = state, chat.clock()
                self._listener.alive()
            elif view.generating and not view.interrupted:
                self._listener.alive()
            quiet = chat.clock() - since
            has_ended = self._has_ended(view, quiet, chat.clock() - written)
            if has_ended:
                chat.mark_lingers |= view.generating
                if view.answer and view.finished and not (view.stopped or view.choice):
                    return self._accept(view, view.answer)
                view = replace(view, generating=False)
            if quiet >= SETTLE and (has_ended or not (view.answer and view.finished)):
                if await self._nudge(view, quiet):
                    since = chat.clock()
                elif not view.generating and (error := self._trouble(view, quiet)):
                    raise error
            await asyncio.sleep(POLL)

    def _note_false_finish(self, before: View, view: View) -> None:
        """An answer that grows after it was marked finished shows that the marks cannot be trusted."""
        if before.finished and len(view.answer or "") > len(before.answer or ""):
            self._chat.finishes_early = True
            self._chat.writes_unmarked |= not before.generating

    def _has_ended(self, view: View, quiet: float, unwritten: float) -> bool:
        """Whether the turn is over, and any sign of work only left over.

        `quiet` is the seconds since anything changed, and `unwritten` since the answer's text did.
        """
        chat, patience = self._chat, self._site.patience
        if not (view.finished and view.answer):
            refused = (view.failed and self._tag in view.draft) or (view.rate_limit and not view.reply)
            return bool(view.stopped or view.failed_in_turn or view.choice or refused) and quiet > patience
        if view.generating and (chat.finishes_early or view.finished_hidden):
            return unwritten > patience
        marks_agree = not (view.generating or chat.writes_unmarked) and quiet >= SETTLE
        return marks_agree or unwritten > min(LINGER, patience)

    def _accept(self, view: View, answer: str) -> str:
        title = self._site.title
        if view.failed and view.failed_in_turn:
            raise self._failed(view.failed, retryable=True)
        if view.failed:
            self.warnings.append(f"{title} showed a notice beside its answer: “{view.failed}”")
        if len(answer) < APOLOGY_LENGTH and answer.startswith(tuple(self._site.apologies)):
            raise self._failed(answer, retryable=True)
        if view.side_panel:
            raise SeatError(
                Code.UNREADABLE,
                f"{title} put its answer in a side panel (Canvas), which moot does not read. Turn Canvas "
                "off on the site, then `moot resume`.",
            )
        if view.generating:
            self.warnings.append(
                f"{title} still showed a sign of work beside a finished answer. moot took the answer once "
                "it had stopped changing."
            )
        if view.quota:
            self.warnings.append(f"{title} shows a quota notice, so a smaller model may have answered.")
        return answer

    async def _nudge(self, view: View, quiet: float) -> bool:
        """The two things that moot may do to get an answer. Neither sends anything or casts a vote."""
        tab = self._chat.tab
        if view.choice and not view.generating and not self._choice_closed:
            self._choice_closed = await tab.click("choice_close")
            if self._choice_closed:
                self.warnings.append(
                    f"{tab.site.title} gave two answers; moot kept the first and cast no vote."
                )
            return self._choice_closed
        # A status line may only mean a long think, so the wait doubles. Only a lasting address reloads.
        stuck = view.interrupted and quiet > self._site.patience * 2**self._reloads
        if stuck and view.url == self._chat.url and (view.generating or not self._reloads):
            self._reloads += 1
            await tab.reload()
            return True
        return False

    def _trouble(self, view: View, quiet: float) -> SeatError | None:
        site = self._site
        waited = quiet > site.patience
        limit = view.rate_limit or (view.quota if view.failed or (waited and not view.answer) else None)
        if limit:
            return self._chat.rate_limited(limit)
        # A notice elsewhere on the page may be about something else, with the answer still to come.
        certain = view.failed_in_turn or self._tag in view.draft
        if view.failed and (certain or waited):
            return self._failed(view.failed, retryable=certain)
        if view.stopped:
            return SeatError(Code.TRUNCATED, f"{site.title}'s answer was stopped. `moot resume` asks again.")
        if view.choice and (waited or not self._choice_closed):
            return ConversationBlocked(
                Code.UNAVAILABLE,
                f"{site.title} shows two answers and wants a vote (an A/B panel), which moot does not cast. "
                "Asking again in a new conversation usually gets one answer.",
                retryable=True,
            )
        return self._stalled(view) if waited else None

    def _stalled(self, view: View) -> SeatError:
        site = self._site
        if self._chat.checks > self._checks_before and not view.user_message:
            # The page has since been loaded afresh, so what it lacks the site does not have.
            lost = f"{site.title} lost the message to a bot check. `moot resume` asks again."
            return SeatError(Code.BOT_CHECK, lost, retryable=True)
        if not self._landed:
            if self._tag in view.draft:
                return site.changed("send", "was pressed, but the message stayed in the composer")
            return site.changed(
                "user_message", "did not appear after sending; the message was not sent again"
            )
        if not view.user_message:
            return ConversationBlocked(
                Code.UNAVAILABLE,
                f"The conversation disappeared from moot's {site.title} tab. Leave that tab alone during a "
                "run; `moot resume` carries on.",
            )
        if view.answer:
            return site.changed("finished", "never followed the answer")
        if view.finished:
            return SeatError(Code.EMPTY_REPLY, f"{site.title}'s answer is empty. `moot resume` asks again.")
        if view.reply and view.answer is None:
            return site.changed("answer")
        return SeatError(
            Code.UNREACHABLE,
            f"{site.title} shows the message but no `reply` or `generating` after {site.patience:g} s; "
            "it was not sent again. Check the network, then `moot resume`. If the site did answer, run "
            f"`moot doctor --probe -m web:{site.name}`.",
        )

    def _failed(self, notice: str, *, retryable: bool) -> SeatError:
        message = f"{self._site.title} failed to answer: “{' '.join(notice.split())}”. Try again later."
        return SeatError(Code.SERVER_ERROR, message, retryable=retryable)

"""One conversation on a site, and what it has been told so far."""

import asyncio
import re
import secrets
from contextlib import suppress

from moot.engine.ports import Completion, Listener, Request
from moot.records.errors import Code, SeatError
from moot.seats.browser.answer import AnswerWatcher
from moot.seats.browser.cdp import Connection, TabLost
from moot.seats.browser.chat import POLL, Chat, ConversationBlocked
from moot.seats.browser.deltas import DeltaEmitter
from moot.seats.browser.messages import blocks_of, compose
from moot.seats.browser.sites import Site
from moot.seats.browser.tab import Tab

STOP_TIMEOUT = 2
ADDRESS_TIMEOUT = 3


class Conversation:
    def __init__(self, tab: Tab) -> None:
        self.chat = Chat(tab)
        self._tag_start = f"(moot {secrets.token_hex(2)}-"
        self._sent = 0
        self._answered: str | None = None
        self._known: set[str] = set()
        self._delivered: list[str] = []
        """The parts that the site has acknowledged of a prompt that is still unanswered."""
        self._warnings: list[str] = []
        self._may_be_cut = False
        self._system = ""
        self._blocked = False

    @staticmethod
    async def start(connection: Connection, site: Site, listener: Listener) -> "Conversation":
        conversation = Conversation(await Tab.open(connection, site))
        try:
            await conversation.chat.tab.visit(site.url)
            view = await conversation.chat.wait_for_composer(listener)
            conversation.chat.mark_lingers = view.generating
            if view.has_messages:
                raise SeatError(
                    Code.BAD_REQUEST,
                    f"{site.title}'s address opens an old conversation. Set it to the page for a new chat.",
                )
        except BaseException:
            await conversation.aclose()
            raise
        return conversation

    async def reopen(self, connection: Connection) -> None:
        """In a new tab, after its own was closed. It needs a lasting address."""
        assert self.chat.url
        self.chat.tab = await Tab.open(connection, self.chat.site)
        await self.chat.reopen(self.chat.url)

    async def usable(self, listener: Listener) -> bool:
        """Whether the tab is open, idle, and still shows this conversation."""
        try:
            view = await self.chat.look(listener, self._tag)
            if not view.user_message:  # The latest message never arrived.
                view = await self.chat.look(listener, self._answered)
        except TabLost:
            return False
        here = view.user_message if self._answered else bool(self._sent) or not view.has_messages
        busy = view.generating and not (self.chat.mark_lingers or self._answered == self._tag)
        return here and not (self._blocked or busy or view.choice)

    async def ask(self, request: Request, listener: Listener) -> Completion:
        if request.system != self._system:
            self._known.discard(request.system)  # Rules that were replaced must be given again.
            self._system = request.system
        *parts, last = compose(request, self._known, self.chat.site)
        if parts[: len(self._delivered)] != self._delivered:
            self._delivered = []
        emitter = DeltaEmitter(listener.text)
        try:
            for part in parts[len(self._delivered) :]:
                await self._exchange(part, listener, None)
                self._delivered.append(part)
                listener.started()  # A turn's time is for one answer, however long the prompt.
            text = await self._exchange(last, listener, emitter)
        except ConversationBlocked:
            self._blocked = True
            raise
        except asyncio.CancelledError:
            await self._stop()
            raise
        finally:
            emitter.flush()
        if not self._known and not request.fresh:
            await self._wait_for_address(listener)
        self._known.update(blocks_of(request))
        warnings, self._warnings, self._delivered = self._warnings, [], []
        return Completion(text=text, warnings=list(dict.fromkeys(warnings)), cut_by_server=self._may_be_cut)

    async def aclose(self) -> None:
        await self.chat.tab.aclose()

    @property
    def _tag(self) -> str:
        """Opens the latest message. The sites' own keys are positional, and old turns can leave the page."""
        return f"{self._tag_start}{self._sent})"

    async def _exchange(self, text: str, listener: Listener, emitter: DeltaEmitter | None) -> str:
        chat = self.chat
        if self._sent:
            await chat.get_rid_of_stop_button()
        self._sent += 1
        await chat.send(f"{self._tag}\n{text}", listener, after=self._answered and self._tag_start)
        watch = AnswerWatcher(chat, self._tag, listener, emitter)
        try:
            answer = await watch.answer()
        except SeatError as error:
            error.billed = True
            raise
        self._answered = self._tag
        self._warnings += watch.warnings
        shown = await chat.tab.run("sent", self._tag)  # None if a bot check has since replaced the page.
        # No error: the site may have folded a long message away rather than cut it.
        if shown is not None and _letters(text)[-40:] not in _letters(shown):
            self._may_be_cut = True
            self._warnings.append(
                f"{chat.site.title} does not show the end of a message, and may have cut it. "
                f"Lower max_chars under [browser.sites.{chat.site.name}]."
            )
        return answer

    async def _wait_for_address(self, listener: Listener) -> None:
        """A quick first answer can finish before the temporary address is replaced."""
        deadline = self.chat.clock() + ADDRESS_TIMEOUT
        with suppress(SeatError):
            while not self.chat.url and self.chat.clock() < deadline:
                await asyncio.sleep(POLL)
                await self.chat.look(listener, self._tag)

    async def _stop(self) -> None:
        tab = self.chat.tab
        with suppress(SeatError, TimeoutError):
            async with asyncio.timeout(STOP_TIMEOUT):
                view = await tab.look(self._tag)
                # With text in the composer, the same button would send it.
                if self._tag in view.draft:
                    await tab.run("clear")
                elif view.generating and not view.draft.strip():
                    await tab.click("stop")


def _letters(text: str) -> str:
    return re.sub(r"[\W\d_]+", "", text)

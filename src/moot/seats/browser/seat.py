"""A chat site as a seat."""

import asyncio
from collections import defaultdict

from moot.engine.ports import Completion, Listener, Request, Seat, Traits
from moot.seats.browser.conversation import Conversation
from moot.seats.browser.messages import HEADROOM, capacity, compose
from moot.seats.browser.routes import given_address
from moot.seats.browser.shared import SharedBrowser, browser_of_run
from moot.seats.browser.sites import Site, load_site
from moot.settings import SeatConfig, Settings
from moot.support.tokens import BYTES_PER_TOKEN

FRESH_AT_ONCE = 2
"""Enough for a referee's two orders; more would only meet the site's rate limit sooner."""
MOST_TABS_KEPT = 8
"""Of fresh conversations that may go on. A subject in parts has one for each part."""


def describe(config: SeatConfig, settings: Settings) -> Traits:
    return _traits(_checked_site(config, settings), config)


def make_seat(config: SeatConfig, settings: Settings) -> Seat:
    return WebSeat(_checked_site(config, settings), config, browser_of_run(settings))


def _checked_site(config: SeatConfig, settings: Settings) -> Site:
    site = load_site(config.model.removeprefix("web:"), settings)
    given_address(settings)  # A malformed one is bad usage, to be found before any call.
    return site


def _traits(site: Site, config: SeatConfig) -> Traits:
    sendable = capacity(site) // BYTES_PER_TOKEN
    # The engine sets part of a context aside for the reply, which takes no room in the composer.
    context = sendable + min(sendable, Traits.output_tokens)
    return Traits(
        name=site.name,
        provider=f"web:{site.name}",
        model=site.name,
        family=site.family,
        metered=False,
        chats=True,
        message_chars=site.max_chars - HEADROOM,
        counts_characters=(config.context_tokens or context) >= context,
        context_tokens=min(config.context_tokens or context, context),
    )


class WebSeat(Seat):
    def __init__(self, site: Site, config: SeatConfig, browser: SharedBrowser) -> None:
        self.traits = _traits(site, config)
        self._site = site
        self._browser = browser
        self._main: Conversation | None = None
        self._asides: dict[str, Conversation] = {}
        """By thread, the fresh conversations that may yet go on."""
        self._closed: dict[str, Conversation] = {}
        """The same, for those whose tabs were closed to make room."""
        self._main_turn = asyncio.Lock()
        self._aside_turns: defaultdict[str | None, asyncio.Lock] = defaultdict(asyncio.Lock)
        self._fresh_turns = asyncio.Semaphore(FRESH_AT_ONCE)

    async def complete(self, request: Request, listener: Listener) -> Completion:
        # The turn's clock starts when the page is ready: until then the wait is for other runs or the user.
        listener.queued()
        if request.fresh:
            async with self._aside_turns[request.thread], self._fresh_turns:
                return await self._ask_aside(request, listener)
        async with self._main_turn:
            if self._main and not await self._main.usable(listener):
                listener.notice(f"Starting a new {self._site.title} conversation: the last one cannot go on.")
                await self._main.aclose()
                self._main = None
            main = self._main = self._main or await self._start(request, listener)
            try:
                listener.started()
                return await main.ask(request, listener)
            finally:
                self.conversation_url = main.chat.url or self.conversation_url

    async def _ask_aside(self, request: Request, listener: Listener) -> Completion:
        thread = request.thread or ""
        if closed := self._closed.pop(thread, None):
            await self._free_a_tab()
            self._asides[thread] = closed
            await closed.reopen(await self._browser.join(self, listener.notice))
        conversation = self._asides.get(thread)
        if conversation and not await conversation.usable(listener):
            await self._asides.pop(thread).aclose()
            conversation = None
        if not conversation:
            await self._free_a_tab()
            conversation = await self._start(request, listener)
        if request.thread:
            self._asides[request.thread] = conversation
        try:
            listener.started()
            return await conversation.ask(request, listener)
        finally:
            if not request.thread:
                await conversation.aclose()

    async def _free_a_tab(self) -> None:
        """The newest idle one goes, since the next step comes back to them in the order that they began."""
        idle = [thread for thread in self._asides if not self._aside_turns[thread].locked()]
        if idle and len(self._asides) >= MOST_TABS_KEPT:
            conversation = self._asides.pop(idle[-1])
            if conversation.chat.url:
                self._closed[idle[-1]] = conversation
            await conversation.aclose()

    async def aclose(self) -> None:
        try:
            for conversation in filter(None, [self._main, *self._asides.values()]):
                await conversation.aclose()
        finally:
            self._main, self._asides, self._closed = None, {}, {}
            await self._browser.leave(self)

    async def _start(self, request: Request, listener: Listener) -> Conversation:
        compose(request, (), self._site)  # A prompt that cannot fit is refused before any waiting.
        connection = await self._browser.join(self, listener.notice)
        return await Conversation.start(connection, self._site, listener)

"""A chat page: waiting until it is usable, and putting a message into it."""

import asyncio
import re
from time import monotonic
from urllib.parse import urlsplit

from moot.engine.ports import Listener
from moot.records.errors import Code, SeatError
from moot.seats.browser.tab import Tab, View

POLL = 0.1
LOAD_TIMEOUT = 45
ENTRY_ATTEMPTS = 3


class Chat:
    def __init__(self, tab: Tab) -> None:
        self.tab = tab
        self.site = tab.site
        self.url: str | None = None
        """The conversation's lasting address, once the site has given it one."""
        self.handed_over = 0.0
        """Seconds spent waiting for the user, which no other wait counts."""

    def clock(self) -> float:
        return monotonic() - self.handed_over

    async def look(self, listener: Listener, tag: str | None = None) -> View:
        """The page, once the user has dealt with any bot check. Raises if they are signed out."""
        view = await self.tab.look(tag)
        if view.bot_check:
            view = await self._hand_over(listener, tag)
        if view.signed_out:
            raise SeatError(
                Code.AUTH_REQUIRED,
                f"You are not signed in to {self.site.title}. Sign in in the Chrome that moot uses; for its "
                "dedicated profile, run `moot login`.",
            )
        if view.user_message and re.search(self.site.conversation_path, urlsplit(view.url).path):
            self.url = view.url
        return view

    async def wait_for_composer(self, listener: Listener) -> View:
        began = loading = self.clock()
        while not (view := await self.look(listener)).composer:
            if view.rate_limit:
                raise self.rate_limited(view.rate_limit)
            if not view.loaded and self.clock() - began < LOAD_TIMEOUT:
                loading = self.clock()
            if self.clock() - loading > self.site.patience:
                raise self.site.changed("composer", f"was not found at {urlsplit(view.url).hostname}")
            await asyncio.sleep(POLL)
        return view

    async def enter(self, text: str, listener: Listener) -> None:
        """Replace whatever is in the composer, and make sure that all of the text, and no more, is there."""
        wanted = "".join(text.split())
        # More than once, because a site can restore an old draft a moment after it loads.
        # Nothing has been sent yet, so this is part of one attempt and no retry.
        for _ in range(ENTRY_ATTEMPTS):
            view = await self.wait_for_composer(listener)
            if view.rate_limit:
                raise self.rate_limited(view.rate_limit)
            if await self.tab.run("clear"):
                await self.tab.insert(text)
            await asyncio.sleep(POLL)
            held = "".join((await self.look(listener)).draft.split())
            if held == wanted:
                return
        await self.tab.run("clear")
        if wanted.startswith(held) and (held or len(text) > 2000):
            raise SeatError(
                Code.PROMPT_TOO_LARGE,
                f"{self.site.title}'s composer did not keep all of a message of {len(text):,} characters, so "
                f"it was not sent. Lower max_chars under [browser.sites.{self.site.name}].",
            )
        raise self.site.changed("composer", "did not take the text as it was entered")

    async def press_send(self, listener: Listener) -> None:
        deadline = self.clock() + self.site.patience
        # While the site is writing, the send button is a stop button.
        while (view := await self.look(listener)).generating or not await self.tab.click("send"):
            if self.clock() > deadline:
                raise await self._cannot_send(view)
            await asyncio.sleep(POLL)

    def rate_limited(self, notice: str) -> SeatError:
        return SeatError(
            Code.RATE_LIMITED,
            f"{self.site.title} shows a limit: “{' '.join(notice.split())}”. Wait until it lifts, then "
            "`moot resume`, or use another seat.",
        )

    async def _cannot_send(self, view: View) -> SeatError:
        if notice := view.rate_limit or view.quota:
            return self.rate_limited(notice)
        if view.generating:
            return self.site.changed("generating", "is there although nothing has been asked")
        if await self.tab.run("has", "send"):
            return self.site.changed("send", "is disabled or covered, perhaps by a dialog to dismiss")
        return self.site.changed("send")

    async def _hand_over(self, listener: Listener, tag: str | None) -> View:
        title, wait = self.site.title, self.site.check_wait
        listener.notice(f"{title} shows a bot check. Complete it in Chrome; moot waits {wait:g} s for you.")
        await self.tab.show()
        began = monotonic()
        while (view := await self.tab.look(tag)).bot_check or not view.url:
            if monotonic() - began > wait:
                raise SeatError(
                    Code.BOT_CHECK,
                    f"{title} shows a bot check, which moot leaves to you. Open the site in the Chrome that "
                    "moot uses (`moot login` for the dedicated one), complete the check, then `moot resume`.",
                )
            listener.alive()
            await asyncio.sleep(POLL)
        self.handed_over += monotonic() - began
        return view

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
STOP_BUTTON_WAIT = 1


class ConversationBlocked(SeatError):
    """The conversation can go no further, though a new one can."""


class Chat:
    def __init__(self, tab: Tab) -> None:
        self.tab = tab
        self.site = tab.site
        self.url: str | None = None
        """The conversation's lasting address, once the site has given it one."""
        self.handed_over = 0.0
        """Seconds spent waiting for the user, which no other wait counts."""
        self.checks = 0
        """Bot checks so far. Each replaces the page."""
        self.mark_lingers = False
        """The site has shown a sign of work when it was not writing."""
        self.finishes_early = False
        """The site has gone on writing after it marked an answer finished."""
        self.writes_unmarked = False
        """It has done so with no sign of work either."""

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

    async def send(self, text: str, listener: Listener, *, after: str | None = None) -> None:
        """`after` is in the opening of an earlier message, without which this one would make no sense."""
        while True:
            await self.enter(text, listener)
            if after and (view := await self.tab.look(after)).composer and not view.user_message:
                await self.tab.run("clear")
                raise ConversationBlocked(
                    Code.UNAVAILABLE,
                    f"moot's {self.site.title} tab no longer shows the conversation, as can happen after a "
                    "bot check, so the message was not sent. `moot resume` starts a new one.",
                    retryable=True,
                )
            if await self.press_send(listener):
                return

    async def get_rid_of_stop_button(self) -> None:
        """Call it only after a turn has ended. A stop button that stays is in the send button's place."""
        deadline = self.clock() + STOP_BUTTON_WAIT * (not self.mark_lingers)
        await self.tab.run("clear")
        while await self._has_stop_button():
            if self.clock() >= deadline:
                await (self.reopen(self.url) if self.url else self.tab.click("stop"))
                return
            await asyncio.sleep(POLL)

    async def enter(self, text: str, listener: Listener) -> None:
        """Replace whatever is in the composer, and make sure that all of the text, and no more, is there."""
        wanted = "".join(text.split())
        # More than once, because a site can restore an old draft a moment after it loads.
        # Nothing has been sent yet, so this is part of one attempt and no retry.
        for _ in range(ENTRY_ATTEMPTS):
            view = await self.wait_for_composer(listener)
            if view.rate_limit:
                raise self.rate_limited(view.rate_limit)
            if view.work_mode:
                await self._leave_work_mode(listener)
            if await self.tab.run("clear"):
                await self.tab.insert(text)
            await asyncio.sleep(POLL)
            view = await self.look(listener)
            held = "".join(view.draft.split())
            if held == wanted and not view.work_mode:
                return
        await self.tab.run("clear")
        if wanted.startswith(held) and (held or len(text) > 2000):
            raise SeatError(
                Code.PROMPT_TOO_LARGE,
                f"{self.site.title}'s composer did not keep all of a message of {len(text):,} characters, so "
                f"it was not sent. Lower max_chars under [browser.sites.{self.site.name}].",
            )
        raise self.site.changed("composer", "did not take the text as it was entered")

    async def press_send(self, listener: Listener) -> bool:
        """False, with nothing pressed, if a bot check took the page and the text with it."""
        deadline, checks = self.clock() + self.site.patience, self.checks
        while True:
            view = await self.look(listener)
            if self.checks > checks:
                return False
            # While the site is writing, the send button is a stop button.
            if (self.mark_lingers or not view.generating) and await self.tab.click("send"):
                return True
            if self.clock() > deadline:
                raise await self._cannot_send(view)
            await asyncio.sleep(POLL)

    async def reopen(self, url: str, tag: str | None = None) -> View:
        await self.tab.visit(url)
        return await self._loaded(tag, with_messages=True)

    def rate_limited(self, notice: str) -> SeatError:
        return SeatError(
            Code.RATE_LIMITED,
            f"{self.site.title} shows a limit: “{' '.join(notice.split())}”. Wait until it lifts, then "
            "`moot resume`, or use another seat.",
        )

    async def _has_stop_button(self) -> bool:
        # The same selector may match the send button: a working one beside text, a disabled one otherwise.
        if (await self.tab.look()).draft.strip():
            return False
        working = await self.tab.run("locate", "stop")
        return bool(working or (self.mark_lingers and await self.tab.run("hasDisabled", "stop")))

    async def _cannot_send(self, view: View) -> SeatError:
        if notice := view.rate_limit or view.quota:
            return self.rate_limited(notice)
        if view.generating:
            return self.site.changed("generating", "is there although nothing has been asked")
        if await self.tab.run("has", "send"):
            return self.site.changed("send", "is disabled or covered, perhaps by a dialog to dismiss")
        return self.site.changed("send")

    async def _leave_work_mode(self, listener: Listener) -> None:
        """There the site acts as an agent, on another allowance."""
        deadline, pressed = self.clock() + self.site.patience, False
        while (await self.look(listener)).work_mode:
            if self.clock() > deadline:
                raise self.site.changed("chat_mode", "did not leave Work mode, so nothing was sent")
            pressed = pressed or await self.tab.click("chat_mode")
            await asyncio.sleep(POLL)
        listener.notice(f"{self.site.title} opened in Work mode; moot switched it to Chat.")

    async def _loaded(self, tag: str | None, *, with_messages: bool = False) -> View:
        """The page once it is drawn, or as it is when patience ends."""
        deadline = self.clock() + self.site.patience
        while True:
            view = await self.tab.look(tag)
            drawn = view.composer and (view.has_messages or not (with_messages or view.url == self.url))
            if drawn or view.bot_check or view.signed_out or self.clock() > deadline:
                return view
            await asyncio.sleep(POLL)

    async def _back_in_conversation(self, tag: str | None) -> View:
        """A check may end on the site's front page."""
        view = await self._loaded(tag)
        if view.composer and not view.bot_check and self.url and view.url != self.url:
            return await self.reopen(self.url, tag)
        return view

    async def _hand_over(self, listener: Listener, tag: str | None) -> View:
        """One wait covers a check that reloads itself, or that comes back with the conversation."""
        title, wait = self.site.title, self.site.check_wait
        headless = await self.tab.is_headless()
        if unattended := headless and self.site.headless_wait < wait:
            wait = self.site.headless_wait
            listener.notice(f"{title} shows a bot check, and this Chrome has no window to complete it in.")
        else:
            listener.notice(
                f"{title} shows a bot check. Complete it in Chrome; moot waits {wait:g} s for you, unless "
                "the run's time ends first."
            )
            await self.tab.show()
        listener.queued()  # The wait is the user's, and not the turn's.
        began = monotonic()
        while (view := await self._back_in_conversation(tag)).bot_check or not view.url:
            if monotonic() - began > wait:
                why = "nobody can complete in a headless Chrome" if unattended else "moot leaves to you"
                raise SeatError(
                    Code.BOT_CHECK,
                    f"{title} shows a bot check, which {why}. Open the site in a Chrome with a window "
                    "(`moot login` for the dedicated one), complete the check, then `moot resume`.",
                )
            listener.alive()
            await asyncio.sleep(POLL)
        self.handed_over += monotonic() - began
        self.checks += 1
        listener.started()
        return view

"""The browser's part of `moot doctor`."""

import asyncio
from collections.abc import AsyncGenerator
from contextlib import aclosing
from pathlib import Path

from moot.records.check import Check
from moot.records.errors import SeatError, UsageError
from moot.seats.browser.answer import AnswerWatcher
from moot.seats.browser.chat import Chat
from moot.seats.browser.chrome import find_chrome
from moot.seats.browser.profile import chosen_profile, dedicated_profile
from moot.seats.browser.routes import everyday_sockets, given_address, host_and_port
from moot.seats.browser.shared import browser_of_run
from moot.seats.browser.sites import NAMES, Site, load_site
from moot.seats.browser.tab import Tab
from moot.seats.streaming import NoticesOnly
from moot.settings import Settings

STEP_TIMEOUT = 150
TAG = "(moot doctor)"
MESSAGE = f"{TAG}\nReply with the one word OK."
STEPS = ("browser", "page", "sign-in and composer", "typing", "send", "answer")


def checks(settings: Settings) -> list[Check]:
    """Which browser the web seats would use. Nothing is opened or connected to."""
    try:
        for name in NAMES:
            load_site(name, settings)
        return [Check(name="browser", ok=True, detail=_route(settings))]
    except (SeatError, UsageError) as error:
        return [Check(name="browser", ok=False, detail=str(error))]


def _route(settings: Settings) -> str:
    if url := given_address(settings):
        return f"web seats attach to Chrome at {host_and_port(url)} (try it with --probe -m web:SITE)"
    if not chosen_profile(settings) and everyday_sockets(settings):
        return "web seats try your everyday Chrome first, where debugging has been allowed"
    profile = dedicated_profile(settings)
    hint = "" if profile.is_dir() else "; run `moot login` to sign in"
    return f"web seats start {find_chrome(settings)} with the profile {profile}{hint}"


async def probe(site: str, settings: Settings, outline_dir: Path | None) -> list[Check]:
    """Take one short message through the site, stopping at the first step that fails."""
    trial = _Probe(load_site(site, settings), settings)
    found: list[Check] = []

    def note(ok: bool, detail: str) -> None:
        found.append(Check(name=f"web:{site} {STEPS[len(found)]}", ok=ok, detail=detail))

    try:
        try:
            async with aclosing(trial.steps()) as steps:
                for _ in STEPS:
                    async with asyncio.timeout(STEP_TIMEOUT):
                        note(True, await anext(steps))
        except SeatError as error:
            note(False, f"{error.code}: {error}")
        except TimeoutError:
            note(False, f"TIMEOUT: not done in {STEP_TIMEOUT} s. {''.join(trial.notices[-1:])}".strip())
        if outline_dir and trial.tab:
            found.append(await _save_outline(trial.tab, outline_dir))
    finally:
        await trial.aclose()
    return found


class _Probe:
    """The steps of a turn, one at a time."""

    def __init__(self, site: Site, settings: Settings) -> None:
        self.tab: Tab | None = None
        self.notices: list[str] = []
        self._site = site
        self._browser = browser_of_run(settings)

    async def steps(self) -> AsyncGenerator[str, None]:
        listener = NoticesOnly(self.notices.append)
        connection = await self._browser.join(self, listener.notice)
        yield f"connected to {self._browser.description}"
        self.tab = await Tab.open(connection, self._site)
        await self.tab.visit(self._site.url)
        yield "loaded"
        chat = Chat(self.tab)
        await chat.wait_for_composer(listener)
        yield "composer found; no sign-in prompt or bot check"
        await chat.enter(MESSAGE, listener)
        yield "the composer keeps what is entered"
        if not await chat.press_send(listener):
            await chat.send(MESSAGE, listener)
        yield "pressed"
        answer = await AnswerWatcher(chat, TAG, listener, None).answer()
        yield f"a finished answer of {len(answer):,} characters was read"

    async def aclose(self) -> None:
        try:
            if self.tab:
                await self.tab.aclose()
        finally:
            await self._browser.leave(self)


async def _save_outline(tab: Tab, folder: Path) -> Check:
    name = f"web:{tab.site.name} outline"
    path = folder / f"{tab.site.name}-outline.txt"
    try:
        outline = await tab.run("outline")
        if outline is None:
            return Check(name=name, ok=False, detail="The page was still loading. Try again.")
        folder.mkdir(parents=True, exist_ok=True)
        path.write_text(outline, encoding="utf-8")
    except SeatError as error:
        return Check(name=name, ok=False, detail=str(error))
    except OSError as error:
        return Check(
            name=name, ok=False, detail=f"Cannot write {path}: {error.strerror}. Name another folder."
        )
    return Check(name=name, ok=True, detail=f"saved in {path}")

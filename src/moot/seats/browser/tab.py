"""One of moot's own tabs, and what `page.js` can see and do in it."""

import json
import re
from contextlib import suppress
from dataclasses import dataclass
from functools import cache
from typing import Any
from urllib.parse import urlsplit

from moot.records.errors import Code, SeatError
from moot.seats.browser.cdp import CommandError, Connection, TabLost
from moot.seats.browser.sites import Site, read_data


@dataclass(frozen=True, kw_only=True)
class View:
    """The page at one moment, as it bears on one message. The default is a page in mid-load.

    A field named after a selector says whether that element is there. For notices it is their text.
    """

    url: str = ""
    title: str = ""
    loaded: bool = False
    composer: bool = False
    draft: str = ""
    has_messages: bool = False
    user_message: bool = False
    reply: bool = False
    answer: str | None = None
    generating: bool = False
    finished: bool = False
    finished_hidden: bool = False
    stopped: bool = False
    signed_out: bool = False
    bot_check: bool = False
    choice: bool = False
    side_panel: bool = False
    work_mode: bool = False
    rate_limit: str | None = None
    quota: str | None = None
    failed: str | None = None
    failed_in_turn: bool = False
    interrupted: str | None = None


@cache
def _scripts() -> str:
    return "\n".join(read_data(name) for name in ("markdown.js", "outline.js", "page.js"))


class Tab:
    def __init__(self, connection: Connection, site: Site, target: str, session: str) -> None:
        self.site = site
        self._connection = connection
        self._target = target
        self._session = session

    @staticmethod
    async def open(connection: Connection, site: Site) -> "Tab":
        try:
            target = await connection.new_target()
            attached = await connection.call("Target.attachToTarget", targetId=target, flatten=True)
        except CommandError as error:
            raise SeatError(
                Code.UNAVAILABLE,
                f"Chrome would not open a tab ({error}). Open a Chrome window and try again.",
            ) from None
        tab = Tab(connection, site, target, attached["sessionId"])
        # Without this a background tab gets no animation frames, and the site stops drawing its answer.
        await tab._call("Emulation.setFocusEmulationEnabled", enabled=True)
        # Even then, frames that nobody sees are slowed to one a second. A thumbnail capture counts as
        # being seen; its images are never read.
        await tab._call("Page.startScreencast", maxWidth=16, maxHeight=16, everyNthFrame=1000)
        return tab

    async def visit(self, url: str) -> None:
        if problem := (await self._call("Page.navigate", url=url)).get("errorText"):
            raise SeatError(
                Code.UNREACHABLE,
                f"Chrome could not load {urlsplit(url).hostname} ({problem}). Check the network and the "
                "site's address.",
                retryable=True,
            )

    async def reload(self) -> None:
        await self._call("Page.reload")

    async def look(self, tag: str | None = None) -> View:
        """`tag` is the opening of the message whose answer is wanted."""
        seen = await self.run("look", tag)
        if seen is None:
            return View()
        site = self.site
        address = seen["url"].partition("?")[0]
        seen["signed_out"] |= _matches(site.signed_out_url, address)
        seen["bot_check"] |= _matches(site.bot_check_url, address)
        # The title of a healthy page is the conversation's, and could be anything.
        seen["bot_check"] |= _matches(site.bot_check_title, seen["title"]) and not seen["composer"]
        return View(**seen)

    async def run(self, action: str, *arguments: Any) -> Any:
        """Call a function of `page.js`. None when the page was replaced under the call."""
        call = f"page({json.dumps(self.site.selectors)}).{action}(...{json.dumps(arguments)})"
        expression = f"(() => {{{_scripts()}\nreturn {call};}})()"
        try:
            answer = await self._connection.call(
                "Runtime.evaluate", self._session, expression=expression, returnByValue=True
            )
        except CommandError:
            return None
        if details := answer.get("exceptionDetails"):
            thrown = details.get("exception", {})
            if (name := thrown.get("value")) in self.site.selectors:
                raise self.site.changed(name, "is not valid CSS")
            reason = thrown.get("description", details["text"]).splitlines()[0]
            raise SeatError(
                Code.PAGE_CHANGED,
                f"moot could not read {self.site.title}'s page ({reason}). Please report it, with the "
                f"outline from `moot doctor --probe -m web:{self.site.name} --outline DIR`.",
            )
        return answer["result"].get("value")

    async def insert(self, text: str) -> None:
        """As one edit: typed key by key, every newline would send the message."""
        await self._call("Input.insertText", text=text)

    async def click(self, element: str) -> bool:
        """False, with nothing clicked, if the element is missing, disabled or covered."""
        point = await self.run("locate", element)
        if point:
            for kind in ("mousePressed", "mouseReleased"):
                await self._call("Input.dispatchMouseEvent", type=kind, button="left", clickCount=1, **point)
        return bool(point)

    async def is_headless(self) -> bool:
        return "Headless" in (await self._connection.call("Browser.getVersion"))["userAgent"]

    async def show(self) -> None:
        with suppress(CommandError):
            await self._connection.call("Target.activateTarget", targetId=self._target)

    async def aclose(self) -> None:
        await self._connection.quietly("Target.closeTarget", targetId=self._target)

    async def _call(self, method: str, **params: Any) -> Any:
        try:
            return await self._connection.call(method, self._session, **params)
        except CommandError as error:
            raise TabLost(f"moot's tab refused {method} ({error})") from None


def _matches(pattern: str, text: str) -> bool:
    return bool(pattern and re.search(pattern, text))

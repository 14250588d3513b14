"""One real call to a seat, to see whether it answers."""

import asyncio
import time
from collections.abc import Sequence
from pathlib import Path

from moot.api.panel import panel_specs
from moot.doctor.survey import check_spec
from moot.engine.ports import Request, Seat
from moot.engine.retry import call_seat
from moot.engine.thinking import with_room_to_think
from moot.judging.reading import without_thinking
from moot.records.check import Check
from moot.records.errors import Code, SeatError
from moot.records.events import Notice, Notify
from moot.seats import catalog
from moot.seats.streaming import NoticesOnly
from moot.seats.vendors import keyed_vendors
from moot.settings import Settings

PROBE_PROMPT = "Reply with the one word: ready"
PROBE_SECONDS = 60
PROMPT_SECONDS = 225
PROBE_TOKENS = 1024  # A reasoning model thinks before its one word.


def probed_by_default(settings: Settings) -> list[str]:
    """Agent CLIs and chat sites are used only where the user has named them."""
    panel = panel_specs(None, settings)
    in_panel = {spec.partition(":")[0] for spec in panel}
    vendors = [vendor for vendor in keyed_vendors(settings.env) if vendor not in in_panel]
    return list(dict.fromkeys([*panel, *vendors, *settings.config.seats]))


async def probe(spec: str, settings: Settings, notify: Notify, outline_dir: Path | None) -> list[Check]:
    """One tiny call; a chat site is first checked step by step."""
    if not (setup := check_spec(spec, settings)).ok:
        return [setup]
    checks = []
    model = settings.config.seats[spec].model if spec in settings.config.seats else spec
    if model.startswith("web:"):
        from moot.seats import browser

        checks = await browser.probe(model.removeprefix("web:"), settings, outline_dir)
        if not all(check.ok for check in checks):
            return checks
    began = time.monotonic()
    try:
        await ask_once(catalog.open_seat(spec, settings), PROBE_PROMPT, notify, tiny=True)
    except SeatError as error:
        return [*checks, Check(name=spec, ok=False, detail=f"{error.code}: {error}")]
    return [*checks, Check(name=spec, ok=True, detail=f"Answered in {time.monotonic() - began:.1f} s.")]


async def probe_all(
    specs: Sequence[str], settings: Settings, notify: Notify, outline_dir: Path | None
) -> list[Check]:
    groups = await asyncio.gather(*(probe(spec, settings, notify, outline_dir) for spec in specs))
    return [check for group in groups for check in group]


async def ask_once(seat: Seat, prompt: str, notify: Notify, *, tiny: bool = False) -> str:
    """A failure is not retried: a diagnosis should show the first thing that went wrong."""
    seconds = PROBE_SECONDS if tiny else PROMPT_SECONDS
    max_tokens = min(seat.traits.output_tokens, PROBE_TOKENS) if tiny else seat.traits.output_tokens
    request = Request(
        system="You are a helpful assistant.",
        rest=(prompt,),
        max_tokens=max_tokens,
        effort=seat.traits.effort,
    )
    request = request if tiny else with_room_to_think(request, seat.traits, seat.traits.context_tokens)
    listener = NoticesOnly(lambda text: notify(Notice(text=text)))
    try:
        await seat.prepare(notify)
        async with asyncio.timeout(seconds):
            completion = await call_seat(seat, request, listener, even_if_billed=True)
    except TimeoutError:
        raise SeatError(Code.TIMEOUT, f"No reply within {seconds} s. Check that the seat is up.") from None
    finally:
        await seat.aclose()
    text = without_thinking(completion.text).strip()
    if tiny and completion.finish == "length" and max_tokens == PROBE_TOKENS:
        return text  # It may only have thought so far, but the limit is the check's own, and a run has more.
    has_answered = tiny and text and (completion.finish == "length" or completion.closed_cleanly)
    if completion.finish != "stop" and not has_answered:
        raise SeatError(Code.TRUNCATED, "The reply was cut off. Ask for less, or raise `output_tokens`.")
    if not text:
        raise SeatError(Code.EMPTY_REPLY, "The reply was empty. Try another model.")
    return text

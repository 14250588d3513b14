"""How soon a web seat returns once the page shows its answer as finished, on the replica sites."""

import asyncio
import os
import shutil
import statistics
import tempfile
import time

from moot.seats.browser import make_seat
from moot.settings import SeatConfig, Settings
from tests.support.replicas import Replicas
from tests.support.replicas.calls import ask
from tests.support.replicas.chrome import CHROME_NAMES, running_chromium

TURNS = 10
TARGET_S = 1.0
ANSWER = (
    "## A heading\n\nSome **prose** to weigh.\n\n- a point\n  - another\n\n```python\nx = 1\n```\n\n" * 100
)


async def delays(site, settings):
    seat = make_seat(SeatConfig(model=f"web:{site.name}"), settings)
    found = []
    try:
        for _ in range(TURNS):
            reply = await ask(seat)
            returned = time.monotonic()
            assert reply.text == ANSWER.strip()
            found.append(returned - max(at for event, at in site.events if event == "finished"))
    finally:
        await seat.aclose()
    return found


async def measure(replicas):
    for layout in ("chatgpt", "classic"):
        replicas.chatgpt.page["layout"] = layout
        settings = Settings.load()
        both = await asyncio.gather(delays(replicas.chatgpt, settings), delays(replicas.gemini, settings))
        for name, found in zip((layout, f"gemini beside {layout}"), both, strict=True):
            verdict = "met" if max(found) <= TARGET_S else "MISSED"
            print(
                f"{name}: median {statistics.median(found):.2f} s, worst {max(found):.2f} s of {TURNS} "
                f"answers of {len(ANSWER):,} characters (target {TARGET_S:g} s): {verdict}"
            )


def main():
    program = next(filter(None, map(shutil.which, CHROME_NAMES)), None)
    if not program:
        print("Skipped: Chromium is not installed.")
        return
    with (
        tempfile.TemporaryDirectory() as home,
        running_chromium(program) as browser,
        Replicas(browser, lambda site, conversation: ANSWER) as replicas,
    ):
        os.environ.update(replicas.env, MOOT_HOME=home)
        asyncio.run(measure(replicas))


if __name__ == "__main__":
    main()

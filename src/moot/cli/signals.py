"""Runs a coroutine so that Ctrl-C and SIGTERM both cancel it and let it clean up."""

import asyncio
import os
import signal
import socket
from collections.abc import Callable, Coroutine, Iterator
from contextlib import contextmanager
from typing import Any, TypeVar

T = TypeVar("T")

INTERRUPTED = 130
_STOPS = [
    getattr(signal, name) for name in ("SIGINT", "SIGTERM", "SIGHUP", "SIGBREAK") if hasattr(signal, name)
]


def run_until_stopped(work: Coroutine[Any, Any, T], *, more_to_do: Callable[[], bool] = lambda: True) -> T:
    """Raises KeyboardInterrupt once the work has cleaned up. A third signal exits at once.

    So does the first, after the clean-up, unless there is `more_to_do`: Python would wait for any
    thread that the work left behind, and one that reads a pipe may never end.
    """
    signals = 0
    previous = {}

    async def main() -> T:
        task, loop = asyncio.ensure_future(work), asyncio.get_running_loop()

        def stop(*_: object) -> None:
            nonlocal signals
            signals += 1
            if signals > 2:
                os._exit(INTERRUPTED)
            if signals == 1 and not task.done():
                loop.call_soon_threadsafe(task.cancel)

        # `nohup` asks for SIGHUP to be ignored.
        wanted = [
            each for each in _STOPS if each.name != "SIGHUP" or signal.getsignal(each) != signal.SIG_IGN
        ]
        try:
            with _woken_by_signals(loop):
                previous.update({each: signal.signal(each, stop) for each in wanted})
                return await task
        except asyncio.CancelledError:
            if not more_to_do():
                os._exit(INTERRUPTED)
            raise

    try:
        return asyncio.run(main())
    except asyncio.CancelledError:
        raise KeyboardInterrupt from None
    finally:
        for each, handler in previous.items():
            signal.signal(each, handler)


@contextmanager
def _woken_by_signals(loop: asyncio.AbstractEventLoop) -> Iterator[None]:
    """A handler runs only when the main thread does, and an idle loop sleeps through a signal that
    reaches another thread, or comes just before the sleep. On Windows, asyncio sees to this itself.
    """
    if os.name == "nt":
        yield
        return
    bell, ringer = socket.socketpair()
    with bell, ringer:
        ringer.setblocking(False)
        loop.add_reader(bell, bell.recv, 64)
        before = signal.set_wakeup_fd(ringer.fileno())
        try:
            yield
        finally:
            signal.set_wakeup_fd(before)
            loop.remove_reader(bell)

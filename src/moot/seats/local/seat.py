"""A model on this machine, as a seat."""

from moot.engine.ports import FREE, Completion, Listener, Request, Seat, Traits
from moot.records.errors import UsageError
from moot.records.events import Notify
from moot.seats.local import chat, server, weights
from moot.seats.local.fifo_lock import FifoLock
from moot.settings import SeatConfig
from moot.support.background import in_background

CONTEXT_TOKENS = 4096
OUTPUT_TOKENS = 400
CONTEXT_RANGE = range(256, 2**20 + 1)

_cpu_lock = FifoLock()
"""One turn uses every core, so turns on different models queue too."""


def traits_of(source: weights.Source, config: SeatConfig) -> Traits:
    name = weights.short_name(source)
    return Traits(
        name=name,
        provider="local",
        model=source.repo if isinstance(source, weights.HubModel) else source.name,
        family=name,
        price=FREE,
        embedded=True,
        constrained=True,
        looks_up=False,
        context_tokens=_context_tokens(config),
        output_tokens=config.output_tokens or OUTPUT_TOKENS,
    )


def _context_tokens(config: SeatConfig) -> int:
    tokens = CONTEXT_TOKENS if config.context_tokens is None else config.context_tokens
    if tokens not in CONTEXT_RANGE:
        raise UsageError(
            f"context_tokens is {tokens} for {config.model}. "
            f"Give a number from {CONTEXT_RANGE[0]} to {CONTEXT_RANGE[-1]}."
        )
    return tokens


class LocalSeat(Seat):
    def __init__(self, source: weights.Source, config: SeatConfig) -> None:
        self.traits = traits_of(source, config)
        self._source = source
        self._context = _context_tokens(config)
        self._server: server.Server | None = None

    async def prepare(self, notify: Notify) -> None:
        await self._load(notify)

    async def complete(self, request: Request, listener: Listener) -> Completion:
        listener.queued()
        async with _cpu_lock.hold():
            base_url, key = await self._load(lambda notice: None)
            listener.started()
            return await chat.ask(base_url, key, request, listener)

    async def _load(self, notify: Notify) -> tuple[str, str | None]:
        if self._server is None:
            path = await in_background(lambda: weights.obtain(self._source, notify))
            self._server = server.shared(path, self._context)
        return await in_background(self._server.start), self._server.key

"""Procrastinate's connection. Its worker would stop at the first error, so this one waits out an outage."""

import asyncio
import threading
from collections.abc import Awaitable, Callable, Iterable
from contextlib import suppress
from functools import partial
from typing import Any, LiteralString, TypeVar

import psycopg
from procrastinate import PsycopgConnector
from procrastinate.connector import Notify
from procrastinate.exceptions import ConnectorException
from psycopg_pool import AsyncConnectionPool

from moot.records.errors import StoreError
from moot.store.address import Address
from moot.store.postgres import SESSION_SETTINGS
from moot.team.worker_lease import RETRY_SECONDS

T = TypeVar("T")


class PatientConnector(PsycopgConnector):
    def __init__(self, address: Address, stopping: threading.Event) -> None:
        # A short reconnect_timeout keeps the pool from backing off for minutes in a long outage.
        super().__init__(
            kwargs=address.parameters,
            configure=_configure,
            min_size=1,
            max_size=2,
            timeout=3,
            reconnect_timeout=2,
        )
        self._stopping = stopping
        self._location = address.shown

    async def open_async(self, pool: AsyncConnectionPool | None = None) -> None:
        try:
            await super().open_async(pool)
        except psycopg.OperationalError:
            raise StoreError(
                f"The queue cannot connect to {self._location}. Check the server and its max_connections."
            ) from None

    async def execute_query_async(self, query: LiteralString, **arguments: Any) -> None:
        try:
            await self._patiently(partial(super().execute_query_async, query, **arguments))
        except ConnectorException as error:
            # Ending a job that is gone already. One that cannot be ended now is cleared away later.
            if not isinstance(error.__cause__, psycopg.errors.RaiseException | psycopg.OperationalError):
                raise

    async def execute_query_one_async(self, query: LiteralString, **arguments: Any) -> dict[str, Any]:
        row: dict[str, Any] = await self._patiently(
            partial(super().execute_query_one_async, query, **arguments)
        )
        return row

    async def execute_query_all_async(self, query: LiteralString, **arguments: Any) -> list[dict[str, Any]]:
        rows: list[dict[str, Any]] = await self._patiently(
            partial(super().execute_query_all_async, query, **arguments)
        )
        return rows

    async def listen_notify(self, on_notification: Notify, channels: Iterable[str]) -> None:
        while True:
            with suppress(ConnectorException):  # Polling finds the jobs meanwhile.
                await super().listen_notify(on_notification, channels)
            await asyncio.sleep(RETRY_SECONDS)

    async def _patiently(self, query: Callable[[], Awaitable[T]]) -> T:
        while True:
            try:
                return await query()
            except ConnectorException as error:
                if self._stopping.is_set() or not isinstance(error.__cause__, psycopg.OperationalError):
                    raise
            await asyncio.sleep(RETRY_SECONDS)


async def _configure(connection: psycopg.AsyncConnection[Any]) -> None:
    await connection.set_autocommit(True)  # So that a frozen worker holds no job's row locked.
    await connection.execute(SESSION_SETTINGS)

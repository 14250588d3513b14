"""A PostgreSQL URL, read without ever showing its password."""

from dataclasses import dataclass, field
from typing import Any

import psycopg
from psycopg.conninfo import conninfo_to_dict

from moot.records.errors import UsageError

# A server that stops answering is given up on in about 20 seconds. The URL may set any of these itself.
_DEFAULTS = {
    "application_name": "moot",
    "connect_timeout": 5,
    "keepalives_idle": 10,
    "keepalives_interval": 3,
    "keepalives_count": 3,
    "tcp_user_timeout": 20_000,
}


@dataclass(frozen=True)
class Address:
    shown: str
    parameters: dict[str, Any] = field(repr=False)

    @staticmethod
    def of(url: str) -> "Address":
        try:
            given = conninfo_to_dict(url) if url.startswith(("postgresql://", "postgres://")) else None
        except (psycopg.Error, ValueError):
            given = None  # The parser's message quotes the URL.
        place = {name: str((given or {}).get(name, "")) for name in ("host", "port", "dbname")}
        # An @ or / in a password moves the rest of it into these.
        if given is None or "@" in "".join(place.values()) or place["port"].strip("0123456789,"):
            raise UsageError(
                "MOOT_DATABASE_URL (or database_url in the config) is not a PostgreSQL URL. Write it like "
                "postgresql://USER:PASSWORD@HOST:5432/DATABASE, with @ / % in the password as %40 %2F %25."
            )
        port = f":{place['port']}" if place["port"] else ""
        shown = f"postgresql://{place['host']}{port}/{place['dbname']}"
        return Address(shown, {**_DEFAULTS, **given, "client_encoding": "utf8"})

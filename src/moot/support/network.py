"""What every part that calls a server shares: which addresses are sound, proxies and certificates."""

import ipaddress
from collections.abc import Collection
from functools import cache
from typing import TYPE_CHECKING, Any
from urllib.parse import urlsplit

from moot.records.errors import Code, SeatError

if TYPE_CHECKING:
    import ssl

    import httpx2

PROXY_CURE = "Check HTTPS_PROXY, ALL_PROXY and SSL_CERT_FILE; a SOCKS proxy needs the socksio package."


def is_address(url: str, schemes: Collection[str] = ("http", "https")) -> bool:
    try:
        parts = urlsplit(url)
        sound = parts.scheme in schemes and bool(parts.hostname) and parts.port != 0
    except ValueError:
        return False
    return sound and url.isprintable() and " " not in url


def on_this_machine(url: str) -> bool:
    host = urlsplit(url).hostname or ""
    try:
        address = ipaddress.ip_address(host)
    except ValueError:
        return host == "localhost"
    return address.is_loopback or address.is_unspecified


@cache
def tls() -> "ssl.SSLContext":
    """Loading the certificates costs tens of milliseconds, so it is done once."""
    import httpx2

    return httpx2.create_ssl_context()


def client_for(url: str, **options: Any) -> "httpx2.AsyncClient":
    """It uses the environment's proxy, except for this machine, which a proxy cannot reach."""
    import httpx2

    try:
        return httpx2.AsyncClient(verify=tls(), trust_env=not on_this_machine(url), **options)
    except (OSError, ValueError, ImportError, httpx2.InvalidURL) as error:
        message = f"The network settings cannot be used ({type(error).__name__}). {PROXY_CURE}"
        raise SeatError(Code.UNREACHABLE, message) from None

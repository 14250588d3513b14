"""From huggingface_hub's failures to SeatErrors with a cause and a cure."""

import contextlib
import logging
from collections.abc import Iterator
from pathlib import Path

import httpx2

from moot.hub.disk import write_failure
from moot.records.errors import Code, SeatError
from moot.support.network import PROXY_CURE


def bad_settings(what: str, error: Exception) -> SeatError:
    """The error's text is left out, since it may quote a token or a proxy's password."""
    return SeatError(
        Code.UNREACHABLE,
        f"Cannot download {what}: the network settings cannot be used ({type(error).__name__}). "
        f"Check HF_ENDPOINT, HF_TOKEN, HF_HUB_ETAG_TIMEOUT and HF_HUB_DOWNLOAD_TIMEOUT. {PROXY_CURE}",
    )


@contextlib.contextmanager
def hub_request(what: str) -> Iterator[None]:
    """Keep huggingface_hub quiet, and turn its failures into SeatErrors."""
    try:
        from huggingface_hub import constants, errors, get_session

        get_session()
    except (OSError, ValueError, ImportError, httpx2.InvalidURL) as error:
        raise bad_settings(what, error) from None
    constants.HF_HUB_DISABLE_TELEMETRY = True
    constants.HF_HUB_DISABLE_SYMLINKS_WARNING = True
    constants.HF_HUB_DISABLE_XET = True  # Its native client has threads and logs of its own.
    logging.getLogger("huggingface_hub").setLevel(logging.CRITICAL)
    try:
        yield
    except errors.HfHubHTTPError as error:
        raise _refusal(what, error.response.status_code) from error
    except errors.OfflineModeIsEnabled as error:
        message = f"Cannot download {what}: HF_HUB_OFFLINE is set. Unset it for one run."
        raise SeatError(Code.UNREACHABLE, message) from error
    except errors.HFValidationError as error:
        message = f"Cannot download {what}: that is no repository name. Write it as OWNER/NAME."
        raise SeatError(Code.MODEL_NOT_FOUND, message) from error
    except (httpx2.HTTPError, OSError) as error:
        if isinstance(error, OSError) and error.errno:
            raise write_failure(what, Path(constants.HF_HUB_CACHE), error) from error
        reason = str(error).partition("\n")[0].rstrip(".") or type(error).__name__
        raise SeatError(
            Code.UNREACHABLE,
            f"Cannot download {what}: {reason}. Check the connection to "
            f"{constants.ENDPOINT} and try again; it is needed only once.",
        ) from error
    except (ValueError, httpx2.InvalidURL) as error:
        raise bad_settings(what, error) from None


def _refusal(what: str, status: int) -> SeatError:
    if status in (401, 403, 404):
        return SeatError(
            Code.MODEL_NOT_FOUND,
            f"Cannot download {what}: it does not exist or access is refused (HTTP {status}). "
            "Check the name; for a private or gated model, accept its terms and set HF_TOKEN.",
        )
    code = Code.RATE_LIMITED if status == 429 else Code.SERVER_ERROR
    return SeatError(code, f"Cannot download {what}: the hub answered HTTP {status}. Try again later.")

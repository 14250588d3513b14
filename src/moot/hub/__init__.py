"""Model files from Hugging Face, kept in its usual cache."""

import contextlib
import errno
import logging
import os
import shutil
import time
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any, Self

from moot.records.errors import Code, SeatError
from moot.records.events import Notice, Notify
from moot.support.network import PROXY_CURE

ANNOUNCED_BYTES = 1_000_000
ABANDONED_SECONDS = 120


def home() -> Path:
    """Worked out here because importing huggingface_hub takes longer than a cached run should."""
    caches = os.environ.get("XDG_CACHE_HOME") or "~/.cache"
    return _expand(os.environ.get("HF_HOME") or f"{caches}/huggingface")


def cached(repo: str, filename: str) -> Path | None:
    """The file, if it has been downloaded whole. Never uses the network."""
    path = _snapshot(repo) / filename
    return path if os.path.isfile(path) else None  # noqa: PTH113 - False for a name that is too long


def fetch(repo: str, filename: str, notify: Notify) -> Path:
    """The file, downloaded if need be. It blocks, so call it through `in_background`. Raises SeatError."""
    if path := cached(repo, filename):
        return path
    with _talking_about(f"{filename} from {repo}"):
        from huggingface_hub import constants, get_hf_file_metadata, hf_hub_download, hf_hub_url

        # Asked first because hf_hub_download spends half a minute on retries when there is no network.
        url = hf_hub_url(repo, filename, endpoint=_endpoint())
        size = (
            get_hf_file_metadata(url, timeout=constants.HF_HUB_ETAG_TIMEOUT, endpoint=_endpoint()).size or 0
        )
        _sweep(repo)
        require_space(_cache(), size)
        report = _reporter(f"Downloading {repo}/{filename} ({readable_size(size)}), once", size, notify)
        report(0)
        found = hf_hub_download(
            repo, filename, cache_dir=_cache(), endpoint=_endpoint(), tqdm_class=_progress_bar(report)
        )
        report(size)
        return Path(found)


def list_files(repo: str) -> list[str]:
    """Blocks, and needs the network. Raises SeatError."""
    with _talking_about(f"the list of files in {repo}"):
        from huggingface_hub import HfApi, constants

        info = HfApi(endpoint=_endpoint()).model_info(repo, timeout=constants.HF_HUB_ETAG_TIMEOUT)
        return [file.rfilename for file in info.siblings or []]


def cached_files(repo: str) -> list[str]:
    folder = _snapshot(repo)
    return sorted(path.relative_to(folder).as_posix() for path in folder.rglob("*") if path.is_file())


def require_space(folder: Path, size: int) -> None:
    folder.mkdir(parents=True, exist_ok=True)
    free = shutil.disk_usage(folder).free
    if free < size:
        raise OSError(errno.ENOSPC, f"{readable_size(size)} is needed and {readable_size(free)} is free")


def write_failure(what: str, folder: Path, error: OSError) -> SeatError:
    cure = "Free some space" if error.errno in (errno.ENOSPC, errno.EDQUOT) else "Check that folder"
    return SeatError(
        Code.WRITE_FAILED,
        f"Cannot save {what} in {folder}: {error.strerror}. {cure}, or set HF_HOME to another folder.",
    )


def readable_size(size: int) -> str:
    return f"{size / 1e9:.1f} GB" if size >= 1e9 else f"{size / 1e6:.0f} MB"


def _expand(path: str) -> Path:
    return Path(os.path.expanduser(os.path.expandvars(path)))  # noqa: PTH111 - Path's raises for ~nobody


def _endpoint() -> str | None:
    return os.environ.get("HF_ENDPOINT", "").rstrip("/") or None


def _cache() -> Path:
    named = os.environ.get("HF_HUB_CACHE") or os.environ.get("HUGGINGFACE_HUB_CACHE")
    return _expand(named) if named else home() / "hub"


def _folder(repo: str) -> Path:
    return _cache() / "--".join(["models", *repo.split("/")])


def _snapshot(repo: str) -> Path:
    try:
        commit = (_folder(repo) / "refs" / "main").read_text(encoding="ascii").strip()
    except (OSError, ValueError):
        commit = ""
    return _folder(repo) / "snapshots" / (commit or "none")


def _sweep(repo: str) -> None:
    """A process that exits in mid-download leaves a part, which huggingface_hub never uses again."""
    for part in _folder(repo).glob("blobs/*.incomplete"):
        with contextlib.suppress(OSError):
            if time.time() - part.stat().st_mtime > ABANDONED_SECONDS:
                part.unlink()


def _reporter(text: str, total: int, notify: Notify) -> Callable[[int], None]:
    def report(done: int) -> None:
        if total >= ANNOUNCED_BYTES:
            notify(Notice(text=text, done=min(done, total), total=total))

    return report


def _progress_bar(report: Callable[[int], None]) -> Any:
    class Bar(contextlib.AbstractContextManager["Bar"]):
        """The part of tqdm that a plain download uses."""

        def __init__(self, initial: int = 0, **_: object) -> None:
            self.done = initial

        def update(self, more: int) -> None:
            self.done += more
            report(self.done)

        def __enter__(self) -> Self:
            return self

        def __exit__(self, *_: object) -> None:
            pass

    return Bar


@contextlib.contextmanager
def _talking_about(what: str) -> Iterator[None]:
    """Keep huggingface_hub quiet, and turn its failures into SeatErrors."""
    import httpx2

    def misconfigured(error: Exception) -> SeatError:
        """The error's text is left out, since it may quote a token or a proxy's password."""
        return SeatError(
            Code.UNREACHABLE,
            f"Cannot download {what}: the network settings cannot be used ({type(error).__name__}). "
            f"Check HF_ENDPOINT, HF_TOKEN, HF_HUB_ETAG_TIMEOUT and HF_HUB_DOWNLOAD_TIMEOUT. {PROXY_CURE}",
        )

    try:
        from huggingface_hub import constants, errors, get_session

        get_session()
    except (OSError, ValueError, ImportError, httpx2.InvalidURL) as error:
        raise misconfigured(error) from None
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
            raise write_failure(what, _cache(), error) from error
        reason = str(error).partition("\n")[0].rstrip(".") or type(error).__name__
        raise SeatError(
            Code.UNREACHABLE,
            f"Cannot download {what}: {reason}. Check the connection to "
            f"{_endpoint() or 'huggingface.co'} and try again; it is needed only once.",
        ) from error
    except (ValueError, httpx2.InvalidURL) as error:
        raise misconfigured(error) from None


def _refusal(what: str, status: int) -> SeatError:
    if status in (401, 403, 404):
        return SeatError(
            Code.MODEL_NOT_FOUND,
            f"Cannot download {what}: it does not exist or access is refused (HTTP {status}). "
            "Check the name; for a private or gated model, accept its terms and set HF_TOKEN.",
        )
    code = Code.RATE_LIMITED if status == 429 else Code.SERVER_ERROR
    return SeatError(code, f"Cannot download {what}: the hub answered HTTP {status}. Try again later.")

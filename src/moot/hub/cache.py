"""What has been downloaded already. Nothing here uses the network."""

import os
import time
from contextlib import suppress
from pathlib import Path

from moot.hub.errors import bad_settings

ABANDONED_SECONDS = 120


def cached(repo: str, filename: str) -> Path | None:
    """The file, if it has been downloaded whole. A bad name or setting is left for `fetch` to explain."""
    _unset_blank_folders()
    with suppress(OSError, ValueError):
        from huggingface_hub import try_to_load_from_cache

        if isinstance(path := try_to_load_from_cache(repo, filename), str):
            return Path(path)
    return None


def cached_files(repo: str) -> list[str]:
    _unset_blank_folders()
    try:
        from huggingface_hub import snapshot_download

        # Asking for no file gives the folder as it is, however little of the repository it holds.
        folder = Path(snapshot_download(repo, local_files_only=True, ignore_patterns="*"))
    except (OSError, ValueError):
        return []
    return sorted(path.relative_to(folder).as_posix() for path in folder.rglob("*") if path.is_file())


def converted_folder() -> Path:
    """Where moot keeps the models that it has converted. Raises SeatError."""
    _unset_blank_folders()
    try:
        from huggingface_hub import constants
    except ValueError as error:
        raise bad_settings("a model", error) from None
    return Path(constants.HF_HOME, "assets", "moot")


def remove_abandoned_parts(repo: str) -> None:
    """A process that exits in mid-download leaves a part, which huggingface_hub never uses again."""
    from huggingface_hub import constants
    from huggingface_hub.file_download import repo_folder_name

    folder = Path(constants.HF_HUB_CACHE, repo_folder_name(repo_id=repo, repo_type="model"))
    for part in folder.rglob("*.incomplete"):
        with suppress(OSError):
            if time.time() - part.stat().st_mtime > ABANDONED_SECONDS:
                part.unlink()


def _unset_blank_folders() -> None:
    """huggingface_hub takes a blank value for the working folder, and would download the models there."""
    for name in ("HF_HOME", "HF_HUB_CACHE", "HUGGINGFACE_HUB_CACHE", "XDG_CACHE_HOME"):
        if os.environ.get(name) == "":
            del os.environ[name]

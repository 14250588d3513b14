"""Chrome's profile folders: moot's dedicated one, and the user's everyday ones."""

import os
import sys
from pathlib import Path

from moot.records.errors import Code, SeatError
from moot.settings import Settings

PORT_FILE = "DevToolsActivePort"
IGNORE_ALL = "# A browser profile holds sign-in cookies. moot keeps it out of git.\n*\n"


def chosen_profile(settings: Settings) -> str | None:
    return settings.env.get("BROWSER_AI_PROFILE_DIR") or settings.config.browser.profile_dir


def dedicated_profile(settings: Settings) -> Path:
    chosen = chosen_profile(settings) or settings.data_dir / "browser-profile"
    return Path(os.path.expanduser(chosen)).resolve()  # noqa: PTH111 - Path's raises for ~nobody


def prepare_profile(folder: Path) -> None:
    """Make the folder, private to the user and ignored by any repository that it sits in."""
    cure = "Set BROWSER_AI_PROFILE_DIR to a new or empty folder."
    ignore = folder / ".gitignore"
    try:
        folder.mkdir(mode=0o700, parents=True, exist_ok=True)
        rules = ignore.read_text(encoding="utf-8", errors="replace") if ignore.exists() else ""
        if rules.endswith(IGNORE_ALL):
            return
        names = {path.name for path in folder.iterdir() if path.name == ".git" or path.name[0] != "."}
        if names and not names & {"Local State", "Default"}:
            raise SeatError(Code.UNAVAILABLE, f"{folder} holds files that are no Chrome profile. {cure}")
        folder.chmod(0o700)
        ignore.write_text(f"{rules}\n{IGNORE_ALL}" if rules else IGNORE_ALL, encoding="utf-8")
    except OSError as error:
        raise SeatError(
            Code.UNAVAILABLE, f"Cannot use {folder} for Chrome's profile: {error.strerror}. {cure}"
        ) from None


def everyday_profiles(settings: Settings, platform: str = sys.platform) -> list[Path]:
    env = settings.env
    if platform == "win32":
        base = Path(env.get("LOCALAPPDATA") or Path.home() / "AppData/Local")
        names = ["Google/Chrome/User Data", "Chromium/User Data"]
    elif platform == "darwin":
        base, names = Path.home() / "Library/Application Support", ["Google/Chrome", "Chromium"]
    else:
        base, names = (
            Path(env.get("XDG_CONFIG_HOME") or Path.home() / ".config"),
            ["google-chrome", "chromium"],
        )
    return [base / name for name in names]


def advertised_socket(folder: Path) -> str | None:
    """The address in a profile's port file. The Chrome that wrote it may be long gone."""
    try:
        port, path = (folder / PORT_FILE).read_text(encoding="utf-8").split()
        valid = 0 < int(port) < 65536 and path.startswith("/devtools/")
    except (OSError, ValueError):
        return None
    return f"ws://127.0.0.1:{port}{path}" if valid else None

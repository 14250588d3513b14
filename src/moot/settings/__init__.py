"""Settings from the environment and `config.toml`. Flags, which outrank both, are the caller's.

No settings library is used: the variables have their vendors' names and do not mirror the file, so
there is nothing to merge.
"""

import os
from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from pathlib import Path

from moot.records.errors import UsageError
from moot.settings.config import Config, SeatConfig, parse_config
from moot.support.decoding import NotText, decode_text
from moot.support.files import cannot_read

__all__ = ["Config", "SeatConfig", "Settings"]

VENDOR_KEY_SUFFIX = "_API_KEY"


@dataclass(frozen=True, kw_only=True)
class Settings:
    env: Mapping[str, str] = field(repr=False)
    """The environment, plus vendors' keys from `.env`; blank values are left out."""
    config: Config
    config_dir: Path
    data_dir: Path
    from_dotenv: frozenset[str] = frozenset()
    """The variables that only `.env` supplies."""

    @property
    def config_file(self) -> Path:
        return self.config_dir / "config.toml"

    @property
    def database_url(self) -> str | None:
        return self.env.get("MOOT_DATABASE_URL") or self.config.database_url

    @staticmethod
    def load() -> "Settings":
        if home := os.environ.get("MOOT_HOME", "").strip():
            config_dir = data_dir = Path(os.path.expanduser(home)).absolute()  # noqa: PTH111
        else:
            import platformdirs

            config_dir = platformdirs.user_config_path("moot", appauthor=False)
            data_dir = platformdirs.user_data_path("moot", appauthor=False)
        return _read(config_dir, data_dir)

    def reloaded(self) -> "Settings":
        """With the config and `.env` as they are now, for a server or worker that is running.

        Its store and the guards under [server] stay as they were when it started.
        """
        now = _read(self.config_dir, self.data_dir)
        config = replace(now.config, database_url=self.config.database_url, server=self.config.server)
        return replace(now, config=config)


def _read(config_dir: Path, data_dir: Path) -> Settings:
    env = {name: value.strip() for name, value in os.environ.items() if value.strip()}
    dotenv = _dotenv_keys(Path(".env"))
    return Settings(
        env=dotenv | env,
        config=_read_config(config_dir / "config.toml"),
        config_dir=config_dir,
        data_dir=data_dir,
        from_dotenv=frozenset(dotenv.keys() - env.keys()),
    )


def _read_text(path: Path) -> str | None:
    try:
        data = path.read_bytes()
    except (FileNotFoundError, NotADirectoryError, IsADirectoryError):
        return None
    except OSError as error:
        raise cannot_read(path, error) from error
    return decode_text(data, str(path))


def _dotenv_keys(path: Path) -> dict[str, str]:
    """Vendors' keys and nothing else: a cloned repository must not be able to redirect them."""
    try:
        text = _read_text(path)
    except NotText:
        text = path.read_text("latin-1")  # Keys are ASCII, whatever a comment is written in.
    except UsageError:
        return {}  # Some other tool's `.env`, which is private; a missing key is reported later.
    if not text:
        return {}
    from io import StringIO

    from dotenv.parser import parse_stream

    return {
        line.key: line.value.strip()
        for line in parse_stream(StringIO(text))
        if line.key and line.key.endswith(VENDOR_KEY_SUFFIX) and line.value and line.value.strip()
    }


def _read_config(path: Path) -> Config:
    text = _read_text(path)
    return parse_config(text, path) if text else Config()

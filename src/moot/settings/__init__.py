"""Settings from the environment and `config.toml`. Flags, which outrank both, are the caller's.

No settings library is used: the variables have their vendors' names and do not mirror the file, so
there is nothing to merge. `tomllib` reads the file, and pydantic checks it.
"""

import os
import tomllib
from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, ClassVar

from moot.records.codec import adapter
from moot.records.errors import UsageError

VENDOR_KEY_SUFFIX = "_API_KEY"


class Table:
    """A table of the config file. An unknown key is an error, since it is usually a typo."""

    __pydantic_config__: ClassVar[Any] = {"extra": "forbid", "allow_inf_nan": False}


@dataclass(frozen=True, kw_only=True)
class SeatConfig(Table):
    """`[seats.NAME]`; a bare spec is the same with nothing else set."""

    model: str
    key_env: str | None = None
    input_price: float | None = None
    output_price: float | None = None
    context_tokens: int | None = None
    output_tokens: int | None = None
    allow_agent_tools: bool = False
    lookups: bool | None = None


@dataclass(frozen=True, kw_only=True)
class BrowserConfig(Table):
    cdp_url: str | None = None
    profile_dir: str | None = None
    chrome: str | None = None
    sites: dict[str, dict[str, Any]] = field(default_factory=dict)


@dataclass(frozen=True, kw_only=True)
class ServerConfig(Table):
    allow_folders: list[str] = field(default_factory=list)
    allow_hosts: list[str] = field(default_factory=list)
    queue: bool = False


@dataclass(frozen=True, kw_only=True)
class Config(Table):
    panel: str | list[str] | None = None
    rounds: int | None = None
    timeout: float | None = None
    turn_timeout: float | None = None
    grace: float | None = None
    budget: float | None = None
    no_repo: bool = False
    database_url: str | None = None
    embedding_model: str | None = None
    seats: dict[str, SeatConfig] = field(default_factory=dict)
    panels: dict[str, list[str]] = field(default_factory=dict)
    browser: BrowserConfig = field(default_factory=BrowserConfig)
    server: ServerConfig = field(default_factory=ServerConfig)


@dataclass(frozen=True, kw_only=True)
class Settings:
    env: Mapping[str, str] = field(repr=False)
    """The environment, plus vendors' keys from `.env`; blank values are left out."""
    config: Config
    config_dir: Path
    data_dir: Path

    @property
    def config_file(self) -> Path:
        return self.config_dir / "config.toml"

    @property
    def database_url(self) -> str | None:
        return self.env.get("MOOT_DATABASE_URL") or self.config.database_url

    @staticmethod
    def load() -> "Settings":
        env = {name: value.strip() for name, value in os.environ.items() if value.strip()}
        if home := env.get("MOOT_HOME"):
            config_dir = data_dir = Path(os.path.expanduser(home)).absolute()  # noqa: PTH111
        else:
            import platformdirs

            config_dir = platformdirs.user_config_path("moot", appauthor=False)
            data_dir = platformdirs.user_data_path("moot", appauthor=False)
        return Settings(
            env=_dotenv_keys(Path(".env")) | env,
            config=_read_config(config_dir / "config.toml"),
            config_dir=config_dir,
            data_dir=data_dir,
        )


def _read_text(path: Path) -> str | None:
    try:
        data = path.read_bytes()
    except (FileNotFoundError, NotADirectoryError, IsADirectoryError):
        return None
    except OSError as error:
        raise UsageError(f"Cannot read {path}: {error.strerror}. Check its permissions.") from error
    from moot.support.decoding import decode_text

    return decode_text(data, str(path))


def _dotenv_keys(path: Path) -> dict[str, str]:
    """Vendors' keys and nothing else: a cloned repository must not be able to redirect them."""
    try:
        text = _read_text(path)
    except UsageError:
        return {}  # Some other tool's `.env`, encrypted or private; a missing key is reported later.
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
    if not text:
        return Config()
    try:
        data = tomllib.loads(text)
    except tomllib.TOMLDecodeError as error:
        cure = "Mend that line."
        if text.lstrip().startswith("```"):
            cure = "Remove the ``` lines round it."
        elif any(pasted in text for pasted in "\xa0“”"):
            cure = "Mend that line: text from a web page may have no-break spaces or curly quotes."
        raise UsageError(f"{path} is not valid TOML: {error}. {cure}") from error
    if isinstance(seats := data.get("seats"), dict):
        data["seats"] = {k: {"model": v} if isinstance(v, str) else v for k, v in seats.items()}

    from pydantic import ValidationError

    try:
        config: Config = adapter(Config).validate_python(data)
    except ValidationError as error:
        # Only places and reasons are shown: a value may be a key pasted where none belongs.
        problems = "; ".join(
            ".".join(map(str, item["loc"]))
            + (" is not a setting" if item["type"].startswith("unexpected") else f": {item['msg']}")
            for item in error.errors()
        )
        raise UsageError(f"{path}: {problems}. The settings are listed in docs/configuration.md.") from None
    return config

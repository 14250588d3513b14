"""From a spec and the environment to where requests go, and with which key."""

import re
from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from urllib.parse import urlsplit

from moot.records.errors import UsageError
from moot.seats.vendors import VENDORS, Vendor, Wire
from moot.settings import SeatConfig
from moot.support.network import is_address, on_this_machine

OLLAMA_PORT = 11434


@dataclass(frozen=True, kw_only=True)
class Endpoint:
    vendor: Vendor | None
    """None for `MODEL@URL`."""
    model: str
    base_url: str
    key_env: str | None = None
    key: str | None = field(default=None, repr=False)
    headers: tuple[tuple[str, str], ...] = field(default=(), repr=False)

    @property
    def wire(self) -> Wire:
        return self.vendor.wire if self.vendor else "openai"

    @property
    def address(self) -> str:
        return urlsplit(self.base_url).netloc

    @property
    def provider(self) -> str:
        return self.vendor.name if self.vendor else self.address

    @property
    def label(self) -> str:
        return self.vendor.name if self.vendor else f"{self.model}@{self.base_url}"

    @property
    def is_ollama(self) -> bool:
        return self.vendor is not None and self.vendor.self_hosted

    @property
    def is_own_server(self) -> bool:
        """Named by its URL, or Ollama: its software is anyone's, and its models may be small."""
        return self.vendor is None or self.vendor.self_hosted

    @property
    def on_this_machine(self) -> bool:
        return on_this_machine(self.base_url)


def locate(config: SeatConfig, env: Mapping[str, str]) -> Endpoint:
    """The model and its address, with no key."""
    endpoint = _parse(config.model.strip(), env)
    if config.key_env and not env.get(config.key_env) and not config.key_env.isidentifier():
        raise _not_a_variable(endpoint)
    return endpoint


def resolve(config: SeatConfig, env: Mapping[str, str]) -> Endpoint:
    """As `locate`, with the key and the headers that a request needs."""
    endpoint = locate(config, env)
    vendor = endpoint.vendor
    names = (config.key_env,) if config.key_env else vendor.key_envs if vendor else ()
    key_env = _key_env(names, env, endpoint)
    header_envs = vendor.header_envs if vendor else {}
    headers = tuple(
        (header, _header_value(name, env)) for header, name in header_envs.items() if env.get(name)
    )
    return replace(endpoint, key_env=key_env, key=env.get(key_env or ""), headers=headers)


def _parse(spec: str, env: Mapping[str, str]) -> Endpoint:
    if match := re.fullmatch(r"(.*?)@(\w+://.*)", spec, re.DOTALL):
        model, url = _model(match[1]), _url(match[2], "The URL in a MODEL@URL seat")
        return Endpoint(vendor=None, model=model, base_url=url)

    name, colon, model = spec.partition(":")
    if not (vendor := VENDORS.get(name.lower())):
        raise UsageError(
            "An API seat is VENDOR:MODEL or MODEL@URL, such as llama3@http://localhost:8080/v1. "
            f"The vendors are {', '.join(VENDORS)}."
        )
    model = _model(model) if colon else vendor.default_model
    return Endpoint(vendor=vendor, model=model, base_url=_vendor_url(vendor, env))


def _model(name: str) -> str:
    name = name.strip()
    if not name:
        raise UsageError("A seat has no model name. Write VENDOR:MODEL, VENDOR alone, or MODEL@URL.")
    # Google puts the name into the request's path.
    if not name.isprintable() or re.search(r"[?#%]|\.\./|://", name):
        raise UsageError("A model name holds a control character, ?, #, %, ../ or a URL. Check the spec.")
    return name


def _key_env(names: tuple[str, ...], env: Mapping[str, str], endpoint: Endpoint) -> str | None:
    for name in names:
        if env.get(name):
            _header_value(name, env)
            return name
    if not all(re.fullmatch(r"[A-Z_][A-Z0-9_]*", name) for name in names):
        raise _not_a_variable(endpoint)
    if names:
        raise UsageError(f"{endpoint.label} needs a key. Set {' or '.join(names)}, or choose another seat.")
    return None


def _not_a_variable(endpoint: Endpoint) -> UsageError:
    """The value of key_env is not shown: it is probably the key itself."""
    return UsageError(
        f"key_env for {endpoint.label} names no variable that is set. "
        "It takes a variable's name, not the key."
    )


def _header_value(name: str, env: Mapping[str, str]) -> str:
    if not re.fullmatch(r"[!-~]+", env[name]):
        raise UsageError(
            f"{name} holds a space, a line break or a character outside ASCII, such as a curly quote. "
            "Copy the value again."
        )
    return env[name]


def _vendor_url(vendor: Vendor, env: Mapping[str, str]) -> str:
    name = next((name for name in vendor.base_url_envs if env.get(name)), None)
    if name is None:
        return vendor.base_url
    text = env[name]
    if vendor.self_hosted and "://" not in text:  # OLLAMA_HOST, as Ollama itself reads it
        text = re.sub(r"^(0\.0\.0\.0|\[::\]|(?=:\d))", "127.0.0.1", text.rstrip("/"))
        text = f"http://{text}" if re.search(r":\d+(/|$)", text) else f"http://{text}:{OLLAMA_PORT}"
    url = _url(text, name)
    if vendor.wire != "openai":
        return re.sub(r"/v1(beta)?$", "", url)  # These SDKs add the version themselves.
    if vendor.self_hosted and not urlsplit(url).path:
        return f"{url}/v1"
    return url


def _url(text: str, source: str) -> str:
    """The text is never quoted back, since it may hold a password."""
    if re.search(r"^\w+://[^/]*@|[?#]", text):
        raise UsageError(
            f"{source} holds a user name, password, query or fragment. URLs are stored with the run, so put "
            "the key in a variable and name that as key_env under [seats.NAME] in config.toml."
        )
    if not is_address(text):
        raise UsageError(
            f"{source} is not a valid http or https URL. Write it like http://localhost:8080/v1."
        )
    return text.rstrip("/").removesuffix("/chat/completions")

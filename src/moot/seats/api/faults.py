"""From what a server said to a SeatError with a cause and a cure."""

import re
from collections.abc import Iterable, Mapping

from moot.records.errors import Code, SeatError
from moot.records.text import json_or
from moot.seats.api.endpoint import Endpoint
from moot.seats.api.waits import wait_in_body, wait_in_headers

SHOWN_CHARACTERS = 400
RETRYABLE = frozenset({Code.RATE_LIMITED, Code.SERVER_ERROR, Code.TIMEOUT, Code.UNREACHABLE})
GATEWAY_GAVE_UP = (504, 524)
"""The model behind it may have gone on to the end, and been paid."""

# Vendors disagree on statuses: no credit is a 400, 402, 403 or 429, and a bad key can be a 400.
BY_WORDS = {
    Code.NO_CREDIT: r"insufficient.(quota|balance|credits|funds)|credit.balance|billing_|spend(ing)?.limit"
    r"|usage.limit|(out of|more|available) credits",
    Code.PROMPT_TOO_LARGE: r"context.(length|window|size|limit)|prompt (is )?too long|input token count"
    r"|request_too_large|reduce the length|maximum prompt length|input is too long"
    r"|tokens\W{1,3}(\+|plus)\W{1,3}max",
    Code.AUTH_REQUIRED: r"(invalid|incorrect).(x-)?api.key|api.key.(not valid|invalid|expired)"
    r"|authentication_error",
    Code.MODEL_NOT_FOUND: r"model_not_found|(unknown|invalid|no such|not a valid) model\b|decommissioned"
    r"|\bmodel\b.{0,80}(not found|does not exist|not exist|retired|no longer (available|supported))",
    Code.REFUSED: r"content_(filter|policy)|flagged",
}
OVER_ALLOWANCE = re.compile(r"request too large for .{0,300}?limit (\d+), requested (\d+)", re.I)
"""One request is over the account's tokens a minute. OpenAI calls that a 429, but no wait cures it."""
BY_STATUS = {
    401: Code.AUTH_REQUIRED,
    402: Code.NO_CREDIT,
    403: Code.AUTH_REQUIRED,
    404: Code.MODEL_NOT_FOUND,
    408: Code.TIMEOUT,
    409: Code.SERVER_ERROR,
    410: Code.MODEL_NOT_FOUND,
    413: Code.PROMPT_TOO_LARGE,
    429: Code.RATE_LIMITED,
    498: Code.SERVER_ERROR,
}
# OpenRouter's 402 can pass in seconds, and its 403 can be a spent budget.
BY_LIMIT_SOURCE = {
    "openrouter_in_flight_budget": Code.RATE_LIMITED,
    "openrouter_key_limit": Code.NO_CREDIT,
    "openrouter_guardrail_budget": Code.NO_CREDIT,
    "openrouter_workspace_budget": Code.NO_CREDIT,
}


class Rejection(Exception):
    """A server's answer that is no reply. Its text may hold a key: show it only through `explain`."""

    def __init__(
        self,
        status: int,
        body: object,
        headers: Mapping[str, str] | None = None,
        *,
        code: Code | None = None,
        retry_after: float | None = None,
    ) -> None:
        super().__init__(status)
        self.status = status
        self.after_output = False
        """The model had begun to think or write, so the call is paid for."""
        self.message, labels, inner_status = read_error(body)
        self._details = _details(body)
        named_status = status if status >= 300 else inner_status
        self.code: Code = (
            BY_LIMIT_SOURCE.get(str(_metadata(body, "limit_source")))
            or code
            or classify(named_status, f"{labels} {self.message}")
        )
        if forwarded := read_error(_metadata(body, "raw"))[0]:
            self.message = f"{self.message}: {forwarded}"
            # Otherwise its words may be about OpenRouter's own key or credit with that provider.
            if self.code is Code.BAD_REQUEST:
                self.code = classify(named_status, forwarded)
        waits = (wait_in_headers(headers or {}), retry_after, wait_in_body(body))
        self.retry_after = next((wait for wait in waits if wait is not None), None)
        if self.code is Code.BAD_REQUEST and self.retry_after:
            self.code = Code.RATE_LIMITED

    @property
    def complaint(self) -> str:
        """Its words, up to any echo of the request, whose names and figures are not the server's."""
        words = re.split(r"""['"](?:input|body|messages)['"]: ?[{\[]""", self.message[:4000])[0]
        return f"{words} {self._details}"

    @property
    def is_refusal(self) -> bool:
        """The server will not take this request, for no reason that moot knows."""
        return self.status == 501 or (self.code is Code.BAD_REQUEST and not 300 <= self.status < 400)


def read_error(body: object) -> tuple[str, str, int | None]:
    """The message in an error body, its codes and types, and the HTTP status that it names."""
    body = _unwrapped(body)
    if not isinstance(body, dict):
        return _without_markup(str(body or "")), "", None
    labels = [str(body[key]) for key in ("code", "type", "status", "param") if body.get(key)]
    status = next((int(label) for label in labels if re.fullmatch(r"[45]\d\d", label)), None)
    message = str(body.get("message") or body.get("detail") or body)
    return _without_markup(message), " ".join(labels), status


def _unwrapped(body: object) -> object:
    if isinstance(body, str):
        body = json_or(body, body)
    if isinstance(body, list) and body:
        body = body[0]
    return _unwrapped(body["error"]) if isinstance(body, dict) and body.get("error") else body


def _details(body: object) -> str:
    """The part of the request and the limit that an error names in fields beside its message."""
    tables = [each for each in (body, _unwrapped(body)) if isinstance(each, dict)]
    fields = {name: value for table in tables for name, value in table.items()}.items()
    return " ".join(
        str(value) if name == "param" else f"{name} {value}"
        for name, value in fields
        if value and (name == "param" or (type(value) is int and re.search("max|limit|allowed", name)))
    )


def _metadata(body: object, key: str) -> object:
    """What OpenRouter adds to an error. `raw` is the error of the provider that it passed the call to."""
    error = _unwrapped(body)
    metadata = error.get("metadata") if isinstance(error, dict) else None
    return metadata.get(key) if isinstance(metadata, dict) else None


def _without_markup(text: str) -> str:
    if not text.lstrip().startswith("<"):
        return text
    return re.sub(r"(?is)<(script|style)\b.*?</\1>|<[^<>]*>", " ", text[:20_000])


def classify(status: int | None, words: str) -> Code:
    if OVER_ALLOWANCE.search(words[:4000]):
        return Code.PROMPT_TOO_LARGE
    for code, pattern in BY_WORDS.items():
        # A 429 about "tokens per minute" may advise a shorter prompt, yet waiting cures it.
        if (status not in (401, 429) or code is Code.NO_CREDIT) and re.search(pattern, words[:4000], re.I):
            return code
    if status is None:
        if re.search(r"rate.?limit|too many requests|resource.exhausted", words, re.I):
            return Code.RATE_LIMITED
        return Code.BAD_REQUEST if "invalid_request" in words else Code.SERVER_ERROR
    return BY_STATUS.get(status, Code.SERVER_ERROR if status >= 500 else Code.BAD_REQUEST)


def scrubbed(text: str, secrets: Iterable[str | None]) -> str:
    """One short printable line, without the secrets or the starred parts of keys that vendors quote."""
    for secret in secrets:
        if secret:
            # A placeholder such as "x" or "none" must not eat parts of ordinary words.
            text = re.sub(
                re.escape(secret) if len(secret) > 7 else rf"\b{re.escape(secret)}\b", "[key]", text
            )
    text = re.sub(r"\x1b\[[0-9;]*[A-Za-z]", "", text[: SHOWN_CHARACTERS * 10])
    text = re.sub(r"\bsk-[\w*.-]{8,}|\bAIza[\w-]{20,}|[\w-]{2,20}\*{3,}[\w-]{2,}", "[key]", text)
    text = " ".join("".join(c if c.isprintable() else " " for c in text).split())
    return text if len(text) <= SHOWN_CHARACTERS else text[:SHOWN_CHARACTERS] + "…"


def explain(error: Rejection, endpoint: Endpoint) -> SeatError:
    said = scrubbed(error.message, [endpoint.key]).rstrip(".") or "no message"
    cause = f"answered HTTP {error.status}" if error.status >= 300 else "sent an error in place of a reply"
    redirected = 300 <= error.status < 400
    cure = "moot follows no redirect; give the final URL." if redirected else _cure(error.code, endpoint)
    return SeatError(
        error.code,
        f"{endpoint.provider} {cause}: {said}. {cure}",
        retryable=error.code in RETRYABLE,
        retry_after=error.retry_after,
        billed=error.after_output
        or error.status in GATEWAY_GAVE_UP
        or (error.status < 300 and error.code in (Code.SERVER_ERROR, Code.TIMEOUT)),
    )


def unreachable(error: BaseException, endpoint: Endpoint, *, sent: bool) -> SeatError:
    while error.__cause__ and (str(error.__cause__) or not str(error)):
        error = error.__cause__
    said = scrubbed(str(error) or type(error).__name__, [endpoint.key]).rstrip(".")
    if sent:
        message = f"The connection to {endpoint.address} broke: {said}. Try again later."
        return SeatError(Code.UNREACHABLE, message, retryable=True, billed=True)
    if untrusted := "CERTIFICATE_VERIFY_FAILED" in said:
        cure = "If a private authority signed its certificate, name that authority's file in SSL_CERT_FILE."
    elif endpoint.is_ollama:
        cure = "Start it with `ollama serve`, or set OLLAMA_HOST."
    elif endpoint.on_this_machine:
        cure = "Start the server, or check the URL."
    else:
        cure = "Check the URL, the network and any proxy."
    return SeatError(
        Code.UNREACHABLE, f"Cannot reach {endpoint.address}: {said}. {cure}", retryable=not untrusted
    )


def _cure(code: Code, endpoint: Endpoint) -> str:
    match code:
        case Code.AUTH_REQUIRED if endpoint.key_env:
            return f"Check the key in {endpoint.key_env}, and that it may use {endpoint.model}."
        case Code.AUTH_REQUIRED if endpoint.provider == "ollama" and endpoint.model.endswith("cloud"):
            return "A cloud model needs an account: run `ollama signin` where Ollama runs."
        case Code.AUTH_REQUIRED:
            return "Put its key in a variable, and name that as key_env under [seats.NAME] in config.toml."
        case Code.NO_CREDIT:
            return "Add credit or raise the account's limit, or choose another seat."
        case Code.MODEL_NOT_FOUND if endpoint.is_ollama:
            return f"Fetch it with `ollama pull {endpoint.model}`, or name one from `ollama list`."
        case Code.MODEL_NOT_FOUND if endpoint.vendor:
            return f"Replace {endpoint.model} with a model that your account offers."
        case Code.MODEL_NOT_FOUND:
            return f"Check the model name {endpoint.model} and the URL, which usually ends in /v1."
        case Code.PROMPT_TOO_LARGE:
            return "Send less evidence, or set context_tokens under [seats.NAME] in config.toml."
        case Code.RATE_LIMITED:
            return "Wait, or raise the account's rate limit."
        case Code.REFUSED:
            return "Reword the question, or choose another seat."
        case Code.BAD_REQUEST:
            return f"Check that {endpoint.model} is a chat model, or choose another."
    return "Try again later; if it lasts, check the base URL."

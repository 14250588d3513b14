"""The one file that knows pydantic-ai. Importing it takes a second or more, and so does a first `Adapter`."""

from contextlib import suppress
from dataclasses import replace
from typing import Any, Literal

import httpx2
from pydantic_ai import exceptions, messages
from pydantic_ai.direct import model_request, model_request_stream
from pydantic_ai.models import Model
from pydantic_ai.profiles.openai import openai_model_profile

from moot.engine.ports import Completion, Listener, Request
from moot.records.errors import Code, SeatError
from moot.seats.api.dialect import Dialect, Form
from moot.seats.api.endpoint import Endpoint
from moot.seats.api.faults import Rejection, scrubbed, unreachable
from moot.seats.api.http import TIMEOUT, UNSENT
from moot.seats.api.transport import Transport, on_bytes
from moot.seats.streaming import StreamedReply
from moot.support.network import tls

PLACEHOLDER = "set-by-the-http-client"
ROOM_FOR_A_THINKING_BUDGET = 20_000
"""Older Claude models are told their effort in tokens, up to 16,384, and the output limit must exceed it."""
CODES = {
    exceptions.ModelQuotaExceededError: Code.NO_CREDIT,
    exceptions.ModelContextWindowExceededError: Code.PROMPT_TOO_LARGE,
}


class Adapter:
    def __init__(self, endpoint: Endpoint, http: httpx2.AsyncClient) -> None:
        self._endpoint = endpoint
        self._warnings: list[str] = []
        build = {"openai": self._openai, "anthropic": self._anthropic, "google": self._google}
        for_sdk = httpx2.AsyncClient(
            transport=Transport(http, endpoint.wire), timeout=TIMEOUT, trust_env=False
        )
        self._model: Model[Any] = build[endpoint.wire](for_sdk)
        profile = self._model.profile
        self._marks_cache = endpoint.wire == "anthropic" or (
            endpoint.provider == "openai" and profile.get("openai_supports_prompt_cache_breakpoints")
        )
        # Chat Completions has no summary of an OpenAI model's thinking, through whichever server.
        as_openai = openai_model_profile(endpoint.model.rpartition("/")[2])
        self._thinks_unseen = bool(
            as_openai.get("supports_thinking") or (endpoint.vendor and endpoint.vendor.thinks_unseen)
        )
        self._cannot_think = (
            endpoint.provider == "openai" and endpoint.model.startswith("gpt-") and not self._thinks_unseen
        )

    def _profile(self, default: Any) -> Any:
        if retiring := default.get("deprecation"):
            self._warnings = [
                f"{self._endpoint.model} is being retired by its vendor. "
                f"Move to {retiring.replacement or 'a newer model'}."
            ]
        return default | {
            "deprecation": None,
            # The library would also cut at a <think> that a reply merely quotes.
            "thinking_tags": ("\0<", "\0>"),
            "openai_chat_streaming_repeats_usage_totals": True,
        }

    def _openai(self, http: httpx2.AsyncClient) -> Model[Any]:
        from openai import AsyncOpenAI
        from pydantic_ai.models.openai import OpenAIChatModel
        from pydantic_ai.providers.openai import OpenAIProvider
        from pydantic_ai.providers.openai_compatible import OpenAICompatibleProvider

        endpoint = self._endpoint
        client = AsyncOpenAI(api_key=PLACEHOLDER, base_url=endpoint.base_url, http_client=http, max_retries=0)
        _ = client.chat.completions  # The SDK imports this on first use, which would be on the event loop.
        provider = (
            OpenAIProvider(openai_client=client)
            if endpoint.provider == "openai"
            else OpenAICompatibleProvider("openai-compatible", openai_client=client)
        )
        return OpenAIChatModel(endpoint.model, provider=provider, profile=self._profile)

    def _anthropic(self, http: httpx2.AsyncClient) -> Model[Any]:
        from anthropic import AsyncAnthropic
        from pydantic_ai.models.anthropic import AnthropicModel
        from pydantic_ai.providers.anthropic import AnthropicProvider

        endpoint = self._endpoint
        client = AsyncAnthropic(
            api_key=PLACEHOLDER, base_url=endpoint.base_url, http_client=http, max_retries=0, timeout=TIMEOUT
        )
        _ = client.beta.messages
        provider = AnthropicProvider(anthropic_client=client)
        return AnthropicModel(endpoint.model, provider=provider, profile=self._profile)

    def _google(self, http: httpx2.AsyncClient) -> Model[Any]:
        from google.genai import Client
        from google.genai.types import HttpOptions
        from pydantic_ai.models.google import GoogleModel
        from pydantic_ai.providers.google import GoogleProvider

        options = HttpOptions(
            base_url=self._endpoint.base_url,
            api_version="v1beta",
            httpx_async_client=http,
            client_args={"verify": tls(), "trust_env": False},
            async_client_args={"verify": tls(), "ssl": tls()},
        )
        provider = GoogleProvider(client=Client(vertexai=False, api_key=PLACEHOLDER, http_options=options))
        return GoogleModel(self._endpoint.model, provider=provider, profile=self._profile)

    async def call(self, request: Request, dialect: Dialect, listener: Listener) -> Completion:
        """One HTTP request. Raises Rejection for what the server said, and SeatError for the rest."""
        text, thought = StreamedReply(listener), False
        prompt, settings = self._prompt(request, dialect), self._settings(request, dialect)
        has_no_summary = dialect.wire != "openai" and not dialect.thinking
        if self._thinks_unseen or has_no_summary or not dialect.stream:
            listener.pinged(until_text=True)
        hearing = on_bytes.set(listener.pinged)
        try:
            if dialect.stream or dialect.wire == "openai":  # The transport makes a stream of a whole reply.
                async with model_request_stream(
                    self._model, prompt, model_settings=settings, instrument=False
                ) as events:
                    async for event in events:
                        text.add(_new_text(event))
                    response = events.get()
                thought = any(isinstance(part, messages.ThinkingPart) for part in response.parts)
            else:
                response = await model_request(self._model, prompt, model_settings=settings, instrument=False)
                text.add("".join(p.content for p in response.parts if isinstance(p, messages.TextPart)))
        except exceptions.ModelEmptyResponseError:
            return Completion(text="", finish="broken" if dialect.stream else "stop", next_form=Form.PLAINEST)
        except Exception as error:
            if text.begun and _cause(error, httpx2.TransportError):
                next_form = Form.PLAINEST if self._endpoint.is_own_server else Form.FULL
                return Completion(text=text.whole(), finish="broken", next_form=next_form)
            translated = self._translated(error)
            if isinstance(translated, Rejection):
                translated.after_output = text.begun
            raise translated from None
        finally:
            on_bytes.reset(hearing)
        completion = self._completion(response, text.whole(), thought)
        if thought and request.schema and dialect.schema:
            # Some servers apply a schema to the thinking, and leave nothing for the reply.
            return replace(completion, next_form=Form.NO_EXTRAS)
        if thought or completion.text.strip() or not self._endpoint.is_own_server:
            return replace(completion, next_form=Form.PLAINEST)
        # No thought and no text: the server's way of refusing the request.
        counted_none = response.usage.input_tokens and not response.usage.output_tokens
        if completion.finish == "length" and counted_none and not self._thinks_unseen:
            completion = replace(completion, finish="stop")
        return replace(completion, next_form=min(max(request.form + 1, Form.PLAINEST), Form.NO_LIMIT))

    def _prompt(self, request: Request, dialect: Dialect) -> list[messages.ModelMessage]:
        if request.system and not dialect.system:
            request = replace(request, system="", stable=(request.system, *request.stable))
        user: str | list[messages.UserContent] = request.user
        stable, rest = "\n\n".join(request.stable), "\n\n".join(request.rest)
        if self._marks_cache and dialect.cache and stable.strip() and rest.strip():
            # A cache ends only between two parts, so each call's addition is a part of its own.
            sequel = ["\n\n".join(blocks) for blocks in request.sequel]
            user = [stable, messages.CachePoint(), rest, *sequel, *[messages.CachePoint()] * bool(sequel)]
        system = [messages.SystemPromptPart(request.system)] if request.system else []
        return [messages.ModelRequest(parts=[*system, messages.UserPromptPart(user)])]

    def _settings(self, request: Request, dialect: Dialect) -> Any:
        if dialect.wire == "openai":
            return self._openai_settings(request, dialect)
        settings: dict[str, object] = {"max_tokens": dialect.limit(request)}
        if dialect.thinking:
            settings["thinking_summary"] = True
            in_tokens = dialect.wire == "anthropic" and not self._model.profile.get(
                "anthropic_supports_adaptive_thinking"
            )
            if request.effort and not (in_tokens and dialect.limit(request) < ROOM_FOR_A_THINKING_BUDGET):
                settings["thinking"] = request.effort
        return settings

    def _openai_settings(self, request: Request, dialect: Dialect) -> dict[str, object]:
        from openai import omit

        body: dict[str, object] = {dialect.limit_field: dialect.limit(request)} if dialect.limit_field else {}
        if request.schema and dialect.schema:
            schema = {"name": "reply", "schema": request.schema}
            body["response_format"] = {"type": "json_schema", "json_schema": schema}
        if request.effort and dialect.thinking and not self._cannot_think:
            body["reasoning_effort"] = request.effort
        if self._marks_cache and dialect.cache:
            # Otherwise each turn's own tail is cached too, at a higher price, and never read again.
            body["prompt_cache_options"] = {"mode": "explicit"}
        if not dialect.stream:
            body["stream"] = omit
        if not (dialect.stream and dialect.stream_options):
            body["stream_options"] = omit
        return {"extra_body": body}

    def _completion(self, response: messages.ModelResponse, text: str, thought: bool) -> Completion:
        details, usage, endpoint = response.provider_details or {}, response.usage, self._endpoint
        # The library makes up "stop" where the server gave no reason, so the raw one decides.
        reason = details.get("finish_reason")
        if response.finish_reason == "content_filter":
            why = details.get("refusal") or details.get("block_reason") or reason or "no reason given"
            raise SeatError(
                Code.REFUSED,
                f"{endpoint.provider} declined to answer ({scrubbed(str(why), [endpoint.key])}). "
                "Reword the question, or choose another seat.",
                billed=True,
            )
        finish: Literal["stop", "length", "broken"] = "broken"
        if response.finish_reason == "length":
            finish = "length"
        elif reason and response.finish_reason == "stop":
            finish = "stop"
        said = Completion(text=text, finish=finish, closed_cleanly=not reason, warnings=list(self._warnings))
        if finish == "broken" or not usage.input_tokens:
            return said
        return replace(
            said,
            input_tokens=usage.input_tokens,
            output_tokens=usage.output_tokens or (None if text or thought or finish == "length" else 0),
            cached_tokens=usage.cache_read_tokens,
            cache_write_tokens=usage.cache_write_tokens,
        )

    def _translated(self, error: Exception) -> Exception:
        if rejection := _cause(error, Rejection):
            return rejection
        if broken := _cause(error, httpx2.TransportError):
            failure = unreachable(broken, self._endpoint, sent=not isinstance(broken, UNSENT))
            if failure.billed and self._endpoint.is_own_server:
                failure.next_form = Form.PLAINEST  # It may have crashed on a part that it does not know.
            return failure
        if isinstance(error, exceptions.ModelHTTPError):
            code = next((code for kind, code in CODES.items() if isinstance(error, kind)), None)
            status = 200 if error.in_stream else error.status_code
            return Rejection(
                status, _whole_body(error), error.headers, code=code, retry_after=error.retry_after
            )
        if isinstance(error, exceptions.ModelAPIError):
            return Rejection(200, error.body or error.message)
        # Whatever else a malformed reply makes an SDK raise.
        return Rejection(200, f"{type(error).__name__}: {error}", code=Code.SERVER_ERROR)


def _whole_body(error: exceptions.ModelHTTPError) -> object:
    """OpenAI's SDK keeps only what is under "error", and a server may name its wait or limit beside that."""
    response = getattr(error.__cause__, "response", None)
    if isinstance(response, httpx2.Response) and not error.in_stream:
        with suppress(ValueError, RecursionError, httpx2.StreamError):
            return response.json()
    return error.body


def _new_text(event: object) -> str:
    match event:
        case messages.PartStartEvent(part=messages.TextPart(content=text)):
            return text
        case messages.PartDeltaEvent(delta=messages.TextPartDelta(content_delta=text)):
            return text
    return ""


def _cause(error: BaseException | None, kind: type[Exception]) -> Exception | None:
    while error is not None and not isinstance(error, kind):
        error = error.__cause__
    return error

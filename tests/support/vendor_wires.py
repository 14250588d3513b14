"""The vendors' wire formats: how each reads a request and writes a reply, a stream and an error."""

import base64
import json
import math
import re
import struct
import zlib


def event(data, name=None):
    return (f"event: {name}\n" if name else "") + f"data: {json.dumps(data)}\n\n"


def blocks(say):
    return [] if say.text is None else [say.text] if isinstance(say.text, str) else list(say.text)


def words(text):
    return re.findall(r"\s*\S+|\s+", text or "")


def tokens(call, say):
    if say.usage is True:
        written = "".join(blocks(say)) + (say.thinking or "")
        return max(1, len(call.system + call.user) // 4), max(1, len(written) // 4)
    return say.usage or None


def joined(content):
    if isinstance(content, list):
        return "\n\n".join(part.get("text", "") for part in content)
    return content or ""


class OpenAI:
    ping = ": keep-alive\n\n"

    def read(self, path, body):
        def said(*roles):
            return "\n\n".join(joined(m.get("content")) for m in body["messages"] if m["role"] in roles)

        return body["model"], said("system", "developer"), said("user"), bool(body.get("stream"))

    def _head(self, call, kind):
        return {"id": "chatcmpl-1", "object": kind, "created": 1, "model": call.model}

    def _finish(self, say):
        return "content_filter" if say.finish == "refused" else say.finish

    def _usage(self, call, say):
        if not (used := tokens(call, say)):
            return {}
        return {"usage": {"prompt_tokens": used[0], "completion_tokens": used[1], "total_tokens": sum(used)}}

    def reply(self, call, say):
        message = {"role": "assistant", "content": None if say.text is None else "".join(blocks(say))}
        if say.thinking:
            message["reasoning"] = say.thinking
        choice = {"index": 0, "message": message, "finish_reason": self._finish(say)}
        return self._head(call, "chat.completion") | {"choices": [choice]} | self._usage(call, say)

    def stream(self, call, say):
        head = self._head(call, "chat.completion.chunk")

        def chunk(delta, finish=None):
            return event(head | {"choices": [{"index": 0, "delta": delta, "finish_reason": finish}]})

        yield chunk({"role": "assistant", "content": None})
        for word in words(say.thinking):
            yield chunk({"reasoning": word})
        for word in words("".join(blocks(say))):
            yield chunk({"content": word})
        if say.finish:
            yield chunk({}, self._finish(say))
            if (usage := self._usage(call, say)) and call.body.get("stream_options", {}).get("include_usage"):
                yield event(head | {"choices": []} | usage)
            yield "data: [DONE]\n\n"

    def error(self, fail):
        kind = "server_error" if fail.status >= 500 or fail.status == 200 else "invalid_request_error"
        return {"error": {"message": fail.message, "type": kind, "param": None, "code": fail.code}}


class Anthropic:
    ping = event({"type": "ping"}, "ping")

    def read(self, path, body):
        user = "\n\n".join(joined(message["content"]) for message in body["messages"])
        return body["model"], joined(body.get("system")), user, bool(body.get("stream"))

    def reply(self, call, say):
        content = [{"type": "thinking", "thinking": say.thinking, "signature": "s"}] if say.thinking else []
        content += [{"type": "text", "text": text} for text in blocks(say)]
        used = tokens(call, say) or (0, 0)  # The format has no way to leave usage out.
        return {
            "id": "msg_1",
            "type": "message",
            "role": "assistant",
            "model": call.model,
            "content": content,
            "stop_reason": {"stop": "end_turn", "length": "max_tokens", "refused": "refusal"}.get(say.finish),
            "stop_sequence": None,
            "usage": {"input_tokens": used[0], "output_tokens": used[1]},
        }

    def stream(self, call, say):
        def named(kind, **fields):
            return event({"type": kind} | fields, kind)

        whole = self.reply(call, say)
        opening = {"content": [], "stop_reason": None, "usage": whole["usage"] | {"output_tokens": 0}}
        yield named("message_start", message=whole | opening)
        for index, block in enumerate(whole["content"]):
            kind = block["type"]
            yield named("content_block_start", index=index, content_block=block | {kind: ""})
            for word in words(block[kind]):
                yield named("content_block_delta", index=index, delta={"type": f"{kind}_delta", kind: word})
            yield named("content_block_stop", index=index)
        if say.finish:
            delta = {"stop_reason": whole["stop_reason"], "stop_sequence": None}
            yield named(
                "message_delta", delta=delta, usage={"output_tokens": whole["usage"]["output_tokens"]}
            )
            yield named("message_stop")

    def error(self, fail):
        kind = {
            400: "invalid_request_error",
            401: "authentication_error",
            402: "billing_error",
            403: "permission_error",
            404: "not_found_error",
            413: "request_too_large",
            429: "rate_limit_error",
            529: "overloaded_error",
        }.get(fail.status, "api_error")
        return {"type": "error", "error": {"type": str(fail.code or kind), "message": fail.message}}


class Google:
    ping = "\n"

    def read(self, path, body):
        model, verb = re.search(r"/models/(.+):(\w+)", path).groups()
        system = joined(body.get("systemInstruction", {}).get("parts"))
        user = "\n\n".join(joined(content["parts"]) for content in body["contents"])
        return model, system, user, verb == "streamGenerateContent"

    def _response(self, call, parts, last=None):
        candidate = {"content": {"role": "model", "parts": parts}, "index": 0}
        response = {"candidates": [candidate], "modelVersion": call.model, "responseId": "r1"}
        if last and last.finish:
            reasons = {"stop": "STOP", "length": "MAX_TOKENS", "refused": "SAFETY"}
            candidate["finishReason"] = reasons[last.finish]
        if last and (used := tokens(call, last)):
            names = ("promptTokenCount", "candidatesTokenCount", "totalTokenCount")
            response["usageMetadata"] = dict(zip(names, (*used, sum(used)), strict=True))
        return response

    def reply(self, call, say):
        parts = [{"text": say.thinking, "thought": True}] if say.thinking else []
        return self._response(call, parts + [{"text": text} for text in blocks(say)], say)

    def stream(self, call, say):
        for word in words(say.thinking):
            yield event(self._response(call, [{"text": word, "thought": True}]))
        for word in words("".join(blocks(say))):
            yield event(self._response(call, [{"text": word}]))
        if say.finish:
            yield event(self._response(call, [], say))

    def error(self, fail):
        number = 500 if fail.status == 200 else fail.status
        status = {
            400: "INVALID_ARGUMENT",
            401: "UNAUTHENTICATED",
            403: "PERMISSION_DENIED",
            404: "NOT_FOUND",
            429: "RESOURCE_EXHAUSTED",
            503: "UNAVAILABLE",
        }.get(number, "INTERNAL")
        if isinstance(fail.code, int):
            return {"error": {"code": fail.code, "message": fail.message, "status": status}}
        return {"error": {"code": number, "message": fail.message, "status": fail.code or status}}


WIRES = {"openai": OpenAI(), "anthropic": Anthropic(), "google": Google()}


def bag_of_words(text, dimensions=1536):
    """A unit vector; texts that share words are close, and others are all but orthogonal."""
    vector = [0.0] * dimensions
    for word in re.findall(r"\w+", text.lower()) or [""]:
        vector[zlib.crc32(word.encode()) % dimensions] += 1
    length = math.hypot(*vector)
    return [value / length for value in vector]


def embeddings(body):
    texts = [body["input"]] if isinstance(body["input"], str) else body["input"]
    data = []
    for index, text in enumerate(texts):
        vector = bag_of_words(text, body.get("dimensions") or 1536)
        if body.get("encoding_format") == "base64":
            vector = base64.b64encode(struct.pack(f"<{len(vector)}f", *vector)).decode()
        data.append({"object": "embedding", "index": index, "embedding": vector})
    used = sum(len(text) // 4 for text in texts)
    usage = {"prompt_tokens": used, "total_tokens": used}
    return {"object": "list", "data": data, "model": body["model"], "usage": usage}

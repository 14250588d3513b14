"""Stand-ins for MCP servers. Open Brain's own may not be redistributed, so its replies are imitated."""

import json
import re
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import parse_qs, urlsplit


class ToolError(Exception):
    pass


def schema(*required, **optional):
    properties = {name: {"type": "string"} for name in required}
    properties |= {name: {"type": kind} for name, kind in optional.items()}
    return {"type": "object", "properties": properties, "required": list(required)}


class ToolServer:
    """Serves `tools`, {name: (schema, function)}, as server-sent events in a revision of 2025."""

    def __init__(self, tools, key=None):
        self.tools = tools
        self.key = key
        self.calls = []
        self.can_list = True
        self.raw = None
        """A status, content type and body to answer everything with."""
        self.closing = threading.Event()

    def __enter__(self):
        self._http = ThreadingHTTPServer(("127.0.0.1", 0), _Handler)
        self._http.owner = self
        self.url = f"http://127.0.0.1:{self._http.server_port}/mcp"
        threading.Thread(target=self._http.serve_forever, args=[0.01], daemon=True).start()
        return self

    def __exit__(self, *_):
        self.closing.set()
        self._http.shutdown()
        self._http.server_close()

    def answer(self, method, params):
        if method == "initialize":
            info = {"name": "stand-in", "version": "1"}
            return {
                "result": {"protocolVersion": "2025-06-18", "capabilities": {"tools": {}}, "serverInfo": info}
            }
        if method == "tools/list" and self.can_list:
            return {"result": {"tools": [{"name": n, "inputSchema": s} for n, (s, _) in self.tools.items()]}}
        if method != "tools/call":
            return {"error": {"code": -32601, "message": "Method not found"}}
        name, arguments = params["name"], params.get("arguments", {})
        self.calls.append((name, arguments))
        try:
            if name not in self.tools:
                raise ToolError(f"MCP error -32602: Tool {name} not found")
            text, failed = self.tools[name][1](**arguments), False
        except (ToolError, TypeError) as error:
            text, failed = str(error), True
        text, more = (text[0], {"structuredContent": text[1]}) if isinstance(text, tuple) else (text, {})
        return {"result": {"content": [{"type": "text", "text": text}], "isError": failed} | more}


class OpenBrainServer(ToolServer):
    """A thought's similarity here is the share of the query's longer words that it holds."""

    def __init__(self, key="brain-key-123", prefix=""):
        self.thoughts = []
        """(text, date as M/D/YYYY)"""
        tools = {
            "search": (schema("query"), lambda query: '{"results": []}'),
            "search_thoughts": (schema("query", limit="number", threshold="number"), self.search),
            "list_thoughts": (schema(limit="number"), self.newest),
            "capture_thought": (schema("content"), self.capture),
        }
        super().__init__({prefix + name: tool for name, tool in tools.items()}, key)

    def search(self, query, limit=10, threshold=0.5):
        wanted = _long_words(query)
        scored = [
            (len(wanted & _long_words(text)) / max(len(wanted), 1), text, date)
            for text, date in self.thoughts
        ]
        hits = [hit for hit in sorted(scored, reverse=True) if hit[0] > threshold][:limit]
        if not hits:
            return f'No thoughts found matching "{query}".'
        results = [
            f"--- Result {number} ({score:.1%} match) ---\nCaptured: {date}\nType: idea\n\n{text}"
            for number, (score, text, date) in enumerate(hits, 1)
        ]
        return "\n\n".join([f"Found {len(hits)} thought(s):", *results])

    def newest(self, limit=10):
        """The last to be added are the newest."""
        entries = [
            f"{number}. [{date}] (idea)\n   {text}"
            for number, (text, date) in enumerate(self.thoughts[::-1][:limit], 1)
        ]
        return (
            "\n\n".join([f"{len(entries)} recent thought(s):", *entries]) if entries else "No thoughts found."
        )

    def capture(self, content):
        self.thoughts.append((content, "12/25/2026"))
        return "Captured as idea"


class EnhancedServer(ToolServer):
    """The `enhanced-mcp` variant. Every thought matches every search."""

    def __init__(self):
        self.thoughts = []
        self.metadata = {}
        """Of every thought."""
        search, listing = schema("query", limit="integer", min_similarity="number"), schema(limit="integer")
        search["properties"]["limit"]["maximum"], listing["properties"]["limit"]["maximum"] = 50, 100
        tools = {
            "brain_search_thoughts": (search, self.search),
            "brain_list_thoughts": (listing, lambda limit: self.rows(limit, 100)),
            "brain_capture_thought": (schema("content"), self.capture),
        }
        super().__init__(tools)

    def search(self, query, limit, min_similarity=0.3):
        if len(query.strip()) < 2:
            raise ToolError("Error: query must be at least 2 characters")
        return self.rows(limit, 50)

    def rows(self, limit, most):
        if limit > most:
            raise ToolError(f"MCP error -32602: Invalid arguments: limit must be at most {most}")
        rows = [
            {"id": id, "content": text, "created_at": "2026-03-07T10:00:00+00:00", "similarity": 0.8}
            | {"metadata": self.metadata}
            for id, text in enumerate(self.thoughts[:limit], 1)
        ]
        lines = [f"{row['id']}. [0.800] (idea) #{row['id']} {row['content'][:500]}" for row in rows]
        return "\n".join(lines) or "No matches found.", {"results": rows}

    def capture(self, content):
        self.thoughts.append(content)
        return "Captured.", {"thought_id": len(self.thoughts)}


def _long_words(text):
    return set(re.findall(r"\w{4,}", text.lower()))


class _Handler(BaseHTTPRequestHandler):
    def do_POST(self):
        owner = self.server.owner
        request = json.loads(self.rfile.read(int(self.headers["content-length"])))
        keys = [self.headers["x-brain-key"], *parse_qs(urlsplit(self.path).query).get("key", [])]
        envelope = {"jsonrpc": "2.0", "id": request.get("id")}
        if owner.raw:
            self.send(*owner.raw)
        elif owner.key and owner.key not in keys:
            error = {"code": -32001, "message": "Unauthorized: missing or invalid authentication."}
            self.send(200, "application/json", json.dumps(envelope | {"error": error}))
        elif "id" not in request:
            self.send(202, "text/plain", "")
        else:
            message = envelope | owner.answer(request["method"], request.get("params"))
            self.send(200, "text/event-stream", f"event: message\ndata: {json.dumps(message)}\n\n")

    def do_GET(self):
        self.send(405, "text/plain", "")

    def send(self, status, content_type, body):
        try:
            self.send_response(status)
            self.send_header("Content-Type", content_type)
            self.send_header("Content-Length", str(len(body.encode())))
            self.end_headers()
            self.wfile.write(body.encode())
        except ConnectionError:
            self.close_connection = True

    def log_message(self, *_):
        pass

"""A scripted Messages and Message Batches API on loopback. No model is behind it.

A script is a function from a `Request` to what the model does: `say(...)`, `use(...)` or `fail(...)`.
"""

import itertools
import json
import os
import shutil
import threading
from dataclasses import dataclass
from datetime import datetime, timezone
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from urllib.parse import urlsplit

KEY = "made-up-key"
USAGE = {"input_tokens": 1000, "output_tokens": 50}
BATCHES = "/v1/messages/batches"
ERROR_TYPES = {
    400: "invalid_request_error",
    401: "authentication_error",
    402: "billing_error",
    404: "not_found_error",
    429: "rate_limit_error",
    500: "api_error",
    529: "overloaded_error",
}


@dataclass(frozen=True)
class Turn:
    blocks: tuple = ()
    stop: str = "end_turn"
    status: int = 200
    message: str = ""
    headers: tuple = ()


EXPIRE = Turn(stop="expired")  # in a batch: the request was never processed


def say(text, stop="end_turn"):
    return Turn(({"type": "text", "text": text},), stop)


def use(tool, **arguments):
    return Turn(({"type": "tool_use", "name": tool, "input": arguments},), "tool_use")


def fail(status, message="", headers=()):
    return Turn(status=status, message=message, headers=headers)


def in_order(*turns):
    """A script that takes one step for each turn that the model has had, then repeats the last."""
    return lambda request: turns[min(request.step, len(turns) - 1)]


class Request:
    def __init__(self, body):
        self.body = body
        self.text = "\n".join(_strings(body))  # all that the model is shown
        self.step = sum(message["role"] == "assistant" for message in body["messages"])
        self.tools = [tool["name"] for tool in body.get("tools", [])]


def _strings(value):
    if isinstance(value, str):
        yield value
    elif isinstance(value, (list, dict)):
        for part in value.values() if isinstance(value, dict) else value:
            yield from _strings(part)


class ScriptedApi(ThreadingHTTPServer):
    daemon_threads = True

    def __init__(self, script=None):
        super().__init__(("127.0.0.1", 0), _Handler)
        self.url = f"http://127.0.0.1:{self.server_port}"
        self.script = script or in_order(say("Done."))
        self.requests = []
        self.batches = {}
        self.hold_batches = False  # while true, no batch ends unless it is cancelled
        self.create_faults = []  # for the next creates: a status to refuse with, "reply lost" or "request lost"
        self.results_lapsed = False  # as after 29 days
        self.creates = 0
        self.numbers = itertools.count(1)

    def __enter__(self):
        threading.Thread(target=self.serve_forever, args=(0.01,), daemon=True).start()
        return self

    def __exit__(self, *error):
        self.shutdown()
        self.server_close()

    def handle_error(self, request, client_address):
        """Tests end clients in mid-request."""

    def environment(self, home):
        """All that a client is given: a made-up key, a scratch home and this server."""
        programs = (claude_bin(), shutil.which("node"))
        folders = [str(Path(program).parent) for program in programs if program]
        return {
            **{name: os.environ[name] for name in ("SYSTEMROOT", "PATHEXT") if name in os.environ},  # for Windows
            "CLAUDE_BIN": claude_bin() or "",
            "PATH": os.pathsep.join([*folders, os.defpath]),
            "USERPROFILE": str(home),
            "HOME": str(home),
            "ANTHROPIC_API_KEY": KEY,
            "ANTHROPIC_BASE_URL": self.url,
            "CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC": "1",
        }

    def answer(self, body):
        request = Request(body)
        self.requests.append(request)
        return self.script(request)

    def message(self, body, turn):
        blocks = [
            {**block, "id": f"toolu_{next(self.numbers)}"} if block["type"] == "tool_use" else block
            for block in turn.blocks
        ]
        head = {"id": f"msg_{next(self.numbers)}", "type": "message", "role": "assistant", "model": body["model"]}
        return {**head, "content": blocks, "stop_reason": turn.stop, "stop_sequence": None, "usage": USAGE}


def claude_bin():
    """The copy of Claude Code that was installed for the tests, never the one on PATH."""
    named = os.environ.get("CLAUDE_BIN")
    return os.path.abspath(named) if named else None


def _error(status, message=""):
    return {"type": "error", "error": {"type": ERROR_TYPES[status], "message": message or f"scripted {status}"}}


class _Batch:
    def __init__(self, api, requests):
        self.api, self.requests = api, requests
        self.id = f"msgbatch_{next(api.numbers)}"
        self.created = datetime.now(timezone.utc).isoformat().replace("+00:00", "Z")
        self.cancelled = False
        self.results = None

    def advance(self):
        if self.results is None and (self.cancelled or not self.api.hold_batches):
            self.results = [
                {"custom_id": request["custom_id"], "result": self._result(request["params"])}
                for request in reversed(self.requests)  # the API promises no order
            ]

    def _result(self, params):
        if self.cancelled:
            return {"type": "canceled"}
        turn = self.api.answer(params)
        if turn is EXPIRE:
            return {"type": "expired"}
        if turn.status != 200:
            return {"type": "errored", "error": _error(turn.status, turn.message)}
        return {"type": "succeeded", "message": self.api.message(params, turn)}

    def describe(self):
        ended = self.results is not None
        kinds = [line["result"]["type"] for line in self.results] if ended else ["processing"] * len(self.requests)
        return {
            "id": self.id,
            "type": "message_batch",
            "processing_status": "ended" if ended else "canceling" if self.cancelled else "in_progress",
            "request_counts": {
                kind: kinds.count(kind) for kind in ("processing", "succeeded", "errored", "canceled", "expired")
            },
            "created_at": self.created,
            "expires_at": self.created,
            "ended_at": self.created if ended else None,
            "archived_at": None,
            "cancel_initiated_at": self.created if self.cancelled else None,
            "results_url": f"{self.api.url}{BATCHES}/{self.id}/results" if ended else None,
        }


class _Handler(BaseHTTPRequestHandler):
    def log_message(self, *args):
        pass

    def do_GET(self):
        self._route({})

    def do_POST(self):
        self._route(json.loads(self.rfile.read(int(self.headers.get("Content-Length", 0))) or "{}"))

    def _route(self, body):
        path = urlsplit(self.path).path
        if KEY not in (self.headers.get("x-api-key"), self.headers.get("Authorization", "").removeprefix("Bearer ")):
            self._json(_error(401), 401)
        elif path == "/v1/messages":
            self._message(body)
        elif path == BATCHES and self.command == "POST":
            self._create(body)
        elif path == BATCHES:
            listed = [batch.describe() for batch in reversed(self.server.batches.values())]
            self._json({"data": listed, "has_more": False, "first_id": None, "last_id": None})
        else:
            self._batch(*path.removeprefix(BATCHES + "/").split("/", 1))

    def _message(self, body):
        turn = self.server.answer(body)
        if turn.status != 200:
            self._send(json.dumps(_error(turn.status, turn.message)), "application/json", turn.status, turn.headers)
        elif body.get("stream"):
            events = _events(self.server.message(body, turn))
            stream = "".join(f"event: {event['type']}\ndata: {json.dumps(event)}\n\n" for event in events)
            self._send(stream, "text/event-stream")
        else:
            self._json(self.server.message(body, turn))

    def _create(self, body):
        self.server.creates += 1
        fault = self.server.create_faults.pop(0) if self.server.create_faults else None
        if isinstance(fault, int):
            self._json(_error(fault), fault)
        elif fault != "request lost":
            batch = _Batch(self.server, body["requests"])
            self.server.batches[batch.id] = batch
            if fault != "reply lost":
                self._json(batch.describe())

    def _batch(self, batch_id, action=""):
        batch = self.server.batches.get(batch_id)
        if batch is None or (action == "results" and self.server.results_lapsed):
            self._json(_error(404), 404)
        elif action == "results":
            self._send("".join(json.dumps(line) + "\n" for line in batch.results), "application/binary")
        elif action == "cancel":
            batch.cancelled = True
            self._json(batch.describe())
        else:
            batch.advance()
            self._json(batch.describe())

    def _json(self, value, status=200):
        self._send(json.dumps(value), "application/json", status)

    def _send(self, text, kind, status=200, headers=()):
        data = text.encode("utf-8")
        self.send_response(status)
        self.send_header("Content-Type", kind)
        self.send_header("Content-Length", str(len(data)))
        if status != 200:
            self.send_header("retry-after", "0")
        for header in headers:
            self.send_header(*header)
        self.end_headers()
        self.wfile.write(data)


def _events(message):
    opening = {**message, "content": [], "stop_reason": None, "usage": {**USAGE, "output_tokens": 1}}
    yield {"type": "message_start", "message": opening}
    for index, block in enumerate(message["content"]):
        if block["type"] == "text":
            empty, delta = {**block, "text": ""}, {"type": "text_delta", "text": block["text"]}
        else:
            empty = {**block, "input": {}}
            delta = {"type": "input_json_delta", "partial_json": json.dumps(block["input"])}
        yield {"type": "content_block_start", "index": index, "content_block": empty}
        yield {"type": "content_block_delta", "index": index, "delta": delta}
        yield {"type": "content_block_stop", "index": index}
    yield {"type": "message_delta", "delta": {"stop_reason": message["stop_reason"]}, "usage": USAGE}
    yield {"type": "message_stop"}

"""What the SEO tests share: calling a tool, the fixture's pages, and a web server on loopback."""

import json
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

from seo_judge.fetching import Response
from seo_judge.model import Request, Settings
from seo_judge.page import Page
from seo_judge.subject import Subject
from seo_judge.tools import TOOLS, to_json

ROOT = Path(__file__).resolve().parents[2]
SEO = ROOT / "scripts" / "seo.py"
FIXTURE = ROOT / "fixtures" / "page-audit"
SITE = "https://larkfield.example"
OFFLINE = Settings(allow_external=False)


def call(tool, target, settings=OFFLINE, **options):
    options = {key: str(value) if isinstance(value, Path) else value for key, value in options.items()}
    return json.loads(to_json(TOOLS[tool].run(Subject(Request(str(target), **options), settings))))


def call_on(name, tool, answer=None, **options):
    """Calls a tool on one of the fixture's pages, with its recorded data."""
    folder = FIXTURE / name
    url = json.loads((folder / "psi.json").read_bytes())["id"]
    data = {"serp": folder / "serp.json", "psi": folder / "psi.json", "sitemap": FIXTURE / "sitemap.xml", "url": url}
    text = answer if isinstance(answer, str) else json.dumps(answer)
    return call(tool, folder / "page.html", **{**data, "answer": text, **options})


def page_of(source, url=None, **headers):
    body = source if isinstance(source, bytes) else source.encode()
    return Page(Response(url, body, headers=tuple((name.replace("_", "-"), value) for name, value in headers.items())))


def saved(folder, content, name="page.html"):
    path = folder / name
    path.write_bytes((content if isinstance(content, str) else json.dumps(content)).encode())
    return path


def codes(findings):
    return [finding["code"] for finding in findings]


class Site(ThreadingHTTPServer):
    """Serves `routes`: a path to a body, to (status, headers, body), or to a function of the handler."""

    daemon_threads = True

    def __init__(self, routes):
        super().__init__(("127.0.0.1", 0), _Handler)
        self.routes, self.seen = routes, []
        self.url = f"http://127.0.0.1:{self.server_port}"

    def __enter__(self):
        threading.Thread(target=self.serve_forever, args=(0.01,), daemon=True).start()
        return self

    def __exit__(self, *error):
        self.shutdown()
        self.server_close()

    def handle_error(self, request, client_address):
        """Tests hang up in mid-reply."""


class _Handler(BaseHTTPRequestHandler):
    def log_message(self, *args):
        pass

    def do_GET(self):
        sent = self.rfile.read(int(self.headers.get("Content-Length", 0))).decode()
        self.server.seen.append(f"{self.command} {self.path}\n{self.headers}{sent}")
        route = self.server.routes.get(self.path.partition("?")[0], (404, {}, "Not found"))
        if callable(route):
            route(self)
            return
        status, headers, body = route if isinstance(route, tuple) else (200, {}, route)
        data = body if isinstance(body, bytes) else (body if isinstance(body, str) else json.dumps(body)).encode()
        self.send_response(status)
        for name, value in {"Content-Length": len(data), **headers}.items():
            self.send_header(name, value)
        self.end_headers()
        self.wfile.write(data)

    do_POST = do_GET

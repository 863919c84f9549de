"""Serves a suite's site on loopback: clean URLs, real 404s, and nothing from outside its folder."""

import sys
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from http import HTTPStatus
from http.server import BaseHTTPRequestHandler
from pathlib import Path
from socketserver import ThreadingTCPServer
from typing import Any, Optional
from urllib.parse import unquote, urlsplit

from ..errors import BenchError

HOST = "127.0.0.1"
NOT_FOUND_PAGE = "404.html"

# Our own table, since `mimetypes` reads the machine's settings and every entrant must see the same site.
CONTENT_TYPES = {
    ".html": "text/html; charset=utf-8",
    ".htm": "text/html; charset=utf-8",
    ".css": "text/css; charset=utf-8",
    ".csv": "text/csv; charset=utf-8",
    ".js": "text/javascript; charset=utf-8",
    ".mjs": "text/javascript; charset=utf-8",
    ".md": "text/markdown; charset=utf-8",
    ".txt": "text/plain; charset=utf-8",
    ".json": "application/json",
    ".pdf": "application/pdf",
    ".xml": "application/xml",
    ".gif": "image/gif",
    ".ico": "image/x-icon",
    ".jpeg": "image/jpeg",
    ".jpg": "image/jpeg",
    ".png": "image/png",
    ".svg": "image/svg+xml",
    ".webp": "image/webp",
    ".woff2": "font/woff2",
}


def find_file(root: Path, url_path: str) -> Optional[Path]:
    """The file behind a URL's path: itself, else with `.html`, else its `index.html`.

    `root` is a resolved folder. A link that leads out of it is treated as absent.
    """
    parts = [part for part in unquote(url_path).split("/") if part]
    if any(part in (".", "..") or set(part) & set("\\:\0") for part in parts):
        return None
    name = "/".join(parts)
    for candidate in (name, f"{name}.html", f"{name}/index.html") if name else ("index.html",):
        try:
            path = (root / candidate).resolve()
            if root in path.parents and path.is_file():
                return path
        except (OSError, RuntimeError):  # a name that is too long, or a loop of links
            continue
    return None


class SiteServer(ThreadingTCPServer):
    """Serves one folder. It is not an HTTPServer, whose start-up looks its own name up in the DNS."""

    daemon_threads = True
    request_queue_size = 128  # several runs crawl at once
    allow_reuse_address = sys.platform != "win32"  # there it would let two servers share a port

    def __init__(self, root: Path, port: int) -> None:
        self.root = root
        super().__init__((HOST, port), SiteHandler)

    def handle_error(self, request: Any, client_address: Any) -> None:
        """Reports any error but that of a crawler which hangs up early."""
        if not isinstance(sys.exc_info()[1], ConnectionError):
            super().handle_error(request, client_address)


class SiteHandler(BaseHTTPRequestHandler):
    server: SiteServer
    timeout = 30

    def do_GET(self) -> None:
        self.wfile.write(self.start_reply())

    def do_HEAD(self) -> None:
        self.start_reply()

    def start_reply(self) -> bytes:
        """Sends the status and the headers, and returns the body."""
        status, suffix, body = self.look_up()
        self.send_response(status)
        self.send_header("Content-Type", CONTENT_TYPES.get(suffix, "application/octet-stream"))
        self.send_header("Content-Length", str(len(body)))
        self.end_headers()
        return body

    def look_up(self) -> tuple[HTTPStatus, str, bytes]:
        wanted = urlsplit("/" + self.path.lstrip("/")).path  # a leading "//" would be read as a host
        for status, url_path in ((HTTPStatus.OK, wanted), (HTTPStatus.NOT_FOUND, NOT_FOUND_PAGE)):
            path = find_file(self.server.root, url_path)
            if path:
                return status, path.suffix.lower(), path.read_bytes()
        return HTTPStatus.NOT_FOUND, ".txt", b"Not found\n"

    def version_string(self) -> str:
        """The Server header, which tells a run nothing about the harness."""
        return "static"

    def log_message(self, format: str, *args: Any) -> None:
        """Requests are not logged: the terminal belongs to the command's own output."""


@contextmanager
def serving(folder: Path, port: int = 0) -> Iterator[str]:
    """Serves `folder` while the block runs, and yields its URL, with no closing slash. Port 0 takes a free one."""
    if not folder.is_dir():
        raise BenchError(f"{folder}: the site is not a folder. Point `site` at the folder that holds index.html.")
    try:
        server = SiteServer(folder.resolve(), port)
    except (OSError, OverflowError) as error:
        raise BenchError(f"Cannot serve {folder} on port {port}: {error}. Choose another port.") from error
    thread = threading.Thread(target=server.serve_forever, kwargs={"poll_interval": 0.05}, daemon=True)
    thread.start()
    try:
        yield f"http://{HOST}:{server.server_address[1]}"
    finally:
        server.shutdown()
        server.server_close()
        thread.join()

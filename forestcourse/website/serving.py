"""Serve the website on this computer, from the moment that its build starts."""

import sys
from collections.abc import Iterator
from contextlib import contextmanager
from functools import partial
from http import HTTPStatus
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from threading import Event, Thread
from typing import Any

from forestcourse.errors import CourseError
from forestcourse.website.building import DRAFT, HTML, build, is_current, write_draft

STARTING = Path(__file__).with_name("starting.html")


def serve(book: Path, port: int) -> None:
    """Serve the book until interrupted, and meanwhile bring it up to date."""
    with served(book / HTML, port=port, draft=book / DRAFT) as address:
        invitation = f"Read the book at {address} (Ctrl-C stops)"
        print(invitation, flush=True)
        if not is_current(book):
            _update(book)
            print(invitation, flush=True)
        while not Event().wait(1):  # on Windows, Ctrl-C cannot end a wait without a timeout
            pass


def _update(book: Path) -> None:
    is_first = not (book / HTML).exists()
    if is_first:
        print("You can start now. The lessons get their figures as they run.", flush=True)
    else:
        print("Something has changed. You see the last build until this one is done.", flush=True)
    try:
        build(book, drafts=is_first)
    except CourseError as error:
        print(error, file=sys.stderr)
        if is_first:
            write_draft(book)
        kept = "A draft with the lessons that ran" if is_first else "The last good build"
        print(f"{kept} is still being served.")
    else:
        print("The book is up to date.")


@contextmanager
def served(site: Path, *, port: int = 0, draft: Path | None = None) -> Iterator[str]:
    """Serve `site`, or `draft` until it exists, to this computer only, and give the address."""
    try:
        server = ThreadingHTTPServer(("127.0.0.1", port), partial(_Handler, site, draft))
    except (OSError, OverflowError) as error:
        raise CourseError(f"Cannot use port {port} ({error}). Choose one with --port.") from error
    with server:
        Thread(target=server.serve_forever, daemon=True).start()
        try:
            yield f"http://{server.server_address[0]!s}:{server.server_port}/"
        finally:
            server.shutdown()


class _Handler(SimpleHTTPRequestHandler):
    # Python would ask Windows' registry, where these are often wrong, and browsers are strict.
    extensions_map = {
        ".js": "text/javascript",
        ".mjs": "text/javascript",
        ".wasm": "application/wasm",
    }

    def __init__(self, site: Path, draft: Path | None, *args: Any) -> None:
        folder = draft if draft and not site.exists() else site
        # The index is the last page that Sphinx writes.
        self.is_starting = folder == draft and not (folder / "index.html").exists()
        super().__init__(*args, directory=folder)

    def do_GET(self) -> None:
        if not self.is_starting:
            super().do_GET()
            return
        self.send_response(HTTPStatus.SERVICE_UNAVAILABLE)
        self.send_header("Content-Type", "text/html; charset=utf-8")
        self.end_headers()
        self.wfile.write(STARTING.read_bytes())

    def end_headers(self) -> None:
        self.send_header("Cache-Control", "no-cache")  # any page may be rebuilt at any time
        super().end_headers()

    def log_message(self, format: str, *args: Any) -> None:
        """Keep the terminal for the address."""

"""The beacon rule against what Chromium requests. Every host resolves to a loopback server."""

import os
import shutil
import subprocess
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import cmarkgfm
import pytest
from cmarkgfm.cmark import Options

from oracle import image_hosts
from tests.oracle.markup import HTML, MARKDOWN, filled

CHROMIUM = shutil.which("chromium") or shutil.which("chromium-browser")

pytestmark = [
    pytest.mark.browser,
    pytest.mark.skipif(CHROMIUM is None, reason="no chromium on PATH"),
]


def requested_hosts(pages: list[str], profile: str) -> set[str]:
    """Show each page in a frame of its own, and note the host of every request."""
    frames = "".join(f'<iframe src="/page/{n}"></iframe>' for n in range(len(pages)))
    bodies = {"/": frames} | {f"/page/{n}": page for n, page in enumerate(pages)}
    hosts = set()

    class Handler(BaseHTTPRequestHandler):
        def do_GET(self):
            host = self.headers["Host"].partition(":")[0]
            hosts.add(host)
            body = bodies.get(self.path, "") if host == "client.test" else ""
            self.send_response(200)
            self.send_header("Content-Type", "text/html; charset=utf-8")
            self.end_headers()
            self.wfile.write(f"<!doctype html><body>{body}".encode())

        def log_message(self, *_):
            pass

    class Server(ThreadingHTTPServer):
        request_queue_size = 256

    with Server(("127.0.0.1", 0), Handler) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        command = [
            CHROMIUM,
            *("--headless", "--disable-gpu", "--disable-quic", "--no-first-run", "--disable-sync"),
            *("--disable-background-networking", "--disable-component-update", "--no-proxy-server"),
            *(["--no-sandbox"] if hasattr(os, "geteuid") and os.geteuid() == 0 else []),
            f"--user-data-dir={profile}",
            f"--host-resolver-rules=MAP * 127.0.0.1:{server.server_port}",
            "--dump-dom",
            "http://client.test/",
        ]
        try:
            subprocess.run(command, check=True, capture_output=True, timeout=120)
        finally:
            server.shutdown()
    return hosts


def test_chromium_requests_exactly_the_hosts_that_the_oracle_names(tmp_path):
    cases = [(shape, "markdown") for shape in MARKDOWN] + [(shape, "html") for shape in HTML]
    hosts = [f"case{n}.invalid" for n in range(len(cases))]
    pages, expected = [], set()
    for (shape, renders), host in zip(cases, hosts, strict=True):
        text = filled(shape, host)
        options = Options.CMARK_OPT_UNSAFE if renders == "html" else 0
        pages.append(cmarkgfm.markdown_to_html(text, options))
        expected |= image_hosts(text, renders) & {host}

    requested = requested_hosts(pages, str(tmp_path))

    outcomes = zip(cases, hosts, strict=True)
    assert [case for case, host in outcomes if (host in requested) != (host in expected)] == []
    assert len(expected) > 40

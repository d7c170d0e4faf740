import hashlib
import threading
from http.server import BaseHTTPRequestHandler, HTTPServer

import pytest

from perfpred.downloads import PublicFile
from perfpred.errors import DownloadError

CONTENT = b"target,score\nen,0.5\n"
FILE = PublicFile("owner/repo", "abc", "my scores.csv", hashlib.sha256(CONTENT).hexdigest())


class Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        self.server.requests.append(self.path)
        status, body = self.server.reply
        self.send_response(status)
        self.send_header("Content-Length", str(len(CONTENT)))
        self.end_headers()
        self.wfile.write(body)

    def log_message(self, *args):
        pass


@pytest.fixture(autouse=True)
def cache(tmp_path, monkeypatch):
    monkeypatch.setenv("PERFPRED_CACHE", str(tmp_path / "cache"))
    return tmp_path / "cache"


@pytest.fixture
def server(monkeypatch):
    with HTTPServer(("127.0.0.1", 0), Handler) as server:
        server.requests, server.reply = [], (200, CONTENT)
        monkeypatch.setenv("PERFPRED_MIRROR", f"http://127.0.0.1:{server.server_port}/")
        monkeypatch.setenv("no_proxy", "127.0.0.1")
        threading.Thread(target=server.serve_forever, args=[0.01]).start()
        yield server
        server.shutdown()


def test_a_file_is_downloaded_once(server):
    assert FILE.fetch().read_bytes() == FILE.fetch().read_bytes() == CONTENT
    assert server.requests == ["/owner/repo/abc/my%20scores.csv"]


def test_a_damaged_copy_is_replaced(server):
    FILE.fetch().write_bytes(b"damaged")
    assert FILE.fetch().read_bytes() == CONTENT


@pytest.mark.parametrize(
    ("reply", "problem"),
    [
        ((404, CONTENT), "Could not fetch"),
        ((200, CONTENT[:5]), "Could not fetch"),
        ((200, CONTENT.upper()), "not the pinned file"),
    ],
)
def test_a_failed_download_leaves_nothing(server, cache, reply, problem):
    server.reply = reply
    with pytest.raises(DownloadError, match=problem):
        FILE.fetch()
    assert not [path for path in cache.rglob("*") if path.is_file()]
    server.reply = (200, CONTENT)
    assert FILE.fetch().read_bytes() == CONTENT


def test_a_folder_serves_as_mirror(tmp_path, monkeypatch):
    monkeypatch.setenv("PERFPRED_MIRROR", str(tmp_path))
    with pytest.raises(DownloadError, match="PERFPRED_MIRROR"):
        FILE.fetch()
    (tmp_path / "owner/repo/abc").mkdir(parents=True)
    (tmp_path / "owner/repo/abc/my scores.csv").write_bytes(CONTENT)
    assert FILE.fetch().read_bytes() == CONTENT

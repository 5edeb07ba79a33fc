"""Downloads, from a server on loopback."""

import gzip
import threading
import time
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest

from pinf_tui.model.errors import PinfError
from pinf_tui.workflows import fetching

EDGES = gzip.compress(b"1 2 10\n2 3 20\n")


@pytest.fixture
def replies(monkeypatch):
    """What the server does with each request in turn: a body, a status, "cut" or "stall"."""
    planned = []

    class Handler(BaseHTTPRequestHandler):
        def do_GET(self):
            reply = planned.pop(0)
            if isinstance(reply, int):
                self.send_error(reply)
            elif reply == "stall":
                time.sleep(1)
            else:
                self.send_response(200)
                self.send_header("Content-Length", str(len(EDGES if reply == "cut" else reply)))
                self.end_headers()
                self.wfile.write(EDGES[:9] if reply == "cut" else reply)

    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        threading.Thread(target=server.serve_forever, args=(0.02,), daemon=True).start()
        monkeypatch.setenv("PINF_TUI_MIRROR", f"http://127.0.0.1:{server.server_port}")
        monkeypatch.setenv("no_proxy", "127.0.0.1")
        monkeypatch.setattr(fetching, "PAUSES_BEFORE_RETRY", (0, 0))
        monkeypatch.setattr(fetching, "TIMEOUT_SECONDS", 0.5)
        yield planned
        server.shutdown()


def test_fetch_imports_with_labels_and_reports_other_counts(cli, replies):
    replies += [gzip.compress(b"# c\n1\t2\n2\t3\n"), gzip.compress(b"01\t1999-01-01\n2\t2000-01-01\n")]
    assert "Table 1 has 30,566 and 347,414" in cli("fetch", "cit-HepPh").stderr
    assert cli("list").stdout.split()[5:] == ["cit-HepPh", "citation", "arxiv", "3", "2"]


def test_passing_failures_are_retried(session, replies):
    replies += ["stall", "cut", EDGES]
    assert fetching.fetch(session, *fetching.catalogue(["CollegeMsg"])).imported.network.report.edges == 2


@pytest.mark.parametrize(("planned", "left"), [([503] * 4, 1), ([404, EDGES], 1)])
def test_retries_are_bounded(session, replies, planned, left):
    replies += planned
    with pytest.raises(PinfError, match="--from DIR"):
        fetching.fetch(session, *fetching.catalogue(["CollegeMsg"]))
    assert len(replies) == left and not session.workspace.networks()


def test_listing_instructions_and_a_folder_download_nothing(cli, replies, tmp_path):
    replies.append(EDGES)
    assert len(cli("fetch").stdout.splitlines()) == 1 + 28
    assert "NBER" in cli("fetch", "cit-Patents-DK", status=1).stderr
    (tmp_path / "CollegeMsg.txt").write_bytes(gzip.decompress(EDGES))
    fetched = cli("fetch", "--paper", "--from", tmp_path).stderr
    assert "Imported CollegeMsg" in fetched and fetched.count("Skipped") == 27
    assert replies == [EDGES]

"""Downloads, from a server on loopback."""

import gzip
import threading
import time
from dataclasses import replace
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest

from pinf_tui.core.errors import PinfError
from pinf_tui.datasets import fetching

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
                threading.Event().wait(1)
            else:
                self.send_response(200)
                self.send_header("Content-Length", str(len(EDGES if reply == "cut" else reply)))
                self.end_headers()
                self.wfile.write(EDGES[:9] if reply == "cut" else reply)

    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        threading.Thread(target=server.serve_forever, args=(0.02,), daemon=True).start()
        monkeypatch.setenv("PINF_TUI_MIRROR", f"http://127.0.0.1:{server.server_port}")
        monkeypatch.setenv("no_proxy", "127.0.0.1")
        monkeypatch.setattr(time, "sleep", lambda _seconds: None)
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


def test_retries_are_bounded(session, replies):
    replies += [503] * 4
    with pytest.raises(PinfError, match=r"503.*--from DIR"):
        fetching.fetch(session, *fetching.catalogue(["CollegeMsg"]))
    assert len(replies) == 1 and not session.workspace.networks()


def test_an_oversized_download_is_refused_and_a_cancelled_one_ends(session, replies, monkeypatch):
    def cancel(_stage, _fraction):
        raise KeyboardInterrupt

    replies += [EDGES] * 3
    with pytest.raises(KeyboardInterrupt):
        fetching.fetch(replace(session, progress=cancel), *fetching.catalogue(["CollegeMsg"]))
    monkeypatch.setattr(fetching, "_LARGEST_DOWNLOAD", len(EDGES) - 1)
    with pytest.raises(PinfError, match="not the expected file"):
        fetching.fetch(session, *fetching.catalogue(["CollegeMsg"]))
    assert replies == [EDGES] and not list(session.workspace.temp.iterdir())


def test_patents_are_dated_from_1960(session, replies):
    replies += [b"3858287 1687498 5485\n6009554 3858287 14606\n", b"<html>\n"]
    report = fetching.fetch(session, *fetching.catalogue(["cit-Patents-DK"])).imported.network.report
    assert (report.first_time[:10], report.last_time[:10]) == ("1975-01-07", "1999-12-28")
    with pytest.raises(PinfError, match="line 1 "):
        fetching.fetch(session, *fetching.catalogue(["cit-Patents-ES"]))


def test_listing_and_a_folder_download_nothing(cli, replies, tmp_path):
    replies.append(EDGES)
    listed = cli("fetch").stdout.splitlines()[1:]
    assert len(listed) == 28 and all("  http" in line for line in listed)
    (tmp_path / "CollegeMsg.txt").write_bytes(gzip.decompress(EDGES))
    fetched = cli("fetch", "--paper", "--from", tmp_path).stderr
    assert "Imported CollegeMsg" in fetched and fetched.count("Skipped") == 27
    assert replies == [EDGES]


def test_the_patents_and_retweets_have_the_papers_counts(session, shared):
    for entry in fetching.catalogue([path.stem for path in sorted((shared / "data" / "paper").glob("*.txt"))]):
        assert fetching.fetch(session, entry, shared / "data" / "paper").difference is None
    assert len(session.workspace.networks()) == 5

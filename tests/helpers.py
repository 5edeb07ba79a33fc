"""Small networks to test with, and slow, literal versions of the method to test against."""

import csv
import io
import signal
from pathlib import Path

import duckdb
import numpy as np
import pytest

from pinf_tui.core.exports import ExportRequest
from pinf_tui.core.settings import Settings
from pinf_tui.curves.maths.matrix import Block, Matrix
from pinf_tui.datasets.importing import ImportRequest, import_network
from pinf_tui.datasets.result import ReadOptions
from pinf_tui.exports import as_text
from store.quoting import literal

# Attaching a file takes a tenth as long as connecting to it.
_CLIENT = duckdb.connect(config={"threads": 1})


def random_edges(seed, count=600, nodes=40, times=200):
    """Unsorted, with ties, parallel edges and self-loops. Participants arrive over time."""
    rng = np.random.default_rng(seed)
    moments = rng.integers(times, size=count)
    ends = (rng.random((2, count)) * (2 + moments * (nodes - 2) / times)).astype(int)
    return [(int(a), int(b), int(time)) for a, b, time in zip(*ends, moments, strict=True)]


def write_edges(path, edges):
    with open(path, "w", newline="", encoding="utf-8") as file:
        csv.writer(file).writerows([("source", "target", "time"), *edges])
    return str(path)


def add(session, name, edges, **labels):
    path = write_edges(session.home.parent / "edges.csv", edges)
    return import_network(session, ImportRequest([path], name=name, **labels)).network


def read(session, content, filename="edges.csv", **options):
    """Import text or bytes, and give the network."""
    path = Path(session.home.parent / filename)
    path.write_bytes(content.encode() if isinstance(content, str) else content)
    return import_network(session, ImportRequest([str(path)], ReadOptions(**options), "n", replace=True)).network


def stored_edges(session, network):
    """As a user would get them with any DuckDB client."""
    _CLIENT.execute(f"attach {literal(session.workspace.edges_file(network))} as stored (read_only)")
    try:
        return _CLIENT.execute("""
            select coalesce(a.name, a.id::varchar), coalesce(b.name, b.id::varchar), time from stored.edges
            join stored.participants a on a.id = source join stored.participants b on b.id = target
            order by edges.rowid""").fetchall()
    finally:
        _CLIENT.execute("detach stored")


def exported(session, kind, *names, **settings):
    text = as_text(session, ExportRequest(kind, names, Settings.of(**settings), raw=True))
    return list(csv.DictReader(io.StringIO(text)))


def some_of(cases, every):
    """One case in so many always runs, and the others under `pytest -m thorough`."""
    return [
        pytest.param(case, marks=[pytest.mark.thorough] if place % every else []) for place, case in enumerate(cases)
    ]


def heed_signals():
    """For a new process, which would inherit that `nohup` or a script's `&` ignores some."""
    for number in (signal.SIGINT, signal.SIGHUP):
        signal.signal(number, signal.SIG_DFL)


def rows_of(path):
    with open(path, encoding="utf-8", newline="") as file:
        return list(csv.DictReader(file))


def naive_cells(edges, snapshots, influence="degree", ties="sorted", split="edges"):
    """{(participant, snapshot): gain}, each participant's arrival, and its n_i."""
    edges = sorted(edges, key=lambda edge: (edge[2], *edge[:2]) if ties == "sorted" else edge[2])
    times = [time for *_, time in edges]
    gains, arrival = {}, {}
    for rank, (source, target, time) in enumerate(edges):
        snapshot = (times.index(time) if ties == "together" else rank) * snapshots // len(edges)
        if split == "time":
            snapshot = min((time - times[0]) * snapshots // (times[-1] - times[0]), snapshots - 1)
        for end, counts in ((source, influence != "in-degree"), (target, influence != "out-degree")):
            arrival.setdefault(str(end), snapshot)
            if counts:
                gains[str(end), snapshot] = gains.get((str(end), snapshot), 0) + 1
    present = {node: sum(other <= first for other in arrival.values()) for node, first in arrival.items()}
    return gains, arrival, present


def as_matrix(counts, arrival):
    """A dense (participants, ages) array of gains as the method's matrix, and as M*."""
    present = np.searchsorted(np.sort(arrival), arrival, "right").astype(float)
    rows, ages = np.nonzero(counts)
    starts = np.searchsorted(rows, np.arange(len(counts) + 1))
    block = Block(counts.shape[1], arrival, present, starts, ages, counts[rows, ages].astype(float))
    return Matrix(block.ages, arrival, [(slice(0, len(block)), lambda: block)]), counts / present[:, None]


def draw_counts(rng, curves, participants, last_arrival=0.8):
    """Poisson gains with 200 to 600 expected edges each; `curves` gives a participant's curve."""
    ages = len(curves(0))
    arrival = np.sort(rng.integers(int(ages * last_arrival), size=participants))
    arrival[0] = 0
    expected = np.array([curves(row) for row in range(participants)]) * rng.uniform(200, 600, (participants, 1))
    return rng.poisson(expected) * (np.arange(ages) < ages - arrival[:, None]), arrival


def bump(ages, centre, width):
    curve = np.exp(-(((np.arange(ages) - centre) / width) ** 2))
    return curve / curve.sum()

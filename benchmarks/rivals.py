"""What a researcher would run in place of pinf-tui. Each saves its answer, so that the two can be compared."""

import os
import runpy
import shutil
import sys

# Before numpy is imported, as pinf-tui does.
if sys.argv[1] in ("with_scipy", "without_lifetime"):
    os.environ["OPENBLAS_NUM_THREADS"] = "1"

import numpy as np

SNAPSHOTS = 400


def script(baseline, edges, answer):
    sys.argv = [baseline, edges]
    np.save(answer, runpy.run_path(baseline)["whole"])


def without_lifetime(home, edges):
    from pinf_tui.curves import stored as analysis

    whole = analysis.analyse_network
    analysis.analyse_network = lambda *given, resample, **_: whole(*given, resample)
    _analyze(home, edges)


def with_scipy(part, home, edges):
    """pinf-tui, with scipy in place of one piece of its own algebra."""
    import scipy.sparse

    from pinf_tui.curves.maths.estimators import paper

    def leading_eigenpair(multiply, start):
        values, vectors = eigsh(LinearOperator((len(start),) * 2, multiply, dtype=float), 1, v0=start, which="LA")
        return float(values[0]), vectors[:, 0]

    def sums(block, row_weights=None):
        scale = (1 if row_weights is None else np.sqrt(row_weights)) / block.present
        rows = scipy.sparse.csr_array(
            (block.gain * block.spread(scale), block.age, block.starts), (len(block), block.ages)
        )
        return (rows.T @ rows).toarray()

    if part == "lanczos":
        from scipy.sparse.linalg import LinearOperator, eigsh

        paper.leading_eigenpair = leading_eigenpair
    else:
        paper.sums = sums
    _analyze(home, edges)


def _analyze(home, edges):
    from pinf_tui.cli.main import main

    shutil.rmtree(home, ignore_errors=True)
    sys.argv = ["pinf-tui", "--home", home, "analyze", edges]
    main()


def copy(database, table, output):
    import duckdb

    duckdb.connect(database, read_only=True).execute(f"copy {table} to '{output}'")


def roles(edges, answer):
    """The fit and the 35 refits of the uniqueness test. pinf-tui also makes 42 for its verdict."""
    import scipy.sparse
    from sklearn.decomposition import NMF

    ends, snapshot, arrival, present = _snapshots(edges)
    node, snapshot = ends.ravel(), np.repeat(snapshot, 2)
    matrix = scipy.sparse.csr_array((1 / present[node], (node, snapshot - arrival[node])), (len(arrival), SNAPSHOTS))
    error = NMF(3, random_state=0).fit(matrix).reconstruction_err_
    for rho in (5, 10, 20):
        fold = np.random.default_rng(rho).permutation(len(arrival)) % rho
        for left_out in range(rho):
            NMF(3, random_state=0).fit(matrix[np.flatnonzero(fold != left_out)])
    np.save(answer, 1 - error**2 / (matrix.data**2).sum())


def centrality(measure, edges, answer):
    import igraph

    ends, snapshot, arrival, present = _snapshots(edges)
    values = np.zeros((len(arrival), SNAPSHOTS + 1))
    for now in range(SNAPSHOTS):
        count = int((arrival <= now).sum())
        graph = igraph.Graph(count, ends[snapshot <= now].tolist()).simplify()
        if measure == "betweenness":
            values[:count, now + 1] = graph.betweenness()
        else:
            component = np.array(graph.connected_components().membership)
            reach = (np.bincount(component)[component] - 1) / (count - 1)
            values[:count, now + 1] = np.nan_to_num(graph.closeness()) * reach
    gains = np.maximum(np.diff(values), 0) / present[:, None]
    aligned = np.array([np.roll(row, -first) for row, first in zip(gains, arrival, strict=True)])
    np.save(answer, np.abs(np.linalg.svd(aligned, full_matrices=False)[2][0]))


def _snapshots(path):
    import pandas as pd

    edges = pd.read_csv(path, sep=" ", header=None).sort_values(2, kind="stable")
    node = pd.factorize(edges[[0, 1]].to_numpy().ravel())[0]
    snapshot = np.arange(len(edges)) * SNAPSHOTS // len(edges)
    arrival = snapshot[np.unique(node, return_index=True)[1] // 2]
    return node.reshape(-1, 2), snapshot, arrival, np.cumsum(np.bincount(arrival))[arrival]


globals()[sys.argv[1]](*sys.argv[2:])

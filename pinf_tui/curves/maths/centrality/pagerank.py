"""PageRank with damping 0.85. A participant without links spreads its rank over everyone."""

import numpy as np
from scipy.sparse import csr_array, diags_array
from scipy.sparse.linalg import cg

from pinf_tui.core.workers import Array
from pinf_tui.curves.maths.centrality.graphs import Graph

_DAMPING = 0.85
_RESIDUAL = 1e-13


def pagerank(graph: Graph) -> Array:
    """On an undirected graph, rank is proportional to D x where (D - 0.85 A) x = 1: a symmetric system,
    which conjugate gradients solve."""
    links = csr_array((np.ones(len(graph.neighbours)), graph.neighbours, graph.starts), (len(graph), len(graph)))
    degree = np.maximum(graph.degrees, 1).astype(float)
    system = diags_array(degree, format="csr") - _DAMPING * links
    solution, _ = cg(system, np.ones(len(degree)), rtol=_RESIDUAL, M=diags_array(1 / degree))
    rank = degree * solution
    return rank / rank.sum()

"""PageRank with damping 0.85. A participant without links spreads its rank over everyone."""

from typing import Any

import numpy as np
from scipy.sparse import diags_array
from scipy.sparse.linalg import cg

from pinf_tui.method.centrality.sources import Sources
from pinf_tui.method.matrix import Array

_DAMPING = 0.85


def pagerank(graph: Any, _sources: Sources) -> Array:
    """On an undirected graph, rank is proportional to D x where (D - 0.85 A) x = 1: a symmetric system,
    which conjugate gradients solve."""
    degree = np.maximum(np.diff(graph.indptr), 1).astype(float)
    system = diags_array(degree, format="csr") - _DAMPING * graph
    solution, _ = cg(system, np.ones(len(degree)), rtol=1e-13, M=diags_array(1 / degree))
    rank = degree * solution
    return rank / rank.sum()

import numpy as np
import pytest
from scipy.optimize import nnls


@pytest.fixture(scope="session")
def by_nnls():
    """Distances by SciPy alone: the least ‖(P − x)ᵀu‖² + (Σu − 1)² over u ≥ 0 has the weights u / Σu."""

    def one(points, query):
        edges = points - query
        nearest = np.linalg.norm(edges, axis=1).min()
        if nearest == 0:
            return 0.0
        matrix = np.vstack([np.ones(len(points)), edges.T / nearest])
        lengths = np.linalg.norm(matrix, axis=0)
        shares = nnls(matrix / lengths, np.eye(1, len(matrix))[0], maxiter=10**5)[0] / lengths
        return np.linalg.norm(shares @ edges / shares.sum())

    return lambda points, queries: np.array([one(points, query) for query in queries])

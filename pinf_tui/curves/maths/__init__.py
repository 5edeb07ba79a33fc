"""H, W and their tests, on arrays. Only several roles or a centrality import scipy or scikit-learn."""

"""The statistics of a network's edges, and the model of domains, on arrays."""

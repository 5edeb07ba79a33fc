"""Permutation tests between groups, on arrays."""

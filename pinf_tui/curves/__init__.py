"""The paper: the curve H, its estimators, roles, uniqueness and centralities."""

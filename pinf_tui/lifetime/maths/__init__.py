"""Gains by age in real time, on arrays."""

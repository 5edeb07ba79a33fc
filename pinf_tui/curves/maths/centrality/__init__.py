"""Centralities of a growing graph, one measure to a file.

Each takes the simple undirected graph of the participants present, numbered in order of arrival, and
agrees with networkx.
"""

"""Times the Python API: each form of data against a frame of numbers, and what a result then gives.

python benchmarks/in_memory.py
"""

import time
from functools import partial

import inputs
import networkx
import pandas

import pinf_tui

USUAL = 150_000


def seconds(work):
    started = time.perf_counter()
    work()
    return time.perf_counter() - started


def costs(edges):
    rows = inputs.community(edges)
    numbers = pandas.DataFrame(rows, columns=["source", "target", "time"])
    names = {end: "u" + numbers[end].astype(str) for end in ("source", "target")}
    texts = numbers.assign(**names, time=pandas.to_datetime(numbers.time, unit="s"))
    graph = networkx.MultiDiGraph((source, target, {"time": moment}) for source, target, moment in rows)
    forms = {
        "a frame of numbers": numbers,
        "a frame of text and dates": texts,
        "arrays of text and dates": tuple(texts[column].to_numpy() for column in texts),
        "a list of rows": rows,
        "a networkx graph": graph,
    }
    found = {f"`analyze`, {form}": seconds(partial(pinf_tui.analyze, data)) for form, data in forms.items()}
    found["networkx's own `to_pandas_edgelist`"] = seconds(partial(networkx.to_pandas_edgelist, graph))
    result = pinf_tui.analyze(numbers)
    found["`groups`"] = seconds(partial(result.groups, cohorts="year"))
    found["`predict`"] = seconds(result.predict)
    for kind in ("weights", "forecast", "matrix"):
        found[f'`frame("{kind}")`'] = seconds(partial(result.frame, kind))
    return found


# The first round only loads the libraries.
_, usual, large = map(costs, (USUAL // 10, USUAL, 10 * USUAL))
for work, cost in usual.items():
    print(f"| {work} | {cost:.2f} s | {large[work]:.2f} s |")

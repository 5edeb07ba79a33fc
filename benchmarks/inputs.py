"""Generated inputs for the benchmarks."""

import csv
import json
import zipfile

import duckdb
import numpy as np
import openpyxl

_PRIME = 1_000_003


def growing_parquet(path, edges):
    """In SQL, so that a billion edges need no memory. Someone arrives every 7 edges, and the young gain most."""
    labels = 3 * (edges // 7 + 1)

    def end(salt):
        chance = f"(hash(i, {salt}) >> 11) / {2**53}"
        return f"(floor(i // 7 * (1 - pow({chance}, 4)))::bigint * {_PRIME} % {labels})::integer"

    query = f"""select {end(1)} as source, {end(2)} as target, 1200000000 + i * 250000000 // {edges} as time
        from range({edges}) as edges(i)"""
    duckdb.sql(f"copy ({query}) to '{path}' (format parquet)")


def community(edges, seed=3):
    """Rows of (source, target, time) in time order, with about one participant for ten edges."""
    rng = np.random.default_rng(seed)
    arrived = np.arange(edges) / 10 + 2
    source, target = (arrived * (1 - rng.random((2, edges)) ** 3)).astype(int)
    return np.column_stack([source, target, 1_400_000_000 + np.arange(edges) * 10**8 // edges]).tolist()


def write_csv(path, rows, header=("source", "target", "time"), **dialect):
    with open(path, "w", newline="") as file:
        csv.writer(file, **dialect).writerows([header, *rows])
    return path


def write_json(path, rows, *, wrapped):
    records = [{"source": source, "target": target, "time": time} for source, target, time in rows]
    nodes = [{"id": node} for node in sorted({end for row in rows for end in row[:2]})]
    path.write_text(json.dumps({"directed": True, "nodes": nodes, "links": records} if wrapped else records))
    return path


def write_zip(path, rows, files):
    with zipfile.ZipFile(path, "w", zipfile.ZIP_DEFLATED) as archive:
        for number in range(files):
            own = rows[number * len(rows) // files : (number + 1) * len(rows) // files]
            archive.writestr(f"{number}.csv", "source,target,time\n" + "".join(f"{a},{b},{t}\n" for a, b, t in own))
    return path


def write_gexf(path, rows):
    nodes = "".join(f'<node id="{node}"/>' for node in sorted({end for row in rows for end in row[:2]}))
    edges = "".join(f'<edge source="{a}" target="{b}" start="{time}"/>\n' for a, b, time in rows)
    graph = f'<graph mode="dynamic" timeformat="integer"><nodes>{nodes}</nodes><edges>{edges}</edges></graph>'
    path.write_text(f'<?xml version="1.0"?><gexf xmlns="http://gexf.net/1.3" version="1.3">{graph}</gexf>')
    return path


def write_xlsx(path, rows):
    book = openpyxl.Workbook(write_only=True)
    sheet = book.create_sheet()
    for row in [("source", "target", "time"), *rows]:
        sheet.append(row)
    book.save(path)
    return path

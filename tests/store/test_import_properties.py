"""One network saved in random ways gives the same edges, and damaged bytes give a clear error."""

import bz2
import csv
import gzip
import io
import json
import lzma
import random
import re
import tarfile
import unicodedata
import zipfile
from contextlib import suppress
from dataclasses import replace
from datetime import UTC, datetime
from functools import partial
from pathlib import Path
from xml.sax.saxutils import quoteattr

import duckdb
import openpyxl
import pytest
import zstandard
from helpers import read, some_of, stored_edges

from pinf_tui.core.errors import PinfError
from store.importing import writing

NAMES = ["007", "7", "NA", "Zoë", "José", "C#", "'t", "Jones'", "a@x.org", "Märta", "=1+1", "[/"]
QUOTED_NAMES = ["Smith, J.", 'the "boss"', "a;", "|b", "two words"]
HEADERS = [
    ("source", "target", "time"),
    ("FROM", "TO", "DATE"),
    ("Sender", "Recipient", "Timestamp"),
    ("who", "whom", "moment"),
]
SPELLINGS = [
    "%Y-%m-%dT%H:%M:%SZ",
    "%Y-%m-%d %H:%M:%S",
    "%d.%m.%Y %H:%M:%S",
    "%m/%d/%Y %I:%M:%S %p",
    "%d %b %Y %H:%M:%S",
]

PIECES = {
    "year,month,day,hour,minute": "%Y,%m,%d,%H,%M",
    "date,time": "%Y%m%d,%H%M",
    "date,hour,minute": "%Y-%m-%d,%H,%M",
    "year,month,day,clock": "%Y,%b,%d,%I:%M %p",
}


def network(rng):
    names = rng.choice([NAMES, NAMES + QUOTED_NAMES, [str(number) for number in range(30)]])
    times = sorted(rng.sample(range(1_500_000_000, 1_600_000_000), 60))
    return [(rng.choice(names), rng.choice(names), time) for time in times]


def as_text(rng, header, rows):
    spaced = any(" " in str(cell) for row in rows for cell in row)
    delimiter = rng.choice(",;|\t" + " " * (not spaced))
    text = io.StringIO()
    writer = csv.writer(
        text, delimiter=delimiter, lineterminator="\n", quoting=rng.choice([csv.QUOTE_MINIMAL, csv.QUOTE_ALL])
    )
    if rng.random() < 0.3:
        text.write("# a comment, with; separators\n")
    if rng.random() < 0.7:
        text.write(rng.choice(["", "Messages of the year\n", "Export\n\n"]))
        writer.writerow(header)
    for row in rows:
        writer.writerow(row)
        if rng.random() < 0.05:
            text.write(rng.choice(["\n", delimiter * 2 + "\n", "# note\n"]))
    result = text.getvalue()
    if '"' not in result and rng.random() < 0.4:
        result = result.replace(delimiter, f" {delimiter}  ")
    result = result.replace("\n", rng.choice(["\n", "\r\n", "\r"]))
    return "csv", result.encode(rng.choice(["utf-8", "utf-8-sig", "utf-16", "utf-16-be", "cp1252"]))


def as_json(rng, header, rows):
    records = [dict(zip(header, row, strict=True)) for row in rows]
    if rng.random() < 0.7:
        whole = rng.choice([records, {"nodes": [], "links": records}, dict(enumerate(records))])
        return "json", json.dumps(whole, indent=rng.choice([None, 1])).encode()
    return "jsonl", "\n".join(map(json.dumps, records)).encode()


def as_parquet(rng, header, rows):
    with open("records.json", "w") as file:
        json.dump([dict(zip(header, row, strict=True)) for row in rows], file)
    columns = {
        name: "bigint" if isinstance(cell, int) else "varchar" for name, cell in zip(header, rows[0], strict=True)
    }
    duckdb.connect().execute(f"copy (from read_json('records.json', columns = {columns})) to 'records.parquet'")
    with open("records.parquet", "rb") as file:
        return "parquet", file.read()


def as_xlsx(rng, header, rows):
    book = openpyxl.Workbook()
    for row in [*rng.choice([[], [["A title"], []]]), header, *rows]:
        book.active.append(row)
    for row in book.active:
        for cell in row:
            cell.data_type = "s" if cell.data_type == "f" else cell.data_type
    book.save(content := io.BytesIO())
    # Packed again without the time of saving, so that a seed gives the same bytes on every run.
    with zipfile.ZipFile(content) as saved, zipfile.ZipFile(steady := io.BytesIO(), "w") as zipped:
        for name in saved.namelist():
            part = re.sub(rb"\d{4}-\d\d-\d\dT[\d:]+Z(?=</dcterms)", b"2020-01-01T00:00:00Z", saved.read(name))
            zipped.writestr(zipfile.ZipInfo(name), part, zipfile.ZIP_DEFLATED)
    return "xlsx", steady.getvalue()


def as_gexf(_rng, _header, rows):
    edges = "".join(f"<edge source={quoteattr(a)} target={quoteattr(b)} start='{time}'/>" for a, b, time, *_ in rows)
    return "gexf", f"<gexf xmlns='http://gexf.net/1.3'><graph><edges>{edges}</edges></graph></gexf>".encode()


def packed(rng, name, content):
    compressors = {
        "gz": partial(gzip.compress, mtime=0),
        "bz2": bz2.compress,
        "xz": lzma.compress,
        "zst": zstandard.compress,
    }
    packing = rng.choice(["", "", "zip", "tar", *compressors])
    archive = io.BytesIO()
    if packing == "zip":
        with zipfile.ZipFile(archive, "w", zipfile.ZIP_DEFLATED) as zipped:
            zipped.writestr(zipfile.ZipInfo(name), content, zipfile.ZIP_DEFLATED)
    elif packing == "tar":
        with tarfile.open(fileobj=archive, mode="w") as tar:
            member = tarfile.TarInfo(name)
            member.size = len(content)
            tar.addfile(member, io.BytesIO(content))
    else:
        archive.write(compressors.get(packing, bytes)(content))
    return f"{name}.{packing}".rstrip("."), archive.getvalue()


def saved(rng, edges):
    """A file name, its bytes, and the stored time's units in a second."""
    spelling, header = rng.choice([None, None, *SPELLINGS]), rng.choice(HEADERS)
    rows = [(a, b, datetime.fromtimestamp(time, UTC).strftime(spelling) if spelling else time) for a, b, time in edges]
    rows = rng.choice([rows, rows[::-1], rng.sample(rows, len(rows))])
    if header != HEADERS[-1] and rng.random() < 0.4:
        header, rows = (*header, "note"), [(*row, "x") for row in rows]
    suffix, content = rng.choice([as_text] * 8 + [as_json, as_parquet, as_xlsx, as_gexf])(rng, header, rows)
    return *packed(rng, f"edges.{suffix}", content), 10**6 if spelling else 1


@pytest.mark.parametrize("seed", some_of(range(40), every=3))
def test_any_form_gives_the_same_edges(session, seed):
    rng = random.Random(seed)
    edges = network(rng)
    filename, content, scale = saved(rng, edges)
    imported = read(session, content, filename)
    assert stored_edges(session, imported) == [(a, b, time * scale) for a, b, time in edges]
    assert not imported.report.dropped


def respelled(rng, name):
    if name.isdigit():
        return rng.choice([name, f"{name}.0"])
    return rng.choice([name, f"Someone <{name}>" if "@" in name else unicodedata.normalize("NFD", name)])


@pytest.mark.parametrize("seed", some_of(range(16), every=2))
def test_any_export_of_posts_or_pieces_gives_the_same_edges(session, seed):
    """Other spellings, times in several columns, lists or replies, and rows that are filtered out, in several files."""
    rng = random.Random(seed)
    names = rng.choice([["Zoë", "José", "a@x.org", "NA"], ["1", "2", "3", "40"]])
    minutes = sorted(rng.sample(range(25_000_000, 26_000_000), 30))
    edges = [(name, name, 60 * minute) for name, minute in zip(names, minutes, strict=False)]
    edges += [(rng.choice(names), rng.choice(names), 60 * minute) for minute in minutes[len(names) :]]
    pieces, spelling = rng.choice(list(PIECES.items()))
    are_posts, as_lists = seed % 2, rng.random() < 0.5
    rows = []
    for number, (source, target, time) in enumerate(edges):
        when = [cell.lstrip("0") or "0" for cell in datetime.fromtimestamp(time, UTC).strftime(spelling).split(",")]
        if number >= len(names):
            source, target = respelled(rng, source), respelled(rng, target)
        rows.append([source, json.dumps([target]) if as_lists else target, "edge", *when])
        rows.append([target, source, "other", *when])
        if are_posts:
            rows[-2:] = [[source, f"t1_p{number}", *rows[-2][2:], f"r{number}"], [*rows[-1], f"p{number}"]]
    rng.shuffle(rows)
    with zipfile.ZipFile(archive := io.BytesIO(), "w") as zipped:
        for file in range(3):
            header = ["source", "target", "kind", *pieces.split(","), *(["id"] if are_posts else [])]
            csv.writer(text := io.StringIO()).writerows([header, *rows[file::3]])
            zipped.writestr(f"{file}.csv", text.getvalue())
    imported = read(session, archive.getvalue(), where="kind=edge", replies="id,target" if are_posts else None)
    assert stored_edges(session, imported) == [(a, b, time * 10**6) for a, b, time in edges]


@pytest.mark.parametrize("seed", some_of(range(40), every=2))
def test_damaged_bytes_never_give_a_traceback(session, seed):
    rng = random.Random(seed)
    filename, content, _ = saved(rng, network(rng))
    damaged = bytearray(content[: rng.choice([len(content), rng.randrange(1, len(content))])])
    for _ in range(rng.choice([1, 3, 30])):
        damaged[rng.randrange(len(damaged))] = rng.randrange(256)
    imported = []
    with suppress(PinfError):
        imported.append(read(session, bytes(damaged), filename))
    assert session.workspace.networks() == imported


@pytest.mark.parametrize("compress", [gzip.compress, bz2.compress, lzma.compress, zstandard.compress])
def test_a_cut_off_download_is_never_half_read(session, compress):
    content = compress("".join(f"{n} {n * n % 977} {n}\n" for n in range(50_000)).encode())
    assert read(session, content + content).report.edges == 100_000
    with pytest.raises(PinfError, match="cut short"):
        read(session, content[: len(content) * 9 // 10])


@pytest.mark.parametrize(
    "form", some_of(["numbers", "names", "date and clock", "spaces", "count", "targets", "node times"], every=3)
)
def test_ties_keep_file_order_when_many_threads_read(session, form):
    """Large enough for several of DuckDB's batches, where any join would reorder rows."""
    rows = [(f"{n}" if form == "numbers" else f"p{n}", n % 977, 10 + n % 3) for n in range(150_000)]
    line, options = {
        "date and clock": ("{},{},2020-01-{},10:00", {}),
        "spaces": ("{}  {} {}", {}),
        "count": ("{},{},{},1", {"count": "4"}),
        "targets": ("{},{};,{}", {"split_targets": ";"}),
        "node times": ("{},{}", {"node_times": "dates"}),
    }.get(form, ("{},{},{}", {}))
    if form == "node times":
        Path("dates").write_text("".join(f"{source},{time}\n" for source, _, time in rows))
    text = "\n".join(line.format(*row) for row in rows)
    time = None if form == "node times" else "3"
    network = read(replace(session, threads=6), text, source="1", target="2", time=time, **options)
    expected = [source for source, *_ in sorted(rows, key=lambda row: row[2])]
    assert [source for source, *_ in stored_edges(session, network)] == expected


@pytest.mark.parametrize("gap", [1, 10**6])
@pytest.mark.parametrize("last_time", [999, 0])
def test_first_edges_of_dense_and_sparse_ids(session, monkeypatch, gap, last_time):
    """With room for a few dozen ids at once. A late row out of order undoes the staging in place."""
    monkeypatch.setattr(writing, "_MEMORY_SHARE", 1e-7)
    monkeypatch.setattr(writing, "_SLICE_ROWS", 500)
    rng = random.Random(0)
    edges = [(rng.randrange(90) * gap, rng.randrange(90) * gap, 1 + row // 9) for row in range(1100)]
    edges.append((90 * gap, 0, last_time))
    imported = read(replace(session, memory_limit="2GB"), "".join(f"{a} {b} {time}\n" for a, b, time in edges))
    expected = {}
    for position, edge in enumerate(sorted(edges, key=lambda edge: edge[2])):
        for end in edge[:2]:
            expected.setdefault(end, position)
    with duckdb.connect(str(session.workspace.edges_file(imported)), read_only=True) as database:
        assert sorted(database.sql("select id, first_edge from participants").fetchall()) == sorted(expected.items())

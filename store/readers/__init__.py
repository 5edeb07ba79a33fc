"""From files to tables of text cells.

`unpack` and `decompress` give plain files, and `survey` looks at their bytes once. Then each format has a reader
that gives a `table`. For text, that runs `decoding`, `dialect`, `preamble` and `text`. `headings` and `cell_types`
say what names and values look like.
"""

from importlib import import_module
from itertools import groupby

from store.engine import Engine
from store.errors import ReadError
from store.options import ReadOptions
from store.readers.table import Table
from store.readers.unpack import Member

_SIGNATURES = {b"PAR1": "parquet", b"PK\x03\x04": "xlsx", b"\xd0\xcf\x11\xe0": "xlsx"}
_SUFFIXES = {".json": "json", ".jsonl": "json", ".ndjson": "json", ".gexf": "gexf", ".parquet": "parquet"}
_HEAD_BYTES = 2048
# These read a run of files that are laid out alike as one table.
_JOINING = ("text", "parquet")


def read_tables(engine: Engine, members: list[Member], options: ReadOptions, needed: int) -> list[Table]:
    """`needed` is the number of columns that a data row has at least. Empty files give no table."""
    tables: list[Table] = []
    for format_, run in groupby(members, lambda member: _format_of(member, options)):
        # Imported on demand, because each reader brings its own library.
        reader = import_module(f"{__name__}.{format_}")
        if format_ in _JOINING:
            tables += reader.read(engine, list(run), options, needed)
        else:
            tables += filter(None, (reader.read(engine, member, options, needed) for member in run))
    return tables


def _format_of(member: Member, options: ReadOptions) -> str:
    with member.path.open("rb") as file:
        head = file.read(_HEAD_BYTES)
    start = head.removeprefix(b"\xef\xbb\xbf").translate(None, b" \t\r\n")
    format_ = _SIGNATURES.get(head[:4]) or _SUFFIXES.get(member.suffix)
    if not start:
        return "text"
    if format_ is None and start.startswith((b'{"', b'[{"', b"[[")) and not options.delimiter:
        return "json"
    if start.lower().startswith((b"<?xml", b"<gexf", b"<!doctype", b"<html")):
        if b"<gexf" not in start and format_ != "gexf":
            raise ReadError(
                f"{member.label} is a web page or XML, not an edge list. "
                "If it was downloaded, fetch the raw file again; otherwise save it as CSV or GEXF."
            )
        return "gexf"
    return format_ or "text"

"""One file for each input format. Each turns a file into a `Table` of text cells."""

from importlib import import_module

from store.engine import Engine
from store.errors import ReadError
from store.options import ReadOptions
from store.readers.table import Table
from store.readers.unpack import Member

_SIGNATURES = {b"PAR1": "parquet", b"PK\x03\x04": "xlsx", b"\xd0\xcf\x11\xe0": "xlsx"}
_SUFFIXES = {".json": "json", ".jsonl": "json", ".ndjson": "json", ".gexf": "gexf", ".parquet": "parquet"}


def open_table(engine: Engine, member: Member, options: ReadOptions, needed: int) -> Table | None:
    """`needed` is the number of columns that a data row has at least. None stands for an empty file."""
    with member.path.open("rb") as file:
        head = file.read(2048)
    start = b"".join(head.removeprefix(b"\xef\xbb\xbf").split())
    format_ = _SIGNATURES.get(head[:4]) or _SUFFIXES.get(member.suffix)
    if not start:
        format_ = "text"
    elif format_ is None and start.startswith((b'{"', b'[{"', b"[[")) and not options.delimiter:
        format_ = "json"
    elif start.lower().startswith((b"<?xml", b"<gexf", b"<!doctype", b"<html")):
        if b"<gexf" not in start and format_ != "gexf":
            raise ReadError(
                f"{member.label} is a web page or XML, not an edge list. "
                "If it was downloaded, fetch the raw file again; otherwise save it as CSV or GEXF."
            )
        format_ = "gexf"
    # Imported on demand, because each reader brings its own library.
    return import_module(f"{__name__}.{format_ or 'text'}").read(engine, member, options, needed)

"""Getting public networks: the paper's, by their catalogue, and those that a table lists."""

import csv
import os
import time
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from datetime import date, timedelta
from pathlib import Path
from typing import Any

from pinf_tui.core.errors import PinfError
from pinf_tui.core.failures import DISK_FULL, workflow
from pinf_tui.core.session import Session
from pinf_tui.datasets.importing import Imported, ImportRequest, import_network
from pinf_tui.version import __version__
from store.options import ReadOptions

TIMEOUT_SECONDS = 30
_ATTEMPTS = 3
_CHUNK_BYTES = 2**16
_LARGEST_DOWNLOAD = 2**30


@dataclass(frozen=True)
class Download:
    """A row of the paper's Table 1."""

    name: str
    domain: str
    family: str
    nodes: int
    edges: int
    url: str
    columns: str
    node_times_url: str
    # The edge list inside an archive.
    unpacked_name: str
    # Where times are counts of days, the date that 0 stands for.
    day_zero: str
    credit: str


def downloads() -> list[Download]:
    with Path(__file__).with_name("catalogue.csv").open(encoding="utf-8", newline="") as file:
        rows: list[dict[str, Any]] = list(csv.DictReader(file))
    return [Download(**{**row, "nodes": int(row["nodes"]), "edges": int(row["edges"])}) for row in rows]


class NotAvailable(PinfError):
    """Expected, and no failure when the whole set was asked for."""


@dataclass(frozen=True)
class Fetched:
    imported: Imported
    # How its counts differ from the paper's Table 1.
    difference: str | None


def catalogue(names: Sequence[str] = ()) -> list[Download]:
    known = {entry.name: entry for entry in downloads()}
    if unknown := [name for name in names if name not in known]:
        raise PinfError(f"{unknown[0]!r} is not in the catalogue. `pinf-tui fetch` lists it.")
    return [known[name] for name in names or known]


@workflow
def fetch(session: Session, entry: Download, folder: Path | None = None, *, replace: bool = False) -> Fetched:
    """Download one network, or take its files from `folder`, and import it."""
    existing = session.workspace.lookup(entry.name)
    counts = (entry.nodes, entry.edges)
    if existing and not folder and not replace and (existing.report.nodes, existing.report.edges) == counts:
        return Fetched(Imported(existing, is_new=False), None)
    with session.workspace.scratch() as scratch:

        def obtain(url: str, unpacked_name: str = "") -> Path:
            if folder:
                return _find(folder, entry, url, unpacked_name)
            return _download(session, url, scratch)

        path = obtain(entry.url, entry.unpacked_name)
        if entry.day_zero:
            path = _with_dates(path, date.fromisoformat(entry.day_zero), scratch / f"{entry.name}-dated.txt")
        node_times = str(obtain(entry.node_times_url)) if entry.node_times_url else None
        options = positional_options(entry.columns, node_times)
        imported = import_network(
            session, ImportRequest([str(path)], options, entry.name, entry.domain, entry.family, replace)
        )
    report = imported.network.report
    difference = (
        f"{entry.name} has {report.nodes:,} nodes and {report.edges:,} edges; "
        f"the paper's Table 1 has {entry.nodes:,} and {entry.edges:,}."
    )
    return Fetched(imported, None if (report.nodes, report.edges) == counts else difference)


def _download(session: Session, url: str, folder: Path) -> Path:
    """This is the only code that touches the network."""
    from http.client import HTTPException

    path = folder / url.rpartition("/")[2]
    if mirror := os.environ.get("PINF_TUI_MIRROR"):
        url = f"{mirror.rstrip('/')}/{path.name}"
    for attempt in range(_ATTEMPTS):
        time.sleep(attempt)
        try:
            _receive(session, url, path)
            return path
        except (OSError, HTTPException, ValueError) as error:
            if isinstance(error, OSError) and error.errno in DISK_FULL:
                raise
            cause = str(error)
    raise PinfError(
        f"Could not download {url} ({cause}). Download it on another machine, then run fetch with --from DIR.",
        "Download failed",
    )


def _receive(session: Session, url: str, path: Path) -> None:
    from urllib.request import Request, urlopen

    request = Request(url, headers={"User-Agent": f"pinf-tui/{__version__}"})
    with urlopen(request, timeout=TIMEOUT_SECONDS) as response, path.open("wb") as file:
        size = int(response.headers.get("Content-Length", 0))
        while chunk := response.read1(_CHUNK_BYTES):
            file.write(chunk)
            if max(size, file.tell()) > _LARGEST_DOWNLOAD:
                raise PinfError(f"{path.name} is over 1 GiB, so it is not the expected file.", "Download failed")
            session.progress(f"downloading {path.name}", file.tell() / size if size else None)
        if file.tell() < size:
            raise ConnectionError("the connection closed early")


def _find(folder: Path, entry: Download, url: str, unpacked_name: str) -> Path:
    published_name = url.rpartition("/")[2]
    # Browsers often unpack a .gz as they save it.
    for name in (published_name, published_name.removesuffix(".gz"), unpacked_name):
        if (folder / name).is_file():
            return folder / name
    raise NotAvailable(f"{entry.name}: {published_name} is not in {folder}.")


def _with_dates(published: Path, day_zero: date, dated: Path) -> Path:
    """Copy an edge list whose last column counts days, with a date in place of each count."""
    with published.open(encoding="utf-8", errors="replace") as lines, dated.open("w", encoding="utf-8") as output:
        for number, line in enumerate(lines, 1):
            if not line.strip():
                continue
            try:
                source, target, days = line.split()
                print(source, target, day_zero + timedelta(days=int(days)), file=output)
            except (ValueError, OverflowError):
                raise PinfError(
                    f"{published.name} is not the published file: line {number:,} should hold two ids and a count "
                    "of days. Download it again, or read it with `pinf-tui import`."
                ) from None
    return dated


def positional_options(columns: str, node_times: str | None, node_columns: str = "1 2") -> ReadOptions:
    """`columns` is "1 2 4": the source, the target and, unless node times are given, the time."""
    source, target, time, *_ = [*columns.split(), None, None, None]
    return ReadOptions(
        source,
        target,
        time,
        node_times=node_times,
        node_columns=",".join(node_columns.split()) if node_times else None,
    )


def listed_networks(folder: Path) -> Iterator[tuple[ImportRequest, str]]:
    """Each row of `networks.csv` in a folder, as an import and its credit."""
    with (folder / "networks.csv").open(encoding="utf-8", newline="") as file:
        rows = list(csv.DictReader(file))
    try:
        for row in rows:
            node_times = str(folder / "networks" / row["node_times"]) if row["node_times"] else None
            options = positional_options(row["source_target_time"], node_times, row["node_time_columns"])
            # A table gives its networks as published, with ids that differ only in case kept apart.
            options = replace(options, fold_case=False)
            paths = [str(folder / "networks" / row["file"])]
            yield ImportRequest(paths, options, row["name"], row["domain"], row["family"]), row["credit"]
    except KeyError as column:
        raise PinfError(f"{folder / 'networks.csv'} has no column {column}.") from None

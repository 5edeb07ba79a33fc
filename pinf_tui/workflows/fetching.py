"""Getting the paper's public networks."""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import date, timedelta
from pathlib import Path

from pinf_tui.atlas.catalogue import Download, downloads
from pinf_tui.model.errors import PinfError
from pinf_tui.workflows.entry import workflow
from pinf_tui.workflows.importing import Imported, ImportRequest, import_network
from pinf_tui.workflows.listed_networks import positional_options
from pinf_tui.workflows.on_demand import downloading
from pinf_tui.workflows.session import Session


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
            return downloading.download(session, url, scratch)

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

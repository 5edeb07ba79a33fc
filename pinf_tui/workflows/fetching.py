"""Getting the paper's public networks. This is the only code that touches the network."""

import os
import time
from collections.abc import Sequence
from dataclasses import dataclass
from errno import EDQUOT, ENOSPC
from pathlib import Path

from pinf_tui import __version__
from pinf_tui.atlas.catalogue import Download, downloads
from pinf_tui.model.errors import PinfError
from pinf_tui.workflows.entry import workflow
from pinf_tui.workflows.importing import Imported, ImportRequest, import_network
from pinf_tui.workflows.listed_networks import positional_options
from pinf_tui.workflows.session import Session

TIMEOUT_SECONDS = 30
PAUSES_BEFORE_RETRY = (1, 4)
_LARGEST_DOWNLOAD = 1 << 30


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

        def obtain(url: str, other_names: str = "") -> str:
            if folder:
                return str(_find(folder, entry, [url.rpartition("/")[2], *other_names.split()]))
            if not url:
                raise NotAvailable(f"{entry.name} has no direct download. {entry.instructions}")
            return str(_download(session, url, scratch))

        path = obtain(entry.url, entry.other_filenames)
        options = positional_options(entry.columns, obtain(entry.node_times_url) if entry.node_times_url else None)
        imported = import_network(
            session, ImportRequest([path], options, entry.name, entry.domain, entry.family, replace)
        )
    report = imported.network.report
    difference = (
        f"{entry.name} has {report.nodes:,} nodes and {report.edges:,} edges; "
        f"the paper's Table 1 has {entry.nodes:,} and {entry.edges:,}."
    )
    return Fetched(imported, None if (report.nodes, report.edges) == counts else difference)


def _find(folder: Path, entry: Download, names: list[str]) -> Path:
    names = [name for name in names if name]
    # Browsers often unpack a .gz as they save it.
    for name in [*names, *(name.removesuffix(".gz") for name in names)]:
        if (folder / name).is_file():
            return folder / name
    raise NotAvailable(f"{entry.name}: {names[0]} is not in {folder}. {entry.instructions}".strip())


def _download(session: Session, url: str, folder: Path) -> Path:
    from http.client import HTTPException
    from urllib.error import HTTPError

    target = folder / url.rpartition("/")[2]
    if mirror := os.environ.get("PINF_TUI_MIRROR"):
        url = f"{mirror.rstrip('/')}/{target.name}"
    pauses = list(PAUSES_BEFORE_RETRY)
    while True:
        try:
            _save(session, url, target)
            return target
        except (OSError, HTTPException) as error:
            if isinstance(error, OSError) and error.errno in (ENOSPC, EDQUOT):
                raise
            if not pauses or (isinstance(error, HTTPError) and error.code < 500 and error.code != 429):
                raise PinfError(
                    f"Could not download {url} ({error}). Download it on another machine, "
                    "then run fetch with --from DIR.",
                    "Download failed",
                ) from None
            time.sleep(pauses.pop(0))


def _save(session: Session, url: str, target: Path) -> None:
    from urllib.request import Request, urlopen

    request = Request(url, headers={"User-Agent": f"pinf-tui/{__version__}"})
    with urlopen(request, timeout=TIMEOUT_SECONDS) as response, target.open("wb") as file:
        size = int(response.headers.get("Content-Length") or 0)
        while chunk := response.read1(1 << 18):
            file.write(chunk)
            session.progress(f"downloading {target.name}", file.tell() / size if size else None)
            if max(size, file.tell()) > _LARGEST_DOWNLOAD:
                raise PinfError(f"{url} is over 1 GiB, so it is not the expected file.", "Download failed")
        if file.tell() < size:
            raise ConnectionError("the connection closed early")

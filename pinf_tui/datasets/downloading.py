"""Downloading a file. This is the only code that touches the network."""

import logging
import os
from dataclasses import dataclass
from pathlib import Path

import pooch  # type: ignore[import-untyped]
from requests import RequestException

from pinf_tui.core.errors import PinfError
from pinf_tui.core.session import Session
from pinf_tui.version import __version__

TIMEOUT_SECONDS = 30
_RETRIES = 2
_CHUNK_BYTES = 2**15
_LARGEST_DOWNLOAD = 2**30


@dataclass
class _Meter:
    """What pooch takes for a progress bar. It reports to the session, and stops an endless download."""

    session: Session
    name: str
    total: int = 0
    received: int = 0

    def update(self, size: int) -> None:
        self.received += size
        if max(self.total, self.received) > _LARGEST_DOWNLOAD:
            raise PinfError(f"{self.name} is over 1 GiB, so it is not the expected file.", "Download failed")
        fraction = min(self.received / self.total, 1) if self.total else None
        self.session.progress(f"downloading {self.name}", fraction)

    def reset(self) -> None:
        self.received = 0

    close = reset


def download(session: Session, url: str, folder: Path) -> Path:
    name = url.rpartition("/")[2]
    if mirror := os.environ.get("PINF_TUI_MIRROR"):
        url = f"{mirror.rstrip('/')}/{name}"

    def attempt(url: str, output: str, _source: object) -> None:
        headers = {"User-Agent": f"pinf-tui/{__version__}", "Accept-Encoding": "identity"}
        downloader = pooch.HTTPDownloader(_Meter(session, name), _CHUNK_BYTES, timeout=TIMEOUT_SECONDS, headers=headers)
        downloader(url, output, None)

    pooch.get_logger().setLevel(logging.WARNING)
    source = pooch.Pooch(folder, "", registry={name: None}, urls={name: url}, retry_if_failed=_RETRIES)
    try:
        return Path(source.fetch(name, downloader=attempt))
    except RequestException as error:
        raise PinfError(
            f"Could not download {url} ({error}). Download it on another machine, then run fetch with --from DIR.",
            "Download failed",
        ) from None

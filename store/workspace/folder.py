"""The workspace folder: which networks exist, and every change to that.

Each network has a folder of its own, so damage stays local. Changes are single renames made under a
short lock; readers take no lock.
"""

import json
import os
import shutil
from collections.abc import Iterator, Sequence
from contextlib import AbstractContextManager, contextmanager, suppress
from dataclasses import replace
from pathlib import Path

from store import limits
from store.errors import Damaged, NameTaken, StoreError, UnknownNetwork
from store.workspace import files
from store.workspace.records import RECORD, Network, read_records, record_text

FORMAT = 1


class Workspace:
    def __init__(self, home: Path) -> None:
        self.home = home.expanduser().absolute()
        self.temp = self.home / "tmp"
        self.cache = self.home / "cache"
        self._networks = self.home / "networks"
        self._marker = self.home / "workspace.json"
        self._check_format()

    def create(self) -> None:
        """Make the folders. Reading never does, so it works on a read-only workspace."""
        for folder in (self.home, self.temp, self._networks):
            folder.mkdir(mode=0o700, parents=True, exist_ok=True)
        if not self._marker.exists():
            with files.replacing(self._marker, self.temp) as draft:
                draft.write_text(json.dumps({"format": FORMAT}))

    def is_writable(self) -> bool:
        return os.access(self.temp, os.W_OK)

    def scratch(self) -> AbstractContextManager[Path]:
        self.create()
        return files.scratch(self.temp)

    def edges_file(self, network: Network) -> Path:
        return self._networks / network.id / f"{network.version}.duckdb"

    def results_folder(self, network: Network) -> Path:
        return self._networks / network.id / f"{network.version}.results"

    def last_change(self) -> int:
        return self._networks.stat().st_mtime_ns if self._networks.exists() else 0

    def networks(self) -> list[Network]:
        return sorted(
            read_records(self._networks).networks, key=lambda network: (network.name.casefold(), network.name)
        )

    def problems(self) -> list[str]:
        """Why a network is not listed, and what to do about it, for each that is not."""
        scan = read_records(self._networks)
        return [*scan.damaged.values(), *scan.unreadable]

    def damaged(self) -> dict[str, str]:
        """What to do about each network whose record is damaged, by id."""
        return read_records(self._networks).damaged

    def lookup(self, name: str) -> Network | None:
        return next((network for network in read_records(self._networks).networks if network.name == name), None)

    def find(self, name: str) -> Network:
        return self.find_all([name])[0]

    def find_all(self, names: Sequence[str]) -> list[Network]:
        """Each once, in the order given, from one reading of the records."""
        by_name = {network.name: network for network in reversed(read_records(self._networks).networks)}
        if unknown := [name for name in names if name not in by_name]:
            hints = self.problems() or ["`pinf-tui list` shows the networks."]
            raise UnknownNetwork(" ".join([f"There is no network named {unknown[0]!r}.", *hints]))
        return [by_name[name] for name in dict.fromkeys(names)]

    def add(self, network: Network, edges: Path, *, overwrite: bool) -> Network:
        """Publish a finished edges file, which must be in this workspace's scratch space."""
        check_name(network.name)
        files.sync(edges)
        with self.changing():
            old = self.lookup(network.name)
            if old is None:
                folder = edges.parent / network.id
                folder.mkdir()
                edges.rename(folder / self.edges_file(network).name)
                self._write_record(network, folder)
                folder.rename(self._networks / network.id)
                return network
            if not overwrite:
                if old.fingerprint == network.fingerprint:
                    return old
                raise name_taken(network.name)
            network = replace(
                network, id=old.id, domain=network.domain or old.domain, family=network.family or old.family
            )
            edges.rename(self.edges_file(network))
            self._write_record(network)
            self._drop_other_versions(network)
            return network

    def update(self, current_name: str, **labels: str) -> Network:
        """Change the name, domain or family."""
        with self.changing():
            network = replace(self.find(current_name), **labels)  # type: ignore[arg-type]
            check_name(network.name)
            if network.name != current_name and self.lookup(network.name):
                raise NameTaken(f"A network is already named {network.name!r}. Choose another name.")
            self._write_record(network)
            return network

    def remove(self, names: list[str]) -> None:
        with self.scratch() as bin_:
            self.set_aside(names, bin_)

    def set_aside(self, names: Sequence[str], bin_: Path) -> list[Network]:
        """Move networks into a scratch folder, from which `put_back` can take them while it lasts.

        A network with a damaged record goes by its id, and cannot be put back.
        """
        with self.changing():
            damaged_ids = self.damaged().keys() & names
            networks = self.find_all([name for name in names if name not in damaged_ids])
            for id_ in [*damaged_ids, *(network.id for network in networks)]:
                (self._networks / id_).rename(bin_ / id_)
            return networks

    def put_back(self, networks: Sequence[Network], bin_: Path) -> None:
        with self.changing():
            taken = {network.name for network in read_records(self._networks).networks}
            for network in networks:
                if network.name in taken:
                    raise NameTaken(f"Another network is now named {network.name!r}. Rename that one first.")
            for network in networks:
                (bin_ / network.id).rename(self._networks / network.id)

    def drop_results(self, networks: list[Network]) -> None:
        with self.scratch() as bin_, self.changing():
            os.utime(self._networks)
            for folder in [self.cache, *map(self.results_folder, networks)]:
                with suppress(FileNotFoundError):
                    folder.rename(bin_ / folder.name)

    @contextmanager
    def changing(self) -> Iterator[None]:
        """Keep other writers out during one short change, and let running apps know of it."""
        with self.scratch() as folder, files.exclusive(self.home, folder):
            # A replacement that was killed leaves a version that no record names.
            for network in read_records(self._networks).networks:
                self._drop_other_versions(network)
            yield
            os.utime(self._networks)
            files.sync(self._networks)

    def _write_record(self, network: Network, folder: Path | None = None) -> None:
        folder = folder or self._networks / network.id
        with files.replacing(folder / RECORD, self.temp) as draft:
            draft.write_text(record_text(network))
        files.sync(folder)

    def _drop_other_versions(self, network: Network) -> None:
        folder = self._networks / network.id
        for path in [*folder.glob("*.duckdb"), *folder.glob("*.results")]:
            if path.stem == network.version:
                continue
            if path.is_dir():
                shutil.rmtree(path, ignore_errors=True)
            else:
                path.unlink()

    def _check_format(self) -> None:
        try:
            found = int(json.loads(self._marker.read_bytes())["format"])
        except FileNotFoundError:
            return
        except (ValueError, KeyError, TypeError):
            raise Damaged(
                f"{self._marker} is damaged. It holds only the format version: if no newer pinf-tui "
                "has used this workspace, delete the file. No network is affected."
            ) from None
        if found > FORMAT:
            raise StoreError(
                f"The workspace {self.home} has format {found}, from a newer pinf-tui; this one reads "
                f"format {FORMAT}. Upgrade pinf-tui, or choose another workspace with --home."
            )


def new_id() -> str:
    return os.urandom(8).hex()


def check_name(name: str) -> None:
    if not name.strip() or len(name) > limits.NAME_LENGTH:
        raise StoreError(f"A network's name needs 1 to {limits.NAME_LENGTH} characters, not all spaces.")


def name_taken(name: str) -> NameTaken:
    return NameTaken(
        f"A network named {name!r} exists, from other content or options. "
        "Use --replace to overwrite it, or --name to keep both."
    )

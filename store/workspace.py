"""The workspace folder: which networks exist, and every change to that.

Each network has a folder of its own, so damage stays local. Changes are single renames made under a
short lock; readers take no lock.
"""

import json
import os
import shutil
from collections.abc import Iterator, Sequence
from contextlib import AbstractContextManager, contextmanager, suppress
from dataclasses import asdict, replace
from pathlib import Path

from store import files, limits, locks
from store.errors import Damaged, NameTaken, StoreError, UnknownNetwork
from store.records import Network

FORMAT = 1
_RECORD = "network.json"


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
        for folder in (self.home, self.temp, self.cache, self._networks):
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
        return sorted(self._scan()[0], key=lambda network: (network.name.casefold(), network.name))

    def damaged(self) -> dict[str, str]:
        """What to do about each network whose record cannot be read, by id."""
        return {
            folder.name: f"{folder / _RECORD} is damaged. Restore it from a backup, or run "
            f"`pinf-tui remove {folder.name}` and import that network again."
            for folder in self._scan()[1]
        }

    def lookup(self, name: str) -> Network | None:
        return next((network for network in self._scan()[0] if network.name == name), None)

    def find(self, name: str) -> Network:
        return self.find_all([name])[0]

    def find_all(self, names: Sequence[str]) -> list[Network]:
        """Each once, in the order given, from one reading of the records."""
        by_name = {network.name: network for network in reversed(self._scan()[0])}
        if unknown := [name for name in names if name not in by_name]:
            hints = self.damaged().values() or ["`pinf-tui list` shows the networks."]
            raise UnknownNetwork(" ".join([f"There is no network named {unknown[0]!r}.", *hints]))
        return [by_name[name] for name in dict.fromkeys(names)]

    def add(self, network: Network, edges: Path, *, overwrite: bool) -> Network:
        """Publish a finished edges file, which must be in this workspace's scratch space."""
        check_name(network.name)
        files.sync(edges)
        with self._changing():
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
        with self._changing():
            network = replace(self.find(current_name), **labels)  # type: ignore[arg-type]
            check_name(network.name)
            if network.name != current_name and self.lookup(network.name):
                raise NameTaken(f"A network is already named {network.name!r}. Choose another name.")
            self._write_record(network)
            return network

    def remove(self, names: list[str]) -> None:
        with self.scratch() as bin_, self._changing():
            damaged = self.damaged()
            for id_ in {name if name in damaged else self.find(name).id for name in names}:
                (self._networks / id_).rename(bin_ / id_)

    def drop_results(self, networks: list[Network]) -> None:
        with self.scratch() as bin_, self._changing():
            os.utime(self._networks)
            for folder in [self.cache, *map(self.results_folder, networks)]:
                with suppress(FileNotFoundError):
                    folder.rename(bin_ / folder.name)

    @contextmanager
    def _changing(self) -> Iterator[None]:
        with self.scratch() as folder, locks.exclusive(self.home, folder):
            # A replacement that was killed leaves a version that no record names.
            for network in self._scan()[0]:
                self._drop_other_versions(network)
            yield
            os.utime(self._networks)
            files.sync(self._networks)

    def _write_record(self, network: Network, folder: Path | None = None) -> None:
        folder = folder or self._networks / network.id
        fields = asdict(network)
        with files.replacing(folder / _RECORD, self.temp) as draft:
            draft.write_text(json.dumps({**fields, "checksum": _checksum(fields)}, indent=1))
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

    def _scan(self) -> tuple[list[Network], list[Path]]:
        whole, damaged = [], []
        for folder in self._networks.glob("[0-9a-f]" * 16):
            try:
                fields = json.loads((folder / _RECORD).read_bytes())
                if fields.pop("checksum") != _checksum(fields):
                    raise ValueError("wrong checksum")
                whole.append(Network.from_json({**fields, "id": folder.name}))
            except (OSError, ValueError, KeyError, TypeError, AttributeError):
                if folder.exists():
                    damaged.append(folder)
        return whole, damaged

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


def _checksum(fields: object) -> str:
    return files.text_digest(json.dumps(fields, sort_keys=True))

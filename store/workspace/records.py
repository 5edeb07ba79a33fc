"""What the workspace knows about a network without opening its edges, and the file that holds it."""

import errno
import json
import os
import re
from contextlib import suppress
from dataclasses import asdict, dataclass, field
from pathlib import Path
from typing import Any

from store.workspace import files

RECORD = "network.json"
_ID = re.compile("[0-9a-f]{16}")
# These say nothing about the file that was being opened.
_EXHAUSTED = (errno.EMFILE, errno.ENFILE, errno.ENOMEM)


@dataclass(frozen=True)
class ImportReport:
    files: list[str]
    columns: dict[str, str]
    rows: int
    edges: int
    nodes: int
    # Whether every participant is a plain whole number, which then is its own id.
    integer_ids: bool
    dropped: dict[str, int]
    self_loops: int
    repeated_across_files: int
    first_time: str
    last_time: str
    # "date" is microseconds since 1970; None is a plain number.
    time_unit: str | None
    notes: list[str] = field(default_factory=list)


@dataclass(frozen=True)
class Network:
    """`id` names the folder and lasts as long as the network; `version` changes with its edges."""

    id: str
    version: str
    name: str
    domain: str
    family: str
    fingerprint: str
    report: ImportReport

    @classmethod
    def from_json(cls, fields: dict[str, Any]) -> "Network":
        return cls(**{**fields, "report": ImportReport(**fields["report"])})


@dataclass
class Scan:
    """The whole networks, and a message for each of the others. Damaged ones go by their ids."""

    networks: list[Network] = field(default_factory=list)
    damaged: dict[str, str] = field(default_factory=dict)
    unreadable: list[str] = field(default_factory=list)


def record_text(network: Network) -> str:
    fields = asdict(network)
    return json.dumps({**fields, "checksum": _checksum(fields)}, indent=1)


def read_records(folder: Path) -> Scan:
    scan = Scan()
    ids = os.listdir(folder) if folder.exists() else []
    for id_ in sorted(filter(_ID.fullmatch, ids)):
        record = folder / id_ / RECORD
        try:
            content = record.read_bytes()
        except FileNotFoundError:
            # Another process may have removed the whole network just now.
            if record.parent.exists() and not record.exists():
                scan.damaged[id_] = _describe_damage(record, b"")
        except OSError as error:
            if error.errno in _EXHAUSTED:
                raise
            scan.unreadable.append(f"{record} cannot be read: {error.strerror}. Check its permissions and its disk.")
        else:
            if network := _parse_record(content, id_):
                scan.networks.append(network)
            else:
                scan.damaged[id_] = _describe_damage(record, content)
    return scan


def _parse_record(content: bytes, id_: str) -> Network | None:
    with suppress(ValueError, KeyError, TypeError, AttributeError):
        fields = json.loads(content)
        if fields.pop("checksum") == _checksum(fields):
            return Network.from_json({**fields, "id": id_})
    return None


def _describe_damage(record: Path, content: bytes) -> str:
    legible = re.search(r'^ "name": (".*"),$', content.decode(errors="replace"), re.MULTILINE)
    whose = f"The record of {legible[1]}" if legible else "A network's record"
    return (
        f"{whose} ({record}) is damaged or missing. Restore it from a backup, or run "
        f"`pinf-tui remove {record.parent.name}` and import that network again."
    )


def _checksum(fields: object) -> str:
    return files.text_digest(json.dumps(fields, sort_keys=True))

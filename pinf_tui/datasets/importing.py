"""Bringing a file, a folder or data in memory into the workspace."""

import os
import re
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

from pinf_tui.core.errors import PinfError
from pinf_tui.core.failures import plain_errors, workflow
from pinf_tui.core.session import Session
from pinf_tui.datasets import attributes
from store.errors import Damaged
from store.options import ReadOptions
from store.workspace.files import without_packing
from store.workspace.folder import check_name, name_taken, new_id
from store.workspace.records import Network

_FORMAT = r"(\.(txt|csv|tsv|psv|dat|edges|edgelist|parquet|json|jsonl|ndjson|xlsx|xls|ods|gexf|graphml|mbox))?"
_KONECT_PREFIX = r"^(download\.tsv|out)\.(?=.)"


@dataclass(frozen=True)
class ImportRequest:
    paths: Sequence[str] = ()
    options: ReadOptions = field(default_factory=ReadOptions)
    name: str | None = None
    domain: str | None = None
    family: str | None = None
    replace: bool = False
    # In place of paths: a data frame or arrays.
    data: Any = None
    # A table of participants: a path or a data frame.
    attributes: Any = None

    @property
    def network_name(self) -> str:
        if self.name is not None:
            return self.name
        return name_of(self.paths[0]) if self.paths else "network"


@dataclass(frozen=True)
class Imported:
    network: Network
    is_new: bool
    about_attributes: Sequence[str] = ()

    def summary(self) -> list[str]:
        if self.is_new:
            heading, details = f"Imported {self.network.name}.", describe_import(self.network)
        else:
            heading, details = f"{self.network.name} is already imported, with the same content and options.", []
        return [heading, *(f"  {line}" for line in (*details, *self.about_attributes))]


def name_of(path: str) -> str:
    if path == "-":
        return "stdin"
    filename = os.path.basename(os.path.abspath(path)).encode(errors="replace").decode()
    stem = re.sub(f"(?i){_FORMAT}$", "", without_packing(filename))
    return re.sub(_KONECT_PREFIX, "", stem) or filename


def describe_import(network: Network) -> list[str]:
    report = network.report
    dropped = ", ".join(f"{count:,} with {reason}" for reason, count in report.dropped.items())
    if "target" in report.columns:
        kept = f"{report.edges:,} edges kept, {report.nodes:,} participants, {report.self_loops:,} self-loops"
    else:
        kept = f"{report.edges:,} activities kept, {report.nodes:,} participants"
    lines = [
        "columns: " + ", ".join(f"{role} {name}" for role, name in report.columns.items()),
        f"{report.rows:,} rows read, {kept}",
        f"rows dropped: {dropped or 'none'}",
        f"time: {report.first_time} to {report.last_time}",
    ]
    if len(report.files) > 1:
        lines.append(f"{len(report.files):,} files, {report.repeated_across_files:,} edges repeated across files")
    return lines + report.notes


@workflow
def import_network(session: Session, request: ImportRequest) -> Imported:
    from store.importing import pipeline
    from store.importing.source import InMemory, Source

    workspace, name = session.workspace, request.network_name
    check_name(name)
    given = list(request.paths) if request.data is None else InMemory(request.data)
    with workspace.scratch() as folder, session.engine() as engine:
        source = Source(engine, given, request.options, request.attributes)
        fingerprint = source.fingerprint()
        existing = workspace.lookup(name)
        if existing and not request.replace and existing.fingerprint != fingerprint:
            raise name_taken(name)
        overwrite = request.replace or bool(existing and _needs_renewing(session, existing, request))
        if existing and not overwrite:
            if request.attributes is not None:
                attributes.set_attributes(session, name, request.attributes)
            return Imported(
                _relabelled(session, existing, request), False, attributes.describe_attributes(session, name)
            )
        version = new_id()
        path = folder / f"{version}.duckdb"
        report = pipeline.build_network(engine, source, path)
        domain, family = (request.domain or "").strip(), (request.family or "").strip()
        network = Network(new_id(), version, name, domain, family, fingerprint, report)
        draft = None
        if request.attributes is not None:
            draft = attributes.draft_at_import(engine, network, path, request.attributes)
        stored = workspace.add(network, path, overwrite=overwrite)
        if draft:
            attributes.keep_attributes(session, stored, draft)
    return Imported(stored, stored.version == version, attributes.describe_attributes(session, name))


def _needs_renewing(session: Session, network: Network, request: ImportRequest) -> bool:
    """Whether its file is damaged, or lacks the targets' dates, which 1.0 did not keep."""
    try:
        with (
            session.using([network]),
            session.engine() as engine,
            engine.reading(session.workspace, network),
        ):
            return request.options.has_node_times and not engine.has_table("dates")
    except Damaged:
        return True


def _relabelled(session: Session, network: Network, request: ImportRequest) -> Network:
    labels = {"domain": request.domain, "family": request.family}
    changed = {key: value.strip() for key, value in labels.items() if value and value != getattr(network, key)}
    return session.workspace.update(network.name, **changed) if changed else network


@dataclass(frozen=True)
class Preview:
    """The top of a file as it would be read. `columns` is empty where there is a `problem` with them."""

    header: list[str]
    rows: list[list[str]]
    columns: dict[str, int]
    problem: PinfError | None


@workflow
def preview(session: Session, path: str, options: ReadOptions) -> Preview:
    from store.importing.source import Source

    if not Path(path).expanduser().is_file() and not Path(path).expanduser().is_dir():
        raise PinfError(f"{path} is not a file or a folder.")
    with session.engine() as engine:
        source = Source(engine, [path], replace(options, skip_bad_rows=True))
        table = source.tables[0]
        header = [table.column_name(index) for index in range(table.width)]
        rows = [(row + [""] * table.width)[: table.width] for row in table.sample[:20]]
        try:
            with plain_errors():
                part = source.parts()[0]
        except PinfError as error:
            return Preview(header, rows, {}, error)
    target = part.posts.parent if part.posts else None if options.no_target else part.target
    columns = {"source": part.source, "target": target, "time": part.time.indices[0] if part.time else None}
    return Preview(header, rows, {role: index for role, index in columns.items() if index is not None}, None)

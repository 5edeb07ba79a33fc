"""One import from start to end: stage, check, order, write, report."""

from pathlib import Path

from store import timeline
from store.engine import Engine
from store.errors import AmbiguousInput, ReadError
from store.importing import writing
from store.importing.node_times import date_edges, write_dates
from store.importing.ordering import order_edges
from store.importing.rows import UNREADABLE, Part, Staged, Status
from store.importing.source import Source
from store.importing.staging import stage
from store.importing.units import settle_unit
from store.quoting import literal
from store.readers.headings import is_user_item
from store.records import ImportReport


def build_network(engine: Engine, source: Source, path: Path) -> ImportReport:
    options, parts = source.options, source.parts()
    renames = bool(options.bipartite or options.split_targets or options.fold_case)
    staged = stage(engine, "staged", parts, options, text_ids=renames or bool(options.node_times))
    if options.node_times:
        unit = date_edges(engine, staged, source.node_tables(), options)
    else:
        unit = settle_unit(engine, staged, source.label, options.time_format)
    dropped = _dropped(staged, parts)
    if not staged.statuses[Status.KEPT]:
        reasons = ", ".join(f"{count:,} with {reason}" for reason, count in dropped.items())
        raise ReadError(
            f"{source.label} has no usable edges (rows: {reasons or 'none'}). Check --source, --target and --time."
        )

    ordered = order_edges(engine, staged, options)
    engine.run(f"attach {literal(path)} as network (type duckdb)")
    if staged.integer_ids:
        writing.write_integer_ids(engine, ordered.query, staged.name)
    else:
        untouched = ordered.is_unchanged and not renames and set(staged.statuses) == {Status.KEPT}
        writing.write_text_ids(engine, None if untouched else ordered.query, staged.name)
        writing.ask_about_addresses(engine, source.label, options)
    columns = _column_names(parts[0], options.node_times)
    if options.bipartite is None and is_user_item(columns["source"], columns["target"]):
        writing.ask_about_shared_ids(engine, source.label)

    edges, loops, first, last = engine.row(
        "select count(*), count(*) filter (source = target), min(time), max(time) from network.edges"
    )
    if not edges:
        raise ReadError(f"{source.label} has no usable edges: every target is empty after --split-targets.")
    if options.node_times:
        write_dates(engine, options)
    if first == last and edges >= 100 and not (options.time or options.node_times or parts[0].table.header):
        raise AmbiguousInput(
            f"{source.label}: every edge has {first} in column {columns['time']}, which looks like a weight and not "
            "a time. Name the time with --time, or date the edges with --node-times.",
            {"it is the time": {"time": columns["time"]}},
        )
    notes = [note for part in parts for note in part.table.notes]
    notes += [] if staged.integer_ids else writing.doubtful_names(engine)
    notes += ["The rows run from newest to oldest, so they were read from the bottom up."] * ordered.newest_first
    report = ImportReport(
        files=[Path(part.table.label).name for part in parts],
        columns=columns,
        rows=staged.statuses[Status.KEPT] + sum(dropped.values()),
        edges=edges,
        nodes=engine.value("select count(*) from network.participants"),
        integer_ids=staged.integer_ids,
        dropped=dropped,
        self_loops=loops,
        repeated_across_files=ordered.repeated_across_files,
        first_time=timeline.show(first, unit),
        last_time=timeline.show(last, unit),
        time_unit=unit,
        notes=list(dict.fromkeys(notes)),
    )
    # Detaching would checkpoint too, but would not report a full disk.
    engine.run("checkpoint network; detach network", "storing edges")
    return report


def _dropped(staged: Staged, parts: list[Part]) -> dict[str, int]:
    count = staged.statuses
    unreadable = sum(count[status] for status in UNREADABLE)
    reasons = {
        "missing time": count[Status.MISSING_TIME],
        "placeholder time": count[Status.PLACEHOLDER_TIME],
        "empty endpoint": count[Status.EMPTY_ENDPOINT],
        "zero count": count[Status.ZERO_COUNT],
        "unreadable text": unreadable + sum(part.table.skipped_rows for part in parts),
    }
    return {reason: rows for reason, rows in reasons.items() if rows}


def _column_names(part: Part, node_times: str | None) -> dict[str, str]:
    indices = {"source": part.source, "target": part.target, "time": part.time, "count": part.count}
    names = {role: part.table.column_name(index) for role, index in indices.items() if index is not None}
    return {**names, "time": f"from {Path(node_times).name}"} if node_times else names

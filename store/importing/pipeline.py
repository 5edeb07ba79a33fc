"""One import from start to end: stage, settle times and names, order, write, report."""

from pathlib import Path

from store import timeline
from store.engine import Engine
from store.engine import writing as attached_for_writing
from store.errors import AmbiguousInput, ReadError
from store.importing import file_agreement, name_checks, node_times, row_filters, time_units, writing
from store.importing.judging import Staged
from store.importing.naming import settle_names
from store.importing.ordering import order_edges
from store.importing.parts import UNREADABLE, Part, Status
from store.importing.source import Source
from store.importing.staging import stage
from store.options import ReadOptions
from store.origin import write_origin
from store.readers import headings
from store.workspace.records import ImportReport

# Each completes "12 with ...".
_REASONS = {
    Status.MISSING_TIME: "missing time",
    Status.PLACEHOLDER_TIME: "placeholder time",
    Status.EMPTY_ENDPOINT: "empty endpoint",
    Status.ZERO_COUNT: "zero count",
    Status.FILTERED_OUT: "a value that --where excludes",
    Status.REMOVAL: "an edge's removal",
    Status.NO_PARENT: "no known parent",
    Status.NO_AUTHOR: "no known author",
}
_TOO_MANY_FOR_ONE_MOMENT = 100


def build_network(engine: Engine, source: Source, path: Path) -> ImportReport:
    parts, options = source.parts(), source.declared_options()
    # Nothing is deleted, so merging row groups that are not quite full would only write them twice.
    engine.run("set max_vacuum_tasks = 0")
    with attached_for_writing(engine, path):
        report = _build(engine, source, parts, options)
        write_origin(
            engine,
            options,
            _id_types(parts[0]),
            source.paths,
            undirected=any(part.table.is_undirected for part in parts),
        )
    return report


def _id_types(part: Part) -> dict[str, str]:
    columns = {"source": part.source, "target": part.target if part.post_id is None else part.source}
    return {end: part.table.declared[index] for end, index in columns.items() if index in part.table.declared}


def _build(engine: Engine, source: Source, parts: list[Part], options: ReadOptions) -> ImportReport:
    label, labels = source.label, [label for part in parts for label in part.table.labels]
    columns = _column_names(parts[0], source)
    splits_cells = any(options.separators.values())
    changes_names = options.bipartite or splits_cells or options.fold_case or options.missing_ids
    unmatched = row_filters.check_values(engine, parts, options.where)
    staged = stage(engine, parts, options, text_ids=bool(changes_names) or options.has_node_times)
    rows = staged.statuses.total() - staged.statuses[Status.NOT_A_ROW] + _skipped_rows(parts)
    notes = [*(note for part in parts for note in part.table.notes), *unmatched]

    if options.has_node_times:
        unit = node_times.date_edges(engine, staged, source.node_tables, options)
    else:
        if len(labels) > 1 and not staged.time.is_date and not options.merge_files:
            file_agreement.ask_about_time_units(engine, staged, labels)
        unit = time_units.settle_unit(engine, staged, parts[0], label)
    _check_for_edges(staged, parts, label, options)
    if options.bipartite is None and _may_have_two_sides(staged, columns):
        name_checks.ask_about_shared_ids(engine, staged, label)
    if not staged.integer_ids:
        notes += settle_names(engine, staged, label, options)
        _check_for_edges(staged, parts, label, options)

    dropped, ordered = _dropped(staged, parts), order_edges(engine, staged)
    if staged.integer_ids:
        writing.write_integer_ids(engine, staged, ordered)
    else:
        writing.write_text_ids(engine, staged, ordered, two_sides=bool(options.bipartite))
    if options.has_node_times:
        node_times.write_dates(engine, options)

    edges, loops, first, last = engine.row(
        "select count(*), count(*) filter (source = target), min(time), max(time) from network.edges"
    )
    is_guess = not (options.time or options.has_node_times or parts[0].table.header)
    if is_guess and first == last and edges >= _TOO_MANY_FOR_ONE_MOMENT:
        raise AmbiguousInput(
            f"{label}: every edge has {first} in column {columns['time']}, which looks like a weight and not "
            "a time. Name the time with --time, or date the edges with --node-times.",
            {"it is the time": {"time": columns["time"]}},
            ("node_times",),
        )
    if staged.time.note:
        notes.append(staged.time.note)
    if ordered.newest_first:
        notes.append("The rows run from newest to oldest, so they were read from the bottom up.")
    return ImportReport(
        files=[Path(label).name for label in labels],
        columns=columns,
        rows=rows,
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


def _may_have_two_sides(staged: Staged, columns: dict[str, str]) -> bool:
    """A `target` beside a `user` is another user, unless both are merely numbered."""
    ends = columns["source"], columns["target"]
    has_plain_target = ["target"] in map(headings.words, ends)
    return headings.are_two_kinds(*ends) and (staged.integer_ids or not has_plain_target)


def _check_for_edges(staged: Staged, parts: list[Part], label: str, options: ReadOptions) -> None:
    if not staged.statuses[Status.KEPT]:
        reasons = ", ".join(f"{count:,} with {reason}" for reason, count in _dropped(staged, parts).items())
        names = ["source", "target", "time", *(name for name in ("where", "replies") if getattr(options, name))]
        raise ReadError(
            f"{label} has no usable edges (rows: {reasons or 'none'}). Check --{', --'.join(names)}.\n"
            + parts[0].table.describe(),
            options=tuple(names),
        )


def _skipped_rows(parts: list[Part]) -> int:
    return sum(part.table.skipped_rows for part in parts)


def _dropped(staged: Staged, parts: list[Part]) -> dict[str, int]:
    counts = {reason: staged.statuses[status] for status, reason in _REASONS.items()}
    counts["unreadable text"] = sum(staged.statuses[status] for status in UNREADABLE) + _skipped_rows(parts)
    return {reason: rows for reason, rows in counts.items() if rows}


def _column_names(part: Part, source: Source) -> dict[str, str]:
    name = part.table.column_name
    names = {"source": name(part.source), "target": name(part.target)}
    if part.post_id is not None:
        names["target"] = f"the author of {name(part.target)}"
    if part.time:
        names["time"] = ",".join(map(name, part.time.indices))
    else:
        names["time"] = f"from {Path(source.node_label).name}"
    if part.count is not None:
        names["count"] = name(part.count)
    return names

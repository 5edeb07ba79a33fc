"""One import from start to end: stage, settle times and names, order, write, report."""

from dataclasses import replace
from itertools import pairwise
from pathlib import Path

from store import timeline
from store.engine import Engine
from store.engine import writing as attached_for_writing
from store.errors import AmbiguousInput, ReadError
from store.importing import ends, list_cells, names, node_times, replies, time_units, writing
from store.importing.doubts import Doubts, doubt_shared_ids, settle_repeats, whole_row
from store.importing.parts import UNREADABLE, Part, Status, check_where
from store.importing.source import Source, are_files_one
from store.importing.staging import Reading, Staged, stage
from store.options import ReadOptions
from store.origin import write_origin
from store.readers import cell_types, headings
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
    Status.REPEAT: "the cells of an earlier row",
    Status.LONE_NAME: "no second name",
}
_TOO_MANY_FOR_ONE_MOMENT = 100
# Files whose times are this many times apart do not continue each other.
_JUMP = 10


def build_network(engine: Engine, source: Source, path: Path) -> ImportReport:
    parts, options = source.parts(), source.declared_options()
    # Nothing is deleted, so merging row groups that are not quite full would only write them twice.
    engine.run("set max_vacuum_tasks = 0")
    with attached_for_writing(engine, path):
        report = _build(engine, source, parts, options)
        declared = parts[0].table.declared
        id_types = {end: declared[index] for end, index in parts[0].ends.items() if index in declared}
        undirected = _are_co_authors(parts[0], options) or any(part.table.is_undirected for part in parts)
        write_origin(engine, options, id_types, source.paths, undirected=undirected)
    return report


def _are_co_authors(part: Part, options: ReadOptions) -> bool:
    return part.source == part.target and not (options.no_target or options.replies)


def _build(engine: Engine, source: Source, parts: list[Part], options: ReadOptions) -> ImportReport:
    columns, doubts = _column_names(parts[0], source), Doubts(source.label)
    doubts.notes += [note for part in parts for note in part.table.notes]
    doubts.notes += check_where(engine, source.tables, options.where)
    with doubts.asked_at_the_end():
        staged = _read(engine, source, parts, doubts)
        rows = staged.statuses.total() - staged.statuses[Status.NOT_A_ROW] + _skipped_rows(parts)
        if parts[0].posts:
            replies.link_replies(engine, staged, doubts, parts[0], skip_bad_rows=options.skip_bad_rows)
        unit = _settle_times(engine, staged, source, parts, doubts)
        _check_for_edges(staged, parts, source.label, options)
        if not staged.integer_ids:
            _settle_participants(engine, staged, parts[0], doubts, options)
            _check_for_edges(staged, parts, source.label, options)
        if options.bipartite is None and _may_have_two_sides(staged, columns):
            doubt_shared_ids(engine, staged, doubts, columns)
        if not (options.time or options.has_node_times or parts[0].table.header):
            _ask_about_one_moment(engine, staged, source.label, columns["time"])

    dropped, ordered = _dropped(staged, parts), writing.order_edges(engine, staged)
    if staged.integer_ids:
        writing.write_integer_ids(engine, staged, ordered)
    else:
        writing.write_text_ids(engine, staged, ordered, two_sides=bool(options.bipartite))
    notes = doubts.notes + (node_times.write_dates(engine, options) if options.has_node_times else [])
    if staged.time.note:
        notes.append(staged.time.note)
    if ordered.newest_first:
        notes.append("The rows run from newest to oldest, so they were read from the bottom up.")
    edges, loops, first, last = engine.row(
        "select count(*), count(*) filter (source = target), min(time), max(time) from network.edges"
    )
    return ImportReport(
        files=[Path(label).name for table in source.tables for label in table.labels],
        columns=columns,
        rows=rows,
        edges=edges,
        nodes=engine.value("select count(*) from network.participants"),
        integer_ids=staged.integer_ids,
        dropped=dropped,
        self_loops=0 if options.no_target else loops,
        repeated_across_files=ordered.repeated_across_files,
        first_time=timeline.show(first, unit),
        last_time=timeline.show(last, unit),
        time_unit=unit,
        notes=list(dict.fromkeys(notes)),
    )


def _read(engine: Engine, source: Source, parts: list[Part], doubts: Doubts) -> Staged:
    options, first = source.declared_options(), parts[0]
    codes = replies.post_ids(parts) if first.posts else {}
    if first.posts and not options.keep_ids:
        with doubts.asked_later():
            replies.refuse_rounded_posts(engine, parts)
    event_id = ends.event_id(first) if options.drop_repeats is None else None
    if event_id or options.drop_repeats:
        codes["row_code"] = list(map(whole_row, parts))
    changes_names = options.bipartite or options.fold_case or options.missing_ids or options.merge_names is False
    splits_cells = any(options.separators.values()) or _are_co_authors(first, options)
    reading = Reading(bool(changes_names or splits_cells or options.has_node_times), source.fits_in_memory, codes)
    try:
        staged = stage(engine, parts, options, reading)
    except AmbiguousInput as question:
        formats = [str(answer["time_format"]) for answer in question.answers.values() if "time_format" in answer]
        if not formats:
            raise
        # Any reading of the times will do to find the other doubts.
        doubts.questions += question.doubts
        for part in parts:
            part.time = part.time and replace(part.time, format=formats[0])
        staged = stage(engine, parts, options, reading)
    if "row_code" in codes:
        settle_repeats(engine, staged, doubts, event_id)
    return staged


def _settle_times(engine: Engine, staged: Staged, source: Source, parts: list[Part], doubts: Doubts) -> str | None:
    """Gives their unit."""
    if source.options.has_node_times:
        return node_times.date_edges(engine, staged, source.node_tables, source.declared_options())
    with doubts.asked_later():
        if staged.files > 1 and not staged.time.is_date and not source.options.merge_files:
            _ask_about_time_units(engine, staged, [label for table in source.tables for label in table.labels])
        return time_units.settle_unit(engine, staged, parts[0], source.label)
    return None


def _settle_participants(engine: Engine, staged: Staged, part: Part, doubts: Doubts, options: ReadOptions) -> None:
    staged.forget_unused_names(engine)
    separators, pairs = options.separators, _are_co_authors(part, options)
    if pairs or options.no_target:
        separators = {"source": options.split_targets or options.split_sources}
    elif options.replies and options.split_targets is None:
        # A parent's author is a cell of the same column.
        separators["target"] = options.split_sources or ""
    list_cells.split_cells(engine, staged, doubts, separators, pairs=pairs)
    if staged.statuses[Status.KEPT]:
        names.settle_names(engine, staged, doubts, options)


def _ask_about_time_units(engine: Engine, staged: Staged, labels: list[str]) -> None:
    """Counters may pass through the range of years or of Unix times, so a change of unit also needs a jump."""

    def unit(time: float) -> object:
        return cell_types.is_year(str(time)) or cell_types.unix_unit(time)

    ranges = engine.rows(f"select min(time), max(time), file {staged.kept} and time > 0 group by file order by 1")
    for (_, end, earlier), (start, _, later) in pairwise(ranges):
        if unit(end) != unit(start) and start > _JUMP * end:
            raise are_files_one(
                f"The times of {labels[earlier]} end at {end}, and those of {labels[later]} start at {start}, "
                "which looks like another unit"
            )


def _ask_about_one_moment(engine: Engine, staged: Staged, label: str, column: str) -> None:
    """For a time that only its position chose."""
    first = engine.value(f"select time {staged.kept} limit 1")
    is_large = staged.statuses[Status.KEPT] >= _TOO_MANY_FOR_ONE_MOMENT
    if is_large and not engine.rows(f"{staged.kept} and time <> {first!r} limit 1"):
        raise AmbiguousInput(
            f"{label}: every edge has {first} in column {column}, which looks like a weight. Is it the time?",
            {"it is the time": {"time": column}},
            ("node_times",),
            hint="--time names another column, and --node-times dates the edges from a second table.",
        )


def _may_have_two_sides(staged: Staged, columns: dict[str, str]) -> bool:
    """A `target` beside a `user` is another user, unless both are merely numbered."""
    named = columns["source"], columns.get("target", "")
    has_plain_target = ["target"] in map(headings.words, named)
    return headings.are_two_kinds(*named) and (staged.integer_ids or not has_plain_target)


def _check_for_edges(staged: Staged, parts: list[Part], label: str, options: ReadOptions) -> None:
    if not staged.statuses[Status.KEPT]:
        reasons = ", ".join(f"{count:,} with {reason}" for reason, count in _dropped(staged, parts).items())
        chosen = ["source", "target", "time", *(name for name in ("where", "replies") if getattr(options, name))]
        has_recipients = options.replies and "to" in (parts[0].table.header or [])
        cure = "--target to links senders to recipients." if has_recipients else f"Check --{', --'.join(chosen)}."
        raise ReadError(
            f"{label} has no usable edges (rows: {reasons or 'none'}). {cure}\n" + parts[0].table.describe(),
            options=tuple(chosen),
        )


def _skipped_rows(parts: list[Part]) -> int:
    return sum(part.table.skipped_rows for part in parts)


def _dropped(staged: Staged, parts: list[Part]) -> dict[str, int]:
    counts = {reason: staged.statuses[status] for status, reason in _REASONS.items()}
    counts["unreadable text"] = sum(staged.statuses[status] for status in UNREADABLE) + _skipped_rows(parts)
    return {reason: rows for reason, rows in counts.items() if rows}


def _column_names(part: Part, source: Source) -> dict[str, str]:
    """An activity log has no target."""
    name = part.table.column_name
    columns = {"source": name(part.source)}
    if not source.options.no_target:
        columns["target"] = f"the author of {name(part.posts.parent)}" if part.posts else name(part.target)
    columns["time"] = ",".join(map(name, part.time.indices)) if part.time else f"from {Path(source.node_label).name}"
    if part.count is not None:
        columns["count"] = name(part.count)
    return columns

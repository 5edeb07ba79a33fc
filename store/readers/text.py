"""Delimited text. Python reads the top to learn the layout; DuckDB's parallel reader takes the bulk."""

import re
from collections import deque
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import islice
from pathlib import Path

from store import limits
from store.engine import Engine
from store.errors import ReadError
from store.options import ReadOptions
from store.quoting import literal
from store.readers import cell_types, layout, survey
from store.readers.survey import Text
from store.readers.table import SAMPLE_ROWS, Row, Table, check_width, from_query, read_csv, spool
from store.readers.unpack import Member

# No text has it, so a line is one cell.
_NO_DELIMITER = "\x1f"
# How the plain text of Web of Science starts, with or without its first two lines; then RIS, PubMed and BibTeX.
_TAGGED_RECORDS = r"FN .*\nVR \d|PT [A-Z]\n[A-Z]{2} |TY  - [A-Z]+\s*\n|PMID- \d|@[A-Za-z]+\{[^\s,]*,\s*\n"

# The parts of a line such as `a b {'time': 1}`.
_KEY = r"[{ ]'([^']+)': "
# Text, a list, or a number; perhaps inside a call, as in Timestamp('2020-01-31') or np.int64(3).
_VALUE = r"""(?:[\w.]+\()?(?:'([^']*)'|"([^"]*)"|(\[[^\]]*\])|([^,})]*))"""
_DATETIME = r"datetime\.date(?:time)?\((\d+), (\d+), (\d+)(?:, (\d+), (\d+))?(?:, (\d+))?"
# The separator is a tab, a comma or a semicolon if one stands before the brace, and else a space.
_LINE = r"^([^{]+?)(?:[\t,;]([^{]+)[\t,;]| ([^ ]+) )(\{(?:'.*)?\})\s*$"


def read(engine: Engine, members: list[Member], options: ReadOptions, needed: int) -> Iterator[Table]:
    waiting = deque(
        survey.decode(engine, each.label, each.path, each.surveyed(engine), options.encoding) for each in members
    )
    while waiting:
        if table := _next_table(engine, waiting, options, needed, members[0].lists_participants):
            yield table


def _next_table(
    engine: Engine, waiting: deque[Text], options: ReadOptions, needed: int, lists_participants: bool
) -> Table | None:
    """Takes the first file, and those after it that are laid out alike."""
    text = waiting.popleft()
    lines = _top_lines(text.path, SAMPLE_ROWS)
    if re.match(_TAGGED_RECORDS, "".join(lines[:3]).lstrip()):
        raise ReadError(
            f"{text.label} is a bibliography in tagged text, with one field to a line. Export it again as a table: "
            "from Web of Science as a tab-delimited file with full records and cited references, else as CSV."
        )
    if _is_networkx_list(lines):
        return _read_networkx_list(engine, text.label, read_csv(engine, [text.path], 1, _NO_DELIMITER), lines)
    if options.delimiter:
        delimiter = layout.given_delimiter(options.delimiter)
    else:
        delimiter = layout.find_delimiter(lines, needed, options)
    rows = [layout.split(line, delimiter) for line in lines]
    # Where spaces separate, a long comment is many cells.
    check_width(text.label, max(map(len, rows[-1:] if delimiter == layout.WHITESPACE else rows), default=0))
    preamble = layout.comments_only(rows) if lists_participants else layout.find_preamble(rows, options, needed)
    start = preamble.first_data_row
    files = _Files(engine, [text], delimiter, lines[:start], options.skip_bad_rows)
    if text.survey.has_quotes:
        rows[start:] = [row or [] for _, row in islice(files.records(text), SAMPLE_ROWS)]
    sample = _data_rows(rows[start:])
    if not sample:
        return None
    while waiting and files.is_alike(waiting[0], sample[0]):
        files.texts.append(waiting.popleft())
        if len(sample) < SAMPLE_ROWS:
            sample += _data_rows([row or [] for _, row in islice(files.records(files.texts[-1]), SAMPLE_ROWS)])

    header = layout.aligned_header(preamble.header, sample)
    table = Table([each.label for each in files.texts], "", header, sample, files.locate, files.above, delimiter)
    table.is_as_wide_as_any_row = lists_participants
    table.repair, table.notes = files.repair, preamble.notes(rows)
    for encoding in sorted({each.saved_as for each in files.texts} - {survey.UTF_8, "utf-8-sig"}):
        table.notes.append(f"Read as {encoding}; --encoding names another encoding.")
    table.is_undirected = table.konect_format[:1] == ["sym"]
    if table.konect_format[:1] == ["bip"]:
        table.implied = {"bipartite": True}
    files.choose_scan(table, lines)
    return table


def _top_lines(path: Path, wanted: int) -> list[str]:
    """Enough lines for a sample, however many comments come first."""
    lines: list[str] = []
    data = size = 0
    with path.open(encoding="utf-8-sig", errors="replace") as file:
        for line in file:
            lines.append(line)
            if line.strip(" \t\n,;|") and not cell_types.is_comment(line.lstrip()):
                data, size = data + 1, size + len(line)
            if data > wanted or size > 2 * limits.LINE_BYTES:
                break
    return lines


def _data_rows(rows: list[Row]) -> list[Row]:
    return [row for row in rows if any(row) and not cell_types.is_comment(row[0])]


@dataclass
class _Files:
    """Files with one delimiter, and the same lines above their data."""

    engine: Engine
    texts: list[Text]
    delimiter: str
    above: list[str]
    skip_bad_rows: bool
    width: int = 0

    def is_alike(self, text: Text, model: Row) -> bool:
        def kinds(row: Row) -> list[tuple[bool, bool]]:
            return [(cell_types.is_number(cell), cell_types.is_date(cell)) for cell in row]

        start = len(self.above)
        lines = _top_lines(text.path, start)
        if len(lines) <= start or lines[:start] != self.above:
            return False
        first_row = layout.split(lines[start], self.delimiter)
        return any(map(cell_types.is_time, first_row)) and kinds(first_row) == kinds(model)

    def choose_scan(self, table: Table, top: list[str]) -> None:
        self.width = table.width
        spaced = self.delimiter == layout.WHITESPACE
        surveys = [text.survey for text in self.texts]
        has_odd_quotes = spaced or '"' in "".join(self.above[:-1]) or f'{self.delimiter} "' in "".join(top)
        has_odd_header = any(line.count('"') % 2 for line in self.above)
        if any(each.has_open_quotes or (each.has_quotes and (has_odd_quotes or has_odd_header)) for each in surveys):
            self._rewrite(table)
        elif spaced and any(map(self._is_aligned, self.texts)):
            table.scan = self._split_on_whitespace()
        elif all(map(self._has_only_integers, self.texts)):
            both = ", ".join(f"c{index} as n{index}, c{index}::varchar as c{index}" for index in range(self.width))
            table.scan = self._select(both, self._read_csv(type_="bigint"))
            table.parsed, table.is_quick = dict.fromkeys(range(self.width), "integer"), True
        else:
            table.scan = self._select("*", self._read_csv(quoted=any(each.has_quotes for each in surveys)))
            table.is_quick = True

    def repair(self, table: Table, _error: Exception) -> None:
        if table.parsed:
            # A number is too long to be read as one.
            table.scan, table.parsed = self._select("*", self._read_csv()), {}
        else:
            self._rewrite(table)

    def locate(self, file: int, column: int, value: str) -> str | None:
        for number, row in self.records(self.texts[file]):
            if row and not cell_types.is_comment(row[0]) and row[column : column + 1] == [value.strip()]:
                return f"line {number}"
        return None

    def records(self, text: Text, errors: str = "replace") -> Iterator[tuple[int, Row | None]]:
        """The slow, line-by-line view of the data, for odd quoting and for finding a line to blame."""
        with text.path.open(encoding="utf-8-sig", errors=errors) as file:
            for _ in self.above:
                file.readline()
            for number, row in layout.records(file, self.delimiter):
                if number % SAMPLE_ROWS == 0:
                    self.engine.progress("reading", None)
                yield len(self.above) + number, row

    def _head(self, text: Text) -> bytes:
        """The data that the survey left to be judged here."""
        with text.path.open("rb") as file:
            return file.read(text.survey.head_bytes).split(b"\n", len(self.above))[-1]

    def _is_aligned(self, text: Text) -> bool:
        found = text.survey
        return found.has_tabs or found.rest_may_be_aligned or survey.has_runs_of_space(self._head(text))

    def _has_only_integers(self, text: Text) -> bool:
        separator, in_rest = self.delimiter.encode(), text.survey.rest_separators
        if text.survey.has_quotes or in_rest is None or not in_rest <= {separator}:
            return False
        return survey.has_only_integers(self._head(text), separator)

    def _read_csv(self, *, quoted: bool = False, type_: str = "varchar") -> str:
        paths = [text.path for text in self.texts]
        return read_csv(
            self.engine, paths, self.width, self.delimiter, skip=len(self.above), quoted=quoted, type_=type_
        )

    def _select(self, columns: str, relation: str) -> str:
        return f"select {columns}{', file_index' if len(self.texts) > 1 else ''} from {relation}"

    def _split_on_whitespace(self) -> str:
        lines = read_csv(self.engine, [text.path for text in self.texts], 1, _NO_DELIMITER, skip=len(self.above))
        split = "list_filter(string_split(replace(c0, chr(9), ' '), ' '), lambda x: x <> '') as cells"
        columns = ", ".join(f"cells[{index + 1}] as c{index}" for index in range(self.width))
        return self._select(columns, f"({self._select(split, lines)})")

    def _rewrite(self, table: Table) -> None:
        copies = [spool(self.engine, self._good_rows(text, table), self.width) for text in self.texts]
        table.scan = self._select("*", read_csv(self.engine, copies, self.width, ",", quoted=True))
        table.repair, table.is_quick = None, True

    def _good_rows(self, text: Text, table: Table) -> Iterator[Row]:
        try:
            for number, row in self.records(text, "strict"):
                if row is not None:
                    yield row
                elif self.skip_bad_rows:
                    table.skipped_rows += 1
                else:
                    raise ReadError(
                        f"{text.label}, line {number}: a quote is not closed, or text follows it. "
                        "Fix the line, or leave such rows out with --skip-bad-rows.",
                        {"leave such rows out": {"skip_bad_rows": True}},
                    )
        except UnicodeError:
            raise survey.undecodable(text.label, text.path, survey.UTF_8) from None


def _is_networkx_list(lines: list[str]) -> bool:
    """networkx's default edge list has two names, then the attributes as Python prints a dict."""
    data = [line for line in lines if line.strip() and not line.startswith("#")]
    return cell_types.mostly(data[:20], lambda line: line.rstrip().endswith("}") and re.match(_LINE, line), 1.0)


def _read_networkx_list(engine: Engine, label: str, relation: str, top: list[str]) -> Table | None:
    """`relation` has each line as its one column."""
    keys = list(dict.fromkeys(re.findall(_KEY, "".join(top))))
    check_width(label, len(keys))
    parts = f"regexp_extract(c0, {literal(_LINE)}, ['source', 'target', 'spaced_target', 'attributes'])"
    attributes = rf"regexp_replace(line.attributes, {literal(_DATETIME)}, 'date(''\1-\2-\3 \4:\5:\6''', 'g')"
    attributes = f"regexp_replace({attributes}, ' ?:+''([,)])', '''\\1', 'g')"
    # Twice, because the minutes and the seconds share a colon.
    for _ in range(2):
        attributes = rf"regexp_replace({attributes}, '(\d:)(\d[:''])', '\10\2', 'g')"
    columns = ["if(line.source = '', text, line.source)", "concat(line.target, line.spaced_target)"]
    for key in keys:
        pattern = literal(f"^.*?[{{ ]'{re.escape(key)}': {_VALUE}.*$|^.*$")
        columns.append(rf"regexp_replace(attributes, {pattern}, '\1\2\3\4')")
    query = f"""select {", ".join(f"{column} as c{index}" for index, column in enumerate(columns))} from (
        select *, {attributes} as attributes from (
            select c0 as text, {parts} as line from {relation} where not prefix(c0, '#')))"""
    return from_query(engine, label, query, ["source", "target", *keys])

"""Spreadsheets: the sheet that --sheet names, else the only one that looks like edges."""

from itertools import islice

from python_calamine import CalamineWorkbook

from store.engine import Engine
from store.errors import ReadError
from store.options import ReadOptions
from store.readers import cell_types, headings
from store.readers.layout import TITLE_ROWS, comments_only, find_preamble
from store.readers.table import SAMPLE_ROWS, Row, Table, choose_sheet, is_among, needed_names, spooled_query
from store.readers.unpack import Member

# A spreadsheet keeps 15 digits. Longer numbers are given with an exponent, which shows that they were rounded.
_ROUNDED_FROM = 1e15


def read(engine: Engine, member: Member, options: ReadOptions, needed: int) -> Table | None:
    sheets = {name: rows for name, rows in _sheets(member, options).items() if any(map(any, rows))}
    if not sheets:
        return None
    likely = _likely_sheets(sheets, options, needed)
    name = likely[0] if len(likely) == 1 else choose_sheet(member, likely, options, "sheets")
    rows = sheets[name]
    preamble = comments_only(rows) if member.lists_participants else find_preamble(rows[:SAMPLE_ROWS], options, needed)
    start = preamble.first_data_row
    sample = list(islice((row for row in rows[start:] if any(row) and not cell_types.is_comment(row[0])), SAMPLE_ROWS))
    if not sample:
        return None

    def locate(_file: int, column: int, value: str) -> str | None:
        return next((f"row {n + 1}" for n in range(start, len(rows)) if rows[n][column] == value), None)

    table = Table([member.label], "", preamble.header, sample, locate, comments=[], notes=preamble.notes(rows))
    table.scan, table.is_quick = spooled_query(engine, rows[start:], table.width), True
    if len(sheets) > 1:
        table.notes.append(f"Read the sheet {name!r}, the only one that looks like edges; --sheet names another.")
    return table


def _sheets(member: Member, options: ReadOptions) -> dict[str, list[Row]]:
    try:
        with member.path.open("rb") as file:
            book = CalamineWorkbook.from_filelike(file)
        names = book.sheet_names
        if options.sheet is not None:
            names = [choose_sheet(member, names, options, "sheets")]
        sheets = {name: book.get_sheet_by_name(name, load_merged_cells=False) for name in names}
        return {name: [list(map(_as_text, row)) for row in sheet.to_python(False)] for name, sheet in sheets.items()}
    except BaseException as error:
        # A panic in the Rust parser arrives as a BaseException.
        if isinstance(error, KeyboardInterrupt | SystemExit | MemoryError | ReadError):
            raise
        raise ReadError(f"{member.label} is not a readable spreadsheet ({error}). Save it as CSV.") from None


def _likely_sheets(sheets: dict[str, list[Row]], options: ReadOptions, needed: int) -> list[str]:
    names = needed_names(options)

    def is_header(row: Row) -> bool:
        return all(is_among(name, row) for name in names) if names else headings.names_two_ends(row)

    wide = [name for name, rows in sheets.items() if len(rows[0]) >= needed] or list(sheets)[:1]
    return [name for name in wide if any(map(is_header, sheets[name][:TITLE_ROWS]))] or wide


def _as_text(cell: object) -> str:
    if not isinstance(cell, float):
        return str(cell).strip()
    if abs(cell) >= _ROUNDED_FROM:
        return f"{cell:.16e}"
    return str(int(cell)) if cell.is_integer() else str(cell)

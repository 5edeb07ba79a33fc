"""Spreadsheets. Every sheet with data must be the only one, or the choice would be a guess."""

from itertools import islice

from python_calamine import CalamineWorkbook

from store.engine import Engine
from store.errors import ReadError
from store.options import ReadOptions
from store.readers import cell_types, headings
from store.readers.preamble import comments_only, find_preamble
from store.readers.table import SAMPLE_ROWS, Row, Table, spooled_query
from store.readers.unpack import Member

# A spreadsheet keeps 15 digits. Longer numbers are given with an exponent, which shows that they were rounded.
_ROUNDED_FROM = 1e15


def read(engine: Engine, member: Member, options: ReadOptions, needed: int) -> Table | None:
    sheets = {name: rows for name, rows in _sheets(member).items() if any(map(any, rows))}
    if not sheets:
        return None
    name = _sheet_of_edges(member.label, sheets, needed)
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
        table.notes.append(f"Read the sheet {name!r}, the only one that looks like edges.")
    return table


def _sheets(member: Member) -> dict[str, list[Row]]:
    try:
        with member.path.open("rb") as file:
            book = CalamineWorkbook.from_filelike(file)
            return {
                name: [
                    list(map(_as_text, row))
                    for row in book.get_sheet_by_name(name, load_merged_cells=False).to_python(False)
                ]
                for name in book.sheet_names
            }
    except BaseException as error:
        # A panic in the Rust parser arrives as a BaseException.
        if isinstance(error, KeyboardInterrupt | SystemExit | MemoryError):
            raise
        raise ReadError(f"{member.label} is not a readable spreadsheet ({error}). Save it as CSV.") from None


def _sheet_of_edges(label: str, sheets: dict[str, list[Row]], needed: int) -> str:
    wide = [name for name, rows in sheets.items() if len(rows[0]) >= needed] or list(sheets)[:1]
    named = [name for name in wide if any(map(headings.names_two_ends, sheets[name][:30]))]
    if len(named or wide) > 1:
        raise ReadError(
            f"{label} has several sheets that could hold the edges: {', '.join(named or wide)}. "
            "Save the right one as its own file; several files with one --name become one network."
        )
    return (named or wide)[0]


def _as_text(cell: object) -> str:
    if not isinstance(cell, float):
        return str(cell).strip()
    if abs(cell) >= _ROUNDED_FROM:
        return f"{cell:.16e}"
    return str(int(cell)) if cell.is_integer() else str(cell)

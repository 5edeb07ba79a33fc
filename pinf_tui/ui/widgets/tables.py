"""Rows of text in a table with a cursor."""

from rich.text import Text
from textual.widgets import DataTable

from pinf_tui.model.tables import TextRows
from pinf_tui.ui.look import one_line

_LONGEST_NAME = 30


def fill_table(table: DataTable[Text], rows: TextRows) -> None:
    """The first row is the header. The first column holds names, and the others numbers."""

    def cells(row: list[str]) -> list[Text]:
        return [one_line(row[0], _LONGEST_NAME), *(Text(cell, justify="right") for cell in row[1:])]

    table.clear(columns=True)
    table.add_columns(*cells(rows[0]))
    table.add_rows(map(cells, rows[1:]))

"""Rows of text in a table with a cursor."""

from rich.text import Text
from textual.widgets import DataTable

from pinf_tui.core.wording import TextRows
from pinf_tui.ui.look import one_line

_SHORTEST_NAME, _LONGEST_NAME = 12, 30
# The page's frame and the scrollbar.
_MARGIN = 5


def fill_table(table: DataTable[Text], rows: TextRows) -> None:
    """The first row is the header. The first column holds names, and the others numbers, which are never cut."""
    widths = [max(map(len, column)) for column in list(zip(*rows, strict=True))[1:]]
    room = table.app.size.width - _MARGIN - sum(widths) - 2 * table.cell_padding * len(rows[0])
    name_width = min(max(room, _SHORTEST_NAME), _LONGEST_NAME)

    def cells(row: list[str]) -> list[Text]:
        return [one_line(row[0], name_width), *(Text(cell, justify="right") for cell in row[1:])]

    table.clear(columns=True)
    table.add_columns(*cells(rows[0]))
    table.add_rows(map(cells, rows[1:]))

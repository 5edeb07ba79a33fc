"""From tables of text cells to one network file: columns, times, participants, order and the report."""

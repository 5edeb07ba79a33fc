"""The stated limits. Input past one is refused before it costs time or memory."""

LINE_BYTES = 1 << 20
COLUMNS = 2_000
UNPACKED_BYTES = 64 << 30
ARCHIVE_MEMBERS = 20_000
ARCHIVE_DEPTH = 4
EDGES = 1_000_000_000
JSON_RECORD_BYTES = 16 << 20
JSON_DOCUMENT_BYTES = 256 << 20
JSON_WRAPPERS = 8
NAME_LENGTH = 200
# A bare number in this range counts as a year.
FIRST_YEAR, LAST_YEAR = 1000, 2200

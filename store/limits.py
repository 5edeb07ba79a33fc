"""The stated limits. Input past one is refused before it costs time or memory."""

LINE_BYTES = 1 << 20
COLUMNS = 2_000
UNPACKED_BYTES = 64 << 30
ARCHIVE_MEMBERS = 20_000
ARCHIVE_DEPTH = 4
EDGES = 1_000_000_000
NAME_LENGTH = 200
# A snapshot takes 12 bits of a packed cell.
SNAPSHOTS = 4_000

"""Everything that touches DuckDB or the workspace. Takes plain values and never imports pinf_tui."""

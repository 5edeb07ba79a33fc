"""HTML: one report to send on, and what a notebook shows."""

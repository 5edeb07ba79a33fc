"""Moved to section.py."""

from pinf_tui.ui.page.section import PagedList

__all__ = ["PagedList"]

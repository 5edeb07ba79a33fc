"""Moved to dialogs/frontend.py."""

from pinf_tui.ui.dialogs.frontend import Frontend

__all__ = ["Frontend"]

"""The app's remembered choices."""

import json
from contextlib import suppress
from typing import Any

from pinf_tui.workflows.session import Session
from store import files


def load_preferences(session: Session) -> dict[str, Any]:
    with suppress(OSError, ValueError, TypeError):
        return dict(json.loads((session.home / "preferences.json").read_bytes()))
    return {}


def save_preferences(session: Session, values: dict[str, Any]) -> None:
    """Losing these is no reason to interrupt anyone."""
    with suppress(OSError):
        session.workspace.create()
        with files.replacing(session.home / "preferences.json", session.workspace.temp) as draft:
            draft.write_text(json.dumps(values))

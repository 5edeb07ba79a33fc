"""Where the tracebacks of unexpected errors go."""

import traceback
from datetime import UTC, datetime
from pathlib import Path

from pinf_tui import __version__
from pinf_tui.model.errors import PinfError
from pinf_tui.workflows.session import Session

_LONGEST_CAUSE = 200


def log_unexpected(session: Session, error: BaseException) -> PinfError:
    """Write the traceback to the log, and give the one line for the user."""
    where = f"The details are in {log_file(session)}."
    try:
        log_file(session).parent.mkdir(mode=0o700, parents=True, exist_ok=True)
        with log_file(session).open("a", encoding="utf-8", errors="replace") as log:
            print(datetime.now(UTC).isoformat(), __version__, file=log)
            traceback.print_exception(error, file=log)
    except OSError:
        where = "The log could not be written."
    cause = "".join(str(error).splitlines()[:1])[:_LONGEST_CAUSE]
    return PinfError(f"Unexpected {type(error).__name__}: {cause} {where}", "Unexpected error")


def log_file(session: Session) -> Path:
    return session.home / "errors.log"

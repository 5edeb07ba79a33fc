"""Exporting to a file, and copying to the clipboard."""

from dataclasses import replace
from functools import partial

from pinf_tui.core.errors import PinfError
from pinf_tui.core.exports import ExportRequest
from pinf_tui.core.wording import counted
from pinf_tui.exports import as_text, export
from pinf_tui.reports import writing
from pinf_tui.reports.result import ReportRequest
from pinf_tui.ui.dialogs.exporting import ExportDialog
from pinf_tui.ui.flows.frontend import Frontend
from pinf_tui.ui.rows import RowState
from pinf_tui.ui.worker import Call

# Terminals drop longer OSC 52 sequences without a word.
_MOST_COPIED = 70_000


def ask_what(frontend: Frontend, suggestion: ExportRequest | ReportRequest) -> None:
    frontend.app.push_screen(ExportDialog(frontend.shown, suggestion), partial(_queue, frontend))


def copy(frontend: Frontend, request: ExportRequest) -> None:
    def done(text: str) -> None:
        if len(text.encode()) > _MOST_COPIED:
            frontend.tell("That is too much for a terminal's clipboard. Press e to export it.", warning=True)
        else:
            frontend.app.copy_to_clipboard(text)
            frontend.tell(f"Sent the {request.kind} table to the clipboard. If your terminal ignores that, press e.")

    frontend.queue(f"Copying {request.kind}", Call(as_text, request), done)


def _queue(frontend: Frontend, request: ExportRequest | ReportRequest | None) -> None:
    if request is None:
        return
    rows = frontend.shown.rows
    failed = [name for name in request.names if name in rows and rows[name].state is RowState.FAILED]
    left_out = failed if len(failed) < len(request.names) else []
    possible = replace(request, names=tuple(name for name in request.names if name not in left_out))

    def done(written: int | None) -> None:
        outcome = request.outcome() if isinstance(request, ReportRequest) else request.outcome(written)
        reasons = [*(f"{name} could not be analysed." for name in left_out), *map(str, job.skipped)]
        if reasons:
            without = f"It leaves out {counted(len(reasons), 'network')}: {' '.join(reasons)}"
            frontend.tell(f"{outcome} {without}", warning=True)
        else:
            frontend.tell(outcome)

    def show_form_again(error: PinfError) -> None:
        frontend.present(ExportDialog(frontend.shown, request, error), partial(_queue, frontend))

    call: Call[int | None]
    if isinstance(possible, ReportRequest):
        title, call = "Writing the report", Call(writing.write_report, possible)
    else:
        title, call = f"Exporting {possible.kind}", Call(export, possible)
    job = frontend.queue(title, call, done, show_form_again)

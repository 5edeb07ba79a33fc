"""Exporting to a file, and copying to the clipboard."""

import os
from dataclasses import replace
from enum import StrEnum
from functools import partial
from pathlib import PurePath

from textual import on
from textual.app import ComposeResult
from textual.widgets import Select, Static

from pinf_tui.core.errors import PinfError
from pinf_tui.core.exports import FIGURE_SUFFIXES, ExportRequest
from pinf_tui.core.wording import counted
from pinf_tui.exports import KINDS, as_text, export
from pinf_tui.forecast import result as forecast_result
from pinf_tui.reports import writing
from pinf_tui.reports.result import ReportRequest
from pinf_tui.ui.dialogs.dialog import ConfirmDialog, Dialog
from pinf_tui.ui.dialogs.frontend import Frontend
from pinf_tui.ui.look import one_line, plain
from pinf_tui.ui.rows import RowState
from pinf_tui.ui.shown_networks import ShownNetworks
from pinf_tui.ui.widgets.fields import PathField, choice, has_folder, labelled, show_problem
from pinf_tui.ui.worker import Call

_REPORT = "report"
_NAMED_IN_REPORT = {"name nobody": 0, "name the top 10": 10, "name the top 50": 50}


class Scope(StrEnum):
    CHOSEN = "the selected or marked"
    OWN = "all of yours"
    WITH_ATLAS = "yours and the atlas"


class ExportDialog(Dialog[ExportRequest | ReportRequest]):
    """With an `error`, it shows the request that failed, to be corrected."""

    ACCEPT = "Export"
    KEYS = "tab completes  enter exports  esc cancels"
    AUTO_FOCUS = "#path"

    def __init__(
        self, shown: ShownNetworks, start: ExportRequest | ReportRequest, error: PinfError | None = None
    ) -> None:
        super().__init__("Export")
        self._named = choice(_NAMED_IN_REPORT, "name nobody", "named")
        if isinstance(start, ReportRequest):
            start = ExportRequest(_REPORT, start.names, start.settings, start.output)
        self._shown, self._start, self._kind_name = shown, start, start.kind
        helps = {_REPORT: "the answers, figures and tables, as one web page"} | {
            name: kind.help for name, kind in KINDS.items()
        }
        kinds = [(one_line(f"{name}: {text}"), name) for name, text in helps.items()]
        self._kind = Select(kinds, value=start.kind, allow_blank=False, id="kind", compact=True)
        self._chosen = [row.name for row in shown.chosen]
        self._scope = choice(Scope, self._first_scope(), "scope")
        self._format = Select(self._formats(), value=self._known(start.suffix), allow_blank=False, compact=True)
        self._path = PathField(start.output or f"{start.kind}.csv", id="path").add_class("new-file")
        self._error = error
        self._command = Static(classes="command")

    def body(self) -> ComposeResult:
        fields = {"what": self._kind, "networks": self._scope, "format": self._format, "file": self._path}
        yield from (labelled(label, field) for label, field in fields.items())
        yield labelled("participants", self._named).add_class("report-only")
        yield self._command

    def on_mount(self) -> None:
        show_problem(self._path, self._error)

    @on(Select.Changed)
    def _follow_choices(self, event: Select.Changed) -> None:
        before, self._kind_name = self._kind_name, str(self._kind.value)
        if before != self._kind_name:
            suffix = self._known(str(self._format.value))
            with self.prevent(Select.Changed):
                self._format.set_options(self._formats())
                self._format.value = suffix
            folder, name = os.path.split(self._path.value)
            self._path.put(os.path.join(folder, name.replace(f"{before}.", f"{self._kind_name}.")))
            self._put_suffix()
            compares = self._kind_name != _REPORT and KINDS[self._kind_name].compares
            if compares and self._scope.value == Scope.CHOSEN and len(self._chosen) < 2:
                self._scope.value = Scope.OWN
        elif event.select is self._format and self._format.has_focus_within:
            self._put_suffix()
        self._show_command()

    def on_input_changed(self) -> None:
        if self._typed_suffix in self._suffixes:
            self._format.value = self._typed_suffix
        self._show_command()

    def on_input_submitted(self) -> None:
        self.accept()

    def accept(self) -> None:
        request, path = self._request(), self._path.value.strip()
        if not path or not has_folder(path) or os.path.isdir(os.path.expanduser(path)):
            show_problem(self._path, "Give a file name in a folder that exists.")
        elif self._typed_suffix in FIGURE_SUFFIXES and self._typed_suffix not in self._suffixes:
            show_problem(self._path, f"The formats of {self._kind_name} are {', '.join(self._suffixes)}.")
        elif os.path.exists(os.path.expanduser(path)):
            overwrite = partial(self.answer, replace(request, force=True))
            self.app.push_screen(ConfirmDialog("Overwrite?", f"{path} exists. Overwrite it?", "Overwrite", overwrite))
        else:
            self.answer(request)

    @property
    def _suffixes(self) -> tuple[str, ...]:
        return (".html",) if self._kind_name == _REPORT else KINDS[self._kind_name].suffixes

    @property
    def _typed_suffix(self) -> str:
        return PurePath(self._path.value.strip()).suffix.lower()

    def _known(self, suffix: str) -> str:
        return suffix if suffix in self._suffixes else self._suffixes[0]

    def _formats(self) -> list[tuple[str, str]]:
        return [(f"{each[1:]} figure" if each in FIGURE_SUFFIXES else each[1:], each) for each in self._suffixes]

    def _put_suffix(self) -> None:
        self._path.put(f"{os.path.splitext(self._path.value)[0]}{self._format.value}")

    def _first_scope(self) -> Scope:
        start, rows = self._start, self._shown.rows
        if start.names and set(start.names) <= {*self._chosen, self._shown.selected}:
            self._chosen = list(start.names)
            return Scope.CHOSEN
        has_atlas = start.atlas or any(name in rows and not rows[name].network for name in start.names)
        return Scope.WITH_ATLAS if has_atlas else Scope.OWN

    def _show_command(self) -> None:
        self.query_one(".report-only").display = self._kind_name == _REPORT
        self._command.update(plain(f"$ {self._request().command()}"))

    def _request(self) -> ExportRequest | ReportRequest:
        return self._report_request() if self._kind_name == _REPORT else self._export_request()

    def _report_request(self) -> ReportRequest:
        shown, top = self._shown, _NAMED_IN_REPORT[str(self._named.value)]
        names = {Scope.CHOSEN: self._chosen, Scope.OWN: [], Scope.WITH_ATLAS: [row.name for row in shown.networks]}[
            Scope(str(self._scope.value))
        ]
        output = self._path.value.strip()
        return ReportRequest(tuple(names), shown.settings, output, top=top)

    def _export_request(self) -> ExportRequest:
        shown, kind = self._shown, KINDS[self._kind_name]
        request = replace(
            self._start,
            kind=self._kind_name,
            names=tuple(self._chosen) if self._scope.value == Scope.CHOSEN else (),
            settings=self._start.settings if self._kind_name == self._start.kind else shown.settings,
            output=self._path.value.strip(),
            measure=shown.matrix.measure,
            order=shown.matrix.order,
            force=False,
        )
        if self._kind_name == "groups" and not (request.cohorts or request.group):
            request = replace(request, cohorts="year")
        if self._kind_name == "forecast":
            request = replace(request, settings=forecast_result.applicable(request.settings) or request.settings)
        return replace(kind.applicable(request), atlas=self._scope.value == Scope.WITH_ATLAS)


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

"""What happens after a key: the dialogs to show, the job to queue, and what to do with its outcome."""

import asyncio
from collections.abc import Callable
from dataclasses import replace
from functools import partial
from typing import Any

from textual.app import App

from pinf_tui.model import prediction_text, tables
from pinf_tui.model.errors import Exists, PinfError, Question
from pinf_tui.model.exports import ExportRequest
from pinf_tui.model.prediction import Prediction
from pinf_tui.model.results import RoleScore
from pinf_tui.model.wording import printable
from pinf_tui.ui.dialogs.dialog import ChoiceDialog, ConfirmDialog, Dialog, FieldsDialog, TextDialog
from pinf_tui.ui.dialogs.importing import ImportDialog
from pinf_tui.ui.jobs import Job
from pinf_tui.ui.lane import Call
from pinf_tui.ui.library import Library, Row
from pinf_tui.ui.look import in_app_terms, plain, text_table
from pinf_tui.workflows import demo, networks
from pinf_tui.workflows.importing import Imported, ImportRequest

# Terminals drop longer OSC 52 sequences without a word.
_MOST_COPIED = 70_000
_ROLES_SCANNED = 5


class Tasks:
    def __init__(self, app: App[None], library: Library) -> None:
        self._app, self._library = app, library

    def tell(self, message: str, *, warning: bool = False) -> None:
        self._app.notify(printable(message, keep="\n"), markup=False, severity="warning" if warning else "information")

    def reload(self, select: str | None = None) -> None:
        self._app.run_worker(partial(self._library.reload, select))  # type: ignore[arg-type]

    def ask_what_to_import(self, start: ImportRequest | None = None) -> None:
        self._app.push_screen(ImportDialog(self._library.quick_lane, start), self.import_network)

    def import_network(self, request: ImportRequest | None, *, announce: bool = True) -> None:
        def done(imported: Imported) -> None:
            if announce or imported.network.report.dropped:
                self.tell("\n".join(line.strip() for line in imported.summary()))
            self.reload(imported.network.name)

        if request:
            call = Call("importing.import_network", (request,))
            self._queue(f"Importing {request.network_name}", call, done, partial(self._import_failed, request))

    def generate_demo(self) -> None:
        for kind, seed in demo.NETWORKS:
            self._queue(
                f"Generating {demo.name_of(kind, seed)}", Call("demo.generate", (kind, seed)), lambda _: self.reload()
            )

    def export(self, request: ExportRequest | None) -> None:
        if request:
            call = Call("exporting.export", (request,))
            self._queue(f"Exporting {request.kind}", call, lambda rows: self.tell(request.outcome(rows)))

    def copy(self, request: ExportRequest) -> None:
        def done(text: str) -> None:
            if len(text.encode()) > _MOST_COPIED:
                self.tell("That is too much for a terminal's clipboard. Press e to export it.", warning=True)
            else:
                self._app.copy_to_clipboard(text)
                self.tell(f"Sent the {request.kind} table to the clipboard. If your terminal ignores that, press e.")

        self._queue(f"Copying {request.kind}", Call("exporting.as_text", (request,)), done)

    def predict(self, name: str) -> None:
        def done(both: list[Prediction]) -> None:
            model, by_dtw = both
            paragraphs = [
                plain(f"Most like: {model.domain}", "bold"),
                text_table(prediction_text.scores(model)),
                plain("\n".join(prediction_text.explanation(model))),
                text_table(prediction_text.neighbours(model), right_from=2),
                plain(
                    f"The paper's way, by DTW, says {by_dtw.domain}: the nearest curve is {by_dtw.nearest[0].network}."
                ),
            ]
            self._present(TextDialog(f"Domain of {name}", *paragraphs))

        self._queue(f"Predicting {name}", Call("prediction.predict_both_ways", (name,)), done)

    def scan_roles(self, name: str) -> None:
        def done(scan: list[RoleScore]) -> None:
            advice = (
                "Suggested: the most roles with a split-half of 0.8, if each explains 5 points more. Set it with s."
            )
            self._present(TextDialog(f"Roles of {name}", text_table(tables.role_scan(scan)), plain(advice)))

        call = Call("analysis.scan_roles", (name, self._library.settings, _ROLES_SCANNED))
        self._queue(f"Scanning roles of {name}", call, done)

    def rename(self, row: Row) -> None:
        def save(name: str) -> str:
            return networks.rename(self._library.session, row.name, name.strip()).name

        self._app.push_screen(
            FieldsDialog(f"Rename {row.name}", {"name": row.name}, "Its results stay.", save), self.reload
        )

    def label(self, rows: list[Row]) -> None:
        own = [row.network for row in rows if row.network]
        shared = {
            key: getattr(own[0], key) if len({getattr(each, key) for each in own}) == 1 else ""
            for key in ("domain", "family")
        }

        def save(domain: str, family: str) -> None:
            # A field left as it was keeps each network's own label.
            typed = [None if value == shared[key] else value for key, value in (("domain", domain), ("family", family))]
            networks.label(self._library.session, [row.name for row in rows], *typed)

        note = "The domain is its kind, such as email. Give networks from one source the same family."
        self._app.push_screen(FieldsDialog(f"Label {_count(rows)}", shared, note, save), self.reload)

    def remove(self, rows: list[Row]) -> None:
        names = [row.name for row in rows]
        question = f"Remove {', '.join(map(printable, names))}, with all results? The original files are not touched."

        async def remove() -> None:
            try:
                await asyncio.to_thread(networks.remove, self._library.session, names)
            except PinfError as error:
                self._show_error(error)
            self.reload()

        self._app.push_screen(
            ConfirmDialog(f"Remove {_count(rows)}?", question, lambda: self._app.run_worker(remove()))
        )

    def _import_failed(self, request: ImportRequest, error: PinfError) -> None:
        """Every failure is a question: each answer is a changed request, or the preview."""
        retries: dict[str, ImportRequest] = {}
        if isinstance(error, Question):
            retries = {
                text: replace(request, options=replace(request.options, **options))
                for text, options in error.answers.items()
            }
        elif isinstance(error, Exists):
            retries = {"Replace the stored network": replace(request, replace=True)}
        elif "--skip-bad-rows" in str(error):
            retries = {"Leave such rows out": replace(request, options=replace(request.options, skip_bad_rows=True))}
        actions = {text: partial(self.import_network, retry) for text, retry in retries.items()}
        if len(request.paths) == 1 and "--" in str(error):
            change = {"Change the name, columns or format": partial(self.ask_what_to_import, request)}
            # Enter alone must never replace a network.
            actions = {**change, **actions} if isinstance(error, Exists) else {**actions, **change}
        if not actions:
            self._show_error(error)
            return
        text = error.question if isinstance(error, Question) else str(error)

        def answered(place: int | None) -> None:
            if place is not None:
                list(actions.values())[place]()

        self._present(ChoiceDialog(error.title, in_app_terms(text), list(actions)), answered)

    def _present(self, dialog: Dialog[Any], answered: Callable[[Any], None] | None = None) -> None:
        """A job's outcome waits for the open dialog, whose keys it would otherwise take."""
        if len(self._app.screen_stack) > 1:
            self._app.set_timer(0.2, partial(self._present, dialog, answered))
        else:
            self._app.push_screen(dialog, answered)

    def _queue(
        self, title: str, call: Call, done: Callable[[Any], object], failed: Callable[[PinfError], object] | None = None
    ) -> None:
        self._library.jobs.add(
            Job(title, call, done, failed or self._show_error, partial(self.tell, f"Cancelled: {title}"))
        )

    def _show_error(self, error: PinfError) -> None:
        self._present(TextDialog(error.title, plain(in_app_terms(str(error)))))


def _count(rows: list[Row]) -> str:
    return rows[0].name if len(rows) == 1 else f"{len(rows)} networks"

"""Importing files. One that raises a question or fails is parked in the list, so that none is lost."""

import os
from collections import Counter
from collections.abc import Callable
from dataclasses import replace
from functools import partial
from typing import Any

from pinf_tui.core.errors import Exists, PinfError
from pinf_tui.core.wording import counted, listed
from pinf_tui.datasets import demo, importing
from pinf_tui.datasets.importing import Imported, ImportRequest, name_of
from pinf_tui.ui.dialogs.dialog import ChoiceDialog, ConfirmDialog
from pinf_tui.ui.dialogs.frontend import Frontend
from pinf_tui.ui.dialogs.import_form import ImportDialog, ask_about
from pinf_tui.ui.rows import Parked, Row, RowState
from pinf_tui.ui.widgets.fields import shared_start
from pinf_tui.ui.worker import Call

_NAMES_LISTED = 6


class Imports:
    """A batch lasts from when a file is queued until none is left in the queue."""

    def __init__(self, frontend: Frontend) -> None:
        self._frontend, self._shown = frontend, frontend.shown
        self._queued: list[ImportRequest] = []
        self._imported: list[Imported] = []
        self._batch_size = self._dropped = 0
        # Where the last file was, with its slash.
        self._folder = ""

    def unfinished(self) -> list[str]:
        parked = [row.parked.request for row in self._shown.rows.values() if row.parked]
        return [path for request in (*parked, *self._queued) for path in request.paths]

    def ask_what(self) -> None:
        def chosen(request: ImportRequest | None) -> None:
            if request:
                path = request.paths[0].rstrip("/")
                self._folder = path[: path.rfind("/") + 1]
                (self._ask_separate_or_one if len(request.paths) > 1 else self.queue)(request)

        self._frontend.app.push_screen(ImportDialog(self._shown.dialog_process, folder=self._folder), chosen)

    def queue(self, *requests: ImportRequest) -> None:
        for request in requests:
            self._queued.append(request)
            self._batch_size += 1
            self._frontend.queue(
                f"Importing {request.network_name}",
                Call(importing.import_network, request),
                partial(self._done, request),
                partial(self._failed, request, self._frontend.key_count),
                partial(self._cancelled, request),
            )

    def attend_to(self, row: Row) -> None:
        """The row stays until the user has answered it, or dropped it."""
        assert row.parked
        request, error = row.parked.request, row.parked.error

        def retry(changed: ImportRequest | None) -> None:
            if changed:
                self._shown.unpark(row)
                self.queue(changed)

        def answered(options: dict[str, Any]) -> None:
            retry(replace(request, options=replace(request.options, **options)))

        def open_form() -> None:
            self._frontend.app.push_screen(ImportDialog(self._shown.dialog_process, request), retry)

        others: dict[str, Callable[[], object]] = {"Change the columns or the format": open_form}
        if isinstance(error, Exists):
            error = Exists(f"There is already a different network named {request.network_name}.", error.title)
            question = f"Replace {request.network_name}, with all its results? This cannot be undone."
            sure = ConfirmDialog("Replace?", question, "Replace", partial(retry, replace(request, replace=True)))
            overwrite = partial(self._frontend.app.push_screen, sure)
            others = {"Choose another name": open_form, "Replace the stored network": overwrite}
        others["Do not import it"] = partial(self._shown.unpark, row)
        ask_about(self._frontend.app, request, error, answered, others)

    def _done(self, request: ImportRequest, imported: Imported) -> None:
        async def show() -> None:
            try:
                await self._shown.reload()
            finally:
                # Only now can Enter open what the message announces.
                self._ended(request)
            self._shown.analyse(row for row in self._shown.networks if row.name == imported.network.name)

        self._imported.append(imported)
        self._frontend.start(show, holds_keys=False)

    def _failed(self, request: ImportRequest, key_count: int, error: PinfError) -> None:
        row = self._shown.park(Parked(request, error))
        is_awaited = self._batch_size == 1 and key_count == self._frontend.key_count
        self._ended(request)
        if is_awaited and len(self._frontend.app.screen_stack) == 1:
            self._frontend.messages.hide()
            self.attend_to(row)

    def _cancelled(self, request: ImportRequest) -> None:
        self._dropped += len(request.paths)
        self._frontend.tell(f"Cancelled: {request.network_name} was dropped. J cancels the rest.", warning=True)
        self._ended(request)

    def _ended(self, request: ImportRequest) -> None:
        self._queued.remove(request)
        if not self._queued:
            self._sum_up()
            self._imported, self._batch_size, self._dropped = [], 0, 0

    def _sum_up(self) -> None:
        states = Counter(row.state for row in self._shown.rows.values())
        asking, failed = states[RowState.NEEDS_ANSWER], states[RowState.NOT_IMPORTED]
        lost_rows = sum(sum(each.network.report.dropped.values()) for each in self._imported if each.is_new)
        parts = [f"{len(self._imported)} imported"]
        if self._batch_size == len(self._imported) == 1:
            network = self._imported[0].network
            new = f"Imported {network.name}: {counted(network.report.edges, 'edge')}"
            parts = [new if self._imported[0].is_new else f"{network.name} is already imported"]
        troubles = [
            lost_rows and f"{counted(lost_rows, 'row')} dropped (enter shows a network's import report)",
            asking and ("1 needs an answer" if asking == 1 else f"{asking} need answers"),
            failed and f"{failed} failed",
            self._dropped and f"{counted(self._dropped, 'file')} dropped by cancelling",
        ]
        parts += [each for each in troubles if each]
        hint = " See the top of the list." if asking or failed else ""
        self._frontend.tell(f"{', '.join(parts)}.{hint}", warning=len(parts) > 1)

    def _ask_separate_or_one(self, request: ImportRequest) -> None:
        names = [name_of(path) for path in request.paths]
        joint_name = request.name or shared_start(names).rstrip("-_. 0123456789") or names[0]
        separate = [
            replace(request, paths=[path], name=request.name and f"{request.name} {name_of(path)}")
            for path in request.paths
        ]
        answers = {
            f"Separate: {len(names)} networks, each named after its file": separate,
            f"One network, named {joint_name}": [replace(request, name=joint_name)],
        }
        question = f"You chose {listed([os.path.basename(path) for path in request.paths], most=_NAMES_LISTED)}."
        dialog = ChoiceDialog("Separate or one network?", question, list(answers))
        self._frontend.app.push_screen(dialog, lambda answer: self.queue(*answers.get(answer or "", [])))


def generate_demo(frontend: Frontend) -> None:
    for kind, seed in demo.NETWORKS:
        call = Call(demo.generate, kind, seed)
        frontend.queue(f"Generating {demo.name_of(kind, seed)}", call, lambda _: frontend.reload(holds_keys=False))

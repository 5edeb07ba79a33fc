"""Choosing what to export, and where to."""

import os
from dataclasses import replace
from functools import partial

from textual.app import ComposeResult
from textual.widgets import Select, Static

from pinf_tui.model.exports import COMPARING_KINDS, KINDS, ExportRequest
from pinf_tui.ui.dialogs.dialog import ConfirmDialog, Dialog
from pinf_tui.ui.library import Library
from pinf_tui.ui.look import one_line, plain
from pinf_tui.ui.widgets.fields import PathField, choice, has_folder, labelled

_CHOSEN, _OWN, _WITH_ATLAS = "the selected or marked", "all of yours", "yours and the atlas"


class ExportDialog(Dialog[ExportRequest]):
    ACCEPT = "Export"
    KEYS = "tab completes  enter exports  esc cancels"
    AUTO_FOCUS = "#path"

    def __init__(self, library: Library, suggestion: ExportRequest) -> None:
        super().__init__("Export")
        self._library, self._suggested_kind = library, suggestion.kind
        kinds = [(one_line(f"{kind}: {text}"), kind) for kind, text in KINDS.items()]
        self._kind = Select(kinds, value=suggestion.kind, allow_blank=False, id="kind", compact=True)
        everything = _WITH_ATLAS if any(row.network is None for row in library.rows.values()) else _OWN
        wants_all = len(suggestion.names) > len(library.chosen)
        self._scope = choice((_CHOSEN, _OWN, _WITH_ATLAS), everything if wants_all else _CHOSEN, "scope")
        self._path = PathField(f"{suggestion.kind}.csv", id="path").add_class("new-file")
        self._command = Static(classes="command")

    def body(self) -> ComposeResult:
        yield from (labelled("what", self._kind), labelled("networks", self._scope), labelled("file", self._path))
        yield Static("Tables: .csv, .parquet or .json. Figures: .svg, .png or .pdf.", classes="note")
        yield self._command

    def on_select_changed(self) -> None:
        kind = str(self._kind.value)
        if kind != self._suggested_kind:
            self._path.put(self._path.value.replace(f"{self._suggested_kind}.", f"{kind}."))
            if kind in COMPARING_KINDS and self._scope.value == _CHOSEN and len(self._library.chosen) < 2:
                self._scope.value = _OWN
        self._suggested_kind = kind
        self.on_input_changed()

    def on_input_changed(self) -> None:
        self._command.update(plain(f"$ {self._request().command()}"))

    def on_input_submitted(self) -> None:
        self.accept()

    def accept(self) -> None:
        request, path = self._request(), self._path.value.strip()
        if not path or not has_folder(path) or os.path.isdir(os.path.expanduser(path)):
            self._command.update(plain("Give a file name in a folder that exists.", "bold"))
        elif os.path.exists(os.path.expanduser(path)):
            overwrite = partial(self.answer, replace(request, force=True))
            self.app.push_screen(ConfirmDialog("Overwrite?", f"{path} exists. Overwrite it?", overwrite))
        else:
            self.answer(request)

    def _request(self) -> ExportRequest:
        library, scope = self._library, self._scope.value
        names = tuple(row.name for row in library.chosen) if scope == _CHOSEN else ()
        request = ExportRequest(
            str(self._kind.value), names, library.settings, self._path.value.strip(), atlas=scope == _WITH_ATLAS
        )
        return (
            replace(request, measure=library.measure, order=library.order)
            if request.kind in COMPARING_KINDS
            else request
        )

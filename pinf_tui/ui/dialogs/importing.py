"""Importing files, and turning each failure into a question."""

import os
from collections.abc import Callable
from dataclasses import replace
from functools import partial

from pinf_tui.core.errors import Exists, PinfError, Question
from pinf_tui.core.wording import counted
from pinf_tui.datasets import demo, importing
from pinf_tui.datasets.importing import Imported, ImportRequest, name_of
from pinf_tui.ui.dialogs.dialog import ChoiceDialog
from pinf_tui.ui.dialogs.frontend import Frontend
from pinf_tui.ui.dialogs.import_form import ImportDialog
from pinf_tui.ui.widgets.fields import shared_start
from pinf_tui.ui.worker import Call

_NAMES_LISTED = 6
_Answers = dict[str, Callable[[], object]]


def ask_what(frontend: Frontend, start: ImportRequest | None = None) -> None:
    def chosen(request: ImportRequest | None) -> None:
        if request and len(request.paths) > 1 and not (start and start.paths == request.paths):
            _ask_separate_or_one(frontend, request)
        elif request:
            queue(frontend, request)

    frontend.app.push_screen(ImportDialog(frontend.shown.dialog_process, start), chosen)


def queue(frontend: Frontend, request: ImportRequest, *, announce: bool = True) -> None:
    async def show(imported: Imported) -> None:
        await frontend.shown.reload(imported.network.name)
        dropped = sum(imported.network.report.dropped.values())
        if announce or dropped:
            frontend.tell(_outcome(imported, dropped), warning=dropped > 0)

    def done(imported: Imported) -> None:
        frontend.start(partial(show, imported), holds_keys=False)

    call = Call(importing.import_network, request)
    frontend.queue(f"Importing {request.network_name}", call, done, partial(_failed, frontend, request))


def generate_demo(frontend: Frontend) -> None:
    for kind, seed in demo.NETWORKS:
        call = Call(demo.generate, kind, seed)
        frontend.queue(f"Generating {demo.name_of(kind, seed)}", call, lambda _: frontend.reload(holds_keys=False))


def _outcome(imported: Imported, dropped: int) -> str:
    if not imported.is_new:
        return imported.summary()[0]
    counts = counted(imported.network.report.edges, "edge")
    if dropped:
        counts += f", {counted(dropped, 'row')} dropped"
    return f"Imported {imported.network.name}: {counts}. Enter shows the report."


def _ask_separate_or_one(frontend: Frontend, request: ImportRequest) -> None:
    def queue_each() -> None:
        for path in request.paths:
            queue(frontend, replace(request, paths=[path], name=_own_name(request, path)))

    names = [name_of(path) for path in request.paths]
    joint_name = request.name or shared_start(names).rstrip("-_. 0123456789") or names[0]
    listed = ", ".join(map(os.path.basename, request.paths[:_NAMES_LISTED]))
    more = f" and {len(names) - _NAMES_LISTED} more" if len(names) > _NAMES_LISTED else ""
    answers: _Answers = {
        f"Separate: {len(names)} networks, each named after its file": queue_each,
        f"One network, named {joint_name}": partial(queue, frontend, replace(request, name=joint_name)),
    }
    _ask(frontend, "Separate or one network?", f"You chose {listed}{more}.", answers)


def _own_name(request: ImportRequest, path: str) -> str | None:
    return f"{request.name} {name_of(path)}" if request.name else None


def _failed(frontend: Frontend, request: ImportRequest, error: PinfError) -> None:
    """Each answer is a changed request, or the form."""
    change = partial(ask_what, frontend, request)
    answers: _Answers = {}
    if isinstance(error, Exists):
        # Enter alone must never replace a network.
        answers["Choose another name"] = change
        answers["Replace the stored network"] = partial(queue, frontend, replace(request, replace=True))
    else:
        for text, options in error.remedies.items():
            answers[text] = partial(queue, frontend, replace(request, options=replace(request.options, **options)))
        if error.options or error.remedies or isinstance(error, Question):
            answers["Change the columns or the format"] = change
    if answers:
        text = error.question if isinstance(error, Question) else str(error)
        _ask(frontend, f"{request.network_name}: {error.title}", text, answers)
    else:
        frontend.show_error(error)


def _ask(frontend: Frontend, title: str, question: str, answers: _Answers) -> None:
    def answered(place: int | None) -> None:
        if place is not None:
            list(answers.values())[place]()

    frontend.present(ChoiceDialog(title, question, list(answers)), answered)

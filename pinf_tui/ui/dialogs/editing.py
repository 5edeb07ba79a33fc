"""Renaming, labelling and removing networks, and undoing a removal."""

import asyncio

from pinf_tui.core.wording import counted
from pinf_tui.datasets import managing
from pinf_tui.datasets.managing import Removals
from pinf_tui.datasets.result import Network
from pinf_tui.ui.dialogs.dialog import ConfirmDialog, FieldsDialog
from pinf_tui.ui.dialogs.frontend import Frontend


class Editing:
    def __init__(self, frontend: Frontend) -> None:
        self._frontend, self._shown = frontend, frontend.shown
        self.removals = Removals(self._shown.session)

    def rename(self, name: str) -> None:
        def save(new_name: str) -> str:
            return managing.rename(self._shown.session, name, new_name.strip()).name

        dialog = FieldsDialog(f"Rename {name}", {"name": name}, "Its results stay.", save)
        self._frontend.app.push_screen(dialog, lambda _: self._frontend.reload())

    def label(self, chosen: list[Network]) -> None:
        names = [network.name for network in chosen]
        domain_before = _shared({network.domain for network in chosen})
        family_before = _shared({network.family for network in chosen})

        def save(domain: str, family: str) -> None:
            # A field left as it was keeps each network's own label.
            new_domain = None if domain == domain_before else domain
            managing.label(self._shown.session, names, new_domain, None if family == family_before else family)

        note = "The domain is its kind, such as email. Give networks from one source the same family."
        dialog = FieldsDialog(
            f"Label {_subject(names)}", {"domain": domain_before, "family": family_before}, note, save
        )
        self._frontend.app.push_screen(dialog, self._frontend.reload)

    def remove(self, names: list[str]) -> None:
        async def remove() -> None:
            await asyncio.to_thread(self.removals.remove, names)
            await self._shown.reload()
            self._frontend.tell(f"Removed {_subject(names)}. U undoes that, until you quit.")

        question = (
            f"Remove {', '.join(names)}, with all results? The original files are not touched, "
            "and you can undo this until you quit."
        )
        title = f"Remove the {counted(len(names), 'marked network')}?" if self._shown.marked else f"Remove {names[0]}?"
        dialog = ConfirmDialog(title, question, "Remove", lambda: self._frontend.start(remove))
        self._frontend.app.push_screen(dialog)

    def undo_removal(self) -> None:
        async def undo() -> None:
            names = await asyncio.to_thread(self.removals.undo)
            await self._shown.reload(names[0])
            self._frontend.tell(f"Brought back {_subject(names)}.")

        self._frontend.start(undo)


def _subject(names: list[str]) -> str:
    return names[0] if len(names) == 1 else counted(len(names), "network")


def _shared(labels: set[str]) -> str:
    return labels.pop() if len(labels) == 1 else ""

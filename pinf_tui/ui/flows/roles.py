"""Scanning the number of roles."""

from pinf_tui.curves import words as curve_words
from pinf_tui.curves.result import RoleScore
from pinf_tui.curves.stored import scan_roles
from pinf_tui.ui.dialogs.dialog import TextDialog
from pinf_tui.ui.flows.frontend import Frontend
from pinf_tui.ui.look import plain, text_table
from pinf_tui.ui.worker import Call

_ROLES_SCANNED = 5
_EXPLANATION = """\
A role is a kind of participant with a curve of its own. "explained" is the share of the data that the curves \
account for, "split-half" how well two halves of the participants agree on them, and "shares" each role's weight.

Suggested: the most roles with a split-half of 0.8, if each explains 5 points more. Set it with s."""


def scan(frontend: Frontend, name: str) -> None:
    def done(scores: list[RoleScore]) -> None:
        frontend.present(TextDialog(f"Roles of {name}", text_table(curve_words.role_scan(scores)), plain(_EXPLANATION)))

    call = Call(scan_roles, name, frontend.shown.settings, _ROLES_SCANNED)
    frontend.queue(f"Scanning roles of {name}", call, done)

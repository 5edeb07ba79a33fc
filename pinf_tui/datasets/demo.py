"""Generated networks for a first look, run through the same import as any file."""

import re
from dataclasses import replace

from pinf_tui.core.failures import workflow
from pinf_tui.core.session import Session
from pinf_tui.datasets.importing import Imported, ImportRequest, import_network

# The name and domain for each kind and seed of `synthetic.generate`. The last two get a predicted domain.
_LABELS = {
    ("leaving", 1): ("forum-leaving", "social"),
    ("slowing", 1): ("forum-slowing", "social"),
    ("social", 1): ("forum-both", "social"),
    ("citation", 1): ("papers-fading-1", "citation"),
    ("citation", 2): ("papers-fading-2", "citation"),
    ("email", 1): ("office-closed-1", "email"),
    ("email", 2): ("office-closed-2", "email"),
    ("spells", 1): ("spells-no-ageing", None),
    ("growing", 1): ("growth-no-ageing", None),
}
NETWORKS = list(_LABELS)
BANNER = "Synthetic demo. Each name says what was planted, so you can check the answers."
# The generator's version. It is part of each family's name, so that a network from an earlier generator is made anew.
_GENERATOR = 3
_EARLIER_NAMES = re.compile(r"synthetic-(citation|email|social|growing)-[123]")


@workflow
def demo_session(session: Session) -> Session:
    """A workspace of its own, without the networks of an earlier release's demo."""
    session.workspace.create()
    demo = replace(session, home=session.home / "demo")
    if earlier := [each.name for each in demo.workspace.networks() if _EARLIER_NAMES.fullmatch(each.name)]:
        demo.workspace.remove(earlier)
    return demo


def name_of(kind: str, seed: int) -> str:
    return _LABELS[kind, seed][0]


@workflow
def generate(session: Session, kind: str, seed: int) -> Imported:
    name, domain = _LABELS[kind, seed]
    family = f"synthetic-{kind}-v{_GENERATOR}"
    if (existing := session.workspace.lookup(name)) and existing.family == family:
        return Imported(existing, is_new=False)
    from pinf_tui.datasets import synthetic

    request = ImportRequest(name=name, domain=domain, family=family, replace=True, data=synthetic.generate(kind, seed))
    return import_network(session, request)

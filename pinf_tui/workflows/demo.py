"""Generated networks for a first look, run through the same import as any file."""

from dataclasses import replace

from pinf_tui.workflows.entry import workflow
from pinf_tui.workflows.importing import Imported, ImportRequest, import_network
from pinf_tui.workflows.session import Session

BANNER = "Demo: these networks are synthetic."
# (kind, seed)
NETWORKS = [(kind, seed) for seed in (1, 2, 3) for kind in ("citation", "email", "social")]


@workflow
def demo_session(session: Session) -> Session:
    session.workspace.create()
    return replace(session, home=session.home / "demo")


def name_of(kind: str, seed: int) -> str:
    return f"synthetic-{kind}-{seed}"


@workflow
def generate(session: Session, kind: str, seed: int) -> Imported:
    from pinf_tui.method import synthetic

    if existing := session.workspace.lookup(name_of(kind, seed)):
        return Imported(existing, is_new=False)
    data = synthetic.generate(kind, seed)
    request = ImportRequest(name=name_of(kind, seed), domain=kind, family=f"synthetic-{kind}", replace=True, data=data)
    return import_network(session, request)

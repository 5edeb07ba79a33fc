"""Generated networks for a first look, run through the same import as any file."""

from dataclasses import replace

from pinf_tui.core.failures import workflow
from pinf_tui.core.session import Session
from pinf_tui.datasets.importing import Imported, ImportRequest, import_network

_DOMAINS = ("citation", "email", "social")
# (kind, seed). The growing one has no domain, so that one is predicted for it.
NETWORKS = [*((kind, seed) for seed in (1, 2, 3) for kind in _DOMAINS), ("growing", 1)]
BANNER = "Synthetic demo. Nobody ages in the growing network, yet its H falls: press v."
# In each family's name, so that a demo workspace from an earlier generator is made anew.
_GENERATOR = 2


@workflow
def demo_session(session: Session) -> Session:
    session.workspace.create()
    return replace(session, home=session.home / "demo")


def name_of(kind: str, seed: int) -> str:
    return f"synthetic-{kind}-{seed}"


@workflow
def generate(session: Session, kind: str, seed: int) -> Imported:
    name, family = name_of(kind, seed), f"synthetic-{kind}-v{_GENERATOR}"
    if (existing := session.workspace.lookup(name)) and existing.family == family:
        return Imported(existing, is_new=False)
    domain = kind if kind in _DOMAINS else None
    from pinf_tui.datasets import synthetic

    request = ImportRequest(name=name, domain=domain, family=family, replace=True, data=synthetic.generate(kind, seed))
    return import_network(session, request)

"""Giving a network its participants' attributes, and saying what they hold."""

from dataclasses import asdict
from pathlib import Path
from typing import TYPE_CHECKING, Any, NamedTuple

from pinf_tui.core.errors import PinfError
from pinf_tui.core.failures import workflow
from pinf_tui.core.keys import Kind, key
from pinf_tui.core.session import Session
from pinf_tui.core.settings import Settings
from pinf_tui.datasets.result import Attributes
from store.options import ReadOptions
from store.workspace import attributes as kept
from store.workspace.records import Network

if TYPE_CHECKING:
    from store.engine import Engine


class Draft(NamedTuple):
    """Attributes that have been accepted, in a scratch folder."""

    path: Path
    summary: Attributes


@workflow
def set_attributes(session: Session, name: str, given: Any, options: ReadOptions | None = None) -> Attributes | None:
    """`given` is a path or a data frame, and an empty text removes the attributes. `options` say how to read it."""
    network = session.workspace.find(name)
    if isinstance(given, str) and not given:
        kept.publish(session.workspace, network, None)
        return None
    with session.workspace.scratch() as folder:
        with session.reading(network) as engine:
            draft = _draft(engine, network, given, folder, options)
        return keep_attributes(session, network, draft)


def draft_at_import(engine: "Engine", network: Network, edges: Path, given: Any) -> Draft:
    """Against a finished file of edges that is not stored yet, so that a refusal leaves no import behind."""
    from store.importing import attributes

    with attributes.attached(engine, edges):
        return _draft(engine, network, given, edges.parent, None)


def _draft(engine: "Engine", network: Network, given: Any, folder: Path, options: ReadOptions | None) -> Draft:
    """Whatever can refuse them happens here. The engine must be reading the network."""
    path = folder / "attributes.parquet"
    from store.importing import attributes

    label = attributes.read_attributes(engine, network, given, options or ReadOptions(), path)
    summary = Attributes(**attributes.summarise(engine, network, attributes.match(engine, network, path), label))
    if not summary.with_row:
        names = engine.rows("select coalesce(name, id::varchar) from network.participants order by 1 limit 3")
        raise PinfError(
            f"{label}: no id in its first column is a participant of {network.name}. It has ids such as "
            f"{', '.join(map(repr, summary.examples))}, and the network has {', '.join(repr(n) for (n,) in names)}.",
            "Cannot read the file",
            options=("attributes",),
        )
    return Draft(kept.named(path), summary)


def keep_attributes(session: Session, network: Network, draft: Draft) -> Attributes:
    session.results(network).put_if_possible(_summary_key(draft.path), asdict(draft.summary))
    kept.publish(session.workspace, network, draft.path)
    return draft.summary


@workflow
def attributes_of(session: Session, name: str) -> Attributes | None:
    network = session.workspace.find(name)
    path = kept.find(session.workspace, network)
    return summary_of(session, network, path) if path else None


def describe_attributes(session: Session, name: str) -> list[str]:
    """Attributes that are damaged, or do not fit new edges, are no reason to fail what only mentions them."""
    try:
        summary = attributes_of(session, name)
    except PinfError as error:
        return [f"attributes: {error}"]
    return summary.describe() if summary else []


def summary_of(session: Session, network: Network, path: Path) -> Attributes:
    """It is a stored result, so it is made anew for new edges."""
    if stored := session.results(network).get(_summary_key(path)):
        return Attributes(**stored)
    from store.importing import attributes

    with session.reading(network) as engine:
        kept.check(path, network)
        label = f"The attributes of {network.name}"
        summary = attributes.summarise(engine, network, attributes.match(engine, network, path), label)
    session.results(network).put_if_possible(_summary_key(path), summary)
    return Attributes(**summary)


def _summary_key(path: Path) -> str:
    return key(Kind.GROUPS, Settings(), "summary", path.name)

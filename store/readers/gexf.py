"""Dynamic GEXF: one edge for each spell or timestamp, at its start."""

from collections.abc import Iterator
from xml.etree.ElementTree import Element, ParseError

from defusedxml.ElementTree import iterparse

from store.engine import Engine
from store.errors import ReadError
from store.options import ReadOptions
from store.readers.table import Row, Table, from_query, spool_rows
from store.readers.unpack import Member

_HEADER = ["source", "target", "time"]


def read(engine: Engine, member: Member, _options: ReadOptions, _needed: int) -> Table | None:
    try:
        query = spool_rows(engine, _edges(member), len(_HEADER))
    except (ParseError, ValueError, LookupError) as error:
        raise ReadError(f"{member.label} is not valid GEXF ({error}). Export it again.") from None
    return from_query(engine, member.label, query, _HEADER)


def _edges(member: Member) -> Iterator[Row]:
    with member.path.open("rb") as file:
        for _, element in iterparse(file):
            if _tag(element) == "edge":
                spells = [inner for inner in element.iter() if _tag(inner) in ("spell", "slice")]
                for spell in spells or [element]:
                    for time in _times(spell):
                        yield [element.get("source", ""), element.get("target", ""), time]
            if _tag(element) in ("edge", "node"):
                element.clear()


def _times(spell: Element) -> list[str]:
    if listed := spell.get("timestamps"):
        return listed.strip("<[]>").split(",")
    return [spell.get("start") or spell.get("startopen") or spell.get("timestamp") or ""]


def _tag(element: Element) -> str:
    return element.tag.rpartition("}")[2]

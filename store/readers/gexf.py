"""Dynamic GEXF: one edge for each spell, interval or timestamp, at its start."""

import re
from collections.abc import Iterable, Iterator
from typing import Any
from xml.sax import ContentHandler, SAXException

from defusedxml.sax import make_parser

from store.engine import Engine
from store.errors import ReadError
from store.options import ReadOptions
from store.readers import headings
from store.readers.table import Row, Table, from_query, spooled_query
from store.readers.unpack import Member
from store.workspace import files

_HEADER = ["source", "target", "time"]
_CLOCK_WITHOUT_ZONE = re.compile(r".*[T ][\d:.]+")


def read(engine: Engine, member: Member, _options: ReadOptions, _needed: int) -> Table | None:
    try:
        if member.lists_participants:
            nodes = _NodeHandler()
            rows: Iterable[Row] = list(_rows(engine, member, nodes))
            header = ["id", "label", *nodes.titles.values()]
        else:
            rows, header = _rows(engine, member, _EdgeHandler()), _HEADER
        query = spooled_query(engine, rows, len(header))
    except (SAXException, ValueError, LookupError) as error:
        raise ReadError(f"{member.label} is not valid GEXF ({error}). Export it again.") from None
    if table := from_query(engine, member.label, query, header):
        table.is_quick = True
    return table


def _rows(engine: Engine, member: Member, handler: "_EdgeHandler | _NodeHandler") -> Iterator[Row]:
    parser = make_parser()
    parser.setContentHandler(handler)
    for chunk in files.chunks(member.path):
        engine.progress("reading", None)
        parser.feed(chunk)
        yield from handler.rows
        handler.rows.clear()
    parser.close()
    yield from handler.rows


class _NodeHandler(ContentHandler):
    """Each node's id, its label, and the first value of each attribute."""

    def __init__(self) -> None:
        super().__init__()
        self.rows: list[Row] = []
        self.titles: dict[str, str] = {}
        self._declares_nodes = False
        self._node: Row = []
        self._values: dict[str, str] = {}

    def startElement(self, name: str, attrs: Any) -> None:
        tag = name.rpartition(":")[2]
        if tag == "attributes":
            self._declares_nodes = attrs.get("class") == "node"
        elif tag == "attribute" and self._declares_nodes:
            self.titles[attrs["id"]] = attrs.get("title", attrs["id"])
        elif tag == "node":
            self._node, self._values = [attrs.get("id", ""), attrs.get("label", "")], {}
        elif tag == "attvalue":
            self._values.setdefault(attrs.get("for") or attrs.get("id"), attrs.get("value", ""))

    def endElement(self, name: str) -> None:
        if name.rpartition(":")[2] == "node":
            self.rows.append([*self._node, *(self._values.get(key, "") for key in self.titles)])


class _EdgeHandler(ContentHandler):
    """In a graph that is not dynamic, as networkx writes it, edges are dated by their one attribute for a time."""

    def __init__(self) -> None:
        super().__init__()
        self.rows: list[Row] = []
        self._zone = ""
        self._edge: Any = None
        self._spells: list[str] = []
        self._is_dynamic = self._declares_edges = False
        self._time_attributes: list[str] = []

    def startElement(self, name: str, attrs: Any) -> None:
        tag = name.rpartition(":")[2]
        if tag == "edge":
            self._edge, self._spells = dict(attrs.items()), []
        elif tag in ("spell", "slice") and self._edge is not None:
            self._spells += _starts(dict(attrs.items()))
        elif tag == "attvalue" and self._edge is not None and self._time_attributes == [attrs.get("for")]:
            self._edge.setdefault("timestamp", attrs.get("value", ""))
        elif tag == "attributes":
            self._declares_edges = attrs.get("class") == "edge"
        elif tag == "attribute" and self._declares_edges and not self._is_dynamic:
            if headings.named([attrs.get("title", "")], "time", exactly=True):
                self._time_attributes.append(attrs["id"])
        elif tag == "graph":
            self._zone, self._is_dynamic = attrs.get("timezone", ""), attrs.get("mode") == "dynamic"

    def endElement(self, name: str) -> None:
        if self._edge is not None and name.rpartition(":")[2] == "edge":
            for time in self._spells or _starts(self._edge):
                zoned = f"{time} {self._zone}" if self._zone and _CLOCK_WITHOUT_ZONE.fullmatch(time) else time
                self.rows.append([self._edge.get("source", ""), self._edge.get("target", ""), zoned])
            self._edge = None


def _starts(spell: dict[str, str]) -> list[str]:
    if listed := spell.get("timestamps"):
        return [time.strip() for time in listed.strip("<[]>").split(",")]
    if listed := spell.get("intervals"):
        return [interval.strip("<[( ").partition(",")[0].strip() for interval in listed.split(";")]
    return [spell.get("start") or spell.get("startopen") or spell.get("timestamp") or ""]

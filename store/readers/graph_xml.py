"""GEXF and GraphML: a row for each edge, or for each node, with a column for each declared attribute.

In GEXF an edge has a row for each of its spells, intervals or timestamps, dated by its start.
"""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from itertools import chain, islice
from typing import NoReturn
from xml.parsers import expat

from store.engine import Engine
from store.errors import ReadError
from store.options import ReadOptions
from store.readers import headings
from store.readers.table import WHOLE_NAMES, Row, Table, check_width, from_query, read_csv, spool
from store.readers.unpack import Member
from store.workspace import files

_FORMATS = {"gexf": "GEXF", "graphml": "GraphML"}
_CLOCK_WITHOUT_ZONE = re.compile(r".*[T ][\d:.]+")
Attributes = dict[str, str]


def read(engine: Engine, member: Member, _options: ReadOptions, _needed: int) -> Table | None:
    graph = _Graph(member.label, "node" if member.is_about_nodes else "edge")
    rows = graph.rows(engine, member)
    # Attributes are declared before they are used, so the first row has them all.
    first = list(islice(rows, 1))
    if not first:
        return None
    width = len(first[0])
    check_width(member.label, width)
    relation = read_csv(engine, [spool(engine, chain(first, rows), width)], width, ",", quoted=True)
    columns = graph.columns()
    selected = ", ".join(f"c{place} as c{index}" for index, place in enumerate(columns.values()))
    table = from_query(engine, member.label, f"select {selected} from {relation}", list(columns))
    if table:
        table.is_quick, table.is_undirected = True, graph.is_undirected
        table.implied = {**WHOLE_NAMES, "source": "source", "target": "target"}
        if graph.has_times:
            table.implied["time"] = "time"
    return table


@dataclass
class _Element:
    """A node or an edge whose end tag is still to come."""

    attributes: Attributes
    values: dict[str, str] = field(default_factory=dict)
    spells: list[str] = field(default_factory=list)


class _Graph:
    """Follows the tags of either format, and makes rows of the elements that are `wanted`: "node" or "edge"."""

    def __init__(self, label: str, wanted: str) -> None:
        self._label, self._wanted = label, wanted
        self._format = ""
        self._rows: list[Row] = []
        # Graphs may stand inside nodes, and so may nodes and edges.
        self._graphs: list[Attributes] = [{}]
        self._open: list[_Element] = []
        # The title of each attribute by its id, and its default value by its title.
        self._titles: dict[str, str] = {}
        self._defaults: dict[str, str] = {}
        # What GEXF is declaring attributes of, and the id of the attribute whose tag is open.
        self._class = self._key = ""
        self._text: list[str] = []
        self.has_times = self.is_undirected = False

    def rows(self, engine: Engine, member: Member) -> Iterator[Row]:
        """Each has the two ends (a node's id and label), GEXF's own time, and the attributes."""
        parser = expat.ParserCreate()
        parser.StartElementHandler, parser.EndElementHandler = self._start, self._end
        parser.CharacterDataHandler = self._text.append
        # Entities could expand a small file without bound.
        parser.EntityDeclHandler = lambda *_: self._refuse("it declares entities")
        try:
            for chunk in chain(files.chunks(member.path), [b""]):
                engine.progress("reading", None)
                parser.Parse(chunk, not chunk)
                yield from self._rows
                self._rows.clear()
        except (expat.ExpatError, ValueError, LookupError) as error:
            self._refuse(str(error))

    def columns(self) -> dict[str, int]:
        """The name of each column that is of use, and its place in a row."""
        own = ["id", "label"] if self._wanted == "node" else ["source", "target"]
        columns = {name: place for place, name in enumerate([*own, "time"] if self.has_times else own)}
        for place, title in enumerate(self._defaults, 3):
            columns[f"{title} (attribute)" if title in columns else title] = place
        return columns

    def _refuse(self, reason: str) -> NoReturn:
        if self._format:
            raise ReadError(f"{self._label} cannot be read as {self._format}: {reason}. Export it again.")
        raise ReadError(
            f"{self._label} is a web page or XML, not an edge list ({reason}). "
            "If it was downloaded, fetch the raw file again; otherwise save it as CSV, GEXF or GraphML."
        )

    def _start(self, name: str, attributes: Attributes) -> None:
        tag = name.rpartition(":")[2]
        self._text.clear()
        if not self._format:
            self._format = _FORMATS.get(tag) or self._refuse(f"it starts with <{tag}>")
        elif tag in ("edge", "node"):
            self._open.append(_Element(attributes))
        elif tag == "data":
            self._key = attributes.get("key", "")
        elif tag == "attvalue":
            self._set(attributes.get("for") or attributes.get("id", ""), attributes.get("value", ""))
        elif tag in ("spell", "slice") and self._open:
            self._open[-1].spells += _starts(attributes)
        elif tag == "graph":
            self._graphs.append(self._graphs[-1] | attributes)
        elif tag == "attributes":
            self._class = attributes.get("class", "")
        elif tag == "attribute":
            self._declare(attributes, self._class, attributes.get("title"))
        elif tag == "key" and "yfiles.type" not in attributes:
            self._declare(attributes, attributes.get("for", "all"), attributes.get("attr.name"))
        elif tag == "hyperedge":
            self._refuse("it has hyperedges, and an edge needs two ends")

    def _end(self, name: str) -> None:
        tag = name.rpartition(":")[2]
        if tag in ("edge", "node"):
            element = self._open.pop()
            if tag == self._wanted:
                self._add(element)
        elif tag == "data":
            self._set(self._key, "".join(self._text))
        elif tag == "default" and self._key in self._titles:
            self._defaults[self._titles[self._key]] = "".join(self._text).strip()
        elif tag in ("key", "attribute"):
            self._key = ""
        elif tag == "graph":
            self._graphs.pop()

    def _declare(self, attributes: Attributes, owner: str, title: str | None) -> None:
        if owner in (self._wanted, "all"):
            self._key = attributes.get("id", "")
            self._titles[self._key] = title or self._key
            self._defaults.setdefault(title or self._key, "")

    def _set(self, key: str, value: str) -> None:
        """Of the values that an attribute takes over time, the first counts."""
        if self._open and key in self._titles:
            self._open[-1].values.setdefault(self._titles[key], value.strip())

    def _add(self, element: _Element) -> None:
        own, graph = element.attributes, self._graphs[-1]
        if self._wanted == "node":
            names = [own.get("id", ""), own.get("label", "")]
        else:
            names = [own.get("source", ""), own.get("target", "")]
            self.is_undirected = self.is_undirected or not self._is_directed(own, graph)
        values = (self._defaults | element.values).values()
        for time in element.spells or _starts(own):
            time = time or self._inherited_time(graph)
            if time and "timezone" in graph and _CLOCK_WITHOUT_ZONE.fullmatch(time):
                time = f"{time} {graph['timezone']}"
            self.has_times = self.has_times or bool(time)
            self._rows.append([*names, time, *values])

    def _is_directed(self, edge: Attributes, graph: Attributes) -> bool:
        if self._format == "GEXF":
            return edge.get("type", graph.get("defaultedgetype", "undirected")) == "directed"
        return edge["directed"] in ("true", "1") if "directed" in edge else graph.get("edgedefault") != "undirected"

    def _inherited_time(self, graph: Attributes) -> str:
        """What has no start begins with its graph or slice, unless an attribute dates it."""
        time = graph.get("start") or graph.get("timestamp", "")
        is_static = graph.get("mode", "static") == "static"
        return "" if time and is_static and headings.named(list(self._defaults), "time", exactly=True) else time


def _starts(spell: Attributes) -> list[str]:
    """An empty text stands for a start that is left open."""
    if listed := spell.get("timestamps"):
        starts = listed.strip("<[]>").split(",")
    elif listed := spell.get("intervals"):
        starts = [interval.strip("<[( ").partition(",")[0] for interval in listed.split(";")]
    else:
        starts = [spell.get("start") or spell.get("startopen") or spell.get("timestamp", "")]
    return ["" if start.lower().startswith("-inf") else start.strip() for start in starts]

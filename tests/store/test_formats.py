"""Each format as its real writers save it: graphs, mail, JSON, sheets, archives and encodings."""

import io
import json
import random
import zipfile
from contextlib import suppress
from email.message import EmailMessage
from mailbox import mbox
from pathlib import Path

import duckdb
import networkx
import openpyxl
import pandas
import pytest
import zstandard
from helpers import read, stored_edges

from pinf_tui.core.errors import PinfError
from pinf_tui.datasets.importing import ImportRequest, import_network
from store.options import ReadOptions


def pairs(session, network):
    return " ".join(f"{a}>{b}" for a, b, _ in stored_edges(session, network))


def from_memory(session, data, **options):
    return import_network(session, ImportRequest(options=ReadOptions(**options), data=data, replace=True)).network


def is_undirected(session, network):
    with duckdb.connect(str(session.workspace.edges_file(network)), read_only=True) as database:
        return json.loads(database.sql("from origin").fetchall()[0][0])["undirected"]


def zipped(members):
    with zipfile.ZipFile(content := io.BytesIO(), "w") as archive:
        for name, member in members.items():
            archive.writestr(name, member if isinstance(member, str) else json.dumps(member))
    return content.getvalue()


def gexf(graph, inside):
    return f'<gexf xmlns="http://gexf.net/1.3" version="1.3"><graph {graph}>{inside}</graph></gexf>'


GRAPH_WRITERS = {
    "gexf": lambda graph: "\n".join(networkx.generate_gexf(graph)),
    "graphml": lambda graph: "\n".join(networkx.generate_graphml(graph)),
    "node-link": lambda graph: json.dumps(networkx.node_link_data(graph, edges="links")),
}


@pytest.mark.parametrize("kind", [networkx.MultiGraph, networkx.MultiDiGraph])
@pytest.mark.parametrize("form", ["memory", *GRAPH_WRITERS])
def test_a_graph_keeps_its_nodes_times_and_direction(session, form, kind):
    rng, graph = random.Random(1), kind()
    names = ["['a', 'b']", "a;b", "a", "b", "<&>"]
    for time in rng.sample(range(1900, 2000), 30):
        graph.add_edge(rng.choice(names), rng.choice(names), year=time, weight=rng.choice([1, 0.5]))
    network = from_memory(session, graph) if form == "memory" else read(session, GRAPH_WRITERS[form](graph))
    assert stored_edges(session, network) == sorted(graph.edges(data="year"), key=lambda edge: edge[2])
    assert is_undirected(session, network) == (kind is networkx.MultiGraph)


def test_tuple_nodes_are_no_lists(session):
    graph = networkx.DiGraph([(("user", 3), ("page", "x"), {"time": 1})])
    assert pairs(session, from_memory(session, graph)) == "('user', 3)>('page', 'x')"
    assert from_memory(session, list(graph.edges(data=True))).report.edges == 1
    assert read(session, GRAPH_WRITERS["node-link"](graph)).report.edges == 1


@pytest.mark.parametrize("form", GRAPH_WRITERS)
def test_a_graphs_own_nodes_can_date_its_edges(session, form):
    graph = networkx.DiGraph([("c", "a"), ("b", "a")])
    networkx.set_node_attributes(graph, {"a": 1990, "b": 1995, "c": 1999}, "year")
    network = read(session, GRAPH_WRITERS[form](graph), "g", node_times="g", node_columns="id,year")
    assert stored_edges(session, network) == [("b", "a", 1995), ("c", "a", 1999)]


@pytest.mark.parametrize(
    ("content", "undirected"),
    [
        ("% sym unweighted\n1 2 1 5\n", True),
        ("% asym unweighted\n1 2 1 5\n", False),
        ("1 2 5\n", False),
        (gexf("", '<edge source="a" target="b" start="1"/>'), True),
        (gexf("", '<edge source="a" target="b" start="1" type="directed"/>'), False),
        (gexf('defaultedgetype="mutual"', '<edge source="a" target="b" start="1"/>'), True),
    ],
)
def test_direction_as_declared(session, content, undirected):
    assert is_undirected(session, read(session, content)) == undirected


YEAR = '<attributes class="edge"><attribute id="0" title="year"><default>1999</default></attribute></attributes>'
TWO_EDGES = '<edges><edge source="a" target="b"/><edge source="b" target="c" {}</edge></edges>'


@pytest.mark.parametrize(
    ("content", "first", "last"),
    [
        (gexf("", YEAR + TWO_EDGES.format('><attvalue for="0" value="2003"/>')), "1999", "2003"),
        (gexf('mode="slice" timestamp="7"', TWO_EDGES.format(">")), "7", "7"),
        (gexf('mode="dynamic" start="2"', TWO_EDGES.format('start="5">')), "2", "5"),
        (gexf('mode="dynamic" start="2"', YEAR + TWO_EDGES.format('><spell end="3"/><spell start="4"/>')), "2", "4"),
        (
            gexf('start="2020-01-01T10:00:00" timezone="+02:00"', TWO_EDGES.format('start="2020-01-01T10:00:00Z">')),
            "2020-01-01T08:00:00Z",
            "2020-01-01T10:00:00Z",
        ),
        (
            """<graphml><key id="k" attr.name="time"><default>3</default></key><graph edgedefault="directed">
            <node id="n"><data key="k">1</data><graph><edge source="a" target="b"/></graph></node>
            <edge source="b" target="c"><data key="k"> 8 </data></edge></graph></graphml>""",
            "3",
            "8",
        ),
    ],
    ids=["default", "slice", "graph's start", "open spell", "offset", "nested GraphML"],
)
def test_times_that_a_graph_gives_its_edges(session, content, first, last):
    report = read(session, content).report
    assert (report.first_time, report.last_time, report.dropped) == (first, last, {})


def test_slices_are_one_network(session):
    slices = {f"{year}.gexf": gexf(f'mode="slice" timestamp="{year}"', TWO_EDGES.format(">")) for year in (2001, 2002)}
    assert [time for *_, time in stored_edges(session, read(session, zipped(slices)))] == [2001, 2001, 2002, 2002]


def test_mail_as_the_standard_library_writes_it(session):
    box = mbox("list")
    for number, (sender, parent) in enumerate([("Ann@x.org", None), ('"Öak, Bo" <bo@x.org>', 0), ("ann@x.org", 1)]):
        mail = EmailMessage()
        mail["From"], mail["To"], mail["Message-ID"] = sender, "l@x.org, Cy <cy@x.org>", f"<{number}@x>"
        mail["Date"] = f"Fri, 3 Jan 2020 1{number}:00:00 -0800"
        if parent is not None:
            mail["In-Reply-To"] = f"<{parent}@x>"
        mail.set_content("From here on\nFrom: quoted@x.org\n")
        box.add(mail)
    box.close()
    network = read(session, Path("list").read_bytes())
    assert pairs(session, network) == '"Öak, Bo" <bo@x.org>>ann@x.org ann@x.org>"Öak, Bo" <bo@x.org>'
    assert network.report.first_time == "2020-01-03T19:00:00Z"
    assert read(session, Path("list").read_bytes(), target="to").report.edges == 6


def test_monthly_archives_of_a_mailing_list(session):
    """Disguised addresses, a parent in another file, a body that starts with From, and a date that is none."""
    first = (
        "From ann at x.org  Thu Jan  2 10:00:00 2020\nFrom: ann at x.org (Oak, Ann)\nMessage-ID: <1@x>\n\nFrom now on\n"
    )
    reply = "From bo at x.org  Sun Feb  2 10:00:00 2020\nFrom: bo at x.org\nDate: soon\nReferences: <0@x>\n\t<1@x>\n\n"
    network = read(session, zipped({"2020-January.txt": first, "2020-February.txt": reply.replace("\n", "\r\n")}))
    assert pairs(session, network) == 'bo@x.org>"Oak, Ann" <ann@x.org>'
    assert (network.report.rows, network.report.first_time) == (2, "2020-02-02T10:00:00Z")


@pytest.mark.parametrize("name", ["=?ü?Q?a?=", "=?klingon?Q?a?=", "=?utf-8?Q?=FF?=", "=?utf-8?B?a?="])
def test_a_badly_encoded_display_name_costs_no_mail(session, name):
    mail = f"From a Thu Jan  2 10:00:00 2020\nFrom: {name} <a@x.org>\nTo: b@x.org\n\n"
    assert "a@x.org" in pairs(session, read(session, mail, target="to"))


REVIEWS = [
    {"user": {"id": 1, "login": "ann"}, "of": [{"who": {"login": "bo"}}, {"who": {"login": "cy"}}], "time": 1},
    {"user": None, "of": [{"who": {"login": "ann"}}], "time": 2},
    {"user": {"id": 2, "login": "bo"}, "of": [{"who": None}, {"who": {"login": "ann"}}], "time": 3},
]


@pytest.mark.parametrize("form", ["json", "parquet", "frame"])
def test_a_dot_reaches_into_records_and_lists_of_them(session, form):
    options = {"source": "user.login", "target": "of.who.login", "time": "time"}
    Path("reviews").write_text(json.dumps(REVIEWS))
    if form == "parquet":
        duckdb.execute("copy (from read_json('reviews')) to 'reviews' (format parquet)")
    if form == "frame":
        network = from_memory(session, pandas.DataFrame(REVIEWS), **options)
    else:
        network = read(session, Path("reviews").read_bytes(), **options)
    assert pairs(session, network) == "ann>bo ann>cy bo>ann"


def test_a_record_with_an_id_and_a_login_is_a_question(session):
    reviews = [{"user": {"login": f"u{row % 3}", "id": row % 3}, "by": f"u{row % 2}", "time": row} for row in range(9)]
    with pytest.raises(PinfError, match=r"--source user\.login|--target user\.login"):
        read(session, json.dumps(reviews))


def test_a_named_key_may_first_come_after_the_sample(session):
    records = [{"user": "ann", "time": 1}] * 1200 + [{"user": "bo", "time": 2, "reply": {"to": "ann"}}]
    assert pairs(session, read(session, json.dumps(records), source="user", target="reply.to")) == "bo>ann"


EDGES = [{"source": "a}\n{", "target": 'b"]', "time": 1, "weight": float("nan")}]


@pytest.mark.parametrize(
    "whole",
    [
        {"meta": {"count": 1}, "results": EDGES, "group_by": []},
        {"message": {"facets": {}, "items": EDGES}},
        {"graph": {"nodes": [{"id": "a"}], "ties": EDGES}},
        {"links": [{"rel": "next"}], "items": EDGES},
        {"data": {"repository": {"issues": {"nodes": EDGES}}}},
        {"ids": dict.fromkeys(map(str, range(3000)), 0), "found": EDGES},
        EDGES[0] | {"tags": [{"name": "x"}]},
    ],
    ids=lambda whole: next(iter(whole)),
)
def test_the_one_list_of_records_is_read_whatever_its_key(session, whole):
    assert pairs(session, read(session, json.dumps(whole, indent=1))) == 'a}\n{>b"]'


@pytest.mark.parametrize("orient", ["columns", "index", "split", "table", "records"])
@pytest.mark.parametrize("index", [[5, 6, 7], list("xyz")])
def test_every_shape_of_pandas(session, orient, index):
    columns = {"source": ["a\nb", 'c",', None], "target": [["d", "e"], ["d"], ["d"]], "time": [1, 2.5, 3], 'a."b': 0}
    content = pandas.DataFrame(columns, index).to_json(orient=orient, indent=1)
    assert stored_edges(session, read(session, content)) == [("a\nb", "d", 1), ("a\nb", "e", 1), ('c",', "d", 2.5)]


def workbook(**sheets):
    book = openpyxl.Workbook(write_only=True)
    for name, rows in sheets.items():
        sheet = book.create_sheet(name)
        for row in [list(rows[0]), *(list(row.values()) for row in rows)]:
            sheet.append(row)
    book.save(content := io.BytesIO())
    return content.getvalue()


@pytest.mark.parametrize("write", [workbook, lambda **lists: json.dumps(lists)])
def test_one_of_several_tables_is_chosen_and_never_guessed(session, write):
    content = write(Full=[{"from": "a", "to": "b", "time": 1}], Pilot=[{"from": "c", "to": "d", "time": 1}])
    with pytest.raises(PinfError, match="--sheet") as asked:
        read(session, content)
    assert [pairs(session, read(session, content, **each)) for each in asked.value.remedies.values()] == ["a>b", "c>d"]
    assert [pairs(session, read(session, content, sheet=sheet)) for sheet in ("pilot", "1")] == ["c>d", "a>b"]
    with pytest.raises(PinfError, match="Full, Pilot"):
        read(session, content, sheet="Ful")


def test_members_without_the_named_columns_are_left_out_and_listed(session):
    export = {
        "channels.json": [{"id": "C1", "created": 5}],
        "pond/1.json": [{"user": "bo", "ts": 1, "parent": "ann"}],
        "pond/2.json": [{"user": "ann", "ts": 2}],
        "pond/3.json": [{"ts": 3, "user": "cy", "parent": "bo", "subtype": "bot"}],
        "users.csv": "id,name,joined\n1,ann,2001\n",
        "words.csv": "id,name,kind\nU1,ann,person\n",
    }
    network = read(session, zipped(export), source="user", target="parent", time="ts", where="subtype!=bot")
    assert pairs(session, network) == "bo>ann"
    assert "channels.json, 2.json, users.csv, words.csv" in network.report.notes[0]


def test_a_file_that_the_user_named_is_never_left_out(session):
    Path("a.csv").write_text("who,whom,time\na,b,1\n")
    Path("b.csv").write_text("id,name,time\n1,a,1\n")
    with pytest.raises(PinfError, match=r"b\.csv"):
        import_network(session, ImportRequest(["a.csv", "b.csv"], ReadOptions(source="who", target="whom"), "n"))


BODY = "".join(f"p{row},p{row + 1},{2000 + row},{row}\n" for row in range(9))


@pytest.mark.parametrize(
    "first_row", ["p0,p1,1999,4; 5", "x,y,1999,from A to B", "p0,p1,-Inf,3", "x,y,soon,many", "p0,p1,soon,many"]
)
def test_a_header_is_no_title_whatever_follows_it(session, first_row):
    content = f"An export,,,\nwho,whom,year,legacy\n{first_row}\n{BODY}"
    report = read(session, content, source="1", target="2", time="3", skip_bad_rows=True).report
    assert (report.columns["time"], report.rows) == ("year", 10)


@pytest.mark.parametrize(
    "start", ["\ufeffFN An Index\nVR 1.0\nPT J\n", "PT J\nAU Oak, A\n", "TY  - JOUR\n", "\n@ARTICLE{Oak15,\n"]
)
def test_tagged_records_are_refused_with_the_way_to_export_them(session, start):
    with pytest.raises(PinfError, match="tab-delimited"):
        read(session, start + "CR Elm B, 1995, PONDS, V2\nPY 2015\nER\n")


@pytest.mark.parametrize("names", ["NÚÑEZ,Küçük", "“Émile”,Zoë", "Åsa,JOSÉ’S é", "Þÿ,ÄÖÜ"])
@pytest.mark.parametrize("encoding", ["cp1252", "utf-8", "utf-16"])
def test_accents_side_by_side(session, names, encoding):
    assert pairs(session, read(session, f"from,to,time\n{names},1\n".encode(encoding))) == names.replace(",", ">")


def test_a_long_zstd_window_counts_against_the_memory_limit(quick_cli):
    parameters = zstandard.ZstdCompressionParameters(window_log=31)
    packer = zstandard.ZstdCompressor(compression_params=parameters).compressobj()
    Path("dump.zst").write_bytes(zstandard.compress(b"a,b,1\n") + packer.compress(b"b,c,2\n") + packer.flush())
    assert "2,048 MiB window" in quick_cli("import", "dump.zst", "--memory-limit", "1GB", status=1).stderr
    quick_cli("import", "dump.zst", "--memory-limit", "3GB")
    assert quick_cli("export", "networks").rows()[0]["edges"] == "2"


def test_columns_of_any_pandas_type(session):
    months = pandas.Categorical(pandas.period_range("2020-01", periods=2, freq="M"))
    odd = {"bin": pandas.cut([1, 9], 2), "z": [1j, 2j], "span": pandas.interval_range(0, 2)}
    frame = pandas.DataFrame({"source": pandas.arrays.SparseArray([0, 1]), "target": [2, 3], "time": months, **odd})
    network = from_memory(session, frame)
    assert (pairs(session, network), network.report.last_time) == ("0>2 1>3", "2020-02-01T00:00:00Z")
    assert frame["bin"].dtype == "category"


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ('<?xml version="1.0"?><!DOCTYPE gexf [<!ENTITY a "b">]><gexf/>', "declares entities"),
        ("<graphml><graph><hyperedge/></graph></graphml>", "hyperedges"),
        ('<graphml><graph><edge source="a" target="b"/>', "cannot be read as GraphML"),
        ('<?xml version="1.0"?><feed/>', "starts with <feed>"),
        ('{"nodes": [{"id": 1, "name": "a", "year": 2001}], "links": []}', "one record for each edge"),
        ('{"edges": [{"source": 1, "target": 2, "time": 3}', "not valid JSON"),
    ],
)
def test_refusals(session, content, message):
    with pytest.raises(PinfError, match=message):
        read(session, content)


@pytest.mark.parametrize("form", [*GRAPH_WRITERS, "mbox"])
def test_damaged_bytes_give_a_network_or_a_clear_error(session, form):
    mail = "From a Thu Jan  2 10:00:00 2020\nFrom: =?utf-8?Q?Zo=C3=AB?= <a@x>\nDate: 2 Jan 2020 10:00 +0100\n"
    mails = f"{mail}Message-ID: <1>\n\n{mail}In-Reply-To: <1>\n\n"
    whole = mails if form == "mbox" else GRAPH_WRITERS[form](networkx.Graph([(1, 2, {"time": 3})]))
    rng, imported = random.Random(0), []
    for _ in range(10):
        damaged = bytearray(whole.encode())
        damaged[rng.randrange(len(damaged))] = rng.randrange(256)
        with suppress(PinfError):
            imported = [read(session, bytes(damaged))]
        assert session.workspace.networks() == imported

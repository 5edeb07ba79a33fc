"""Awkward input, one kind at a time."""

import gzip
import io
import tarfile
import zipfile
from datetime import UTC, datetime

import duckdb
import pytest
from helpers import read, stored_edges

from pinf_tui.core.errors import Exists, PinfError, Question
from pinf_tui.datasets.importing import ImportRequest, import_network, name_of
from store import limits


def pairs(session, network):
    return " ".join(f"{a}>{b}" for a, b, _ in stored_edges(session, network))


def zipped(members):
    with zipfile.ZipFile(content := io.BytesIO(), "w") as archive:
        for name, text in members.items():
            archive.writestr(zipfile.ZipInfo(name), text)
    return content.getvalue()


@pytest.mark.parametrize(
    ("text", "options", "expected", "dropped"),
    [
        ("007,7,1\n7,8,2\n", {}, "007>7 7>8", 0),
        ("1,2,1\n" * 1500 + "01,2,2\n", {}, "1>2 " * 1500 + "01>2", 0),
        ("1,2,5\n" * 1500 + "3,4,1.5\n", {}, "3>4" + " 1>2" * 1500, 0),
        ("1 2 1\n" * 1500 + "3  4 2\n", {}, "1>2 " * 1500 + "3>4", 0),
        ("1e2,100,1\n-1,1.0,2\n", {"keep_ids": True}, "1e2>100 -1>1.0", 0),
        ("NA,null,1\nb,c,N/A\n,c,3\n,,\nb,c,4\n", {}, "NA>null b>c", 2),
        ("#tag,#other,1\n# note,x,2\nb,C#,3\n", {}, "#tag>#other b>C#", 0),
        ("1,2,1\n#3,4,2\n%x\n5,6,3\n", {}, "1>2 5>6", 0),
        ("# src dst time\n1 2 5\n", {}, "1>2", 0),
        ("#time,source,target\n9,1,2\n", {}, "1>2", 0),
        ("source,target,time\na,b,1\nsource,target,time\nb,c,2\n", {}, "a>b b>c", 0),
        ('Say "hi"\nfrom,to,when\n"a, b","c ""d""",1\n"e\nf",g,2,extra\n', {}, 'a, b>c "d" e\nf>g', 0),
        ('"a b" "c d" 1\ne  f 2\n', {}, "a b>c d e>f", 0),
        ("a;b;1,5\nc;d;1,25\ne;f;2\n", {}, "c>d a>b e>f", 0),
        ("a,b,1\r\nb,c,2\nc,d,3\rd,e,4", {}, "a>b b>c c>d d>e", 0),
        ("0,1,2\n5,6,1600000000\n6,7,1600000001\n", {}, "5>6 6>7", 0),
        ("a b 2020-01-01 10:00:00\nc d 2020-01-01 09:00:00\ne f 2020-01-01 11:00:00\n", {}, "c>d a>b e>f", 0),
        (
            "from,to,date,time\na,b,2020-01-01,1:00 PM\nc,d,2020-01-01,9:00 AM\ne,f,2020-01-02,1:00 AM\n",
            {},
            "c>d a>b e>f",
            0,
        ),
        ("a,b,1600000000000000002\nc,d,1600000000000000001\ne,f,1600000000000000003\n", {}, "c>d a>b e>f", 0),
        ("a,b,1600000000.000000002\nc,d,1600000000.000000001\ne,f,1600000001\n", {}, "c>d a>b e>f", 0),
        (
            "a,b,2020-01-01T00:00:00.000000002Z\nc,d,2020-01-01T00:00:00.000000001Z\ne,f,2021-01-01\n",
            {},
            "c>d a>b e>f",
            0,
        ),
        ("a,b,01/02/2020\n" * 1500 + "c,d,01/13/2019\n", {}, "c>d" + " a>b" * 1500, 0),
        ("a,b,2020-01-01\nx,y,1970-01-01\nx,z,9999-12-31\nx,w,0\nb,c,2020-02-01\n", {}, "a>b b>c", 3),
        ("a,b,1950-01-01\nb,c,1970-01-01\nc,d,1990-01-01\n", {}, "a>b b>c c>d", 0),
        ("a,b,1995\nx,y,0\nx,z,-1\nb,c,1999\n", {}, "a>b b>c", 2),
        ("a,b,-1\nb,c,0\nc,d,50\nd,e,51\n", {}, "a>b b>c c>d d>e", 0),
        ("c,d,3\nb,c,3\na,b,1\n", {}, "a>b b>c c>d", 0),
        ('a,b,1\nb,c,soon\nc,"d,2\nd,e,3\n', {"skip_bad_rows": True}, "a>b d>e", 2),
        ("a,b; c;,1\n", {"split_targets": ";"}, "a>b a>c", 0),
        ("Bob@X,al@x,1\nal@x,bob@x,2\n", {"fold_case": True}, "bob@x>al@x al@x>bob@x", 0),
        ("user,item,ts\n1,1,5\n", {"bipartite": True}, "source:1>target:1", 0),
        ("from,to,t,n\na,b,1,2\nb,c,2,0\nc,d,3,1.0\n", {"count": "n"}, "a>b a>b c>d", 1),
        ("a:b:1\n", {"delimiter": ":"}, "a>b", 0),
        ("Иван,Ян,1\n".encode("cp1251"), {"encoding": "cp1251"}, "Иван>Ян", 0),
        ("x,y,z,w\n5,a,b,c\n", {"source": "W", "target": "2", "time": "x"}, "c>a", 0),
        ('{"nodes": [], "links": [{"source": 1, "target": 2, "time": 3}]}', {}, "1>2", 0),
        ('"from" "to" "time"\n"1" 5 6 100\n"2" 6 7 200\n', {}, "5>6 6>7", 0),
        ('"","V1","V2","V3"\n"1",5,6,100\n"2",6,7,200\n', {}, "5>6 6>7", 0),
        (",0,1,2\n0,5,6,1600000000\n1,6,7,1600000100\n", {}, "5>6 6>7", 0),
        ("0,1,2\nann,bob,100\nbob,cy,200\nann,cy,300\n", {}, "ann>bob bob>cy ann>cy", 0),
        ("source,target,time\n1,2.0,1\n2,,3\n1e+05,1.0,4\n", {}, "1>2 100000>1", 1),
        ('source,target,time\na,b,"1,000.5"\nb,c,999\nc,d,"1,200"\n', {}, "b>c a>b c>d", 0),
        ("source;target;time\na;b;1.000,5\nb;c;999\nc;d;1.200\n", {}, "b>c a>b c>d", 0),
        ("from to time\na b 2020-01-01 10:00\nb c 2020-01-01 09:00\nc d 2020-01-01 11:00\n", {}, "b>c a>b c>d", 0),
        ("time,from,to,date\n10:00,a,b,2020-01-01\n9:00,b,c,2020-01-01\n11:00,c,d,2020-01-01\n", {}, "b>c a>b c>d", 0),
        ("source,target,year,month,day\na,b,2020,5,1\nb,c,2020,1,3\nc,d,2020,10,1\n", {}, "b>c a>b c>d", 0),
        ("source,target,time\na,b,Fri Jan 31 2020 10:00:00 GMT+0100 (Central European Time)\n", {}, "a>b", 0),
        ("source,target,time\n1,2,1\n#N/A,3,2\n4,5,\\N\n", {}, "1>2", 2),
        ('from\tto\ttime\ttext\na\tb\t1\t"so\nb\tc\t2\tx\nc\td\t3\tend"\n', {}, "a>b b>c c>d", 0),
        ("10.0.0.1 10.0.0.2 5\n10.0.0.2 10.0.0.3 6\n", {}, "10.0.0.1>10.0.0.2 10.0.0.2>10.0.0.3", 0),
        ("node1,node2,from,to,date\na,b,1990,1995,2020-01-01\n", {}, "a>b", 0),
        ("Empfänger;Absender;Datum\nb;a;13.01.2020\n", {}, "a>b", 0),
        ("%%MatrixMarket matrix\n4 4 2\n1 2 7\n2 3 8\n", {}, "1>2 2>3", 0),
        ('{"columns": ["target", "source", "time"], "data": [["b", "a", 1]]}', {}, "a>b", 0),
        ('{"source": {"0": "a"}, "target": {"0": "b"}, "time": {"0": 1}}', {}, "a>b", 0),
        ('{"elements": {"edges": [{"data": {"source": {"id": "a"}, "target": "b", "time": 1}}]}}', {}, "a>b", 0),
        ("a,b\nb,c,2\nAnn Lee,,\nc,d,3\n", {}, "b>c c>d", 2),
        ('[["a", "b", 1], ["b", "c", 2]]', {}, "a>b b>c", 0),
    ],
    ids=lambda value: repr(value)[:40],
)
def test_reads_as_meant(session, text, options, expected, dropped):
    network = read(session, text, **options)
    assert pairs(session, network) == expected
    assert sum(network.report.dropped.values()) == dropped


@pytest.mark.parametrize(
    "spelling",
    [
        "1965-03-14T15:09:00Z", "1965-03-14 17:09:00+02:00", "1965-03-14 17:09:00 +0200", "1965-03-14t15:09z",
        "1965/03/14 15:09", "14.03.1965 15:09", "14/3/1965 15:09:00,000", "3/14/1965 3:09 PM",
        "3/14/1965, 3:09:00 p.m.",
        "14 Mar 1965 15:09", "14-MAR-1965 15:09", "March 14th, 1965 at 3:09pm", "Sun, 14 Mar 1965 07:09:00 -0800 (PST)",
        "Sun Mar 14 15:09:00 +0000 1965", "Sunday, March 14, 1965 10:09 EST", "19650314T150900Z", "19650314150900",
        "1965-03-14 15:09:00 UTC", "14/Mar/1965:16:09:00 +0100", "1965-03-14 3:09 PM", "1965-03-14 16:09+01",
    ],
)  # fmt: skip
def test_date_spellings(session, spelling):
    network = read(session, f"source\ttarget\twhen\na\tb\t{spelling}\n")
    assert stored_edges(session, network)[0][2] == datetime(1965, 3, 14, 15, 9, tzinfo=UTC).timestamp() * 1e6


@pytest.mark.parametrize(
    ("text", "answers"),
    [
        ("a,b,01/02/2020\nb,c,02/01/2020\n", ["--time-format day-first", "--time-format month-first"]),
        ("a,b,20-01-02\nb,c,21-01-03\n", ["%y-%m-%d", "day-first"]),
        ("from,to,date\na@x,b@x; c@x,2020-01-01\n", ["--split-targets ';'", "--no-split-targets"]),
        ("Bob@X,al@x,1\nal@x,bob@x,2\n", ["--fold-case", "--no-fold-case"]),
        ("user_id,item_id,timestamp\n1,2,5\n2,1,6\n", ["--bipartite", "--no-bipartite"]),
        ("1 2 1600000000\n2 3 1600000060000\n", ["milliseconds", "--time-format number"]),
        (
            "from,to,sent_time,read_time\na,b,1,2\n",
            ["--time sent_time", "--time read_time"],
        ),
        ("1 2 1600000000 1600000009\n2 3 1600000001 1600000010\n", ["--time 3", "--time 4"]),
        ("".join(f"{n} {n * n % 11} 1\n" for n in range(200)), ["weight", "--time 3"]),
        ("".join(f"{n},{n % 3},{n % 4},160000000{n}\n" for n in range(6)), ["--source 2 --target 3 --time 4"]),
        ("ann,follows,bob,2020-01-01\nbob,likes,cy,2020-01-02\n", ["--source 1 --target 3 --time 4"]),
        ("from,to,time\n" + "a,b,999\n" * 1500 + 'b,c,"1,000"\n', ["--time-format thousands", "--time-format number"]),
        ("caller,callee,started,time\na,b,2020-01-01,300\n", ["--time started", "--time time"]),
        ("from,to,date\na,b,31012020\nb,c,01022020\n", ["%d%m%Y"]),
        ("from,to,t\n" + "1,2,1600000000\n" * 3 + "Total,3,3\n", ["total", "--time-format number"]),
        ("% sym positive\n1 2 5\n2 3 7\n", ["weight", "--time 3"]),
    ],
)
def test_every_answer_to_a_question_imports(session, text, answers):
    with pytest.raises(Question) as asked:
        read(session, text)
    assert all(answer in str(asked.value) for answer in answers)
    for options in asked.value.answers.values():
        assert read(session, text, **options).report.edges


@pytest.mark.parametrize(
    ("content", "options", "message"),
    [
        ("", {}, "empty"),
        ("customer,date,amount\n", {}, "no rows"),
        ("# only a comment\n", {}, "empty"),
        ("1 2\n2 3\n", {}, "--node-times"),
        ("# c\n\nsource,target,time\na,b,1\n\nb,c,soon\n", {}, "line 6: 'soon'.*--skip-bad-rows"),
        ("1,2,soon\n2,3,5\n3,4,6\n", {}, "line 1"),
        ("a,b,2020-01-01\nb,c,2020-02-30\n", {}, "line 2"),
        ("a,b,13/01/2020\nb,c,01/14/2020\n", {}, "line 2"),
        ("a,b,1\nb,c,inf\n", {}, "line 2"),
        ('a,b,1\nb,"c,2\nc,d,3\n', {}, "line 2: a quote"),
        ("a,b,1,2\nb,c,2,-1\n", {"time": "3", "count": "4"}, "line 2.*count"),
        ("a,b,1,99999999999\n", {"time": "3", "count": "4"}, "the limit is"),
        ('from,to,t,n\na,b,1,"1,000"\n', {"count": "n"}, "line 2.*count"),
        (
            zipped({"edges.csv": "source,target,time\n1,2,2001\n", "nodes.csv": "id,name,year\n1,Ann,1980\n"}),
            {},
            "other columns",
        ),
        ("a,b,1\nb,c,2\nc,d,3\nd;e;4\n", {}, "line 4.*separated"),
        ("1,2,1\n2,3,2\n3,4,3\n4 5 4\n", {}, "line 4.*separated"),
        ("a,b,1\n", {"source": "who"}, "no single column 'who'"),
        ("a,b,1\n", {"time_format": "later"}, "--time-format takes"),
        ("a,b,1\n", {"encoding": "klingon"}, "unknown"),
        (b"a,b,1\n\xff,c,2\n", {"encoding": "utf-8"}, "line 2.*--encoding"),
        ("<!DOCTYPE html><html>", {}, "web page"),
        ("a,b," + "1" * (limits.LINE_BYTES + 1), {}, "longer than"),
        ("1," * limits.COLUMNS + "1\n", {}, "columns; the limit"),
        (gzip.compress(b"1 2 3\n" * 9000, mtime=0)[:-20], {}, "cut short"),
        (zipped({"a.txt": "1 2 3\n", "b.txt": "1 2 3\n"}), {}, "identical"),
    ],
    ids=lambda value: repr(value)[:30],
)
def test_refusals_name_the_cause_and_change_nothing(session, content, options, message):
    before = read(session, "x,y,1\n")
    with pytest.raises(PinfError, match=message):
        read(session, content, **options)
    assert session.workspace.networks() == [before]
    assert pairs(session, before) == "x>y"
    assert not list(session.workspace.temp.iterdir())


def test_daily_files_are_one_network_in_natural_order(session):
    members = {"d10.csv": "to,from,time\nd,c,1\nb,a,1\n", "d2.csv": "from,to,time\na,b,1\n", "d3.csv": ""}
    network = read(session, zipped({**members, "README": "?", ".hidden": "?", "__MACOSX/d2.csv": "?"}), "days.zip")
    assert pairs(session, network) == "a>b c>d a>b"
    assert network.report.repeated_across_files == 1


def test_archive_members_stay_in_the_temporary_folder(session, tmp_path):
    with tarfile.open(fileobj=(content := io.BytesIO()), mode="w:bz2") as archive:
        for name in (str(tmp_path / "out.escaped"), "meta.x", "ent.x"):
            member = tarfile.TarInfo(name)
            member.size = 8
            archive.addfile(member, io.BytesIO(b"1 2 1 9\n"))
    assert read(session, content.getvalue(), "k.tar.bz2", time="4").report.edges == 1
    assert not (tmp_path / "out.escaped").exists()


def test_unpacked_size_is_limited(session, monkeypatch):
    monkeypatch.setattr(limits, "UNPACKED_BYTES", 1000)
    for content in (gzip.compress(b"1 2 3\n" * 999), zipped({"a": "1 2 3\n" * 999})):
        with pytest.raises(PinfError, match="unpacks to more than"):
            read(session, content)


def test_node_times_match_digits_by_value_and_take_the_earliest(session, tmp_path):
    (tmp_path / "dates").write_text("0007\t2001-01-01\n7\t1999-01-01\n8\t2000-01-01\n8\t1900-01-01\n")
    network = read(session, "8 7\n7 9\n9 8\n8 9\n", node_times="dates")
    assert pairs(session, network) == "7>9 8>7 8>9"
    assert network.report.dropped == {"missing time": 1}


def test_node_times_are_kept_for_targets_too(session, tmp_path):
    (tmp_path / "dates").write_text("id,year\n1,2001\n002,1990\n4,1980\n")
    network = read(session, "1 2\n1 3\n", node_times="dates")
    with duckdb.connect(str(session.workspace.edges_file(network)), read_only=True) as database:
        dates = database.sql("select name, time from dates join participants using (id)").fetchall()
    assert dict(dates) == {"1": 2001, "2": 1990}


def test_the_same_import_is_a_no_op_and_another_needs_replace(session, tmp_path):
    first = read(session, "a,b,1\n")
    (tmp_path / "n.csv.gz").write_bytes(gzip.compress(b"a,b,1\n"))
    again = import_network(session, ImportRequest(["n.csv.gz"], domain="email"))
    assert (again.is_new, again.network.version, again.network.domain) == (False, first.version, "email")
    (tmp_path / "n.csv").write_text("a,c,1\n")
    with pytest.raises(Exists, match="--replace"):
        import_network(session, ImportRequest(["n.csv"]))
    replaced = import_network(session, ImportRequest(["n.csv"], replace=True)).network
    assert (pairs(session, replaced), replaced.domain) == ("a>c", "email")
    assert not session.workspace.edges_file(first).exists()


@pytest.mark.parametrize(
    ("path", "name"),
    [
        ("a/x.txt.gz", "x"),
        ("download.tsv.chess.tar.bz2", "chess"),
        ("out.dnc", "dnc"),
        ("v1.2.csv", "v1.2"),
        ("days/", "days"),
        ("out.csv", "out"),
    ],
)
def test_names_from_paths(path, name):
    assert name_of(path) == name


def test_the_report_mentions_skipped_titles_and_doubtful_names(session):
    notes = " ".join(read(session, "My network\nfrom,to,time\nann,NULL,1\n").report.notes)
    assert "'My network'" in notes and "'NULL'" in notes

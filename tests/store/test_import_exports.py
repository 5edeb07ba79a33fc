"""What other programs really export: names, placeholders, times in pieces, posts, and files that go together."""

import bz2
import io
import json
import lzma
import tarfile
from contextlib import suppress
from datetime import datetime

import duckdb
import networkx
import pandas
import pytest
import zstandard
from helpers import read, rows_of, stored_edges
from test_import import pairs, zipped

from pinf_tui.core.errors import PinfError
from pinf_tui.datasets.importing import ImportRequest, import_network
from pinf_tui.datasets.result import ReadOptions
from store import limits

HEAD = "source,target,time\n"
POSTS = "id,author,parent_id,time\nx,ann,,1\nc,bob,t3_x,2\nx,cy,t1_c,3\nd,dee,t3_x,4\ne,,t1_x,5\nf,eve,t1_z,6\n"
SKIPPABLE_FRAME = b"\x50\x2a\x4d\x18\x01\0\0\0?"


def tarred(*texts):
    with tarfile.open(fileobj=(content := io.BytesIO()), mode="w") as archive:
        for number, text in enumerate(texts):
            member = tarfile.TarInfo(f"{number}.txt")
            member.size = len(text)
            archive.addfile(member, io.BytesIO(text))
    return content.getvalue()


def cases(**named):
    return [pytest.param(*case, id=name) for name, case in named.items()]


@pytest.mark.parametrize(
    ("content", "options", "expected", "dropped"),
    cases(
        short_utf8=("Ян,Acme™,1\n", {}, "Ян>Acme™", 0),
        cp1252=("Conceição,O’Neil,1\n".encode("cp1252"), {}, "Conceição>O’Neil", 0),
        unicode_forms=("Zoe\u0308,Ａｌ,1\nAl,Zo\u00eb,2\n", {}, "Zoë>Al Al>Zoë", 0),
        mailboxes=(
            HEAD + 'Al <a@x>,b@x,1\nb@x,"""B, C"" <c@x>, a@x",2\n',
            {"split_targets": ","},
            'a@x>b@x b@x>"B, C" <c@x> b@x>a@x',
            0,
        ),
        dressed_ids=(
            HEAD + "al,a@x.org (Al B),1\na@x.org,@al,2\n10.1/a,https://doi.org/10.1/b,3\n10.1/b,doi:10.1/a,4\n",
            {"merge_names": True},
            "al>a@x.org a@x.org>al 10.1/a>10.1/b 10.1/b>10.1/a",
            0,
        ),
        versions_are_no_addresses=(HEAD + "r@1.0 (dev),r@1.0 (peer),1\n", {}, "r@1.0 (dev)>r@1.0 (peer)", 0),
        nobody_in_any_spelling=(HEAD + "a,@bot,1\nbot,a,2\na,b,3\n", {"missing_ids": "bot"}, "a>b", 2),
        join_not_leave=("from,to,Join Time,Leave Time\na,b,1,9\nb,c,2,3\n", {}, "a>b b>c", 0),
        where_in_both_cases=("from,to,t,k\na,b,1,Re\nb,c,2,x\n", {"where": ["k=Re", "k=re"]}, "a>b", 1),
        padded_counter=(HEAD + "a,b,000002\nb,c,000001\n", {}, "b>c a>b", 0),
        seconds_of_a_day=("from,to,timestamp\na,b,31220\n", {}, "a>b", 0),
        long_ids_as_floats=(HEAD + "3000000000,2.0,1\n2,nan,2\n", {}, "3000000000>2", 1),
        na_is_a_name_after_all=("1,2,1\n" * 1001 + "1,NA,2\nal,1,3\n", {}, "1>2 " * 1001 + "1>NA al>1", 0),
        number_too_long=("1 2 5\n" * 1001 + "9" * 20 + " 2 6\n", {}, "1>2 " * 1001 + "9" * 20 + ">2", 0),
        lists=(HEAD + 'a,"[""b"", ""\\u00e9""]",1\nb,[],2\n"[1, 2]","[\'c\', None]",3\n', {}, "a>b a>é 1>c 2>c", 1),
        bare_lists=(HEAD + 'a,"{b,c}",1\nb,{c},2\n', {}, "a>b a>c b>c", 0),
        lists_newest_first=(HEAD + "c,d,2\na,\"['b', 'c']\",1\n", {}, "a>b a>c c>d", 0),
        nobody=(HEAD + "a,[deleted],1\n-1,a,2\na,b,3\n", {"missing_ids": ["[deleted]", -1]}, "a>b", 2),
        konect_sides=("% bip unweighted\n1 1 1 5\n", {}, "source:1>target:1", 0),
        konect_removals=("% sym dynamic\n1 2 +1 5\n1 2 -1 6\n", {}, "1>2", 1),
        konect_signs=("% sym signed\n1 2 +1 5\n1 2 -1 6\n", {}, "1>2 1>2", 0),
        events=("1 2 + 0\n2 1 - 1\n", {}, "1>2", 1),
        signs=("1 2 + 0\n2 3 - 1\n", {}, "1>2 2>3", 0),
        networkx=("a b {'w': 1, 'time': 3}\nc d {}\nb c {'time': np.int64(2)}\n", {}, "b>c a>b", 1),
        time_lists=('source,target,seen\na,b,"[1, 4]"\nb,c,[2]\n', {}, "a>b b>c a>b", 0),
        intervals=('Source,Target,timeset\na,b,"<[1.0, 9.0]; [5.0, 6.0]>"\nb,c,"<[3.0, 4.0]>"\n', {}, "a>b b>c a>b", 0),
        start_not_end=("source,target,end_time,start_time\na,b,9,1\nb,c,3,2\n", {}, "a>b b>c", 0),
        one_possible_pair=("x,y,count,when\n1,2,7,2020-01-01\n2,3,8,2020-01-02\n", {}, "1>2 2>3", 0),
        where=("from,to,t,k\na,b,1,x\nb,c,soon,y\nc,d,3,2.0\n", {"where": ["k=x", "k=2"]}, "a>b c>d", 1),
        where_not=("from,to,t,k\na,b,1,x\nb,c,2,\nc,d,3,\n", {"where": ["k!=x", "from!=c"]}, "b>c", 2),
        where_true=("from,to,t,k\na,b,1,true\nb,c,2,TRUE\nc,d,3,false\n", {"where": "k!=True"}, "c>d", 2),
        date_of_joining=(
            "from,to,join_date,time\na,b,2001-01-01,2020-02-01\nb,c,2002-01-01,2020-01-01\n",
            {},
            "b>c a>b",
            0,
        ),
        gexf_attribute=(
            "".join(
                networkx.generate_gexf(networkx.DiGraph([(1, 2, {"w": 1, "time": 9}), (2, 3, {"w": 2, "time": 5})]))
            ),
            {},
            "2>3 1>2",
            0,
        ),
        replies=(POSTS, {"replies": "id,parent_id"}, "bob>ann cy>bob dee>ann", 3),
        replies_where=(POSTS, {"replies": "id,parent_id", "where": "author=cy"}, "cy>bob", 5),
        padded_xz=(lzma.compress(b"a,b,1\n") + bytes(8) + lzma.compress(b"b,c,2\n"), {}, "a>b b>c", 0),
        skippable_frame=(SKIPPABLE_FRAME + zstandard.compress(b"a,b,1\n"), {}, "a>b", 0),
        out_hides_nothing=(zipped({"in.csv": "a,b,1\n", "out.csv": "b,c,2\n", "_SUCCESS": "?"}), {}, "a>b b>c", 0),
        partitions=(zipped({f"date=2020-01-0{day}/a.csv": "from,to\na,b\n" for day in (1, 2)}), {}, "a>b a>b", 0),
        one_file_newest_first=(
            zipped({"1": "a,b,1\nb,c,2\n", "2": "e,f,2\nd,e,2\nc,d,1\n"}),
            {},
            "a>b c>d b>c d>e e>f",
            0,
        ),
        json_by_row=(
            json.dumps({row: {"source": row, "target": 9, "time": row} for row in range(2)}),
            {},
            "0>9 1>9",
            0,
        ),
    ),
)
def test_reads_as_meant(session, content, options, expected, dropped):
    network = read(session, content, **options)
    assert pairs(session, network) == expected
    assert sum(network.report.dropped.values()) == dropped


def test_names_that_share_duckdbs_hash_stay_apart(session):
    names = [f"abcdefg{chr(one)}hijklmn{chr(other)}" for one in range(97, 123) for other in range(97, 123)]
    assert duckdb.execute("select count(distinct hash(name)) from unnest(?) t(name)", [names]).fetchall()[0][0] < 26**2
    network = read(session, HEAD + "".join(f"{name},z,1\n" for name in names))
    assert [source for source, *_ in stored_edges(session, network)] == names


@pytest.mark.parametrize(
    ("names", "cells", "options", "expected"),
    [
        ("year,month,day,hour,minute", "2020,Feb,5,7,3", {}, "2020-02-05T07:03"),
        ("month,year", "2,2020", {}, "2020-02-01T00:00"),
        ("year,quarter", "2020,Q3", {}, "2020-07-01T00:00"),
        ("year,week", "2020,5", {}, "2020-01-27T00:00"),
        ("m,y", "11,2020", {"time": "m,y"}, "2020-11-01T00:00"),
        ("date,time", "20200102,730", {}, "2020-01-02T07:30"),
        ("date,time", "2020-01-02,93015", {}, "2020-01-02T09:30:15"),
        ("date,hour", "1/2/2020,3", {"time_format": "%d/%m/%Y"}, "2020-02-01T03:00"),
        ("FlightDate,ArrTime,DepTime", "2020-01-02,1100,930", {}, "2020-01-02T09:30"),
        ("FlightDate,CRSDepTime", "2020-01-02,930", {}, "2020-01-02T09:30"),
        ("année,mois", "2020,3", {}, "2020-03-01T00:00"),
        ("month", "202011", {}, "2020-11-01T00:00"),
        ("date,hour", "2020-01-02,3 PM", {}, "2020-01-02T15:00"),
        ("day,time", "2,1:30 PM", {}, "1970-01-03T13:30"),
        ("date", "43831.5", {"time_format": "excel"}, "2020-01-01T12:00"),
        ("date", "2011 Dec", {}, "2011-12-01T00:00"),
        ("date", "2020-061", {}, "2020-03-01T00:00"),
        ("date", "2020-01-31T10:00+01:00[Europe/Paris]", {}, "2020-01-31T09:00"),
        ("date", "2020-01-31 10:00 America/New_York", {}, "2020-01-31T15:00"),
        ("date", "31-JAN-20 01.15.00.000000 PM", {}, "2020-01-31T13:15"),
        ("date", "10:00 PDT 2020-07-01", {"time_format": "%H:%M %Z %Y-%m-%d"}, "2020-07-01T17:00"),
    ],
)
def test_times(session, names, cells, options, expected):
    report = read(session, f"source,target,{names}\na,b,{cells}\n", **options).report
    assert datetime.fromisoformat(report.first_time) == datetime.fromisoformat(expected + "Z")


def test_finer_dates_may_follow_many_bare_years(session):
    report = read(session, HEAD + "a,b,2018\n" * 1001 + "b,c,2019-02\n", skip_bad_rows=True).report
    assert (report.first_time, report.last_time) == ("2018-01-01T00:00:00Z", "2019-02-01T00:00:00Z")


@pytest.mark.parametrize(
    ("content", "options", "mention", "edges"),
    cases(
        case=(HEAD + "10.1/B,10.1/a,1\n10.1/c,10.1/b,2\n", {}, "--fold-case", [2, 2]),
        no_target=("source,date,kind\na,2020-01-01,mail\n", {}, "--target", [1]),
        weekday=("from,to,day,time\na,b,Monday,10:30\n", {}, "time of day", [1]),
        time_of_posts=(
            "id,author,parent_id,edit_date,post_date\n1,a,,2020-01-05,2020-01-01\n2,b,1,2020-03-01,2020-02-01\n",
            {"replies": "id,parent_id"},
            "holds the time",
            [1, 1],
        ),
        gone=(HEAD + "a,[removed],1\na,b,2\n", {}, "[removed]", [1, 2]),
        minus_one=("1 -1 1\n1 2 2\n", {}, "--missing-ids -1", [1, 2]),
        nan_as_a_hub=(HEAD + "a,b,1\n" + "a,nan,1\n" * 3, {}, "--missing-ids nan", [1, 4]),
        bars=(HEAD + "W3,W1|W2,1\n", {}, "--split-targets", [2, 1]),
        several_sources=(HEAD + "W1;W2,W3,1\n", {}, "--split-sources", [2, 1]),
        missing_code=("1 -999 1\n1 2 2\n", {}, "--missing-ids -999", [1, 2]),
        stata_dot=(HEAD + "1,2,1\n" + "1,.,1\n" * 3, {}, "--missing-ids .", [1, 4]),
        broken_formula=(HEAD + "1,2,1\n1,#REF!,2\n", {}, "#REF!", [1, 2]),
        records=(HEAD + "a,\"[{'id': 3, 'name': 'b'}]\",1\n", {}, "whole records", [1]),
        things_first=("PostId,UserId,t\n1,1,5\n", {}, "--bipartite", [1, 1]),
        rounded_parents=(
            "id,author,parent_id,time\n12345678901234567,a,,1\n2,b,1.2345678901234568e+16,2\n3,c,2.0,3\n",
            {"replies": "id,parent_id"},
            "rounded",
            [1],
        ),
        value_in_another_case=("from,to,t,k\na,b,1,Re\nb,c,2,\n", {"where": "k!=re"}, "'Re'", [1]),
        date_of_birth=("from,to,birth_date,posted\na,b,1980-01-01,2020-01-01\n", {}, "--time posted", [1, 1]),
        short_bare_dates=(HEAD + "a,b,040415\nb,c,040501\n", {}, "%y%m%d", [2, 2, 2, 2]),
        serial_timestamps=("from,to,timestamp\na,b,43831.5\n", {}, "excel", [1, 1]),
        posts=(POSTS, {}, "--replies id,parent_id", [3, 5]),
        day_or_weight=("a,b,2,10:00\nb,c,1,11:00\nb,c,3,11:00\n", {}, "--time 3,4", [3, 3]),
        serial_dates=(HEAD + "a,b,43831\n", {"time_format": "days"}, "excel", [1, 1]),
        named_sides=("user,target,t\n1,1,5\n", {"source": "user", "target": "target"}, "--bipartite", [1, 1]),
        units=(zipped({"a": "1 2 5\n", "b": "1 2 1600000000\n"}), {}, "--merge-files", [2]),
        layouts=(zipped({"a": "1 2 5\n", "b": "1 2 1 6\n2 3 1 7\n"}), {}, "--merge-files", [3]),
        rounded=(HEAD + "1.23457E+18,5,1\n", {}, "rounded", [1]),
        pattern=(HEAD + "a,b,2020_01_31\nb,c,2020_02_01\n", {}, "'%Y_%m_%d'", [2]),
        short_year=(HEAD + "a,b,1/2/03\n", {"time_format": "%m/%d/%Y"}, "'%m/%d/%y'", [1]),
        typo_in_the_first_row=("ann,bob,1O\nbob,cy,20\ncy,ann,30\n", {}, "line 1", [2]),
        a_kind_of_row=(HEAD + "a,b,1\nb,c,old\nc,d,old\n", {}, "--time-format", []),
        unclear_zone=(HEAD + "a,b,10:00 BST 2020\n", {"time_format": "%H:%M %Z %Y"}, "zone", []),
        stray_byte=(b"Ren\xe9,Bob,1\n" + "José,Bob,2\n".encode(), {}, "line 1", []),
        later_bz2_stream=(bz2.compress(b"a,b,1\n") + b"BZx" + bz2.compress(b"b,c,2\n")[3:], {}, "damaged", []),
        later_xz_stream=(lzma.compress(b"a,b,1\n") + lzma.compress(b"b,c,2\n")[1:], {}, "damaged", []),
        tar_header=(tarred(b"a,b,1\n", b"b,c,2\n").replace(b"1.txt", b"?.txt"), {}, "damaged", []),
        tar_cut_between_members=(tarred(b"a,b,1\n", b"b,c,2\n")[:1024], {}, "cut short", []),
        deep_json=("[" * 5000 + "]" * 5000, {}, "nested too deeply", []),
    ),
)
def test_every_remedy_leads_to_a_network(session, content, options, mention, edges):
    with pytest.raises(PinfError) as refusal:
        read(session, content, **options)
    assert mention in str(refusal.value)
    remedies = refusal.value.remedies.values()
    assert [read(session, content, **options | remedy).report.edges for remedy in remedies] == edges


@pytest.mark.parametrize(
    ("name", "times", "unit"),
    [("t", [201911, 202002], "date"), ("quarter", [201904, 202001], None), ("week", [202001, 202012], None)],
)
def test_six_digits_are_months_only_on_evidence(session, name, times, unit):
    content = f"from,to,{name}\n" + "".join(f"a,b,{time}\n" for time in times)
    assert read(session, content, time=name).report.time_unit == unit


@pytest.mark.parametrize("others", [{"day": 3}, {"start": 2001}])
def test_a_gexf_attribute_is_no_time_beside_another(session, others):
    graph = networkx.DiGraph([(1, 2, {"time": 9, **others}), (2, 3, {"time": 5})])
    with suppress(PinfError):
        read(session, "".join(networkx.generate_gexf(graph)))
    times = [each.report.first_time for each in session.workspace.networks()]
    assert times == (["2001"] if "start" in others else [])


def test_a_value_that_no_row_has_is_reported(session):
    report = read(session, "from,to,t,k\na,b,1,reply\n", where=["k=reply", "k=retwet"]).report
    assert report.notes == ["No row has the value of --where 'k=retwet'."]


def test_a_frames_durations_and_periods_keep_their_unit(session):
    def span(times):
        frame = pandas.DataFrame({"source": [1, 2], "target": [2, 3], "time": times})
        report = import_network(session, ImportRequest(data=frame, name="n", replace=True)).network.report
        return report.first_time[:10], report.last_time[:10]

    assert span(pandas.to_timedelta([0, 2], unit="D")) == ("1970-01-01", "1970-01-03")
    assert span(pandas.period_range("2020-01", periods=2, freq="Q")) == ("2020-01-01", "2020-04-01")


def test_durations_that_pandas_saved_as_parquet_keep_their_unit(session):
    note = json.dumps({"columns": [{"field_name": "time", "numpy_type": "timedelta64[ms]"}]})
    rows = "select 1 as source, 2 as target, 86400000::bigint as time"
    duckdb.execute(f"copy ({rows}) to 'saved.parquet' (kv_metadata {{pandas: '{note}'}})")
    report = import_network(session, ImportRequest(["saved.parquet"])).network.report
    assert report.first_time == "1970-01-02T00:00:00Z"


def test_valid_json_past_the_limit_is_not_called_invalid(session):
    with pytest.raises(PinfError, match="past the limit"):
        read(
            session, json.dumps([{"source": "a", "target": "b", "time": 1, "text": "x" * 3 * limits.JSON_RECORD_BYTES}])
        )


def test_closed_standard_input(session, monkeypatch):
    monkeypatch.setattr("sys.stdin", None)
    with pytest.raises(PinfError, match="Standard input is closed"):
        import_network(session, ImportRequest(["-"]))


def test_gexf_intervals_in_the_graphs_zone(session):
    intervals = "&lt;[2020-01-01T20:00, 2020-01-02T00:00]; [2020-07-01T20:00, 2020-07-02T00:00]&gt;"
    edge = f'<edge source="a" target="b" intervals="{intervals}"/>'
    report = read(session, f'<gexf><graph timezone="America/Los_Angeles">{edge}</graph></gexf>').report
    assert (report.first_time, report.last_time) == ("2020-01-02T04:00:00Z", "2020-07-02T03:00:00Z")


def test_typed_columns(session, tmp_path):
    def imported(source, target):
        duckdb.execute(f"copy (select {source} as source, {target} as target, 1 as time) to 'typed.parquet'")
        return pairs(session, read(session, (tmp_path / "typed.parquet").read_bytes()))

    assert imported("2.00::decimal(3, 2)", "3.0::double") == "2>3"
    assert imported("encode('José')", "['a', 'b']") == "José>a José>b"
    with pytest.raises(PinfError, match="rounded"):
        imported("1234567890123456789::double", "1")


def test_a_graph_with_times_from_a_frame(session):
    graph = networkx.MultiDiGraph([("b", "a"), ("c", "b", {"kind": "cites"}), ("c", "b")])
    years = pandas.DataFrame({"year": [2001, 2002]}, index=["b", "c"])
    request = ImportRequest(options=ReadOptions(node_times=years), data=graph)
    network = import_network(session, request).network
    assert stored_edges(session, network) == [("b", "a", 2001), ("c", "b", 2002), ("c", "b", 2002)]
    assert not import_network(session, request).is_new


def test_fingerprints_are_those_of_version_1_0(session):
    assert read(session, "a,b,1\n", time="3").fingerprint == "ce702890202e1a1ea9453d7d9500db9f"
    assert read(session, "a,b,1\n", time="3", where="1=a").fingerprint != "ce702890202e1a1ea9453d7d9500db9f"


def test_the_small_files_of_known_faults(session, shared):
    for case in rows_of(shared / "faults" / "expected.csv"):
        try:
            network = read(session, (shared / "faults" / case["file"]).read_bytes(), case["file"])
        except PinfError as refusal:
            assert case["refusal_mentions"] and case["refusal_mentions"] in str(refusal)
            assert refusal.remedies
            continue
        report = network.report
        arrivals = dict.fromkeys(end for edge in stored_edges(session, network) for end in edge[:2])
        found = [report.nodes, report.edges, sum(report.dropped.values()), list(arrivals)[-1]]
        assert list(map(str, found)) == [case[name] for name in ("nodes", "edges", "dropped", "last_to_arrive")]


def test_a_real_log_of_posts(cli, shared):
    posts = shared / "data" / "extras" / "Posts.csv.gz"
    done = cli("import", posts, "--source", "OwnerUserId", "--time", "CreationDate", "--replies", "Id,ParentId")
    assert "41,389 edges kept, 16,863 participants" in done.stdout + done.stderr

"""What the importer cannot know: which columns are the ends, and what the rows leave in doubt."""

import random
import shlex
from dataclasses import replace

import pytest
from helpers import read, rows_of, stored_edges
from test_import import pairs, zipped
from test_import_options import parsed

import pinf_tui
from pinf_tui.core.errors import PinfError, Question, as_options
from pinf_tui.datasets.importing import ImportRequest, describe_import, import_network
from store.importing import row_sql, source
from store.options import ReadOptions
from store.origin import read_origin

HEAD = "source,target,time\n"
PEOPLE = ["ann", "bob", "cy", "dee", "eve", "fay", "gus"]
CELLS = {
    "person": lambda rng, _: rng.choice(PEOPLE),
    "name": lambda rng, _: f"{rng.choice(PEOPLE)} oak",
    "moment": lambda _, row: f"2020-01-01 10:{row:02}",
    "year": lambda _, row: 1990 + row // 3,
    "rare": lambda _, row: "" if row % 4 else "2020-05-12",
    "today": lambda *_: "2025-04-01",
    "hash": lambda rng, _: f"a{rng.getrandbits(80):x}",
    "addressed": lambda _, row: f"p{row % 9},p{row % 9}@{'x' if row else 'y'}.org",
    "number": lambda rng, _: rng.randrange(1, 30),
    "twin": lambda _, row: f"{row % 20},{100 + row % 20}",
    "count": lambda rng, _: rng.choice([1, 1, 1, 2, 3, 7]),
    "price": lambda rng, _: f"{rng.random() * 50:.2f}",
    "dollars": lambda rng, _: f"${rng.randrange(9)}.50",
    "row": lambda _, row: row + 1,
    "key": lambda _, row: f"K{row}",
    "keys": lambda rng, row: "|".join(f"K{rng.randrange(row + 1)}" for _ in range(3)),
    "parent": lambda rng, row: f"K{rng.randrange(row // 2)}" if row > 3 else "",
    "people": lambda rng, _: "; ".join(rng.sample(PEOPLE, 3)),
    "country": lambda rng, _: rng.choice(["France", "Peru"]),
    "constant": lambda *_: "Web",
    "date": lambda _, row: f"2020-{1 + row // 28:02}-{1 + row % 28:02}",
    "compact": lambda rng, _: f"202001{rng.randrange(10, 29)}",
    "unix": lambda _, row: 1_600_000_000 + 999 * row,
}


def table(header, kinds):
    rng = random.Random(0)
    rows = [",".join(str(CELLS[kind](rng, row)) for kind in kinds.split()) for row in range(60)]
    return "\n".join([header, *rows] if header else rows)


def offers(session, content, **options):
    with pytest.raises(Question) as asked:
        read(session, content, **options)
    return [[shlex.join(as_options(answer)) for answer in doubt.answers.values()] for doubt in asked.value.doubts]


def origin(session, network):
    with session.reading(network) as engine:
        return read_origin(engine)


@pytest.mark.parametrize(
    ("header", "kinds", "offered"),
    [
        ("customer,date,cds", "number date count", ["--source customer --no-target"]),
        ("customer_id,date,visits", "number date number", ["--source customer_id --no-target"]),
        ("row,who,date,paid", "row person date dollars", ["--source who --no-target"]),
        ("who,when", "name moment", ["--source who --no-target"]),
        ("", "name moment", ["--source 1 --no-target"]),
        (
            "station,high,low,date",
            "country number number date",
            ["--source high --target low"],
        ),
        ("", "hash person date", ["--source 2 --no-target"]),
        ("", "person constant date", ["--source 1 --no-target"]),
        ("", "person number date", ["--source 1 --target 2", "--source 1 --no-target", "--source 2 --no-target"]),
        ("author,email,date", "addressed date", ["--source author --no-target", "--source email --no-target"]),
        ("date,id", "date person", ["--source id --no-target"]),
        ("", "number compact count price", ["--source 1 --no-target"]),
        ("", "number unix count", ["--source 1 --no-target"]),
        ("", "person count date", ["--source 1 --no-target"]),
        ("", "twin compact count", ["--source 1 --no-target", "--source 2 --no-target"]),
        ("user,country,date", "person country date", ["--source user --target country", "--source user --no-target"]),
        (
            "customer_id,store_id,date",
            "number number date",
            ["--source customer_id --target store_id --bipartite", "--source customer_id --no-target"],
        ),
        (
            "Authors,Source,Cited by,References,EID,date",
            "people constant number keys key date",
            [
                "--source EID --target References --split-targets '|'",
                "--source EID --target Authors --split-targets ';'",
                "--source Authors --target Authors --split-sources ';'",
            ],
        ),
        (
            "id,speaker,answers,date",
            "key person parent date",
            ["--replies id,answers --source speaker", "--source speaker --no-target"],
        ),
    ],
)
def test_only_sensible_ends_are_offered(session, header, kinds, offered):
    (found,) = offers(session, table(header, kinds))
    assert [answer.partition(" --time")[0] for answer in found] == offered
    assert read(session, table(header, kinds), **parsed(shlex.split(found[0])).changed()).report.edges >= 56


@pytest.mark.parametrize(
    ("header", "kinds", "ends"),
    [
        ("winner,loser,date,goals", "person person date price", ["winner", "loser"]),
        ("friend,source,date", "person person date", ["source", "friend"]),
        ("n,V1,V2,V3", "row number number unix", ["V1", "V2"]),
        ("author,paper,date", "person key date", ["author", "paper"]),
        ("", "person date person", ["1", "3"]),
    ],
)
def test_ends_are_taken_on_evidence(session, header, kinds, ends):
    assert list(read(session, table(header, kinds)).report.columns.values())[:2] == ends


def test_a_papers_time_is_its_year(session):
    content = table("id,references,Year,Conference date,downloaded", "key keys year rare today")
    assert read(session, content, split_targets="|").report.columns["time"] == "Year"


def test_a_table_of_r_without_times_is_no_network(session):
    assert offers(session, table(",sex,class,survived", "row person person country"))[-1] == []


def test_an_activity_log(session):
    log = "who,date\nann,2020-01-01\nbob;cy,2020-01-02\nann,2020-01-03\n"
    network = read(session, log, no_target=True, split_sources=";")
    assert pairs(session, network) == "ann>ann bob>bob cy>cy ann>ann"
    assert origin(session, network).options["no_target"]
    assert "3 rows read, 4 activities kept, 3 participants" in describe_import(network)
    with pytest.raises(PinfError, match="Use one of them"):
        read(session, log, no_target=True, target="date")


@pytest.mark.parametrize("cell", ["a; b; c", "\"['a', 'b', 'c']\""])
def test_co_authors_are_linked_in_pairs(session, cell):
    network = read(session, f"names,year\n{cell},2001\nd,2002\n", source="names", target="names", split_sources=";")
    assert pairs(session, network) == "a>b a>c b>c"
    assert (network.report.nodes, network.report.dropped) == (3, {"no second name": 1})
    assert origin(session, network).undirected


def test_co_authors_are_asked_for_their_separator(session):
    papers = "paper,names,year\n" + "p,a; b,2001\n" * 3
    assert offers(session, papers, source="names", target="names") == [["--split-sources ';'", "--no-split-sources"]]


def test_the_api_takes_a_log_and_co_authors():
    papers = {"names": [f"p{n};p{n // 2};p{n // 3}x" for n in range(1, 60)], "year": list(range(1901, 1960))}
    options = {"source": "names", "split_sources": ";", "snapshots": 10}
    assert pinf_tui.analyze(papers, target="names", **options).report.edges == 3 * 59
    assert pinf_tui.analyze(papers, no_target=True, **options).report.edges == 3 * 59


@pytest.mark.parametrize(
    ("rows", "option", "nodes"),
    [
        ("P1,p2,1\n", "--fold-case", 1),
        ("@p1,p2,1\n", "--merge-names", 1),
        ("Ann Oak <hub@x.org>,Bo Elm <hub@x.org>,1\n", "--merge-names", 2),
        ("p1,Fenn; Ilmar,1\n", "--split-targets", 1),
        ("p1,[deleted],1\n", "--missing-ids", 1),
        ("p1,tidy[bot],1\n", "--missing-ids", 1),
    ],
)
def test_a_doubt_is_a_question_from_one_edge_in_a_hundred(session, rows, option, nodes):
    def among(count):
        return HEAD + rows + "".join(f"p{n % 7},p{n % 5},2\n" for n in range(count))

    assert offers(session, among(98))[0][0].startswith(option)
    report = read(session, among(300)).report
    (note,) = report.notes
    assert report.nodes == 7 + nodes and option in note and "'" in note


def test_all_doubts_are_asked_at_once(session):
    rows = "e1,Ann,bob;cy,01/02/2020\n" * 2 + "e2,ann,[deleted],02/01/2020\ne3,x[bot],Cy,03/01/2020\n"
    with pytest.raises(Question) as asked:
        read(session, "event_id," + HEAD + rows)
    options = asked.value.options_for(next(iter(doubt.answers)) for doubt in asked.value.doubts)
    assert options == {
        "time_format": "day-first", "drop_repeats": True, "split_targets": ";", "fold_case": True,
        "missing_ids": ("x[bot]", "[deleted]"),
    }  # fmt: skip
    assert not any("--" in text for doubt in asked.value.doubts[1:] for text in (doubt.text, *doubt.answers))
    assert pairs(session, read(session, "event_id," + HEAD + rows, **options)) == "ann>bob ann>cy"


@pytest.mark.parametrize(
    ("one", "other", "nodes"),
    [
        ("10²", "102", 2),
        ("ﬁn", "fin", 2),
        ("１０２x", "102x", 1),
        ("Ann\u00a0Oak", "Ann Oak", 1),
        ("7", "7.0", 1),
        ("doi:10.1/a", "10.1/a", 1),
        ("Ann Oak <a1@x.org>", '"""Oak, A."" <a1@x.org>"', 1),
        ("aoak@x.org (Ann Oak)", "aoak <aoak@x.org>", 1),
    ],
)
def test_names_merge_only_without_doubt(session, one, other, nodes):
    assert read(session, f"{HEAD}{one},{other},1\n").report.nodes == nodes
    assert read(session, f"{HEAD}{one},{other},1\n", merge_names=False).report.nodes == 2


@pytest.mark.parametrize(
    ("cell", "separator", "edges"),
    [
        ("Oak A, 1995, W@P 17: WADERS @ PONDS; Elm B, 1999, STUD", ";", 2),
        ("10.1/(SICI)1<7::AID>3.0.CO;2-0; 10.1/b", "; ", 2),
        ("10.1/(SICI)1<7::AID>3.0.CO;2-0;10.1/b", ";", 2),
        ("Team: a@x.org (Oak, Ann), b@x.org, c@x.org;", ",", 3),
        ("a@x.org b@x.org", " ", 2),
        ("W1, W2", ",", 2),
        ("W1 W2 W3", " ", 3),
        ("Oak A., Elm B.C.", ",", 2),
    ],
)
def test_the_offered_separator(session, cell, separator, edges):
    content = f'{HEAD}p,"{cell}",1\n'
    assert offers(session, content) == [[shlex.join(["--split-targets", separator]), "--no-split-targets"]]
    assert read(session, content, split_targets=separator).report.edges == edges


def test_pairs_of_numbers_and_records_are_no_lists(session):
    assert pairs(session, read(session, HEAD + '"(0, 1)","(1,1)",1\n')) == "(0, 1)>(1,1)"
    places = HEAD + '"[1, 2]","[3, 4]",1\n'
    assert offers(session, places)[0][0] == "--no-split-sources --no-split-targets"
    assert offers(session, HEAD + "a,\"{'id': 3, 'name': 'b'}\",1\n") == [["--keep-ids"]]


def test_long_lists_are_refused_from_their_lengths(session):
    names = ";".join(map(str, range(40_000)))
    with pytest.raises(PinfError, match="1,600,000,000 edges"):
        read(session, f"{HEAD}{names},{names},1\n", split_sources=";", split_targets=";")


def test_repeated_rows_are_a_doubt_only_with_an_event_id(session):
    assert read(session, HEAD + "a,b,1\n" * 2).report.edges == 2
    assert read(session, HEAD + "a,b,1\n" * 2, drop_repeats=True).report.edges == 1
    assert read(session, f"id,{HEAD}e1,a,b,1\ne2,a,b,1\n").report.edges == 2
    saved_twice = zipped({"1": f",id,{HEAD}0,e1,a,b,1\n1,e2,b,c,2\n", "2": f",id,{HEAD}0,e2,b,c,2\n"})
    assert offers(session, saved_twice) == [["--drop-repeats", "--keep-repeats"]]


def test_only_what_was_added_is_removed(session):
    network = read(session, "from,to,action,t\na,b,add,1\nb,a,delete,2\nc,d,delete,3\n")
    assert (pairs(session, network), network.report.dropped) == ("a>b c>d", {"an edge's removal": 1})
    assert read(session, "from,to,action,t\na,b,add,1\na,b,delete,2\nc,d,delete,3\ne,f,delete,4\n").report.edges == 4


def test_ids_of_posts_that_start_anew(session):
    head, chats = "id,reply_to,author,t,chat\n", ["1,,ann,1,A\n2,1,bob,2,A\n", "1,,cy,3,B\n2,1,dee,4,B\n"]
    assert offers(session, head + "".join(chats), replies="id,reply_to") == [
        ["--replies id,reply_to,chat", "--skip-bad-rows"]
    ]
    assert pairs(session, read(session, head + "".join(chats), replies="id,reply_to,chat")) == "bob>ann dee>cy"
    # Post 7 of another chat is no parent.
    files = {"a": head + chats[0] + "7,,eve,2,A\n", "b": head + chats[1] + "3,7,fay,5,B\n"}
    assert pairs(session, read(session, zipped(files), replies="id,reply_to")) == "bob>ann dee>cy"


def test_a_file_too_large_to_hold_gives_the_same_network(session, monkeypatch):
    content = table("from,to,date", "person people date") + "\nfrom,to,date\n zed ,ann,NA\n"
    held = stored_edges(session, read(session, content, split_targets=";"))
    monkeypatch.setattr(source, "_SHARE_OF_MEMORY", 0)
    assert stored_edges(session, read(session, content, split_targets=";")) == held and len(held) == 180


def test_the_files_that_people_bring(session, shared):
    for case in rows_of(shared / "exports" / "expected.csv"):
        request = ImportRequest([str(shared / "exports" / case["file"])], ReadOptions(), "n", replace=True)
        right = (case["file"], case["nodes"], case["edges"])

        def counts(request, file=case["file"]):
            report = import_network(session, request).network.report
            return file, str(report.nodes), str(report.edges)

        if case["options"]:
            assert counts(replace(request, options=parsed(shlex.split(case["options"])))) == right
        try:
            assert counts(request) == right and case["without_options"] != "ask"
        except PinfError as refusal:
            assert case["without_options"] != "import" and case["message_has"] in str(refusal), case["file"]


def test_two_names_with_one_code_are_refused_rather_than_merged(session, monkeypatch):
    monkeypatch.setattr(row_sql, "code_of", lambda text: f"hash({text}[:3])")
    with pytest.raises(PinfError, match="same 64-bit code"):
        read(session, HEAD + "anna,bob,1\nanne,bob,2\n")

"""Reading, matching and keeping participants' attributes."""

import gzip
import os
from pathlib import Path

import duckdb
import pandas as pd
import pytest
from helpers import add, read, write_edges

from pinf_tui.core.errors import PinfError
from pinf_tui.core.settings import Settings
from pinf_tui.datasets import managing
from pinf_tui.datasets.attributes import attributes_of, describe_attributes, set_attributes
from pinf_tui.datasets.importing import ImportRequest, import_network
from pinf_tui.groups.stored import compare_groups
from store.workspace import attributes

NUMBERED = [(1, 2, 10), (2, 3, 20), (1, 3, 30), (3, 4, 40), (1, 4, 50)]
NAMED = [("Ann", "Bo", 10), ("Bo", "Cy", 20), ("Ann", "Cy", 30), ("Cy", "Di", 40), ("Ann", "Di", 50)]
SIZES = {"x": 2, "y": 1, "(no value)": 1}


def give(session, content, filename="people.csv"):
    Path(filename).write_bytes(content.encode() if isinstance(content, str) else content)
    return set_attributes(session, "n", filename)


def stored(session):
    """{column: [values]}, as a user would get them with any DuckDB client."""
    table = duckdb.read_parquet(str(attributes.find(session.workspace, session.workspace.find("n"))))
    return dict(zip(table.columns, map(list, zip(*table.fetchall(), strict=True)), strict=True))


def sizes(session, column="2"):
    found = compare_groups(session, "n", Settings(snapshots=2), group=column)
    return {group.name: group.members for group in found.groups}


NUMBERED_FILES = {
    "header": ("id,team\n1,x\n2,x\n3,y\n", "team"),
    "no header": ("1\tx\n2\tx\n3\ty\n", "2"),
    "spaces and comments": ("# people\n1  x\n# more\n2 x\n\n3   y\n", "2"),
    "Excel": ("\ufeffPupil;Team\r\n1;x\r\n2; x \r\n3;y\r\n4;\r\n;\r\n".encode(), "Team"),
    "a title": ("The teams,\n,\nNumber,team\n1,x\n2,x\n3,y\n", "team"),
    "R": ('"","id","team"\n"1",3,"y"\n"2",2,"x"\n"3",1,"x"\n"4",4,NA\n', "team"),
    "pandas floats": (",id,team\n0,1.0,x\n1,2.0,x\n2,3.0,y\n", "team"),
    "ids as the index": (",team\n1,x\n2,x\n3,y\n", "team"),
    "a blank first": ("4,\n1,x\n2,x\n3,y\n", "2"),
    "repeated rows": ("id,team\n1,x\n2,x\nid,team\n001,x\n3,y\n", "team"),
    "packed": (gzip.compress(b"id,team\n1,x\n2,x\n3,y\n", mtime=0), "team"),
    "node-link JSON": ('{"nodes": [{"team": "x", "id": 1}, {"team": "x", "id": 2}, {"team": "y", "id": 3}]}', "team"),
    "JSON": ('[{"id": 1, "team": "x"}, {"id": 2, "team": "x"}, {"id": 3, "team": "y"}]', "team"),
}


def test_files_as_people_save_them_give_the_same_groups(session):
    add(session, "n", NUMBERED)
    for case, (content, column) in NUMBERED_FILES.items():
        summary = give(session, content, "people")
        assert (summary.columns, summary.unmatched) == ({column: 3}, 0), case
        teams = {float(id_): team for id_, team in zip(*stored(session).values(), strict=True) if team}
        assert teams == {1: "x", 2: "x", 3: "y"}, case


def test_parquet(session):
    add(session, "n", NUMBERED)
    duckdb.sql("copy (from values (1, 'x'), (2, 'x'), (3, 'y') as people(id, team)) to 'people.parquet'")
    set_attributes(session, "n", "people.parquet")
    assert sizes(session) == SIZES


def test_a_header_of_words_is_told_from_a_row_by_the_ids(session):
    add(session, "n", NAMED)
    for content, column, unmatched in [
        ("Person,team\nAnn,x\nBo,x\nCy,y\n", "team", 0),
        ("Ann,x\nBo,x\nCy,y\n", "2", 0),
        ("Cy,y\nAnn,x\nBo,x\n", "2", 0),
        ("Zed,x\nAnn,x\nBo,x\nCy,y\n", "2", 1),
        ("Ann,x\nBo,x\nCy,y\nfrom,to\n", "2", 1),
        ("Di,unknown\nAnn,30\nBo,30\nCy,31\n", "2", 0),
    ]:
        summary = give(session, content)
        assert (summary.columns, summary.unmatched) == ({column: 3}, unmatched), content
        assert "Ann" in next(iter(stored(session).values())), content


def test_the_report_counts_both_kinds_of_misfit(session):
    add(session, "n", NAMED)
    assert give(session, "id,team,Team,\nAnn,x,a,\nbo,x,b,\nZed,y,c,\nZed,y,c,\n").describe() == [
        "attributes: team (2) (2 groups), Team (3) (2 groups) and 4 (1 group)",
        "1 participant with a row, 3 without",
        "ids that match no participant: 2, such as 'Zed', 'bo'",
    ]


def test_na_is_missing_except_among_codes(session):
    add(session, "n", NUMBERED)
    give(session, "id,region,pet\n1,EU,None\n2,NA,NA\n3,,cat\n")
    assert stored(session) == {"id": ["1", "2", "3"], "region": ["EU", "NA", None], "pet": ["None", None, "cat"]}


def test_ids_are_matched_as_the_edges_were_read(session):
    read(session, "source,target,time\nAnn,BO,1\nann,Cy,2\n", fold_case=True)
    assert give(session, "id,team\nANN,x\nBo,y\n").with_row == 2
    with pytest.raises(PinfError, match="conflict"):
        give(session, "id,team\nANN,x\nAnn,y\n")
    read(session, "source,target,time\nAnn <ann@x.org>,Zo\u00eb,1\nZo\u00eb,Cy,2\n")
    assert give(session, "id,team\nann@x.org,x\nZoe\u0308,y\n").with_row == 2
    read(session, "source,target,time\n007,010,1\n010,200,2\n")
    assert give(session, "id,team\n7,x\n010,y\n").with_row == 2
    read(session, "user,item,time\n1,1,1\n2,1,2\n3,2,3\n4,2,4\n", bipartite=True)
    assert give(session, "id,kind\n1,x\n2,y\n").side == "target"
    assert give(session, "id,kind\n1,x\n2,y\n3,y\n4,y\ntarget:1,z\n").with_row == 5


def test_a_data_frame(session):
    add(session, "n", NUMBERED)
    set_attributes(session, "n", pd.DataFrame({"who": [1.0, 2.0, 3.0, None], "team": ["x", "x", "y", "z"]}))
    assert sizes(session, "team") == SIZES
    people = pd.DataFrame({"who": [9, 1, 2, 3], "team": ["z", "x", "x", "y"]})
    for frame in (people[people.who < 9].iloc[[2, 0, 1]], people.set_index("who")):
        set_attributes(session, "n", frame)
        assert sizes(session, "team") == SIZES


def test_a_refusal_names_its_cause_and_keeps_what_was_there(session):
    add(session, "n", NUMBERED)
    before = give(session, "id,team\n1,x\n")
    for content, message in [
        ("id,team\n1,x\n2,x\n1,y\n", "the rows of '1' conflict, with 'x' and 'y' in column team"),
        ("id,team\nAnn,x\n", "no id in its first column is a participant"),
        ("id\n1\n2\n", "one column"),
        ("id,team\n", "no rows"),
        ("", "empty"),
    ]:
        with pytest.raises(PinfError, match=message):
            give(session, content)
        assert attributes_of(session, "n") == before


def test_they_outlive_pruning_and_new_edges_until_they_are_cleared(session):
    add(session, "n", NAMED)
    give(session, "id,team\nAnn,x\nBo,x\nCy,y\nEd,z\n")
    managing.prune(session)
    assert sizes(session) == SIZES
    add(session, "n", [("Ed", "Cy", 1), ("Cy", "Ann", 2), ("Ed", "Ann", 3)], replace=True)
    assert sizes(session) == {"x": 1, "y": 1, "z": 1} and attributes_of(session, "n").examples == ["Bo"]
    assert set_attributes(session, "n", "") is None and attributes_of(session, "n") is None


def test_the_newer_of_two_counts_and_damage_is_noticed(session):
    network = add(session, "n", NUMBERED)
    give(session, "id,old\n1,x\n")
    old = attributes.find(session.workspace, network)
    content = old.read_bytes()
    give(session, "id,new\n1,x\n")
    old.write_bytes(content)
    os.utime(old, (1, 1))
    assert list(attributes_of(session, "n").columns) == ["new"]
    attributes.find(session.workspace, network).write_bytes(content)
    with pytest.raises(PinfError, match="damaged"):
        sizes(session)
    managing.prune(session)
    assert "damaged" in describe_attributes(session, "n")[0]


def test_an_import_takes_them_or_does_not_happen(session):
    edges = [write_edges("n.csv", NUMBERED)]
    with pytest.raises(PinfError, match="conflict"):
        import_network(session, ImportRequest(edges, attributes={"id": [1, 1], "team": ["x", "y"]}))
    assert not managing.list_networks(session)
    imported = import_network(session, ImportRequest(edges, attributes={"id": [1, 9], "team": ["x", "y"]}))
    assert "1 participant with a row, 3 without" in "\n".join(imported.summary())
    again = import_network(session, ImportRequest(edges, attributes={"id": [1, 2, 3], "team": ["x", "x", "y"]}))
    assert not again.is_new and sizes(session) == SIZES


def test_label_gives_them_and_info_shows_them(quick_cli, session):
    add(session, "n", NUMBERED)
    Path("people.csv").write_text("id,класс\n1,x\n", "cp1251")
    assert "3 without" in quick_cli("label", "n", "--attributes", "people.csv", "--encoding", "cp1251").stderr
    assert "attributes: класс (2 groups)" in quick_cli("info", "n").stdout
    assert "NAME" in quick_cli("label", "--attributes", "people.csv", status=2).stderr


def test_spellings_that_the_import_kept_apart_get_their_own_rows(session):
    read(session, "from,to,time\nann,@ann,1\n", merge_names=False)
    given = set_attributes(session, "n", {"id": ["ann", "@ann"], "kind": ["author", "mention"]})
    assert given.with_row == 2 and given.columns == {"kind": 2}

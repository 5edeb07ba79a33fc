"""Exports of catalogues and sites, in which most columns are neither an end nor the time."""

import json
from itertools import pairwise

import numpy as np
import pytest
from helpers import read, stored_edges

from pinf_tui.core.errors import PinfError, Question

ROWS = 60


def table(delimiter=",", **columns):
    rows = [list(columns), *zip(*columns.values(), strict=True)]
    return "".join(delimiter.join(map(str, row)) + "\n" for row in rows)


def drawn(form, count, seed=0):
    return [form.format(each) for each in np.random.default_rng(seed).integers(count, size=ROWS)]


def offers(session, content, filename="export.csv"):
    """The options of each answer, for each question."""
    with pytest.raises(Question) as asked:
        read(session, content, filename)
    return [list(doubt.answers.values()) for doubt in asked.value.doubts]


def bibliography(**more):
    return {
        "AU": drawn("Oak, A{0}; Elm, B{0}", 30),
        **{tag: drawn(tag + " {}", 9, seed) for seed, tag in enumerate(["SO", "LA", "DT", "PU"])},
        "CR": drawn("Fir C, 199{0}, PONDS; Ash D, 198{0}, FENS", 10, 5),
        "U1": drawn("{}", 30, 6),
        "U2": drawn("{}", 40, 7),
        "PY": drawn("201{}", 10, 8),
        "UT": [f"WOS:{number}" for number in range(ROWS)],
    } | more


def test_counts_with_twin_names_are_not_the_ends_of_a_wide_table(session):
    (answers,) = offers(session, table("\t", **bibliography()))
    assert (answers[0]["source"], answers[0]["target"]) == ("UT", "CR")
    assert not {"U1", "U2"} & {value for answer in answers for value in answer.values()}
    in_front = dict(sorted(bibliography().items(), key=lambda column: column[0] not in ("U1", "U2")))
    assert read(session, table("\t", **in_front)).report.columns["source"] == "U1"


def test_a_mostly_empty_column_is_not_offered_as_the_source(session):
    (answers,) = offers(session, table("\t", **bibliography(Editors=["Yew E", "Yew F", *[""] * (ROWS - 2)])))
    assert "Editors" not in [answer["source"] for answer in answers]


@pytest.mark.parametrize("text", ['"Ponds", they say', '"Ponds', '"Ponds" and "fens"'])
def test_between_tabs_a_stray_quotation_mark_is_text(session, text):
    network = read(session, f'from\tto\tabstract\tyear\n"a"\tb\t{text}\t2001\nb\ta\tplain\t2002\n')
    assert stored_edges(session, network) == [("a", "b", 2001), ("b", "a", 2002)]


def test_the_day_of_a_record_is_not_taken_for_that_of_publication(session):
    ends = {"source": drawn("W{}", 20), "target": drawn("W{}", 20, 1)}
    published, created = drawn("199{}-03-14", 10), drawn("2016-06-2{}", 3)
    (answers,) = offers(session, table(**ends, publication_date=published, created_date=created))
    assert answers == [{"time": "publication_date"}, {"time": "created_date"}]
    assert read(session, table(**ends, publication_date=published, date=created)).report.columns["time"] == "date"


@pytest.mark.parametrize(
    ("times", "first", "last"),
    [
        (["2010-11", "2011-12"], "2010", "2011"),
        (["1999/00", "2012/2013", "NA"], "1999", "2012"),
        (["2011-12"], "2011-12-01T00:00:00Z", "2011-12-01T00:00:00Z"),
        (["2010-11"] * 3000 + ["2010-12"], "2010-11-01T00:00:00Z", "2010-12-01T00:00:00Z"),
    ],
)
def test_seasons_are_years_and_months_stay_months(session, times, first, last):
    report = read(session, "from,to,season\n" + "".join(f"a,b,{time}\n" for time in times * 2), time="season").report
    assert (report.first_time, report.last_time) == (first, last)


def test_posts_are_found_beside_other_lists_and_no_record_is_split(session):
    posts = [
        {"user": user, "source": source, "created_at": f"2020-01-{number % 28 + 1:02}", "reply_to_user": parent}
        for number, (user, source) in enumerate(zip(drawn("u{}", 9), drawn("app{}", 12, 1), strict=True))
        for parent in [{"username": f"u{number % 7}", "picture": "a.png"}]
    ]
    page = {"details": {"links": [{"url": "a", "user_id": 1}]}, "stream": {"posts": posts}}
    (answers,) = offers(session, json.dumps(page), "topic.json")
    assert [(answer["source"], answer.get("target")) for answer in answers] == [
        ("user", "reply_to_user.username"),
        ("user", None),
    ]


def test_two_names_of_one_person_are_not_offered_as_an_edge(session):
    names = {"user_name": drawn("u{}", 9), "user_screen_name": drawn("u{}", 9, 1)}
    (answers,) = offers(session, table(**names, date=drawn("2020-01-1{}", 9)))
    assert answers and all(answer.get("no_target") for answer in answers)


def test_mail_without_replies_points_to_its_recipients(session):
    mail = (
        "From a Wed Jan  1 10:00:00 2020\nFrom: a@example.org\nTo: b@example.org\nMessage-ID: <1@example.org>\n\nHi\n"
    )
    with pytest.raises(PinfError, match="--target to"):
        read(session, mail, "sent.mbox")
    assert read(session, mail, "sent.mbox", target="to").report.edges == 1


@pytest.mark.parametrize("wrap", [False, True])
def test_fields_of_one_list_stay_together(session, wrap):
    def issue(owner, *comments):
        listed = [{"by": {"login": who}, "at": when} if who else {"at": when} for who, when in comments]
        return {"owner": owner, "comments": {"all": listed} if wrap else listed}

    issues = [issue("o", ("a", 2001), (None, 2002), ("b", 2003)), issue("p"), issue("q", ("a", 2004))]
    path = "comments.all" if wrap else "comments"
    network = read(session, json.dumps(issues), "i.json", source=f"{path}.by.login", target="owner", time=f"{path}.at")
    assert stored_edges(session, network) == [("a", "o", 2001), ("b", "o", 2003), ("a", "q", 2004)]
    assert network.report.dropped == {"empty endpoint": 2}


def test_a_record_without_an_id_is_no_list_of_names(session):
    people = [{"active": True, "key": name} for name in "abc"]
    rows = [{"from": one, "to": other, "year": 2001} for one, other in pairwise(people)]
    assert offers(session, json.dumps(rows), "i.json") == [[{"keep_ids": True}]]


@pytest.mark.parametrize(
    "line", ["2020-01-{day:02}T10:00:00 <{who}> {text}", "{day:02}.01.2020, 10:00 - {who}: {text}"]
)
def test_a_chat_is_not_cut_into_edges(session, line):
    texts = [", ".join(f"word{day}x{each}" for each in range(1 + day % 4)) for day in range(28)]
    lines = [line.format(day=day + 1, who="ab"[day % 2], text=text) for day, text in enumerate(texts)]
    assert offers(session, "\n".join(lines), "chat.txt")


def test_two_copies_of_a_field_are_not_offered_as_an_edge(session):
    (answers,) = offers(session, table(author="abc", creator="abc", date=["2020-01-01", "2020-01-02", "2020-01-03"]))
    assert answers and all(answer.get("no_target") for answer in answers)

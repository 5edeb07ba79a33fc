"""The recipes in the manual, run as they are written on small exports."""

import json
import re
import shlex
import subprocess
from pathlib import Path

from test_import import zipped

PAGE = Path(__file__).parents[2] / "docs" / "importing.md"


def commit(author, day, *files):
    for name in files:
        Path(name).write_text(day)
    identity = ["-c", f"user.name={author}", "-c", "user.email=a@example.org", "-c", "commit.gpgsign=false"]
    subprocess.run(["git", "add", *files], check=True)
    subprocess.run(["git", *identity, "commit", "-qm", "Change", f"--date={day}T10:00+02:00"], check=True)


def work(number, references, *authors):
    return {
        "id": f"https://openalex.org/W{number}",
        "publication_date": f"202{number}-03-01",
        "authorships": [{"author": {"id": f"A{each}", "display_name": "Oak, A."}} for each in authors],
        "referenced_works": [f"https://openalex.org/W{each}" for each in references],
    }


def write_exports():
    subprocess.run(["git", "init", "-q"], check=True)
    commit("Ann Oak", "2020-01-01", "a.c", "read me.txt")
    commit("Bo Elm", "2020-01-02", "a.c")
    commit("Ann Oak", "2020-01-03", "b.c")
    Path("scopus.csv").write_text(
        "Author(s) ID,Year,Cited by,References,Source,EID\n"
        '1;2;3;,2020,4,"Oak A., Ponds, (1999); Elm B., Fens, (2001)",Scopus,2-s2.0-1\n'
        '1; 4,2021,0,"Oak A., Ponds, (1999)",Scopus,2-s2.0-2\n',
        "utf-8-sig",
    )
    Path("savedrecs.txt").write_text(
        "PT\tCR\tPY\tUT\nJ\tOak A, 1999, PONDS; Elm B, 2001, FENS\t2020\tWOS:1\nJ\t\t2021\tWOS:2\n", "utf-8-sig"
    )
    Path("works").mkdir()
    for page, works in enumerate([[work(1, [0], 1, 2), work(2, [], 2)], [work(3, [1, 2], 1, 3, 4)]]):
        Path(f"works/{page}.json").write_text(json.dumps({"meta": {"page": page}, "results": works, "group_by": []}))
    members = {
        "users.json": [{"id": "U1", "name": "ann"}],
        "pond/2020-09-13.json": [{"user": "U1", "ts": "1600000000.000100"}, {"user": "U3", "ts": "1600000001.000100"}],
        "pond/2020-09-14.json": [{"user": "U2", "ts": "1600090000.000200", "parent_user_id": "U1"}],
    }
    Path("slack.zip").write_bytes(zipped({name: json.dumps(records) for name, records in members.items()}))


def test_the_recipes(quick_cli, session):
    write_exports()
    recipes = "".join(re.findall(r"```sh\n(.*?)```", PAGE.read_text("utf-8"), re.DOTALL))
    for step in re.split(r"^(pinf-tui .*)$", recipes, flags=re.MULTILINE):
        if step.startswith("pinf-tui "):
            quick_cli(*shlex.split(step)[1:])
        else:
            subprocess.run(["sh", "-ec", step], check=True)
    assert {each.name: (each.report.nodes, each.report.edges) for each in session.workspace.networks()} == {
        "commits": (2, 3), "touches": (5, 4), "scopus": (4, 3), "co-authors": (4, 4), "savedrecs": (3, 2),
        "works": (4, 3), "authors": (4, 4), "slack": (2, 1), "messages": (3, 3),
    }  # fmt: skip

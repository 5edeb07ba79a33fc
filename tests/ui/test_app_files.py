"""Importing and exporting in the app."""

import asyncio
from dataclasses import fields
from pathlib import Path

from app_user import SMALL, analysed_home, stored_names, three, using  # noqa: F401
from helpers import add, random_edges, rows_of, write_edges

from pinf_tui.core.errors import Question
from pinf_tui.datasets import managing
from pinf_tui.datasets.importing import ImportRequest
from pinf_tui.datasets.result import ReadOptions
from pinf_tui.ui.rows import Parked


async def test_files_fill_all_four_panes_without_a_key(session):
    imports = [ImportRequest([write_edges(f"n{seed}.csv", random_edges(seed))]) for seed in range(2)]
    async with using(session, imports=imports) as user:
        await user.sees("n0", "n1", "● paper", "● pooled", "cosine", "alike", " × ")


async def test_first_run_import_question_and_export(session):
    write_edges("letters.csv", [(a, b, f"0{time % 9 + 1}/0{time % 7 + 1}/2020") for a, b, time in random_edges(1)])
    async with using(session, SMALL) as user:
        await user.sees("Press i to import")
        assert "export" not in user.screen
        await user.press("i", "l", "tab")
        await user.sees("letters.csv", "/2020", "More options", "Enter imports it")
        assert "delimiter" not in user.screen
        await user.press("enter")
        await user.sees("Later", "Do not import it")
        assert "--" not in user.screen
        await user.press("enter", "down", "enter")
        await user.sees("Curve · letters", "● paper")
        await user.press("e")
        await user.sees("$ pinf-tui export curves letters -o curves.csv")
        await user.press("enter")
        await user.sees("Wrote 400 rows")
        assert len(rows_of("curves.csv")) == 400
        Path("curves.csv").write_text("mine")
        await user.press("e", "enter")
        await user.sees("Overwrite it?")
        await user.press("enter")
        await user.sees("$ pinf-tui export")
        assert Path("curves.csv").read_text() == "mine"
        await user.press("enter", "y")
        await user.until(lambda: Path("curves.csv").read_text() != "mine")


async def test_columns_are_chosen_in_the_preview(session):
    Path("trips.csv").write_text("left,came,a,b,note\n2020-01-01,2020-01-02,x,y,z\n")
    async with using(session, SMALL) as user:
        await user.press("i", "t", "down", "enter")
        await user.sees("Enter shows the answers")
        await user.press("enter")
        await user.choose("Choose in the form")
        await user.until(lambda: user.app.focused and user.app.focused.id == "source")
        for role, column in (("source", 2), ("target", 3), ("time", 1)):
            user.app.screen.query_one(f"#{role}").value = column
        await user.sees("Enter imports it")
        await user.click("#accept")
        await user.sees("Imported trips: 1 edge.")
        assert managing.list_networks(session)[0].report.columns == {"source": "a", "target": "b", "time": "came"}


async def test_several_files_by_pattern_or_by_marking(session):
    for month in (1, 2, 3):
        write_edges(f"log-{month}.csv", random_edges(month, 10 * month))
    async with using(session, SMALL) as user:
        await user.press("i", "l", "asterisk")
        await user.sees("3 files")
        await user.press("enter")
        await user.sees("Separate or one network?", "One network, named log")
        await user.press("2")
        await user.sees("Imported log: 60 edges")
        await user.press("i", "l", "down", "space", "down", "down", "space", "enter", "enter", "1")
        await user.until(lambda: stored_names(session) == ["log", "log-1", "log-3"])


async def test_a_sibling_file_of_dates_is_suggested_and_long_paths_stay_visible(session):
    folder = Path("a folder whose name is so long that the path overflows the field that it is typed in")
    folder.mkdir()
    (folder / "cites.txt").write_text("2 1\n3 1\n3 2\n")
    (folder / "cites-dates.txt").write_text("1 2001-01-01\n2 2002-01-01\n3 2003-01-01\n")
    async with using(session, SMALL) as user:
        await user.press("i", "a", "tab", *"cites.", "tab")
        await user.sees("typed in/cites.txt", "cites-dates.txt looks like its dates")
        await user.press("enter")
        await user.sees("Imported cites: 3 edges")
        await user.press("i")
        await user.sees("typed in/", "cites-dates.txt")
        await user.press(*"/tmp")
        assert user.app.focused.value == "/tmp"


async def test_remedies_are_offered_and_enter_never_replaces(session):
    write_edges("bad.csv", [*random_edges(1, 50), (1, 2, "soon")])
    add(session, "bad", random_edges(2, 5))
    async with using(session, imports=[ImportRequest(["bad.csv"])]) as user:
        await user.sees("Choose another name", "Replace the stored network")
        await user.press("enter", "2")
        await user.sees("cannot be undone")
        await user.press("y")
        await user.sees("soon", "Change the columns or the format")
        await user.press("1")
        await user.sees("50 edges, 1 row dropped")


async def test_a_batch_parks_its_questions_and_leaves_the_keys_and_the_cursor_alone(session, three):  # noqa: F811
    for name in ("dates", "days"):
        write_edges(f"{name}.csv", [(a, b, f"0{time % 9 + 1}/0{time % 7 + 1}/2020") for a, b, time in random_edges(1)])
    write_edges("a.csv", random_edges(1, 20))
    Path("empty.csv").touch()
    imports = [ImportRequest([f"{name}.csv"]) for name in ("dates", "a", "empty", "days")]
    async with using(session, imports=imports) as user:
        await user.press("down", "slash", "b")
        await user.sees("1 imported, 2 need answers, 1 failed", "? dates", "needs an answer", "not imported")
        await user.press("e")
        assert user.app.focused.value == "be" and user.shown.selected == "beta"
        await user.press("escape", "home", "enter", "enter", "escape")
        assert user.app.main.imports.unfinished() == ["dates.csv", "empty.csv", "days.csv"]
        await user.press("enter", "1")
        await user.sees("Imported dates")
        await user.press("d")
        await user.choose("Do not import it")
        assert user.app.main.imports.unfinished() == ["empty.csv"]


async def test_quitting_between_an_import_and_its_announcement_is_clean(session):
    async with using(session, SMALL) as user:
        is_reloading = asyncio.Event()

        async def endless_reload(_select=None):
            is_reloading.set()
            await asyncio.Future()

        user.shown.reload, user.shown.is_stale = endless_reload, lambda: False
        user.app.main.imports.queue(ImportRequest([write_edges("a.csv", random_edges(1, 20))]))
        await user.until(is_reloading.is_set)
    assert stored_names(session) == ["a"] and user.app.main.imports.unfinished() == []


async def test_cancelling_says_how_many_files_were_dropped(session):
    async with using(session, SMALL) as user:
        user.shown.job_process.run = lambda *_: asyncio.Event().wait()
        user.app.main.imports.queue(*(ImportRequest([f"{name}.csv"]) for name in "abc"))
        await user.sees("Importing a")
        await user.press("escape")
        await user.sees("a was dropped")
        await user.press("J")
        await user.sees("0 imported, 3 files dropped")


async def test_all_the_questions_of_a_file_are_asked_before_it_is_read_again(session):
    write_edges("log.csv", [("Ann", "bob", 1), ("ann", "x", 2), ("bob", "y", 3)])
    doubts = [("Is x nobody?", {"yes": {"missing_ids": ("x",)}}), ("Is y nobody?", {"yes": {"missing_ids": ("y",)}})]
    async with using(session, SMALL) as user:
        user.shown.park(Parked(ImportRequest(["log.csv"], ReadOptions(fold_case=True)), Question(doubts)))
        await user.sees("needs an answer")
        await user.press("enter", "1")
        await user.sees("question 2 of 2", "Is y nobody?")
        await user.click("Button.answer")
        await user.sees("Imported log: 1 edge, 2 rows dropped")


async def test_the_fold_has_every_import_option_and_an_error_stands_beside_its_field(session):
    write_edges("log.csv", random_edges(1, 10))
    async with using(session, SMALL) as user:
        await user.press("i", "l", "tab")
        await user.sees("Enter imports it")
        await user.click("CollapsibleTitle")
        assert {each.name for each in fields(ReadOptions)} <= {
            each.id for each in user.app.screen.query("Input, Select")
        }
        user.app.screen.query_one("#where").focus()
        await user.press("quotation_mark", "enter")
        await user.sees("A quote is open")
        assert user.app.screen.query_one(".problem").region.y == user.app.focused.region.y + 1


async def test_replies_filters_several_time_columns_and_attributes(session):
    Path("posts.csv").write_text(
        "post,above,who,day,c,kind\n1,,ann,2020-01-01,09:00,x\n2,1,bob,2020-01-01,10:30,x\n"
        "3,2,cy,2020-01-02,11:00,x\n4,1,cy,2020-01-03,12:00,spam\n"
    )
    Path("people.csv").write_text("id,team\nann,a\nbob,b\ncy,a\n")
    async with using(session, SMALL) as user:
        await user.press("i", "p", "o", "tab")
        await user.sees("2020-01-01")
        typed = {"replies": "post,above", "where": "kind!=spam", "more_times": "c", "attributes": "people.csv"}
        for name, value in {"source": 2, "time": 3, **typed}.items():
            user.app.screen.query_one(f"#{name}").value = value
        await user.sees("Enter imports it")
        await user.press("enter")
        await user.sees("Imported posts: 2 edges")
        await user.press("enter")
        await user.sees("time: 2020-01-01T10:30", "team")


async def test_export_offers_a_kinds_formats_survives_errors_and_skips_what_failed(session, three):  # noqa: F811
    add(session, "tiny", random_edges(3, 9))
    async with using(session, SMALL) as user:
        await user.press("4", "e")
        await user.fill("u.svg")
        await user.press("enter")
        await user.sees("The formats of uniqueness are .csv")
        await user.fill("u.xlsx")
        await user.press("enter")
        await user.sees("Cannot write .xlsx", "$ pinf-tui export uniqueness alpha -o u.xlsx")
        await user.press("escape", "3", "e", "shift+tab", "enter")
        await user.sees("svg figure")
        await user.press("down", "enter", "tab", "enter")
        await user.sees("Wrote 3 rows to similarity.tsv. It leaves out 1 network")


async def test_a_report_is_written(session, three):  # noqa: F811
    async with using(session, SMALL) as user:
        await user.press("R")
        await user.sees("$ pinf-tui report alpha -o report.html", "name nobody")
        await user.press("enter")
        await user.sees("Wrote a report to report.html")
        assert "alpha" in Path("report.html").read_text()


async def test_closing_a_dialog_ends_its_preview_before_its_fields_are_gone(session):
    write_edges("log.csv", random_edges(1, 10))
    async with using(session, SMALL) as user:
        await user.press("i")
        dialog = user.app.screen
        user.app.focused.value = "log.csv"
        await user.until(lambda: any(each.node is dialog for each in user.app.workers), pause=0)
        previews = [each for each in user.app.workers if each.node is dialog]
        dialog.action_close()
        assert all(each.is_cancelled for each in previews)

"""Cohorts and groups through the workflow, the export and the command."""

import csv
import io
import os
from collections import defaultdict
from datetime import UTC, datetime
from pathlib import Path
from statistics import fmean

import numpy as np
import pytest
from helpers import add, random_edges

from pinf_tui.core.errors import InvalidSettings, PinfError
from pinf_tui.core.exports import ExportRequest
from pinf_tui.core.settings import Settings
from pinf_tui.datasets import managing
from pinf_tui.datasets.attributes import set_attributes
from pinf_tui.datasets.importing import ImportRequest, import_network
from pinf_tui.exports import as_text, export
from pinf_tui.groups import figure as group_figure
from pinf_tui.groups import words as group_words
from pinf_tui.groups.result import Group, Grouping, Groups, Trend
from pinf_tui.groups.stored import compare_groups, default_groups, groupings
from store.options import ReadOptions

DAY = 86_400
START = int(datetime(2019, 12, 1, tzinfo=UTC).timestamp())
SETTINGS = Settings(snapshots=40)


def daily(seed=0):
    """Over 1,200 days, so that many ages equal a horizon exactly."""
    return [(a, b, START + DAY * day) for a, b, day in random_edges(seed, count=3000, nodes=200, times=1200)]


def planted(session, level=np.ones_like, participants=1500, years=4, years_before=0):
    """Each one's rate fades over a year from its birth, which is given back in years. Two events make one edge."""
    rng = np.random.default_rng(0)
    born = rng.uniform(-years_before, years, participants)
    who = np.repeat(np.arange(participants), rng.poisson(level(born) * rng.lognormal(2.5, 1, participants)))
    when = np.append(born[who] + rng.exponential(1, len(who)), born)
    who, logged = np.append(who, np.arange(participants)), np.flatnonzero((when >= 0) & (when < years))
    order = logged[np.argsort(when[logged])][: len(logged) // 2 * 2]
    edges = (who[order[::2]], who[order[1::2]], START + (when[order[::2]] * 365.25 * DAY).astype(int))
    import_network(session, ImportRequest(data=edges, name="n"))
    return born


def with_teams(session, edges, name="n", prefix=""):
    add(session, name, [(f"{prefix}{a}", f"{prefix}{b}", time) for a, b, time in edges])
    teams = ["tiny" if id_ < 3 else f"team {9 + id_ % 2}" for id_ in range(180)]
    set_attributes(session, name, {"id": [f"{prefix}{id_}" for id_ in range(180)], "Team": teams})


def naive(edges, group_of, days, ends=slice(0, 2)):
    """{group: (participants, gain, retained)}"""
    birth, ages, members = {}, defaultdict(list), defaultdict(list)
    for edge in sorted(edges, key=lambda edge: edge[2]):
        for end in edge[:2]:
            birth.setdefault(end, edge[2])
        for end in edge[ends]:
            ages[end].append((edge[2] - birth[end]) / DAY)
    for id_, born in birth.items():
        if born + days * DAY <= max(edge[2] for edge in edges) + DAY:
            members[group_of(id_, born)].append([age for age in ages[id_] if age < days])
    return {
        name: pytest.approx((len(each), fmean(map(len, each)), fmean(max(own, default=0) >= days / 2 for own in each)))
        for name, each in members.items()
    }


def figures_of(found):
    return {group.name: (group.participants, group.gain, group.retained) for group in found.groups}


def rows_of(session, **grouping):
    return list(csv.DictReader(io.StringIO(as_text(session, ExportRequest("groups", ("n",), **grouping)))))


def with_trend(cohorts, *, rises):
    return Groups(
        "n", Settings(), Grouping("year"), "years", [0, 2], "link", cohorts, Trend(0.01, rises), None, 0, [], []
    )


def quarter(_, born):
    moment = datetime.fromtimestamp(born, UTC)
    return f"{moment.year}-Q{(moment.month + 2) // 3}"


@pytest.mark.parametrize(("influence", "ends"), [("degree", slice(0, 2)), ("in-degree", slice(1, 2))])
def test_cohorts_agree_with_counting_by_hand(session, influence, ends):
    add(session, "n", daily())
    found = compare_groups(session, "n", Settings(influence=influence), cohorts="quarter", horizon="100d")
    assert figures_of(found) == naive(daily(), quarter, 100, ends)
    assert [group.name for group in found.groups if group.may_hold_veterans] == ["2019-Q4", "2020-Q1"]
    assert found.too_young == ["2023-Q1"]
    for group in found.groups:
        assert np.dot(group.rates, np.diff(found.ages)) == pytest.approx(group.gain)


def test_groups_agree_with_counting_by_hand_and_a_small_one_says_so(session):
    with_teams(session, daily())
    found = compare_groups(session, "n", SETTINGS, group="team", horizon="20")

    def team(id_, _):
        return "tiny" if id_ < 3 else f"team {9 + id_ % 2}" if id_ < 180 else "(no value)"

    assert figures_of(found) == naive(daily(), team, 20)
    assert [group.name for group in found.groups] == ["team 9", "team 10", "tiny", "(no value)"]
    tiny = found.groups[2]
    assert (tiny.p, tiny.p_curve, tiny.low) == (None, None, None) and found.groups[0].p_curve is not None
    assert "Too small to test, with under 10 members: tiny." in group_words.notes(found)


def test_dated_participants_gain_citations_from_their_own_date(session):
    cites = {"a": (2000, "xy"), "b": (2000, "ax"), "c": (2001, "ab"), "d": (2002, "ac"), "e": (2003, "cd")}
    add(session, "n", [(paper, cited, year) for paper, (year, listed) in cites.items() for cited in listed])
    found = compare_groups(session, "n", Settings(), cohorts="year", horizon="2y")
    assert figures_of(found) == {"2000": (2, 1.5, 1), "2001": (1, 1, 1), "2002": (1, 1, 1)}
    assert (found.unit, found.noun, found.too_young) == ("years", "citation", ["2003"])
    assert not any(group.may_hold_veterans for group in found.groups)
    assert compare_groups(session, "n", Settings(), cohorts="year").groups[0].retained is None


def test_row_order_and_threads_change_nothing_but_the_seed_does(session):
    with_teams(session, daily(), "a", prefix="user ")
    with_teams(session, daily()[::-1], "b", prefix="user ")
    one_thread = type(session)(session.home, threads=1)
    first = compare_groups(session, "a", SETTINGS, group="team").groups
    assert first == compare_groups(one_thread, "b", SETTINGS, group="team").groups
    assert first != compare_groups(session, "a", Settings(snapshots=40, seed=1), group="team").groups


def test_planted_groups_are_told_apart_in_words(session):
    rng = np.random.default_rng(0)
    born, is_quick = rng.uniform(0, 1000, 400), np.arange(400) % 2
    who = np.repeat(np.arange(400), 20)
    when = born[who] + rng.exponential(np.where(is_quick, 30, 200)[who])
    order = np.argsort(when)[: np.count_nonzero(when < 1000) // 2 * 2]
    edges = (who[order[::2]], who[order[1::2]], START + (when[order[::2]] * DAY).astype(int))
    import_network(session, ImportRequest(data=edges, name="n"))
    set_attributes(session, "n", {"id": np.arange(400), "pace": np.where(is_quick, "quick", "slow")})
    found = compare_groups(session, "n", SETTINGS, group="pace")
    assert found.horizon == 183 and all(group.p < 0.01 and group.p_curve < 0.01 for group in found.groups)
    gain, retention, curve = group_words.findings(found)
    assert "% lower for slow." in gain and "% higher for slow." in retention and "does not hold" in curve


def test_an_attribute_that_goes_with_arrival_gets_no_p_value(session):
    born = planted(session, level=lambda born: np.where(born < 2, 1, 0.2))
    set_attributes(session, "n", {"id": np.arange(len(born)), "era": np.where(born < 2, "old", "new")})
    found = compare_groups(session, "n", SETTINGS, group="era")
    assert {(group.p, group.p_retained, group.p_curve) for group in found.groups} == {(None, None, None)}
    (finding,) = group_words.findings(found)
    assert "cannot be told from that of arrival" in finding and "pinf-tui groups n --cohorts DATE" in finding
    assert {row["note"] for row in rows_of(session, group="era")} == {"cannot be told from arrival"}


def test_a_drop_after_a_date_leads_the_answer_with_its_size(session):
    planted(session, level=lambda born: np.where(born < 2, 1, 0.6))
    found = compare_groups(session, "n", Settings(), cohorts="2021-12-01")
    early, before, after = found.groups
    assert early.may_hold_veterans and (early.p, early.p_retained) == (None, None)
    assert (before.name, after.name) == ("before 2021-12-01", "from 2021-12-01") and before.p == after.p < 0.001
    first = group_words.findings(found)[0]
    assert first.startswith("Later arrivals gain less.") and first.endswith(
        f"{1 - after.gain / before.gain:.0%} fewer."
    )
    assert after.gain / before.gain == pytest.approx(0.6, abs=0.1)
    rows = rows_of(session, cohorts="2021-12-01")
    assert [row["p_trend"] for row in rows] == ["", *[repr(found.gain_trend.p)] * 2]
    assert float(rows[2]["p_retained"]) == after.p_retained < 0.05
    several = compare_groups(session, "n", Settings(), cohorts="2022, 2021-03")
    assert [group.name for group in several.groups[1:]] == ["before 2021-03", "2021-03 to 2022", "from 2022"]


def test_a_cohort_starts_at_its_date_even_among_possible_veterans(session):
    planted(session)
    found = compare_groups(session, "n", Settings(), cohorts="2020-01-20,2021,2022")
    names = [group_words.marked_name(group) for group in found.groups]
    assert names == ["before 2020-01-20*", "2020-01-20 to 2021*", "2021 to 2022", "from 2022"]
    assert group_words.findings(found)[0].startswith("Without those who may be veterans (*), there is no")


def test_veterans_do_not_make_identical_cohorts_differ(session):
    planted(session, participants=4000, years_before=4)
    for cohorts in ("year", "quarter", "2021-12-01"):
        found = compare_groups(session, "n", Settings(), cohorts=cohorts)
        assert found.margin and not found.gain_trend.is_shown and not found.retention_trend.is_shown
        assert not any(group.gain_differs or group.retention_differs for group in found.groups)
        assert found.groups[0].high < found.groups[-1].low


def test_the_size_of_a_trend_is_not_taken_from_a_tiny_cohort():
    sizes, gains = (12, 188, 300, 88, 12), (100, 10, 8, 5, 5)
    cohorts = [Group(str(2000 + n), size, size, gain) for n, (size, gain) in enumerate(zip(sizes, gains, strict=True))]
    (finding,) = group_words.findings(with_trend(cohorts, rises=False))
    assert "from 2003 to 2004 had 5 links on average, against 15.4 for those who arrived from 2000 to 2001" in finding
    assert "too small to say by how much" in group_words.findings(with_trend(cohorts[:2], rises=False))[0]
    assert "15.4" not in group_words.findings(with_trend(cohorts, rises=True))[0]


@pytest.mark.parametrize(("latest", "has_turned"), [(6, True), (8, False)])
def test_a_trend_that_has_turned_says_so(latest, has_turned):
    cohorts = [Group(str(2000 + n), 200, 200, gain, gain - 1, gain + 1) for n, gain in enumerate((2, 5, 9, latest))]
    (finding,) = group_words.findings(with_trend(cohorts, rises=True))
    assert finding.endswith("But the trend has turned: from 9 for 2002 to 6 for 2003.") == has_turned


def test_a_long_log_keeps_its_latest_cohort_and_is_offered_a_width_that_fits(session):
    planted(session, years=61)
    with pytest.raises(PinfError, match="Use --cohorts 2y, which makes 32"):
        compare_groups(session, "n", Settings(), cohorts="year")
    decades = compare_groups(session, "n", Settings(), cohorts="10y")
    assert decades.horizon == 365.25 and [group.name for group in decades.groups][1:3] == ["2020-2029", "2030-2039"]
    recent = compare_groups(session, "n", Settings(since="2060"), cohorts="year")
    assert recent.groups[-1].name == "2080" and recent.groups[-1].participants >= recent.groups[-1].members / 2
    assert default_groups(session, "n", Settings())[0].grouping == Grouping("5y")
    figure = group_figure.groups(compare_groups(session, "n", Settings(), cohorts="2y"))
    greens = [line.get_color()[1] for line in figure.axes[0].get_lines() if line.get_linestyle() == "-"]
    assert len(figure.axes) == 2 and len(greens) > 20 and greens == sorted(set(greens))


def test_the_default_horizon_waits_for_gains_that_come_late(session):
    add(session, "n", [(paper, paper - back, 1980 + paper // 20) for paper in range(800) for back in (60, 61)])
    found = compare_groups(session, "n", Settings(), cohorts="10y")
    assert found.horizon == 4 and found.mean_gain == pytest.approx(2, abs=0.1)


def test_plain_times_are_split_at_a_number(session):
    add(session, "n", [(a, b, (time - START) // DAY) for a, b, time in daily()])
    found = compare_groups(session, "n", Settings(), cohorts="700", horizon="100")
    assert figures_of(found)["from 700"] == naive(daily(), lambda _, born: born >= START + 700 * DAY, 100)[True]


@pytest.mark.parametrize(
    ("file", "horizon", "members", "last"),
    [
        ("people-and-things", "1y", 230, "2021"),
        ("unfinished-last-year", "2", 572, "2023"),
        ("few-late-rows", "180d", 593, "2021"),
        ("local-midnight", None, 261, "2021"),
    ],
)
def test_identical_cohorts_in_files_that_people_bring(session, shared, file, horizon, members, last):
    options = ReadOptions(bipartite=file != "people-and-things")
    import_network(session, ImportRequest([str(shared / f"exports/{file}.csv.gz")], name="n", options=options))
    found = compare_groups(session, "n", Settings(), cohorts="year", horizon=horizon)
    assert sum(group.participants for group in found.groups) == members and found.groups[-1].name == last
    assert "2018" not in figures_of(found) and not found.gain_trend.is_shown
    assert not any(group.gain_differs or group.retention_differs for group in found.groups)


def test_stored_results_follow_a_new_name_and_new_attributes(session):
    with_teams(session, daily())
    first = compare_groups(session, "n", SETTINGS, group="team")
    assert compare_groups(session, "n", SETTINGS, group="2") == first
    managing.rename(session, "n", "m")
    assert compare_groups(session, "m", SETTINGS, group="team").network == "m"
    set_attributes(session, "m", {"id": [5], "Team": ["alone"]})
    names = [group.name for group in compare_groups(session, "m", SETTINGS, group="team").groups]
    assert names == ["alone", "(no value)"]


def test_refusals_name_the_cure(session):
    add(session, "n", [(a, b, 2 * time - START) for a, b, time in daily()])
    add(session, "plain", random_edges(0))
    set_attributes(session, "n", {"id": np.arange(200), "serial": np.arange(200), "half": np.arange(200) % 2})
    for name, options, message in [
        ("n", {"cohorts": "month", "horizon": "2d"}, "the limit is 50. Use --cohorts quarter"),
        ("n", {"group": "serial"}, "the limit is 50"),
        ("n", {"group": "age"}, "Choose from serial and half"),
        ("n", {"cohorts": "year", "horizon": "9y"}, "shorter --horizon"),
        ("n", {"cohorts": "year", "group": "half"}, "either --cohorts"),
        ("n", {"cohorts": "decade"}, "such as 10y"),
        ("n", {"cohorts": "2021-13-01"}, "--cohorts takes a date"),
        ("n", {"cohorts": "2021,2040"}, "Nobody arrived after 2040"),
        ("plain", {"cohorts": "year"}, "--time-format"),
        ("plain", {"group": "half"}, "label NAME --attributes"),
    ]:
        with pytest.raises(PinfError, match=message):
            compare_groups(session, name, Settings(), **options)
    with pytest.raises(InvalidSettings, match="pagerank"):
        compare_groups(session, "n", Settings(influence="pagerank"), cohorts="year")
    assert [found.grouping for found in default_groups(session, "n", SETTINGS)] == [
        Grouping(cohorts="year"),
        Grouping(group="half"),
    ]
    assert groupings(session, "plain") == []


def test_the_export_has_the_fixed_columns_and_a_figure_keeps_names_as_text(session):
    add(session, "n", daily())
    set_attributes(session, "n", {"id": np.arange(200), "kind": [f"=$x^{id_ % 16}$" for id_ in range(200)]})
    header, first, *_ = csv.reader(io.StringIO(as_text(session, ExportRequest("groups", (), SETTINGS, group="kind"))))
    assert ",".join(header).startswith(
        "network,group,participants,horizon,unit,gain,low,high,retained,p,cosine,p_curve"
    )
    assert first[1] == "'=$x^0$" and "--group kind" in first[-1]
    export(session, ExportRequest("groups", (), SETTINGS, "groups.svg", group="kind"))
    assert all(f">=$x^{place}$<" in Path("groups.svg").read_text() for place in range(16))


def test_the_command_names_idle_settings_and_shows_stored_results_without_computing(cli, session):
    add(session, "n", daily())
    compare_groups(session, "n", Settings(), cohorts="year")
    timed = {**os.environ, "PYTHONPROFILEIMPORTTIME": "1"}
    shown = cli("groups", "n", "--cohorts", "year", "--snapshots", "50", env=timed)
    assert "--snapshots has no effect" in shown.stderr and "numpy" not in shown.stderr and "duckdb" not in shown.stderr
    assert (
        shown.stdout.startswith("n by year of arrival, at an age of 6 months") and "May hold veterans" in shown.stdout
    )


def test_the_cohorts_of_mathoverflow(session, shared):
    import_network(session, ImportRequest([str(shared / "data/networks/sx-mathoverflow.txt.gz")], name="n"))
    groups = compare_groups(session, "n", Settings(), cohorts="year").groups
    assert [group.participants for group in groups] == [1289, 4084, 3781, 3726, 4125, 3678, 570]
    assert [round(group.gain, 4) for group in groups] == [96.3794, 37.5676, 15.818, 13.8779, 11.7093, 10.0193, 9.3825]
    assert [round(group.retained, 4) for group in groups] == [0.5175, 0.3188, 0.2068, 0.1744, 0.1513, 0.1634, 0.1667]


def test_the_classes_of_a_school_from_its_published_files(session, shared):
    import_network(session, ImportRequest([str(shared / "data/networks/primaryschool.csv")], name="n"))
    assert set_attributes(session, "n", shared / "data/extras/primaryschool_metadata.txt").columns == {"2": 11, "3": 3}
    teachers = compare_groups(session, "n", Settings(), group="2").groups[-1]
    assert (teachers.name, teachers.participants) == ("Teachers", 10) and teachers.curve_differs

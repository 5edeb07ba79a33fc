"""Times as programs write them, and the unit of plain numbers."""

import gzip
import random
from datetime import UTC, date, datetime, timedelta

import pytest
from helpers import read, stored_edges

from pinf_tui.core.errors import PinfError

DAY = 86_400


def listing(*times):
    return "source\ttarget\ttime\n" + "".join(f"a{row}\tb\t{time}\n" for row, time in enumerate(times))


@pytest.mark.parametrize(
    ("spelling", "expected"),
    [
        ("Sat Jan 26 19:14:42 2019 -0700", "2019-01-27T02:14:42"),
        ("Wed Jan 1 06:12:47 2020 +0530", "2020-01-01T00:42:47"),
        ("2020-01-01 10:00:00 Etc/GMT+5", "2020-01-01T15:00:00"),
        ("2020-01-01T10:00[Etc/GMT-14]", "2019-12-31T20:00:00"),
        ("2020-01-01 10:00 GMT+5", "2020-01-01T05:00:00"),
        ("2020-01-01 10:00 America/Port-au-Prince", "2020-01-01T15:00:00"),
        ("2020-01-01T10:00:00 +02:00", "2020-01-01T08:00:00"),
        ("2020-W53", "2020-12-28T00:00:00"),
        ("2020W535T10:30Z", "2021-01-01T10:30:00"),
    ],
)
def test_spellings(session, spelling, expected):
    assert read(session, listing(spelling)).report.first_time == f"{expected}Z"


def test_week_dates_agree_with_the_calendar(session):
    days = [date(year, 12, 26) + timedelta(step) for year in range(2014, 2028) for step in range(11)]
    network = read(session, listing(*("{}-W{:02}-{}".format(*day.isocalendar()) for day in days)))
    assert [datetime.fromtimestamp(time / 1e6, UTC).date() for *_, time in stored_edges(session, network)] == days


@pytest.mark.parametrize("time", ["2021-W53", "2021-W53-1", "2021-W00", "2020-W05-8"])
def test_a_week_that_does_not_exist_is_refused(session, time):
    with pytest.raises(PinfError, match=f"line 3: '{time}'"):
        read(session, listing("2020-W01", time))


@pytest.mark.parametrize("time", ["1.5e308", "-1.5e308"])
def test_a_time_too_large_to_compute_with_is_refused(session, time):
    with pytest.raises(PinfError, match=f"line 3: '{time}'"):
        read(session, listing(1, time, 2))


@pytest.mark.parametrize(
    ("low", "high", "step", "unit"),
    [
        (-1_290_000_000, 1_700_000_000, 1, "s"),
        (-9_000_000_000, -2_000_000_000, 1, "s"),
        (-2 * 10**12, 3 * 10**9, 1, "ms"),
        (-(10**18), 10**18, 1, "ns"),
        (0, 1_500_000_000, DAY, "s"),
        # Milliseconds since the start of a recording, which may begin a moment before it.
        (0, 1_500_000_000, 1, None),
        (-5000, 1_500_000_000, 1, None),
    ],
)
def test_unix_times_may_reach_before_1973(session, low, high, step, unit):
    rng = random.Random(0)
    report = read(session, listing(low, *sorted(rng.randrange(low, high, step) for _ in range(50)))).report
    assert (report.time_unit, report.edges) == (unit, 51)
    assert any("--time-format s" in note for note in report.notes) == (unit is None)


def test_a_stray_negative_number_gives_a_counter_no_unit(session):
    assert read(session, listing(-999_999_999, *range(1, 20))).report.time_unit is None


@pytest.mark.parametrize("placeholder", [-2_208_988_800, -62_135_596_800, 253_402_300_799])
def test_placeholder_dates_are_known_as_unix_times_too(session, placeholder):
    report = read(session, listing(1_600_000_000, placeholder, 1_600_090_000)).report
    assert (report.time_unit, report.dropped) == ("s", {"placeholder time": 1})


def test_a_century_of_football(session, shared):
    (path,) = (shared / "data" / "more").rglob("football-spain.csv.gz")
    assert read(session, gzip.decompress(path.read_bytes())).report.first_time == "1929-02-10T00:00:00Z"

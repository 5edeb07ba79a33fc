import pytest

from pinf_tui.core import durations
from pinf_tui.core.errors import InvalidSettings


@pytest.mark.parametrize(
    ("text", "unit", "value"),
    [("90d", "days", 90), ("1y", "days", 365.25), ("36 hours", "days", 1.5), ("6mo", "years", 0.5), ("2.5", "", 2.5)],
)
def test_horizons(text, unit, value):
    assert durations.parse_horizon(text, unit) == value


@pytest.mark.parametrize(("text", "unit"), [("0d", "days"), ("-3", "days"), ("3m", "days"), ("90d", ""), ("soon", "")])
def test_horizons_that_are_refused(text, unit):
    with pytest.raises(InvalidSettings, match="--horizon"):
        durations.parse_horizon(text, unit)


def test_durations_in_words():
    days = [1 / 24, 0.25, 1, 7, 23.67, 30, 45, 183, 365.25, 550, 0]
    assert ", ".join(durations.in_words(each, "days") for each in days) == (
        "1 hour, 6 hours, 1 day, 1 week, 24 days, 1 month, 45 days, 6 months, 1 year, 1.5 years, 0 seconds"
    )
    assert (durations.in_words(20, "years"), durations.briefly(91, "days")) == ("20 years", "3 mo")


def test_ladders_and_ticks():
    assert durations.ladder("", 0.15, 10) == [pytest.approx(each) for each in (0.2, 0.5, 1, 2, 5, 10)]
    assert durations.ladder("days", 100, 800) == [183, 365.25, 730.5]
    assert [label for _, label in durations.axis_ticks(0.5, 2000, "days")] == ["1 day", "1 week", "1 month", "1 year"]

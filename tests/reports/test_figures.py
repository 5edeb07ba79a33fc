"""Figures draw the numbers of the tables, on axes that say what they are, in a form fit for print."""

import io
import re
from dataclasses import replace
from itertools import pairwise
from xml.etree import ElementTree

import matplotlib
import numpy as np
import pytest

from pinf_tui.comparison import figure as comparison_figure
from pinf_tui.comparison.result import Comparison
from pinf_tui.core.errors import PinfError
from pinf_tui.core.figures import as_svg
from pinf_tui.core.settings import Settings
from pinf_tui.curves import figure as curve_figure
from pinf_tui.curves.result import Analysis, Curve, Fit, Stability
from pinf_tui.curves.stored import shipped_analysis
from pinf_tui.lifetime import figure as lifetime_figure
from pinf_tui.lifetime.result import AgeBin, Lack, Lifetime

AWKWARD = ["<script>", "=1+1", r"$\bad{x$", "_hidden"]


def analysis(h, name="n", **settings):
    h = (np.array(h) / sum(h)).tolist()
    curves = {"paper": Curve([h], [1], early_late=0.5), "pooled": Curve([h], [1], early_late=1)}
    low, high = [[0.9 * each for each in h]], [[1.1 * each for each in h]]
    stability = {"paper": Stability([], 0.5, low, high), "pooled": Stability([], 0.99, low, high)}
    return Analysis(name, "mail", "", Settings(**settings), Fit(curves, 9, 8000, [9] * len(h), 0, 0), stability)


def lifetime(bounds, unit="days"):
    bins = [AgeBin(a, b, 99, 99, 1 / b, 0.9 / b, 1.1 / b, 2 / b, None, 1 / b) for a, b in pairwise(bounds)]
    return Lifetime(unit, bounds[-1], "", False, "degree", "link", "", 0, 99, 999, 0.5, bins=bins)


def texts(figure):
    root = ElementTree.fromstring(as_svg(figure))
    assert not list(root.iter("{http://www.w3.org/2000/svg}script"))
    return ["".join(each.itertext()).strip() for each in root.iter("{http://www.w3.org/2000/svg}text")]


def test_few_calendar_ages_are_drawn_as_they_are():
    drawn = analysis([3, 4, 3, 2, 2], split="year")
    (axes,) = curve_figure.curves([drawn]).axes
    assert (axes.get_xlabel(), axes.get_xscale(), axes.get_yscale()) == ("age (years)", "linear", "linear")
    assert [list(line.get_ydata()) for line in axes.lines] == drawn.h * 2
    legend = [text.get_text().replace("\n", " ") for text in axes.get_legend().get_texts()]
    assert legend == ["published method: unstable; early and late arrivals differ", "pooled: stable"]


def test_a_spike_gets_log_scales_and_a_smooth_tail_unless_told():
    spiked = analysis([400, *[1, 3] * 199, 1])
    figure = curve_figure.curves([spiked])
    (axes,) = figure.axes
    assert (axes.get_xlabel(), axes.get_xscale(), axes.get_yscale()) == ("age (snapshots of 20 edges)", "asinh", "log")
    values = axes.lines[0].get_ydata()
    assert values[0] == spiked.h[0][0] and values[-1] == pytest.approx(2 * spiked.h[0][1], rel=0.02)
    assert "smoothed" in figure.get_supxlabel()
    (axes,) = curve_figure.curves([spiked], "linear", "linear").axes
    assert (axes.get_xscale(), axes.get_yscale()) == ("linear", "linear")


def test_domains_have_both_estimators_and_a_band_for_each_network():
    figure = curve_figure.by_domain([analysis([3, 2, 1], "a"), analysis([1, 2, 3], "b")])
    assert [(axes.get_title("left"), len(axes.collections)) for axes in figure.axes] == [
        ("mail\npublished method", 2),
        ("mail\npooled", 2),
    ]
    assert figure.axes[1].get_legend().get_texts()[0].get_text() == "a: unstable [1], stable"
    assert "[1] Early and late arrivals differ." in figure.get_supxlabel().replace("\n", " ")
    first, second = figure.axes[0].lines
    assert first.get_color() != second.get_color() and first.get_linestyle() != second.get_linestyle()


def test_domains_share_their_axes():
    steep, short = analysis([4000, *[1] * 99], "steep"), replace(analysis([3, 2, 1], "short"), domain="chat")
    panels = curve_figure.by_domain([steep, short]).axes
    [(x_scale, x_limits, y_scale, (low, high))] = {
        (each.get_xscale(), each.get_xlim(), each.get_yscale(), each.get_ylim()) for each in panels
    }
    assert (len(panels), x_scale, x_limits, y_scale) == (4, "asinh", (0, 99), "log")
    assert low < min(steep.h[0]) and max(steep.h[0]) < high


def test_a_lifetime_has_both_views_on_real_ages():
    measured = lifetime([0, 1, 4, 30, 183, 730])
    (axes,) = lifetime_figure.lifetimes({"n": measured}, Settings()).axes
    assert [label.get_text() for label in axes.get_xticklabels()] == ["1 day", "1 week", "1 month", "1 year"]
    assert "a year" in axes.get_ylabel()
    assert list(axes.lines[0].get_ydata()) == [365.25 * each.rate for each in measured.bins]
    assert list(axes.lines[1].get_ydata()) == [365.25 * each.same_time for each in measured.bins]
    assert all(
        each.age_from < age < each.age_to for each, age in zip(measured.bins, axes.lines[0].get_xdata(), strict=True)
    )


def test_overlaid_lifetimes_share_an_axis_only_where_their_units_can():
    years, unknown = [0, 1, 2, 50], replace(lifetime([1]), lack=Lack.GAINS)
    overlaid = {
        "days": lifetime([365.25 * each for each in years]),
        "years": lifetime(years, "years"),
        "plain": lifetime(years, ""),
        "closed": unknown,
    }
    figure = lifetime_figure.lifetimes(overlaid, Settings())
    assert [len(axes.lines) for axes in figure.axes] == [2, 2, 1, 1]
    np.testing.assert_allclose(*(line.get_xydata() for line in figure.axes[0].lines))
    assert "not drawn, for closed" in figure.get_supxlabel()
    with pytest.raises(PinfError, match="closed: Unknown"):
        lifetime_figure.lifetimes({"closed": unknown}, Settings())


def test_every_point_of_very_different_networks_is_in_view():
    (axes, _) = lifetime_figure.lifetimes(
        {"fast": lifetime([0, 1e-5, 1e-4]), "slow": lifetime([0, 1e3, 1e4])}, Settings()
    ).axes
    low, high = axes.get_ylim()
    assert all(low < value < high for line in axes.lines for value in line.get_ydata())


@pytest.mark.parametrize(
    "draw",
    [
        curve_figure.curves,
        curve_figure.by_domain,
        lambda analyses: lifetime_figure.lifetimes(
            {each.network: lifetime([0, 1, 9]) for each in analyses}, Settings()
        ),
        lambda analyses: comparison_figure.similarity(Comparison("dtw", analyses, np.eye(4).tolist(), [])),
    ],
    ids=["curves", "by_domain", "lifetimes", "similarity"],
)
def test_names_stay_text_whatever_the_users_style(draw):
    with matplotlib.rc_context({"text.usetex": True, "svg.fonttype": "path"}):
        found = texts(draw([analysis([3, 2, 1], name) for name in AWKWARD]))
    assert all(any(text.startswith(name) for text in found) for name in AWKWARD)


def test_a_figure_that_a_user_saves_is_a_column_wide_and_keeps_its_text():
    pdf = io.BytesIO()
    curve_figure.curves([shipped_analysis("atlas:CollegeMsg")]).savefig(pdf, format="pdf")
    points = float(re.search(rb"MediaBox \[ 0 0 ([\d.]+)", pdf.getvalue())[1])
    assert round(points / 72 * 25.4) == 89
    assert b"/CIDFontType2" in pdf.getvalue() and b"/Type3" not in pdf.getvalue()


def test_a_figure_says_which_edges_it_shows():
    figure = lifetime_figure.lifetimes({"n": lifetime([0, 1, 9])}, Settings(since="2014", exclude=("ann",)))
    assert figure.get_supxlabel().startswith("Edges from 2014 without 1 participant.")
    periods = [analysis([3, 2, 1], since=year) for year in ("2010", "2014")]
    assert "2010" in curve_figure.curves(periods[:1]).get_supxlabel()
    assert "Edges" not in curve_figure.curves(periods).get_supxlabel()

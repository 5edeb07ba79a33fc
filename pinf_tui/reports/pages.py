"""HTML and its pictures, for reports and notebooks. Whatever a template is given is escaped.

Every command imports this module, so jinja2 and whatever needs matplotlib are imported where they are used.
"""

from functools import cache
from typing import TYPE_CHECKING, Any

from pinf_tui.comparison import result as comparison_result
from pinf_tui.core import wording
from pinf_tui.curves import words as curve_words
from pinf_tui.curves.result import Analysis
from pinf_tui.forecast import words as forecast_words
from pinf_tui.groups import words as group_words
from pinf_tui.lifetime import words as lifetime_words
from pinf_tui.reports import words
from pinf_tui.reports.result import Picture, Section

if TYPE_CHECKING:
    from jinja2 import Environment
    from matplotlib.figure import Figure


def render(template: str, **values: Any) -> str:
    return _environment().get_template(template).render(values)


@cache
def _environment() -> "Environment":
    from jinja2 import Environment, PackageLoader, StrictUndefined

    environment = Environment(
        loader=PackageLoader(__package__),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
        finalize=_visible,
    )
    environment.globals.update(
        comparison_words=comparison_result,
        curve_words=curve_words,
        forecast_words=forecast_words,
        group_words=group_words,
        lifetime_words=lifetime_words,
        report_words=words,
        wording=wording,
    )
    return environment


def _visible(value: Any) -> Any:
    """Control characters in users' text, such as one that reverses what follows, are spelt out. Markup is ours."""
    return wording.printable(value) if type(value) is str else value


def pictures_of_section(section: Section) -> dict[str, Any]:
    from pinf_tui.groups.figure import groups
    from pinf_tui.lifetime.figure import retention

    analysis = section.analysis
    name, cohorts = analysis.network, analysis.lifetime and analysis.lifetime.retention
    return {
        "lifetime": picture_of_lifetimes([analysis]),
        "retention": cohorts and _picture(retention({name: cohorts}, analysis.settings), f"Retention in {name}"),
        "groups": [_picture(groups(each), group_words.headline(each)) for each in section.groups],
    }


def pictures_of_comparison(comparison: comparison_result.Comparison) -> dict[str, Any]:
    from pinf_tui.comparison.figure import similarity
    from pinf_tui.curves.figure import by_domain

    return {
        "overlaid": picture_of_lifetimes(comparison.analyses),
        "h": _picture(by_domain(comparison.analyses), "The curves H, by domain"),
        "matrix": _picture(similarity(comparison), "The distances between the curves"),
    }


def picture_of_lifetimes(analyses: list[Analysis]) -> Picture | None:
    from pinf_tui.curves.figure import lifetimes_of

    names = [each.network for each in analyses if each.lifetime and each.lifetime.bins]
    return _picture(lifetimes_of(analyses), f"Gains by age in {wording.listed(names, most=4)}") if names else None


def picture_of_h(analysis: Analysis) -> Picture:
    from pinf_tui.curves.figure import curves

    return _picture(curves([analysis]), f"The curve H of {analysis.network}")


def _picture(figure: "Figure", description: str) -> Picture:
    from pinf_tui.core.figures import as_svg

    return Picture(as_svg(figure), description, figure.get_figwidth())

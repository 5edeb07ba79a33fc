"""A report: one HTML file with the answers, figures and tables of some networks, and how to reproduce them."""

import re
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, BinaryIO

from pinf_tui.comparison.stored import by_domain, compare_analyses
from pinf_tui.core import atlas
from pinf_tui.core.errors import InvalidSettings
from pinf_tui.core.exports import destination
from pinf_tui.core.failures import workflow
from pinf_tui.core.session import Session
from pinf_tui.core.settings import MEASURES, Settings
from pinf_tui.curves.result import Analysis
from pinf_tui.curves.stored import analyse_all
from pinf_tui.datasets.importing import describe_import
from pinf_tui.datasets.origin import WITHHELD, import_command
from pinf_tui.exports import require_drawing
from pinf_tui.forecast import result as forecast_result
from pinf_tui.forecast import words as forecast_words
from pinf_tui.forecast.stored import ranking
from pinf_tui.groups import words as group_words
from pinf_tui.groups.stored import default_groups
from pinf_tui.reports import pages
from pinf_tui.reports.result import Picture, ReportRequest, Section
from pinf_tui.version import __version__

if TYPE_CHECKING:
    from matplotlib.figure import Figure

_SUFFIXES = (".html", ".htm", "")
# Notes on an import quote the names that they are about.
_QUOTED = re.compile(r"""(?<!\w)('(?:[^'\\]|\\.)*'|"(?:[^"\\]|\\.)*")""")


@workflow
def write_report(session: Session, request: ReportRequest, stream: BinaryIO | None = None) -> None:
    """To `request.output`, or to `stream` where that is "-"."""
    with report_file(request.output, force=request.force, stream=stream) as write:
        analyses = analyse_all(session, request.names, request.settings, resample=True, with_lifetime=True)
        sections = [section(session, each, request.top, request.estimator_given) for each in analyses]
        write(page(session, sections, request.top))


@contextmanager
def report_file(output: str, *, force: bool, stream: BinaryIO | None = None) -> Iterator[Callable[[bytes], object]]:
    """Whatever stands in the way is refused before the work starts."""
    if Path(output).suffix.lower() not in _SUFFIXES:
        raise InvalidSettings(f"A report is HTML, so name it {Path(output).stem}.html. A browser prints it to PDF.")
    require_drawing()
    if output == "-" and stream:
        yield stream.write
        return
    with destination(output, force=force) as target:
        yield target.write_bytes if isinstance(target, Path) else target.write


def section(session: Session, analysis: Analysis, top: int, estimator_given: bool) -> Section:
    name = analysis.network
    if analysis.in_atlas:
        if top:
            session.notify(f"{name}: the atlas has no participants to rank.")
        return Section(analysis, name, [f"From the atlas of pinf-tui. Data: {atlas.entries()[name].credit}."])
    network = session.workspace.find(name)
    # An attribute's values can be names.
    groups = default_groups(session, name, analysis.settings, with_attributes=bool(top))
    if not top:
        notes = [_QUOTED.sub("(withheld)", note) for note in network.report.notes]
        unnamed = replace(network, report=replace(network.report, notes=notes))
        command = import_command(session, network, with_names=False)
        return Section(analysis, name, describe_import(unnamed), command, groups)
    settings = forecast_result.ranking_settings(analysis, estimator_given)
    ranked, _ = ranking(session, name, settings, count=top)
    return Section(
        analysis,
        name,
        describe_import(network),
        import_command(session, network, with_names=True),
        groups,
        forecast_words.ranking_table(ranked, settings.roles),
        forecast_words.ranking_caption(settings, analysis.lifetime),
        estimator_given,
    )


def page(session: Session, sections: Sequence[Section], top: int) -> bytes:
    from pinf_tui.comparison import figure as comparison_figure
    from pinf_tui.groups import figure as group_figure

    analyses = [each.analysis for each in sections]
    comparison, illustrated = None, []
    for done, part in enumerate(sections):
        session.progress("drawing figures", done / len(analyses))
        groups = [(each, picture(group_figure.groups(each), group_words.headline(each))) for each in part.groups]
        illustrated.append((part, pictures(part.analysis), groups))
    if len(analyses) > 1:
        comparison = compare_analyses(session, by_domain(analyses), MEASURES[0])
    commands = _commands(sections, top)
    html = pages.render(
        "report.html",
        sections=illustrated,
        analyses=analyses,
        comparison=comparison,
        overlaid=comparison and _overlaid(analyses),
        matrix=comparison and picture(comparison_figure.similarity(comparison), "The distances between the curves"),
        commands=commands,
        withholds_names=not top and any(WITHHELD in command.split() for command in commands),
        version=__version__,
    )
    return html.encode(errors="replace")


def _overlaid(analyses: list[Analysis]) -> Picture | None:
    from pinf_tui.curves.figure import lifetimes_of

    if sum(bool(each.lifetime and each.lifetime.bins) for each in analyses) < 2:
        return None
    return picture(lifetimes_of(analyses), "Gains by age in each network")


def _commands(sections: Sequence[Section], top: int) -> list[str]:
    """The imports, and a report for each set of settings: from Python, those can differ."""
    names: dict[tuple[Settings, bool], list[str]] = {}
    for each in sections:
        settings = each.analysis.settings
        if settings.exclude and not top:
            settings = replace(settings, exclude=(WITHHELD,))
        names.setdefault((settings, each.estimator_given), []).append(each.stored_name)
    commands = list(dict.fromkeys(each.import_command for each in sections if each.import_command))
    for number, ((settings, estimator_given), named) in enumerate(names.items(), 1):
        output = "report.html" if len(names) == 1 else f"report-{number}.html"
        commands.append(
            ReportRequest(tuple(named), settings, output, top=top, estimator_given=estimator_given).command()
        )
    return commands


def pictures(analysis: Analysis) -> list[Picture]:
    """The lifetime, where there is one to draw, and H."""
    from pinf_tui.curves import figure as curve_figure
    from pinf_tui.curves.figure import lifetimes_of

    found = []
    if analysis.lifetime and analysis.lifetime.bins:
        found.append(picture(lifetimes_of([analysis]), f"Gains by age in {analysis.network}"))
    return [*found, picture(curve_figure.curves([analysis]), f"The curve H of {analysis.network}")]


def picture(figure: "Figure", description: str) -> Picture:
    from pinf_tui.core.figures import as_svg

    return Picture(as_svg(figure), description, figure.get_figwidth())

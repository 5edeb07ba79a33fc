"""A report: one HTML file with the answers, figures and tables of some networks, and how to reproduce them."""

import re
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import asdict, replace
from pathlib import Path
from typing import BinaryIO

from pinf_tui.comparison.stored import by_domain, compare_analyses
from pinf_tui.core import atlas
from pinf_tui.core.errors import ChangedMeanwhile, InvalidSettings, PinfError, SystemFault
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
from pinf_tui.forecast.stored import forecast, ranking
from pinf_tui.groups import result as group_result
from pinf_tui.groups.stored import compare_groups, default_groups
from pinf_tui.reports import pages
from pinf_tui.reports.result import Picture, ReportRequest, Section
from pinf_tui.version import __version__

_SUFFIXES = (".html", ".htm", "")
# With more networks, only the figures that compare them are drawn: drawing takes most of a report's time and size.
_MOST_ILLUSTRATED = 12
# These end a report. Any other error is about one part of it.
_FAULTS = (SystemFault, ChangedMeanwhile)
# Notes on an import quote the names that they are about.
_QUOTED = re.compile(r"""(?<!\w)('(?:[^'\\]|\\.)*'|"(?:[^"\\]|\\.)*")""")


@workflow
def write_report(session: Session, request: ReportRequest, stream: BinaryIO | None = None) -> None:
    """To `request.output`, or to `stream` where that is "-"."""
    with opened(request, stream) as write:
        analyses = analyse_all(session, request.names, request.settings, resample=True, with_lifetime=True)
        write(as_html(session, [section_of(session, each, request) for each in analyses], request))


@contextmanager
def opened(request: ReportRequest, stream: BinaryIO | None = None) -> Iterator[Callable[[bytes], object]]:
    """Gives a function that writes the file. A wrong request is refused here, before any work is done."""
    request.check()
    path = Path(request.output)
    if path.suffix.lower() not in _SUFFIXES:
        raise InvalidSettings(f"A report is HTML, so name it {path.stem}.html. A browser prints it to PDF.")
    require_drawing()
    if request.output == "-" and stream:
        yield stream.write
        return
    with destination(request.output, force=request.force) as target:
        yield target.write_bytes if isinstance(target, Path) else target.write


def section_of(session: Session, analysis: Analysis, request: ReportRequest) -> Section:
    """Computes what a network's part shows beside its analysis."""
    name, settings = analysis.network, analysis.settings
    if analysis.in_atlas:
        if request.top:
            session.notify(f"{name}: the atlas has no participants to rank.")
        section = Section(analysis, name, [f"From the atlas of pinf-tui. Data: {atlas.entries()[name].credit}."])
    else:
        section = _own_section(session, analysis, request)
    for grouping in request.groupings():
        followed = group_result.applicable(settings, grouping.cohorts)
        try:
            section.groups.append(compare_groups(session, name, followed, **asdict(grouping), horizon=request.horizon))
        except _FAULTS:
            raise
        except PinfError as error:
            section.refusals[grouping] = error
    return section


def _own_section(session: Session, analysis: Analysis, request: ReportRequest) -> Section:
    name, settings, with_names = analysis.network, analysis.settings, bool(request.top)
    network = session.workspace.find(name)
    command = import_command(session, network, with_names=with_names)
    if not with_names:
        notes = [_QUOTED.sub("(withheld)", note) for note in network.report.notes]
        network = replace(network, report=replace(network.report, notes=notes))
    section = Section(analysis, name, describe_import(network), command, forecast=_forecast(session, analysis, request))
    if not request.groupings():
        # An attribute's values can be names.
        section.groups = default_groups(session, name, settings, with_attributes=with_names, horizon=request.horizon)
        if request.horizon and not section.groups:
            session.notify(f"{name} has no groups to compare at --horizon {request.horizon}.")
    if with_names:
        section.leaders, _ = ranking(session, name, settings, count=request.top)
    return section


def _forecast(session: Session, analysis: Analysis, request: ReportRequest) -> forecast_result.Forecast | None:
    if not (followed := forecast_result.applicable(analysis.settings, analysis.fit.edges)):
        return None
    try:
        return forecast(session, analysis.network, followed, request.horizon)
    except _FAULTS:
        raise
    except PinfError as error:
        session.notify(f"The forecast of {analysis.network} is left out. {error}")
        return None


def as_html(session: Session, sections: Sequence[Section], request: ReportRequest) -> bytes:
    _report_refusals(session, sections, request)
    analyses, illustrated = [each.analysis for each in sections], []
    for done, section in enumerate(sections):
        session.progress("drawing figures", done / len(sections))
        illustrated.append(
            (section, pages.pictures_of_section(section) if len(sections) <= _MOST_ILLUSTRATED else None)
        )
    comparison = compare_analyses(session, by_domain(analyses), MEASURES[0]) if len(analyses) > 1 else None
    commands = _commands(sections, request)
    html = pages.render(
        "report.html",
        sections=illustrated,
        analyses=analyses,
        comparison=comparison,
        **(pages.pictures_of_comparison(comparison) if comparison else {"h": pages.picture_of_h(analyses[0])}),
        most_illustrated=_MOST_ILLUSTRATED,
        commands=commands,
        withholds_names=not request.top and any(WITHHELD in command.split() for command in commands),
        version=__version__,
    )
    return html.encode(errors="replace")


def _report_refusals(session: Session, sections: Sequence[Section], request: ReportRequest) -> None:
    """Some networks may lack an attribute or a period. If all do, the request is wrong."""
    for grouping in request.groupings():
        refused = [section for section in sections if grouping in section.refusals]
        if len(refused) == len(sections):
            raise refused[0].refusals[grouping]
        for section in refused:
            session.notify(f"{section.stored_name} is not shown by {grouping.title}. {section.refusals[grouping]}")


def _commands(sections: Sequence[Section], request: ReportRequest) -> list[str]:
    """The imports, and a report for each set of settings: from Python, those can differ."""
    names: dict[Settings, list[str]] = {}
    for each in sections:
        settings = each.analysis.settings
        if settings.exclude and not request.top:
            settings = replace(settings, exclude=(WITHHELD,))
        names.setdefault(settings, []).append(each.stored_name)
    commands = list(dict.fromkeys(each.import_command for each in sections if each.import_command))
    for number, (settings, named) in enumerate(names.items(), 1):
        output = "report.html" if len(names) == 1 else f"report-{number}.html"
        commands.append(replace(request, names=tuple(named), settings=settings, output=output).command())
    return commands


def pictures(analysis: Analysis) -> list[Picture]:
    """For a notebook: the lifetime, where there is one to draw, and H."""
    return list(filter(None, [pages.picture_of_lifetimes([analysis]), pages.picture_of_h(analysis)]))

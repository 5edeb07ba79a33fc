"""The functions of the API."""

import os
import shutil
import tempfile
import weakref
from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from contextlib import ExitStack
from dataclasses import replace
from pathlib import Path
from typing import Any, Unpack

from pinf_tui.api.findings import Distances
from pinf_tui.api.handle import Handle, Notes, as_typed
from pinf_tui.api.options import (
    AnalyzeOptions,
    Column,
    FilePath,
    Horizon,
    ImportingOptions,
    Measure,
    OpenOptions,
    Period,
    ReadingOptions,
    RunningOptions,
    SettingOptions,
)
from pinf_tui.api.result import Result
from pinf_tui.api.signatures import checked
from pinf_tui.comparison.result import Comparison
from pinf_tui.comparison.stored import compare_analyses
from pinf_tui.core.atlas import entries, split_names
from pinf_tui.core.errors import InvalidSettings, PinfError
from pinf_tui.core.session import Session, default_home
from pinf_tui.core.settings import Settings, Stage
from pinf_tui.curves.result import Analysis
from pinf_tui.datasets.importing import ImportRequest, import_network
from pinf_tui.datasets.managing import list_networks
from pinf_tui.datasets.result import ReadOptions
from pinf_tui.reports import writing
from pinf_tui.reports.result import ReportRequest


@checked
def analyze(
    data: Any, *, name: str | None = None, home: FilePath | None = None, **options: Unpack[AnalyzeOptions]
) -> Result:
    """Import and analyse a path, a list of paths, a data frame, a networkx graph, or arrays (source, target, time).

    The options are the command line's, with underscores. Without `home`, nothing outlives the result.
    """
    if data is None:
        raise PinfError("There is no data. Give a path, a data frame, a graph or arrays.")
    settings = _checked_settings(options)
    running = _given(options, RunningOptions)
    session = Session(Path(home or tempfile.mkdtemp(prefix="pinf-tui-", dir=running.get("temp_dir"))), **running)
    if not home:
        weakref.finalize(session, shutil.rmtree, session.home, ignore_errors=True)
    paths, notes = _paths(data), Notes()
    reading = ReadOptions.from_values(_given(options, ReadingOptions))
    request = ImportRequest(paths, reading, name, data=None if paths else data, **_given(options, ImportingOptions))
    imported = import_network(replace(session, notify=notes.add), request)
    network = imported.network
    for line in [*network.report.notes, *imported.about_attributes]:
        notes.add(f"{network.name}: {line}")
    return Result(Handle(session, network.name, network, notes), settings)


@checked
def open(name: str, home: FilePath | None = None, **options: Unpack[OpenOptions]) -> Result:
    """A stored network, or one such as "atlas:CollegeMsg". Without `home`, from the command line's workspace."""
    session = Session(Path(home or default_home()), **_given(options, RunningOptions))
    own, _ = split_names(session, [name])
    network = list_networks(session, own)[0] if own else None
    return Result(Handle(session, name, network, Notes()), _checked_settings(options))


@checked
def networks(home: FilePath | None = None, *, atlas: bool = False) -> list[str]:
    """The names that `open` takes: those of the workspace, and with `atlas` the reference networks' too."""
    own = [network.name for network in list_networks(Session(Path(home or default_home())))]
    return list(dict.fromkeys([*own, *entries()])) if atlas else own


@checked
def compare(results: Iterable[Result], measure: Measure = "dtw") -> Distances:
    """The distances between the results' curves, in their order. They may differ in since, until and exclude."""
    listed = _results(results)
    if not listed:
        return Distances.of(Comparison(measure, [], [], []))
    return Distances.of(compare_analyses(listed[0]._handle.session, _comparable(listed), measure))


@checked
def report(
    results: Result | Iterable[Result],
    path: FilePath,
    *,
    force: bool = False,
    top: int = 0,
    cohorts: Period | None = None,
    group: Column | None = None,
    horizon: Horizon | None = None,
) -> None:
    """Writes one self-contained HTML file. It names participants only with `top`: that many of each network."""
    listed = _results([results] if isinstance(results, Result) else results)
    if not listed:
        raise InvalidSettings("A report takes at least one result.")
    analyses, asked = _comparable(listed), as_typed({"cohorts": cohorts, "group": group, "horizon": horizon})
    request = ReportRequest(output=os.fspath(path), force=force, top=top, **asked)
    with writing.opened(request) as write, ExitStack() as unchanged:
        sections = []
        for result, labelled in zip(listed, analyses, strict=True):
            unchanged.enter_context(result._handle.unchanged())
            section = writing.section_of(result._handle.session, result._analysis, request)
            sections.append(replace(section, analysis=labelled))
        write(writing.as_html(listed[0]._handle.session, sections, request))


def _given(options: Mapping[str, Any], group: type) -> dict[str, Any]:
    return {name: value for name, value in options.items() if name in group.__annotations__ and value is not None}


def _checked_settings(options: Mapping[str, Any]) -> dict[str, Any]:
    """Before any long import."""
    given = _given(options, SettingOptions)
    settings = Settings(**given)
    return {name: getattr(settings, name) for name in given}


def _paths(data: Any) -> list[str]:
    """Empty for data in memory."""
    given = data if isinstance(data, list) else [data]
    return list(map(os.fspath, given)) if all(isinstance(each, str | os.PathLike) for each in given) else []


def _results(given: Iterable[Any]) -> list[Result]:
    listed = list(given)
    if not all(isinstance(each, Result) for each in listed):
        raise InvalidSettings("results takes a list of what `analyze` or `open` gives.")
    return listed


def _comparable(results: Sequence[Result]) -> list[Analysis]:
    """Their analyses, under names that tell them apart."""
    method = (Stage.UP_TO_FIT | Stage.DISPLAY) & ~Stage.SELECTION
    if len({result.settings.only(method) for result in results}) > 1:
        raise PinfError(
            "Only curves made with the same estimator and settings can be compared. "
            "They may differ in since, until and exclude."
        )
    names = Counter(result.name for result in results)
    labels = [_with_period(result) if names[result.name] > 1 else result.name for result in results]
    numbered = [f"{label} #{place}" if labels.count(label) > 1 else label for place, label in enumerate(labels, 1)]
    # Periods of one network are one family, so that they are no evidence on its domain.
    return [
        replace(result._analysis, network=label, family=result._analysis.family or _identity(result))
        for result, label in zip(results, numbered, strict=True)
    ]


def _with_period(result: Result) -> str:
    settings = result.settings
    parts = [f"{name} {value}" for name in ("since", "until") if (value := getattr(settings, name))]
    if settings.exclude:
        parts.append(f"{len(settings.exclude)} excluded")
    return f"{result.name} ({', '.join(parts)})" if parts else result.name


def _identity(result: Result) -> str:
    return result._handle.network.fingerprint if result._handle.network else result.name

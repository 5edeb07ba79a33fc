"""What the panes show: the networks, their results under the current settings, and the user's choices.

It reads what is stored, queues jobs for what is not, and reports each change by kind.
"""

import asyncio
from collections.abc import Callable
from dataclasses import dataclass, replace
from enum import Flag, auto
from functools import partial

from pinf_tui.model.comparison import Comparison
from pinf_tui.model.errors import PinfError
from pinf_tui.model.results import Analysis
from pinf_tui.model.settings import Settings
from pinf_tui.ui.jobs import Job, JobQueue, Priority
from pinf_tui.ui.lane import Call, Lane
from pinf_tui.workflows import analysis, networks, reference
from pinf_tui.workflows.session import Session
from pinf_tui.workflows.store_types import Network

CANCELLED = "Cancelled."


class Change(Flag):
    ROWS = auto()
    SELECTION = auto()
    MATRIX = auto()
    JOBS = auto()
    ALL = ROWS | SELECTION | MATRIX | JOBS


@dataclass
class Row:
    name: str
    domain: str
    edges: int
    # None for a network of the atlas.
    network: Network | None
    analysis: Analysis | None = None
    job: Job | None = None
    problem: str | None = None


class Library:
    def __init__(self, session: Session, settings: Settings, changed: Callable[[Change], object]) -> None:
        self.session, self.settings, self.changed = session, settings, changed
        self.lane, self.quick_lane = Lane(session), Lane(session)
        self.jobs = JobQueue(self.lane, lambda: changed(Change.JOBS))
        self.rows: dict[str, Row] = {}
        self.selected: str | None = None
        self.marked: set[str] = set()
        self.shows_atlas = True
        self.measure, self.order = "dtw", "domain"
        self.comparison: Comparison | None = None
        self.comparison_problem: str | None = None
        self.warnings: list[str] = []
        self.is_loaded = False
        self._compared: object = None
        self._comparing: Job | None = None
        self._rows_settings = settings
        self._seen_change = -1
        self._loading = asyncio.Lock()

    @property
    def current(self) -> Row | None:
        return self.rows.get(self.selected or "")

    @property
    def chosen(self) -> list[Row]:
        """The marked networks, else the selected one."""
        return [row for row in self.rows.values() if self.selected and row.name in (self.marked or {self.selected})]

    def select(self, name: str | None) -> None:
        if name != self.selected:
            self.selected = name
            if self.current and self.current.job:
                self.jobs.promote(self.current.job, Priority.SOON)
            self.changed(Change.SELECTION)

    def retry(self) -> None:
        for row in self.rows.values():
            if row.problem == CANCELLED or row is self.current:
                row.problem = None
        if self.comparison_problem:
            self._compared = None
        self._queue_missing()

    def is_stale(self) -> bool:
        return networks.last_change(self.session) != self._seen_change

    async def reload(self, select: str | None = None) -> None:
        async with self._loading:
            settings = self.settings
            self._seen_change = networks.last_change(self.session)
            known = {row.network.version: row for row in self.rows.values() if row.network}
            reusable = known if settings == self._rows_settings else {}
            rows, self.warnings = await asyncio.to_thread(self._read, settings, set(reusable))
            for row in rows:
                if row.network and (old := reusable.get(row.network.version)):
                    row.problem = old.problem
                    row.job = old.job if old.name == row.name else None
                    labels = {"network": row.name, "domain": row.domain, "family": row.network.family}
                    row.analysis = old.analysis and replace(old.analysis, **labels)  # type: ignore[arg-type]
            for job in {row.job for row in known.values()} - {row.job for row in rows}:
                if job:
                    self.jobs.cancel(job)
            self.rows, self._rows_settings, self.is_loaded = {row.name: row for row in rows}, settings, True
            self.marked &= self.rows.keys()
            self.selected = next((name for name in (select, self.selected, *self.rows) if name in self.rows), None)
            self._queue_missing()

    def refresh_comparison(self) -> None:
        rows = [
            row for row in self.rows.values() if row.analysis and self.settings.estimator in row.analysis.fit.curves
        ]
        wanted = ([(row.name, row.network) for row in rows], self._rows_settings, self.measure, self.order)
        if wanted == self._compared:
            return
        self._compared, self.comparison_problem = wanted, None
        if self._comparing and self._comparing.state == "queued":
            self.jobs.waiting.remove(self._comparing)
        if len(rows) < 2 or (self.comparison and self.comparison.analyses[0].settings != self._rows_settings):
            self.comparison = None
        self.changed(Change.MATRIX)
        if len(rows) >= 2:
            arguments = ([row.name for row in rows], self._rows_settings, self.measure)
            self._comparing = self.jobs.add(
                Job(
                    f"Comparing {len(rows)} networks",
                    Call("comparison.compare", arguments, {"order": self.order}),
                    lambda result: self._set_comparison(wanted, result, None),
                    lambda error: self._set_comparison(wanted, None, str(error)),
                    lambda: self._set_comparison(wanted, None, CANCELLED),
                    Priority.SOON,
                )
            )

    def _set_comparison(self, wanted: object, comparison: Comparison | None, problem: str | None) -> None:
        if wanted is self._compared:
            self.comparison, self.comparison_problem = comparison, problem
            self.changed(Change.MATRIX)

    def _read(self, settings: Settings, skip: set[str]) -> tuple[list[Row], list[str]]:
        rows = []
        for network in networks.list_networks(self.session):
            stored = None if network.version in skip else analysis.stored_analysis(self.session, network, settings)
            rows.append(Row(network.name, network.domain, network.report.edges, network, stored))
        own = {row.name for row in rows}
        for each in reference.atlas_analyses(settings) if self.shows_atlas else []:
            if each.network not in own:
                rows.append(Row(each.network, each.domain, each.fit.edges, None, each))
        return rows, networks.damage_warnings(self.session)

    def _queue_missing(self) -> None:
        for row in self.rows.values():
            if row.network and not (row.analysis and row.analysis.stability) and not row.job and not row.problem:
                call = Call("analysis.analyse", (row.name, self._rows_settings))
                ended = partial(self._analysis_ended, call)
                priority = Priority.SOON if row is self.current else Priority.BACKGROUND
                row.job = self.jobs.add(Job(f"Analysing {row.name}", call, ended, ended, ended, priority))
        self.refresh_comparison()
        self.changed(Change.ALL)

    def _analysis_ended(self, call: Call, outcome: Analysis | PinfError | None = None) -> None:
        for row in self.rows.values():
            if row.job and row.job.call is call:
                row.job = None
                if isinstance(outcome, Analysis):
                    row.analysis = outcome
                else:
                    row.problem = str(outcome or CANCELLED)
                self.refresh_comparison()
                self.changed(Change.ROWS | Change.SELECTION)

"""What the panes show: the networks, their results under the current settings, and the user's choices.

It reads what is stored, queues jobs for what is not, and reports each change by kind.
"""

import asyncio
from collections.abc import Callable, Iterable
from dataclasses import replace
from itertools import count

from pinf_tui.comparison.result import Comparison
from pinf_tui.comparison.stored import compare
from pinf_tui.core.session import Session
from pinf_tui.core.settings import DEGREES, Settings
from pinf_tui.curves.result import Analysis
from pinf_tui.curves.stored import analyse, atlas_analyses, stored_analysis
from pinf_tui.datasets import managing
from pinf_tui.datasets.result import Network
from pinf_tui.prediction.result import Prediction
from pinf_tui.prediction.stored import predict
from pinf_tui.ui.jobs import Job, JobQueue, JobState, Priority
from pinf_tui.ui.look import BRIGHT, GREY
from pinf_tui.ui.rows import Change, Parked, Row, RowState
from pinf_tui.ui.worker import Call, WorkerProcess

# With more marks than this, lines are too many to tell apart by colour.
MOST_COLOURED = 6


class DistanceMatrix:
    def __init__(self, jobs: JobQueue, changed: Callable[[Change], object]) -> None:
        self.measure, self.order = "dtw", "domain"
        self.comparison: Comparison | None = None
        self._jobs, self._changed = jobs, changed
        self._networks: dict[str, Network | None] = {}
        self._settings = Settings()
        self._job: Job[Comparison] | None = None

    @property
    def problem(self) -> str | None:
        if self._job and self._job.error:
            return str(self._job.error)
        return "Cancelled." if self._job and self._job.state is JobState.CANCELLED else None

    def update(self, analysed: list[Row], settings: Settings) -> None:
        networks = {row.name: row.network for row in analysed}
        if (networks, settings) != (self._networks, self._settings):
            if settings != self._settings or len(networks) < 2:
                self.comparison = None
            self._networks, self._settings = networks, settings
            self.compute()

    def forget_failure(self) -> None:
        if self.problem:
            self.compute()

    def compute(self) -> None:
        def ended(result: Comparison | None) -> None:
            if self._job is job:
                self.comparison = result
                self._changed(Change.MATRIX)

        self._jobs.withdraw(self._job)
        self._job = None
        self._changed(Change.MATRIX)
        if len(self._networks) >= 2:
            call = Call(compare, list(self._networks), self._settings, self.measure, order=self.order)
            title = f"Comparing {len(self._networks)} networks"
            job = Job(title, call, ended, lambda _error: ended(None), lambda: ended(None), Priority.SOON)
            self._job = self._jobs.add(job)


class PredictedDomains:
    """For the networks that have no domain of their own."""

    def __init__(self, jobs: JobQueue, changed: Callable[[Change], object]) -> None:
        self.domains: dict[str, str] = {}
        self._jobs, self._changed = jobs, changed
        self._networks: list[Network] = []
        self._job: Job[list[Prediction]] | None = None

    def update(self, analysed: list[Row], settings: Settings) -> None:
        # Under other settings, predicting would first analyse every network again with the default ones.
        networks = [row.network for row in analysed if row.network]
        if settings.fits_as_default() and networks != self._networks:
            unchanged = {network.name for network in networks if network in self._networks}
            self.domains = {name: domain for name, domain in self.domains.items() if name in unchanged}
            self._networks = networks
            self._compute()

    def _compute(self) -> None:
        def done(predictions: list[Prediction]) -> None:
            if self._job is job:
                self.domains = {each.network: each.domain for each in predictions}
                self._changed(Change.ROWS | Change.SELECTION)

        self._jobs.withdraw(self._job)
        self._job = None
        if names := [each.name for each in self._networks if not each.domain]:
            job = Job("Predicting domains", Call(predict, names), done, priority=Priority.LAST)
            self._job = self._jobs.add(job)


def is_slow(settings: Settings) -> bool:
    """Centralities and several roles can take minutes for each network."""
    return settings.influence not in DEGREES or settings.roles > 1


class ShownNetworks:
    def __init__(self, session: Session, settings: Settings, changed: Callable[[Change], object]) -> None:
        self.session, self.changed = session, changed
        self.job_process = WorkerProcess(session)
        # For what a dialog waits for, which must not queue behind a long analysis.
        self.dialog_process = WorkerProcess(session)
        self.jobs = JobQueue(self.job_process, lambda: changed(Change.JOBS))
        self.matrix = DistanceMatrix(self.jobs, changed)
        self.predicted = PredictedDomains(self.jobs, changed)
        # `settings` are those of the rows; `next_settings` take over at the next reload.
        self.settings = self.next_settings = settings
        self.rows: dict[str, Row] = {}
        self.selected: str | None = None
        # In the order of marking.
        self.marked: list[str] = []
        self._colours: dict[str, int] = {}
        self.shows_atlas = False
        self.warnings: list[str] = []
        self.is_loaded = False
        self._seen_change = -1
        self._loading = asyncio.Lock()

    @property
    def current(self) -> Row | None:
        return self.rows.get(self.selected or "")

    @property
    def networks(self) -> list[Row]:
        return [row for row in self.rows.values() if not row.parked]

    @property
    def chosen(self) -> list[Row]:
        """The marked networks, else the selected one."""
        names = self.marked or [self.selected or ""]
        return [row for row in self.networks if row.name in names]

    def domain_of(self, row: Row) -> str:
        """Its label, else what is predicted."""
        return row.domain or self.predicted.domains.get(row.name, "")

    def colour_of(self, name: str) -> int:
        """Of its line in an overlay, and of its mark. No other network has it, unless it is grey."""
        return self._colours.get(name, BRIGHT if name == self.selected else GREY)

    def successor(self, old: Row) -> Row | None:
        """The row that a network has now, after any renaming or replacing."""
        row = self.rows.get(old.name)
        if old.network is None or (row and row.network and row.network.id == old.network.id):
            return row
        return next((each for each in self.networks if each.network and each.network.id == old.network.id), row)

    def select(self, name: str | None) -> None:
        if name != self.selected:
            self.selected = name
            if self.current and self.current.job and self.current.job.is_active:
                self.jobs.promote(self.current.job, Priority.SOON)
            self.changed(Change.SELECTION)

    def mark(self, names: list[str]) -> None:
        self.marked = names
        kept = {name: colour for name, colour in self._colours.items() if name in names}
        free = (colour for colour in count() if colour not in kept.values())
        few = names if len(names) <= MOST_COLOURED else []
        self._colours = {name: kept[name] if name in kept else next(free) for name in few}
        self.changed(Change.SELECTION)

    def park(self, parked: Parked) -> Row:
        path = parked.request.paths[0]
        name = f"? {parked.request.network_name}"
        if (other := self.rows.get(name)) and not (other.parked and other.parked.request.paths[0] == path):
            name = f"? {path}"
        self.rows[name] = Row(name, "", 0, None, parked=parked)
        self.changed(Change.ROWS | Change.SELECTION)
        return self.rows[name]

    def unpark(self, row: Row) -> None:
        self.rows.pop(row.name, None)
        self.changed(Change.ROWS | Change.SELECTION)

    def analyse(self, rows: Iterable[Row]) -> None:
        """Start on those that lack a result, whether or not they were tried before."""
        for row in rows:
            if row.state in (RowState.NOT_STARTED, RowState.CANCELLED, RowState.FAILED):
                self._queue_analysis(row)
        self._refresh_across_networks()
        self.changed(Change.ALL)

    def retry(self) -> None:
        self.matrix.forget_failure()
        cancelled = [row for row in self.rows.values() if row.state is RowState.CANCELLED]
        self.analyse(self.chosen if is_slow(self.settings) else [*self.chosen, *cancelled])

    def is_stale(self) -> bool:
        return managing.last_change(self.session) != self._seen_change

    async def reload(self, select: str | None = None) -> None:
        async with self._loading:
            settings = self.next_settings
            is_fresh_start = settings != self.settings or not self.is_loaded
            self._seen_change = managing.last_change(self.session)
            before = {row.name: row for row in self.networks}
            reusable = {} if is_fresh_start else {row.network.version: row for row in before.values() if row.network}
            has_result = {version for version, row in reusable.items() if row.state is RowState.READY}
            rows, self.warnings = await asyncio.to_thread(self._read, settings, has_result)
            rows += [row for row in self.rows.values() if row.parked]
            self.rows = {row.name: self._carried_over(row, reusable) for row in rows}
            self.settings, self.is_loaded = settings, True
            for row in before.values():
                if row.job and self.rows.get(row.name) is not row:
                    self.jobs.cancel(row.job)
            now_named = {name: new.name for name, old in before.items() if (new := self.successor(old))}
            self._colours = {now_named[name]: colour for name, colour in self._colours.items() if name in now_named}
            self.mark([now_named[name] for name in self.marked if name in now_named])
            selected = select or now_named.get(self.selected or "", self.selected)
            # The list decides where its cursor goes when the selected network has gone.
            self.selected = selected if selected in self.rows else None
            if not before:
                self.selected = self.selected or next(iter(self.rows), None)
            wanted = self.networks
            if is_slow(settings):
                wanted = self.chosen if is_fresh_start else []
            self.analyse(row for row in wanted if row.state is RowState.NOT_STARTED)

    def _carried_over(self, row: Row, reusable: dict[str, Row]) -> Row:
        """A network whose edges are the same keeps its result and, unless it was renamed, its job."""
        if row.network is None or (old := reusable.get(row.network.version)) is None:
            return row
        if found := row.analysis or old.analysis:
            row.analysis = replace(found, network=row.name, domain=row.domain, family=row.network.family)
        if old.name != row.name:
            return row
        old.domain, old.network, old.analysis = row.domain, row.network, row.analysis
        return old

    def _read(self, settings: Settings, skip: set[str]) -> tuple[list[Row], list[str]]:
        rows = []
        for network in managing.list_networks(self.session):
            stored = None if network.version in skip else stored_analysis(self.session, network, settings)
            rows.append(Row(network.name, network.domain, network.report.edges, network, stored))
        own = {row.name for row in rows}
        for each in atlas_analyses(settings) if self.shows_atlas else []:
            if each.network not in own:
                rows.append(Row(each.network, each.domain, each.fit.edges, None, each))
        return rows, managing.damage_warnings(self.session)

    def _queue_analysis(self, row: Row) -> None:
        def ended(_error: object = None) -> None:
            self.changed(Change.ROWS | Change.SELECTION)

        def done(result: Analysis) -> None:
            row.analysis = result
            self._refresh_across_networks()
            ended()

        call = Call(analyse, row.name, self.settings)
        priority = Priority.SOON if row is self.current else Priority.BACKGROUND
        row.job = self.jobs.add(Job(f"Analysing {row.name}", call, done, ended, ended, priority))

    def _refresh_across_networks(self) -> None:
        analysed = [row for row in self.rows.values() if row.h]
        self.matrix.update(analysed, self.settings)
        self.predicted.update(analysed, self.settings)

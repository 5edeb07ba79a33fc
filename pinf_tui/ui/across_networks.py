"""Results that depend on all the networks. Each is computed again whenever they change."""

from collections.abc import Callable

from pinf_tui.comparison.result import Comparison
from pinf_tui.comparison.stored import compare
from pinf_tui.core.settings import Settings
from pinf_tui.datasets.result import Network
from pinf_tui.prediction.result import Prediction
from pinf_tui.prediction.stored import predict
from pinf_tui.ui.jobs import Job, JobQueue, JobState, Priority
from pinf_tui.ui.rows import Change, Row
from pinf_tui.ui.worker import Call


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
    """For the list. Networks with a domain of their own are predicted only while it has a column for that."""

    def __init__(self, jobs: JobQueue, changed: Callable[[Change], object]) -> None:
        self.domains: dict[str, str] = {}
        self._jobs, self._changed = jobs, changed
        self._networks: list[Network] = []
        self._includes_labelled = False
        self._job: Job[list[Prediction]] | None = None

    def update(self, analysed: list[Row], settings: Settings) -> None:
        # Under other settings, predicting would first analyse every network again with the default ones.
        networks = [row.network for row in analysed if row.network]
        if settings.fits_as_default() and networks != self._networks:
            unchanged = {network.name for network in networks if network in self._networks}
            self.domains = {name: domain for name, domain in self.domains.items() if name in unchanged}
            self._networks = networks
            self._compute()

    def include_labelled(self) -> None:
        if not self._includes_labelled:
            self._includes_labelled = True
            self._compute()

    def _compute(self) -> None:
        def done(predictions: list[Prediction]) -> None:
            if self._job is job:
                self.domains = {each.network: each.domain for each in predictions}
                self._changed(Change.ROWS)

        self._jobs.withdraw(self._job)
        self._job = None
        if names := [each.name for each in self._networks if self._includes_labelled or not each.domain]:
            job = Job("Predicting domains", Call(predict, names), done, priority=Priority.LAST)
            self._job = self._jobs.add(job)

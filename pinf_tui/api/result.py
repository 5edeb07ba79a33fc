"""One network's analysis, and all that can be asked of it."""

import os
from collections.abc import Mapping
from functools import partial
from typing import TYPE_CHECKING, Any, Unpack

import numpy as np

from pinf_tui import exports
from pinf_tui.api.findings import Findings
from pinf_tui.api.handle import Handle, Notes, pandas, with_own_ids
from pinf_tui.api.options import Column, ExportOptions, FilePath, Horizon, Period, SettingOptions, TableOptions, Way
from pinf_tui.api.signatures import checked
from pinf_tui.core.errors import InvalidSettings
from pinf_tui.core.settings import Settings, Stage
from pinf_tui.core.workers import Array
from pinf_tui.curves import stored as curve_stored
from pinf_tui.curves import words as curve_words
from pinf_tui.curves.result import RoleScore
from pinf_tui.curves.stored import analyse
from pinf_tui.datasets import attributes
from pinf_tui.datasets.result import ImportReport
from pinf_tui.exports import as_arrays, can_draw, draw
from pinf_tui.forecast import stored as forecast_stored
from pinf_tui.forecast import words as forecast_words
from pinf_tui.forecast.result import Forecast, applicable
from pinf_tui.groups import words as group_words
from pinf_tui.groups.result import Groups
from pinf_tui.groups.stored import compare_groups
from pinf_tui.lifetime.result import Lifetime
from pinf_tui.prediction import stored as prediction_stored
from pinf_tui.prediction.result import Prediction
from pinf_tui.reports import pages, writing

if TYPE_CHECKING:
    from matplotlib.figure import Figure
    from pandas import DataFrame


_LEADERS_SHOWN = 10


class Result:
    """From `analyze` or `open`. Tables have the columns of the exports of the same name."""

    def __init__(self, handle: Handle, given: Mapping[str, Any]) -> None:
        """`given` are the settings that the user named."""
        self._handle = handle
        self._given = {name: value for name, value in given.items() if value is not None}
        self.settings = Settings.of(**self._given)
        self.name = handle.name
        self.notes: list[str] = handle.notes
        self.report: ImportReport | None = handle.network.report if handle.network else None
        with handle.unchanged():
            self._analysis = analyse(handle.session, self.name, self.settings)
        # An iterator of names can be read only once.
        self._given = {name: getattr(self.settings, name) for name in self._given}
        for line in self._analysis.scope:
            handle.notes.add(f"{self.name}: {line}")
        for name in self._given:
            if needs := self.settings.lacks_for(name):
                handle.notes.add(f"{name} has no effect without {needs}.")

    @property
    def h(self) -> Array:
        """Of shape (ages,) for one role, else (roles, ages)."""
        h = np.array(self._analysis.h)
        return h[0] if len(h) == 1 else h

    @property
    def verdict(self) -> str:
        """Whether H holds under resampling."""
        return self._analysis.verdict(self.settings.estimator)

    @property
    def lifetime(self) -> Lifetime | None:
        """Gains by age in real time, and the verdict on ageing. Beside a centrality, it counts degree."""
        return self._analysis.lifetime

    @property
    def answers(self) -> dict[str, str]:
        """The findings in plain words, by topic."""
        return {answer.topic: answer.text for answer in curve_words.of_analysis(self._analysis)}

    @property
    def summary(self) -> dict[str, Any]:
        return {name: column.tolist()[0] for name, column in self.table("summary").items()}

    @checked
    def using(self, **options: Unpack[SettingOptions]) -> "Result":
        """The same network under changed settings, such as `estimator="pooled"`. None restores a default."""
        handle = Handle(self._handle.owner, self.name, self._handle.network, Notes())
        return Result(handle, {**self._given, **options})

    @checked
    def table(self, kind: str, **options: Unpack[TableOptions]) -> dict[str, Array]:
        """Columns by name, as arrays. Participants are text."""
        request = self._handle.request(kind, self._settings_for(kind), options)
        with self._handle.unchanged():
            return as_arrays(self._handle.session, request)

    @checked
    def frame(self, kind: str, **options: Unpack[TableOptions]) -> "DataFrame":
        """A pandas frame, whose `participant` column merges with the edges that were analysed."""
        make_frame = pandas().DataFrame
        columns = self.table(kind, **options)
        has_ids = "participant" in columns and kind != "similarity"
        return with_own_ids(columns, self._handle.id_types) if has_ids else make_frame(columns)

    @checked
    def plot(self, kind: str = "curves", **options: Unpack[ExportOptions]) -> "Figure":
        """A matplotlib figure of "curves", "lifetime", "retention" or "groups"."""
        request = self._handle.request(kind, self._settings_for(kind), options, output="figure.svg")
        with self._handle.unchanged():
            return draw(self._handle.session, request)

    @checked
    def export(self, kind: str, path: FilePath, *, force: bool = False, **options: Unpack[ExportOptions]) -> None:
        """Writes a table or a figure, as the path's suffix says."""
        request = self._handle.request(kind, self._settings_for(kind), options, output=os.fspath(path), force=force)
        with self._handle.unchanged():
            exports.export(self._handle.session, request)

    @checked
    def groups(
        self, *, cohorts: Period | None = None, group: Column | None = None, horizon: Horizon | None = None
    ) -> Findings[Groups]:
        """Compares cohorts by their period of arrival, or the groups of an attribute, at the age `horizon`."""
        request = self._handle.request(
            "groups", self.settings, {"cohorts": cohorts, "group": group, "horizon": horizon}
        )
        asked = {"cohorts": request.cohorts, "group": request.group, "horizon": request.horizon}
        with self._handle.unchanged():
            found = compare_groups(self._handle.session, self.name, request.settings, **asked)
        sentences = [*group_words.findings(found), *group_words.notes(found)]
        frame = partial(self.frame, "groups", cohorts=cohorts, group=group, horizon=horizon)
        return Findings(group_words.headline(found), sentences, found, frame, group_words.table(found))

    @checked
    def set_attributes(self, table: Any) -> None:
        """Adds or replaces the participants' attributes: a path or a data frame whose first column is the id."""
        self._handle.own_network("attributes")
        if table is None:
            raise InvalidSettings('table takes a path or a data frame, or "" to remove the attributes.')
        with self._handle.unchanged():
            summary = attributes.set_attributes(self._handle.session, self.name, table)
        for line in summary.describe() if summary else []:
            self._handle.notes.add(f"{self.name}: {line}")

    @checked
    def forecast(self, horizon: Horizon | None = None) -> Findings[Forecast]:
        """Each participant's expected gain. Without a horizon, the network grows by a quarter."""
        settings, duration = self._settings_for("forecast"), None if horizon is None else str(horizon)
        with self._handle.unchanged():
            found = forecast_stored.forecast(self._handle.session, self.name, settings, duration)
            rows, _ = forecast_stored.expected_gains(
                self._handle.session, self.name, settings, duration, count=_LEADERS_SHOWN
            )
        sentences = [text for _, text in forecast_words.summary(found)]
        frame = partial(self.frame, "forecast", horizon=duration)
        return Findings(forecast_words.headline(found), sentences, found, frame, forecast_words.leaders(rows))

    @checked
    def ranking(self, top: int = 10) -> "DataFrame":
        """Those furthest ahead of their peers, who arrived at about the same time. By W if an estimator was named."""
        if top < 1:
            raise InvalidSettings("top takes 1 or more.")
        with self._handle.unchanged():
            ranked, _ = forecast_stored.ranking(self._handle.session, self.name, self.settings, count=top)
        self._handle.notes.add(f"{self.name}: {forecast_words.ranking_caption(ranked)}")
        names = ("rank", "participant", *forecast_words.RANKING_COLUMNS, "peers", "name")
        columns = {name: [getattr(each, name) for each in ranked] for name in names}
        for role in range(roles := len(ranked[0].weights)):
            columns["w" if roles == 1 else f"w{role + 1}"] = [each.weights[role] for each in ranked]
        return with_own_ids(columns, self._handle.id_types)

    @checked
    def predict(self, by: Way = "model") -> Prediction:
        """The domain, from the whole network under the default settings."""
        self._handle.note_whole_network("predictions", self.settings, Stage(0))
        with self._handle.unchanged():
            return prediction_stored.predict(self._handle.session, [self.name], by)[0]

    @checked
    def scan_roles(self, up_to: int = 5) -> list[RoleScore]:
        with self._handle.unchanged():
            return curve_stored.scan_roles(self._handle.session, self.name, self.settings, up_to)

    def _settings_for(self, kind: str) -> Settings:
        """The lifetime and a forecast refuse settings that only H can follow, which a result may well have."""
        if kind in ("lifetime", "retention"):
            return self.settings.for_lifetime()
        if kind != "forecast" or not (followed := applicable(self.settings)):
            return self.settings
        if unused := self.settings.changed().keys() - followed.changed().keys():
            self._handle.notes.add(f"{self.name}: the forecast does not follow {', '.join(sorted(unused))}.")
        return followed

    def __repr__(self) -> str:
        fit = self._analysis.fit
        nodes, edges = (self.report.nodes, self.report.edges) if self.report else (fit.participants, fit.edges)
        return f"<Result {self.name!r}: {nodes:,} participants, {edges:,} edges>"

    def _repr_html_(self) -> str:
        pictures = writing.pictures(self._analysis) if can_draw() else []
        return pages.render("result.html", analysis=self._analysis, pictures=pictures)

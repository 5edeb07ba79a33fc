"""The Python API: a path, a data frame or arrays in, results out, through the same workflows."""

import os
import shutil
import tempfile
import weakref
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import fields, replace
from pathlib import Path
from typing import Any

import numpy as np

from pinf_tui.method.matrix import Array
from pinf_tui.model.errors import InvalidSettings, PinfError
from pinf_tui.model.exports import ExportRequest
from pinf_tui.model.prediction import Prediction
from pinf_tui.model.results import RoleScore
from pinf_tui.model.settings import Settings
from pinf_tui.workflows import analysis, comparison, exporting, networks, prediction
from pinf_tui.workflows.exports import kind_named
from pinf_tui.workflows.importing import ImportRequest, import_network
from pinf_tui.workflows.session import Session
from pinf_tui.workflows.store_types import Network, ReadOptions


class Result:
    """One network's analysis. Tables have the columns of the exports of the same name."""

    def __init__(self, session: Session, network: Network, settings: Settings) -> None:
        self._session, self._network = session, network
        self.name, self.report = network.name, network.report
        with self._unchanged():
            self._analysis = analysis.analyse(session, network.name, settings)

    @property
    def h(self) -> Array:
        """Of shape (ages,) for one role, else (roles, ages)."""
        h = np.array(self._analysis.h)
        return h[0] if len(h) == 1 else h

    @property
    def verdict(self) -> str:
        return self._analysis.verdict(self._analysis.settings.estimator)

    @property
    def summary(self) -> dict[str, Any]:
        return {name: column.tolist()[0] for name, column in self.table("summary").items()}

    def using(self, **settings: Any) -> "Result":
        """The same network under changed settings, such as `estimator="pooled"`."""
        changed = replace(self._analysis.settings, **_known_settings(settings))
        return Result(self._session, self._network, changed)

    def table(self, kind: str) -> dict[str, Array]:
        """Columns by name, ready for `pandas.DataFrame`."""
        with self._unchanged():
            return exporting.as_arrays(self._session, self._request(kind))

    def export(self, kind: str, path: str | os.PathLike[str], *, force: bool = False) -> None:
        with self._unchanged():
            exporting.export(self._session, self._request(kind, output=os.fspath(path), force=force))

    def predict(self, by: str = "model") -> Prediction:
        with self._unchanged():
            return prediction.predict(self._session, [self.name], by)[0]

    def scan_roles(self, up_to: int = 5) -> list[RoleScore]:
        with self._unchanged():
            return analysis.scan_roles(self._session, self.name, self._analysis.settings, up_to)

    def _request(self, kind: str, **options: Any) -> ExportRequest:
        return kind_named(kind).applicable(ExportRequest(kind, (self.name,), self._analysis.settings, **options))

    @contextmanager
    def _unchanged(self) -> Iterator[None]:
        """Checked afterwards too, since another process can replace the network meanwhile."""
        self._check_version()
        yield
        self._check_version()

    def _check_version(self) -> None:
        if networks.list_networks(self._session, [self.name])[0].version != self._network.version:
            raise PinfError(
                f"{self.name} has been replaced since this result was made, and its old edges are gone. "
                "Use the result of the new import."
            )

    def __repr__(self) -> str:
        return f"<Result {self.name!r}: {self.report.nodes:,} participants, {self.report.edges:,} edges>"


def analyze(
    data: Any, *, name: str | None = None, home: str | os.PathLike[str] | None = None, **options: Any
) -> Result:
    """Import and analyse a path, a list of paths, a data frame, or a tuple (source, target, time) of arrays.

    `options` are the command line's, with underscores. Without `home`, nothing outlives the result.
    """
    running = {key: options.pop(key) for key in ("threads", "memory_limit", "temp_dir", "progress") if key in options}
    labels = {key: options.pop(key) for key in ("domain", "family", "replace") if key in options}
    reading = {
        each.name: value if isinstance(value, bool) else str(value)
        for each in fields(ReadOptions)
        if (value := options.pop(each.name, None)) is not None
    }
    for flag in ("bipartite", "fold_case", "skip_bad_rows", "replace"):
        if not isinstance((reading | labels).get(flag, False), bool):
            raise InvalidSettings(f"{flag} takes True or False.")
    if data is None:
        raise PinfError("There is no data. Give a path, a data frame or arrays.")
    settings = Settings(**_known_settings(options))
    session = Session(Path(home or tempfile.mkdtemp(prefix="pinf-tui-", dir=running.get("temp_dir"))), **running)
    if home is None:
        weakref.finalize(session, shutil.rmtree, session.home, ignore_errors=True)
    given = data if isinstance(data, list) else [data]
    paths = [os.fspath(each) for each in given] if all(isinstance(each, str | os.PathLike) for each in given) else []
    request = ImportRequest(paths, ReadOptions(**reading), name, data=None if paths else data, **labels)  # type: ignore[arg-type]
    network = import_network(session, request).network
    return Result(session, network, settings)


def compare(results: Sequence[Result], measure: str = "dtw") -> Array:
    """The matrix of distances between the results' curves, in their order."""
    analyses = [result._analysis for result in results]
    if len({(each.settings.for_fit(), each.settings.estimator) for each in analyses}) > 1:
        raise PinfError("Only curves made with the same estimator and settings can be compared.")
    return np.array(comparison.distance_matrix(results[0]._session, analyses, measure)) if results else np.zeros((0, 0))


def _known_settings(values: Mapping[str, Any]) -> Mapping[str, Any]:
    if unknown := values.keys() - {each.name for each in fields(Settings)}:
        raise InvalidSettings(f"There is no option {min(unknown)!r}. docs/python.md lists them.")
    return values

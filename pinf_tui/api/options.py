"""The API's keyword options, for editors and type checkers. A test holds them to the classes that they fill."""

import os
from collections.abc import Callable, Iterable, Mapping, Sequence
from datetime import date
from typing import Any, Literal, TypedDict

FilePath = str | os.PathLike[str]
# A name, or a position from 1.
Column = str | int
Horizon = str | float
# "year", "quarter", "month", a length such as "10y", or the dates at which cohorts start.
Period = str | date | Sequence[str | date]
Scale = Literal["auto", "linear", "log"]
Measure = Literal["dtw", "dtw-avg", "cosine", "euclidean"]
Way = Literal["model", "dtw"]


class SettingOptions(TypedDict, total=False):
    snapshots: int
    split: Literal["edges", "time", "day", "week", "month", "year"]
    ties: Literal["sorted", "split", "together"]
    since: str | float | date | None
    until: str | float | date | None
    exclude: str | int | Iterable[str | int] | None
    burn_in: int
    estimator: Literal["paper", "pooled"]
    roles: int
    influence: Literal["degree", "in-degree", "out-degree", "betweenness", "closeness", "harmonic", "pagerank"]
    changes: Literal["gains", "losses"]
    exact: bool
    resample: Literal["folds", "bootstrap"]
    rho: int | Iterable[int]
    seed: int


class ReadingOptions(TypedDict, total=False):
    source: Column
    target: Column
    time: Column | Sequence[Column]
    time_format: str
    # A path or a data frame.
    node_times: Any
    node_columns: str | Sequence[Column]
    count: Column
    delimiter: str
    encoding: str
    skip_bad_rows: bool
    bipartite: bool
    fold_case: bool
    split_sources: str
    split_targets: str
    replies: str | Sequence[Column]
    where: str | Iterable[str] | Mapping[Column, Any]
    missing_ids: str | int | Iterable[str | int]
    keep_ids: bool
    merge_files: bool
    sheet: str
    no_target: bool
    merge_names: bool
    drop_repeats: bool


class ImportingOptions(TypedDict, total=False):
    # A path or a data frame.
    attributes: Any
    domain: str
    family: str
    replace: bool


class RunningOptions(TypedDict, total=False):
    threads: int
    memory_limit: str | int
    temp_dir: FilePath
    progress: Callable[[str, float | None], object]


class OpenOptions(SettingOptions, RunningOptions): ...


class AnalyzeOptions(ReadingOptions, ImportingOptions, OpenOptions): ...


class TableOptions(TypedDict, total=False):
    horizon: Horizon | None
    cohorts: Period | None
    group: Column | None
    by: Way


class ScaleOptions(TypedDict, total=False):
    age_scale: Scale
    y_scale: Scale


class ExportOptions(TableOptions, ScaleOptions): ...

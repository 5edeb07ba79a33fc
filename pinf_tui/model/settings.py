"""One frozen value describes an analysis. The options, the dialog and the cache keys all come from it."""

import re
import shlex
from dataclasses import asdict, dataclass, field, fields, replace
from typing import Any

from pinf_tui.model.errors import InvalidSettings, as_options

# Part of every result's key: raise it whenever a stored number would come out differently.
METHOD_VERSION = 1
DEGREES = ("degree", "in-degree", "out-degree")
PATH_MEASURES = ("betweenness", "closeness", "harmonic")
MEASURES = ("dtw", "dtw-avg", "cosine", "euclidean")
MOST_SNAPSHOTS = 4_000
MOST_ROLES = 12


def _setting(default: Any, help_: str, *choices: str, span: tuple[int, int] | None = None) -> Any:
    return field(default=default, metadata={"help": help_, "choices": choices, "span": span})


@dataclass(frozen=True)
class Settings:
    snapshots: int = _setting(400, "Number of snapshots, T.", span=(2, MOST_SNAPSHOTS))
    split: str = _setting(
        "edges",
        "Equal edge counts, equal durations or the calendar.",
        "edges",
        "time",
        "day",
        "week",
        "month",
        "year",
    )
    ties: str = _setting("split", "Whether edges with one time stay in one snapshot.", "split", "together")
    since: str | None = _setting(None, "Leave out edges before this date or time.")
    until: str | None = _setting(None, "Leave out edges after this date or time.")
    exclude: tuple[str, ...] = _setting((), "Leave out a participant's edges.")
    burn_in: int = _setting(0, "Do not fit arrivals of the first N snapshots.", span=(0, MOST_SNAPSHOTS - 2))
    estimator: str = _setting("paper", "The paper's least squares, or one vote per edge.", "paper", "pooled")
    roles: int = _setting(1, "Number of curves to fit.", span=(1, MOST_ROLES))
    influence: str = _setting(
        "degree", "The measure of influence whose growth H describes.", *DEGREES, *PATH_MEASURES, "pagerank"
    )
    changes: str = _setting("gains", "Fit a centrality's rises or its falls.", "gains", "losses")
    exact: bool = _setting(False, "Use every source for path measures on large graphs.")
    resample: str = _setting("folds", "How subsets are drawn for uniqueness.", "folds", "bootstrap")
    rho: tuple[int, ...] = _setting((5, 10, 20), "Numbers of subsets for uniqueness.", span=(2, 1000))
    seed: int = _setting(0, "Seed of every random draw.", span=(0, 2**32 - 1))

    def __post_init__(self) -> None:
        for name, type_ in (("exclude", str), ("rho", _whole)):
            given = getattr(self, name)
            items = [given] if isinstance(given, str | int) else given
            object.__setattr__(self, name, tuple(sorted(set(map(type_, items)))))
        for name in ("since", "until"):
            object.__setattr__(self, name, None if getattr(self, name) in (None, "") else str(getattr(self, name)))
            if not re.fullmatch(r"[+-]?\.?\d[\d .:TZeE+-]*", getattr(self, name) or "0"):
                raise InvalidSettings(f"--{name} takes a number, or a date such as 2020-06-30.")
        for setting in fields(self):
            value, option = getattr(self, setting.name), "--" + setting.name.replace("_", "-")
            choices, span = setting.metadata["choices"], setting.metadata["span"]
            if choices and value not in choices:
                raise InvalidSettings(f"{option} takes {', '.join(choices)}, not {value!r}.")
            if span and not isinstance(value, tuple):
                object.__setattr__(self, setting.name, value := _whole(value))
            if span and not all(span[0] <= n <= span[1] for n in (value or (0,) if setting.name == "rho" else [value])):
                raise InvalidSettings(f"{option} takes {span[0]} to {span[1]:,}.")
        if self.split not in ("edges", "time"):
            # The data decides their number, so a given one is dropped and not shown as if it applied.
            object.__setattr__(self, "snapshots", Settings.snapshots)
        if self.estimator == "pooled" and self.roles > 1:
            raise InvalidSettings("The pooled estimator has one role only. Use --estimator paper with --roles.")
        if self.changes == "losses" and self.influence in DEGREES:
            raise InvalidSettings(f"{self.influence} never falls. Use --changes losses with a centrality.")

    def changed(self) -> dict[str, Any]:
        return {each.name: value for each in fields(self) if (value := getattr(self, each.name)) != each.default}

    def options(self) -> str:
        """The command-line options that differ from the defaults."""
        return shlex.join(as_options(self.changed()))

    def reproducing_options(self) -> str:
        """The same, with the main defaults spelt out."""
        always = {"snapshots": self.snapshots, "estimator": self.estimator, "seed": self.seed}
        return shlex.join(as_options({**always, **self.changed()}))

    def for_fit(self) -> "Settings":
        """Only what decides the curves, so that equal fits share a key."""
        samples = self.influence in PATH_MEASURES and not self.exact
        return replace(
            self,
            ties=self.ties if self.split == "edges" else Settings.ties,
            exact=self.exact and self.influence in PATH_MEASURES,
            seed=self.seed if samples or self.roles > 1 else Settings.seed,
            estimator=Settings.estimator,
            resample=Settings.resample,
            rho=Settings.rho,
        )

    def fits_as_default(self) -> bool:
        return self.for_fit() == Settings()

    def for_resampling(self) -> "Settings":
        return replace(self.for_fit(), resample=self.resample, rho=self.rho, seed=self.seed)

    def identity(self) -> str:
        return repr((METHOD_VERSION, asdict(self)))


def _whole(value: Any) -> int:
    try:
        return int(str(value))
    except ValueError:
        raise InvalidSettings(f"{value!r} is not a whole number.") from None

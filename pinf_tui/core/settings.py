"""One frozen value describes an analysis. The options, the dialog and the cache keys all come from it."""

import re
import shlex
from collections.abc import Callable, Iterable
from dataclasses import dataclass, field, fields
from enum import Flag, auto
from typing import Any

from pinf_tui.core.errors import InvalidSettings, as_options, option_name
from store.queries.window import is_bound

# Part of every result's key: raise it whenever a stored number would come out differently.
METHOD_VERSION = 3
# Each is a module of `curves.maths.estimators`. The first is the default. It alone fits M* rather than the gains
# themselves, and it alone can have several roles.
ESTIMATORS = ("paper", "pooled")
DEGREES = ("degree", "in-degree", "out-degree")
PATH_MEASURES = ("betweenness", "closeness", "harmonic")
CALENDAR_SPLITS = ("day", "week", "month", "year")
MEASURES = ("dtw", "dtw-avg", "cosine", "euclidean")
MOST_SNAPSHOTS = 4_000
MOST_ROLES = 12
_ALWAYS_SHOWN: tuple[str, ...] = ("snapshots", "ties", "estimator", "seed")


class Stage(Flag):
    """The step of the work that a setting affects. A result depends on the settings of some of them."""

    SELECTION = auto()
    SNAPSHOTS = auto()
    INFLUENCE = auto()
    ALIGNMENT = auto()
    FIT = auto()
    RESAMPLING = auto()
    DRAWS = auto()
    DISPLAY = auto()
    # These three choose a setting for themselves unless the user names it.
    READING = auto()
    FORECAST = auto()
    RANKING = auto()

    UP_TO_MATRIX = SELECTION | SNAPSHOTS | INFLUENCE | ALIGNMENT
    UP_TO_FIT = UP_TO_MATRIX | FIT
    UP_TO_RESAMPLING = UP_TO_FIT | RESAMPLING | DRAWS
    ALL = UP_TO_RESAMPLING | DISPLAY | READING | FORECAST | RANKING


# The stage that chooses each of these settings, so that naming its default changes the result.
CHOSEN_BY = {"influence": Stage.READING, "snapshots": Stage.FORECAST, "estimator": Stage.RANKING}


@dataclass(frozen=True)
class Condition:
    """When a setting has an effect. `needs` ends the sentence "It needs ..."."""

    holds: Callable[["Settings"], bool]
    needs: str


_COUNTED_SPLIT = Condition(lambda settings: settings.split not in CALENDAR_SPLITS, "--split edges or time")
_EDGES_SPLIT = Condition(lambda settings: settings.split == "edges", "--split edges")
_PATH_MEASURE = Condition(lambda settings: settings.influence in PATH_MEASURES, "an --influence that counts paths")


def _setting(
    default: Any,
    stage: Stage,
    help_: str,
    *,
    choices: tuple[str, ...] = (),
    span: tuple[int, int] | None = None,
    when: Condition | None = None,
) -> Any:
    metadata = {"stage": stage, "help": help_, "choices": choices, "span": span, "when": when}
    return field(default=default, metadata=metadata)


@dataclass(frozen=True)
class Settings:
    snapshots: int = _setting(
        400, Stage.SNAPSHOTS, "Number of snapshots, T.", span=(2, MOST_SNAPSHOTS), when=_COUNTED_SPLIT
    )
    split: str = _setting(
        "edges",
        Stage.SNAPSHOTS,
        "Equal edge counts, equal durations or the calendar.",
        choices=("edges", "time", *CALENDAR_SPLITS),
    )
    ties: str = _setting(
        "sorted",
        Stage.SNAPSHOTS,
        "Edges with one time: sorted by their ends, split in file order, or kept together.",
        choices=("sorted", "split", "together"),
        when=_EDGES_SPLIT,
    )
    since: str | None = _setting(None, Stage.SELECTION, "Leave out edges before this date or time.")
    until: str | None = _setting(None, Stage.SELECTION, "Leave out edges after this date or time.")
    exclude: tuple[str, ...] = _setting((), Stage.SELECTION, "Leave out a participant's edges.")
    burn_in: int = _setting(
        0, Stage.ALIGNMENT, "Do not fit arrivals of the first N snapshots.", span=(0, MOST_SNAPSHOTS - 2)
    )
    estimator: str = _setting(
        ESTIMATORS[0], Stage.DISPLAY, "The paper's least squares, or one vote per edge.", choices=ESTIMATORS
    )
    roles: int = _setting(1, Stage.FIT, "Number of curves to fit.", span=(1, MOST_ROLES))
    influence: str = _setting(
        "degree",
        Stage.INFLUENCE,
        "The measure of influence whose growth H describes.",
        choices=(*DEGREES, *PATH_MEASURES, "pagerank"),
    )
    changes: str = _setting(
        "gains", Stage.ALIGNMENT, "Fit a centrality's rises or its falls.", choices=("gains", "losses")
    )
    exact: bool = _setting(
        False, Stage.INFLUENCE, "Use every source for path measures on large graphs.", when=_PATH_MEASURE
    )
    resample: str = _setting(
        "folds", Stage.RESAMPLING, "How subsets are drawn for uniqueness.", choices=("folds", "bootstrap")
    )
    rho: tuple[int, ...] = _setting((5, 10, 20), Stage.RESAMPLING, "Numbers of subsets for uniqueness.", span=(2, 1000))
    seed: int = _setting(0, Stage.DRAWS, "Seed of every random draw.", span=(0, 2**32 - 1))
    # Those of CHOSEN_BY that the user named at their default.
    named: tuple[str, ...] = ()

    @classmethod
    def of(cls, **given: Any) -> "Settings":
        """From those that a user named."""
        named = (name for name in CHOSEN_BY if str(given.get(name)) == str(getattr(cls, name)))
        return cls(**given, named=tuple(named))

    def asked(self, name: str) -> Any:
        """The value of a setting of CHOSEN_BY, or None where the user left the choice to us."""
        value = getattr(self, name)
        return value if name in self.named or value != getattr(Settings, name) else None

    def __post_init__(self) -> None:
        for setting in SETTING_FIELDS:
            object.__setattr__(self, setting.name, _checked(setting, getattr(self, setting.name)))
        for name in ("since", "until"):
            if not is_bound(getattr(self, name) or "0"):
                raise InvalidSettings(f"--{name} takes a number, or a date such as 2020-06-30.", options=(name,))
        if self.roles > 1 and self.estimator != Settings.estimator:
            raise InvalidSettings(
                f"The {self.estimator} estimator has one role only. Use --estimator {Settings.estimator} with --roles."
            )
        if self.changes == "losses" and self.influence in DEGREES:
            raise InvalidSettings(f"{self.influence} never falls. Use --changes losses with a centrality.")

    def affecting(self, stages: Stage) -> dict[str, Any]:
        """The values, by name, that have an effect on the result of these stages."""
        samples_sources = Stage.INFLUENCE in stages and self.influence in PATH_MEASURES and not self.exact
        starts_at_random = Stage.FIT in stages and self.roles > 1
        if samples_sources or starts_at_random:
            stages |= Stage.DRAWS
        return {
            setting.name: getattr(self, setting.name)
            for setting in SETTING_FIELDS
            if setting.metadata["stage"] in stages and not self.lacks_for(setting.name)
        }

    def lacks_for(self, name: str) -> str | None:
        """What a setting needs in order to have an effect, where the others rule that out."""
        (condition,) = (setting.metadata["when"] for setting in SETTING_FIELDS if setting.name == name)
        return condition.needs if condition and not condition.holds(self) else None

    def changed(self, stages: Stage = Stage.ALL) -> dict[str, Any]:
        """Those that have an effect and differ from the default, or from what these stages might choose."""
        return {
            name: value
            for name, value in self.affecting(stages).items()
            if value != getattr(Settings, name) or (name in self.named and CHOSEN_BY[name] in stages)
        }

    def only(self, stages: Stage) -> "Settings":
        """With the default for whatever these stages do not use."""
        return Settings.of(**self.changed(stages))

    def options(self) -> str:
        """The command-line options that differ from the defaults."""
        return shlex.join(as_options(self.changed()))

    def reproducing_options(self, stages: Stage = Stage.ALL) -> list[str]:
        """The same as words, with the main defaults spelt out."""
        used = self.affecting(stages)
        if stages is not Stage.ALL:
            used = {name: value for name, value in used.items() if not stages & CHOSEN_BY.get(name, Stage(0))}
        return as_options({name: used[name] for name in _ALWAYS_SHOWN if name in used} | self.changed(stages))

    @property
    def age_unit(self) -> str:
        """What one step of H's age is called."""
        return self.split if self.split in CALENDAR_SPLITS else "snapshot"

    @property
    def fits_m_star(self) -> bool:
        return self.estimator == ESTIMATORS[0]

    def for_fit(self) -> "Settings":
        return self.only(Stage.UP_TO_FIT)

    def for_resampling(self) -> "Settings":
        return self.only(Stage.UP_TO_RESAMPLING)

    def for_lifetime(self) -> "Settings":
        """Beside the curve of a centrality, the lifetime counts degree."""
        return self if self.influence in DEGREES else Settings(**self.changed(Stage.SELECTION | Stage.DRAWS))

    def fits_as_default(self) -> bool:
        return not self.changed(Stage.UP_TO_FIT)


SETTING_FIELDS = [each for each in fields(Settings) if each.metadata]


def _checked(setting: Any, given: Any) -> Any:
    """The value in the type of the setting's default. None stands for that default."""
    if given is None:
        return setting.default
    if not isinstance(setting.default, tuple):
        return _checked_item(setting, given)
    items = given if isinstance(given, Iterable) and not isinstance(given, str) else [given]
    values = tuple(sorted({_checked_item(setting, item) for item in items}))
    if setting.default and not values:
        raise _invalid(setting, "at least one value")
    return values


def _checked_item(setting: Any, given: Any) -> Any:
    choices, span = setting.metadata["choices"], setting.metadata["span"]
    if isinstance(setting.default, bool):
        if isinstance(given, Iterable) or given not in (True, False):
            raise _invalid(setting, f"True or False, not {given!r}")
        return bool(given)
    if span:
        if not re.fullmatch(r"\s*[+-]?\d{1,30}\s*", str(given)):
            raise _invalid(setting, f"a whole number, not {given!r}")
        if not span[0] <= int(given) <= span[1]:
            raise _invalid(setting, f"{span[0]} to {span[1]:,}")
        return int(given)
    if choices and str(given) not in choices:
        raise _invalid(setting, f"{', '.join(choices)}, not {given!r}")
    if setting.default is None:
        return str(given).strip() or None
    return str(given)


def _invalid(setting: Any, expected: str) -> InvalidSettings:
    return InvalidSettings(f"{option_name(setting.name)} takes {expected}.", options=(setting.name,))

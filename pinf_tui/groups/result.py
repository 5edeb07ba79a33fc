"""Groups of a network's participants, compared at one age."""

from dataclasses import dataclass, field, replace
from typing import Any

from pinf_tui.core.errors import InvalidSettings
from pinf_tui.core.settings import DEGREES, Settings, Stage
from pinf_tui.core.wording import SIGNIFICANT

PERIODS = ("year", "quarter", "month")
MOST_GROUPS = 50
# A group is tested if it has this many members, and so has the rest.
FEWEST_TESTED = 10
NO_VALUE = "(no value)"


@dataclass(frozen=True)
class Grouping:
    """By the calendar period of birth, or by the values of an attribute."""

    cohorts: str | None = None
    group: str | None = None

    def __post_init__(self) -> None:
        if (self.cohorts is None) == (self.group is None):
            raise InvalidSettings(
                "Choose the groups with either --cohorts year|quarter|month or --group COLUMN.",
                options=("cohorts", "group"),
            )
        if self.cohorts not in (None, *PERIODS):
            raise InvalidSettings(f"--cohorts takes {', '.join(PERIODS)}, not {self.cohorts!r}.", options=("cohorts",))

    @property
    def title(self) -> str:
        if self.cohorts:
            return f"{self.cohorts} of arrival"
        return f"column {self.group}" if str(self.group).isdigit() else str(self.group)


@dataclass(frozen=True)
class Group:
    """A figure is None where the group is too small for it."""

    name: str
    # All of its members, and those who were observed for as long as the horizon.
    members: int
    participants: int
    gain: float | None = None
    low: float | None = None
    high: float | None = None
    retained: float | None = None
    p: float | None = None
    # The gain under permuted labels: for an attribute, that of anyone who arrived when its members did.
    expected: float | None = None
    # Gains for each participant and unit of age, in each bin of `Groups.ages`.
    rates: list[float] = field(default_factory=list)
    # A cohort that overlaps the opening of the log.
    may_hold_veterans: bool = False
    # So few others arrived among its members that there is little to permute.
    arrived_apart: bool = False
    # The rest is for attributes only.
    h: list[float] | None = None
    cosine: float | None = None
    p_curve: float | None = None
    # In snapshots, over the ages that both reach.
    half_life: int | None = None
    half_life_of_rest: int | None = None

    @property
    def gain_differs(self) -> bool:
        return self.p is not None and self.p < SIGNIFICANT

    @property
    def curve_differs(self) -> bool:
        return self.p_curve is not None and self.p_curve < SIGNIFICANT


@dataclass(frozen=True)
class Groups:
    network: str
    settings: Settings
    grouping: Grouping
    # Of ages: "days", "years", or "" for plain numbers.
    unit: str
    # The bounds of the bins of age, from 0 to the horizon.
    ages: list[float]
    # What counts as a gain. Dated participants gain in-degree.
    influence: str
    groups: list[Group]
    # Cohorts in which nobody was observed for as long as the horizon.
    too_young: list[str]
    # Participants in no group, since their birth is not known or lies before the edges.
    unborn: int
    scope: list[str]

    @property
    def horizon(self) -> float:
        return self.ages[-1]

    @classmethod
    def from_json(cls, fields: dict[str, Any], network: str, settings: Settings) -> "Groups":
        """The name is not taken from what was stored, since a network can be renamed."""
        grouping, groups = Grouping(**fields["grouping"]), [Group(**each) for each in fields["groups"]]
        return replace(cls(**fields), network=network, settings=settings, grouping=grouping, groups=groups)


def stages(cohorts: str | None) -> Stage:
    """Whose settings have an effect. Cohorts have no H, and so no snapshots."""
    return Stage.READING | Stage.DRAWS | (Stage.SELECTION | Stage.INFLUENCE if cohorts else Stage.UP_TO_MATRIX)


def applicable(settings: Settings, cohorts: str | None) -> Settings:
    return settings.only(stages(cohorts))


def check_influence(settings: Settings) -> None:
    if settings.influence not in DEGREES:
        raise InvalidSettings(
            f"Groups are compared by their gains in real time, which {settings.influence} does not have. "
            f"Use --influence {', '.join(DEGREES)}.",
            options=("influence",),
        )

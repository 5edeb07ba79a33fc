"""The calendar periods in which participants were born."""

from dataclasses import dataclass
from datetime import date

from store.engine import Engine
from store.errors import Impossible
from store.queries.births import Births
from store.queries.splits import start_of_period

_MONTHS_IN_A_QUARTER = 3


@dataclass(frozen=True)
class Cohort:
    name: str
    # From the first edge to the cohort's first birth.
    start: float


def find_cohorts(engine: Engine, births: Births, period: str) -> list[Cohort]:
    """Those with a member, the earliest first."""
    try:
        start = start_of_period(births.edges, period, "birth")
    except Impossible as error:
        raise Impossible(str(error), options=("cohorts",)) from None
    rows = engine.rows(f"""select {start} as start, {births.edges.since_first("min(birth)")}
        from {births.relation} group by start order by start""")
    return [Cohort(_name(day, period), first_birth) for day, first_birth in rows]


def _name(start: date, period: str) -> str:
    if period == "year":
        return str(start.year)
    if period == "quarter":
        return f"{start.year}-Q{start.month // _MONTHS_IN_A_QUARTER + 1}"
    return f"{start.year}-{start.month:02}"

"""strptime patterns that fit times which could not be read, to offer as --time-format."""

import re
from itertools import islice, product

from store.engine import Engine
from store.importing.date_parsing import by_pattern
from store.quoting import literal

_ORDERS = ("%Y %m %d", "%d %m %Y", "%m %d %Y", "%d %m %y", "%m %d %y", "%d %b %Y", "%d %b %y")
_PERIODS = [period.replace(" ", gap) for period, gap in product(("%b %y", "%B %y", "%y %b", "%m %Y", "%Y %j"), "-/. ")]
_DAYS = [
    *(order.replace(" ", gap) for order, gap in product(_ORDERS, ("-", "/", ".", " ", "_", ":", ""))),
    "%Y年%m月%d日",
    "%Y년 %m월 %d일",
]
_CLOCKS = ("%H:%M:%S", "%H:%M", "%H.%M.%S", "%H.%M", "%H-%M-%S", "%H%M", "%H%M%S", "%Hh%M", "%I:%M %p", "%H")
_ENDINGS = ["", *(gap + clock for gap, clock in product(" T_-:", _CLOCKS))]
_MOST_OFFERED = 3


def fitting_patterns(engine: Engine, times: list[str], given: str | None) -> list[str]:
    """The given pattern with a short year if that is all it takes, else the usual ones that fit every time."""
    if not all(re.search(r"\d", time) for time in times):
        return []
    engine.load("times")
    rows = f"unnest({literal(times)}) as times(time_text)"

    def fits(pattern: str) -> bool:
        return engine.value(f"select bool_and({by_pattern(pattern)} is not null) from {rows}")

    if given and "%Y" in given and fits(given.replace("%Y", "%y")):
        return [given.replace("%Y", "%y")]
    found: list[str] = []
    for day in (*_DAYS, *_PERIODS):
        endings = _ENDINGS if day in _DAYS else [""]
        patterns = [day + ending for ending in endings if _marks(day + ending) == _marks(times[0])]
        found += islice(filter(fits, patterns), 1)
    return found[:_MOST_OFFERED]


def _marks(text: str) -> str:
    """What stands between the numbers and words of a time, or between the fields of a pattern."""
    return re.sub("[%0-9A-Za-z]", "", text)

"""The app's page of groups."""

from app_user import SMALL, using
from helpers import add, random_edges

from pinf_tui.core.settings import Settings
from pinf_tui.curves.stored import analyse


async def test_arrivals_are_split_at_a_typed_time(session):
    add(session, "n", random_edges(0, count=3000, nodes=200, times=1200))
    analyse(session, "n", Settings())
    async with using(session, SMALL) as user:
        await user.press("b")
        await user.sees("Press d")
        await user.press("d", *"soon", "enter")
        await user.sees("such as 10y")
        await user.press("d", *"700", "enter")
        await user.sees("n by arrival before and after 700", "from 700")
        await user.press("e")
        await user.sees("export groups", "--cohorts 700")

"""The demo shows what it promises."""

from itertools import combinations

from app_user import using

from pinf_tui.lifetime.result import Ageing


async def test_its_kinds_separate_its_predictions_hold_and_growth_is_not_ageing(session):
    async with using(session, (200, 30), is_demo=True) as user:
        await user.until(lambda: len(user.shown.predicted.domains) == 10)
        await user.idle()
        await user.sees("Synthetic demo", "looks like", "social?")
        rows, matrix = user.shown.rows, user.shown.matrix.comparison
        assert all(user.shown.predicted.domains[name] == row.domain for name, row in rows.items() if row.domain)

        pairs = [(a, b) for a, b in combinations(range(10), 2) if matrix.groups[a] and matrix.groups[b]]
        within = [matrix.distances[a][b] for a, b in pairs if matrix.groups[a] == matrix.groups[b]]
        between = [matrix.distances[a][b] for a, b in pairs if matrix.groups[a] != matrix.groups[b]]
        assert len(within) == 9 and max(within) < min(between)

        growing = rows["synthetic-growing-1"]
        assert growing.lifetime.ageing is Ageing.NONE and sum(growing.h[:40]) > 2 * sum(growing.h[200:240])
        assert rows["synthetic-social-1"].lifetime.ageing is Ageing.AGES

"""What comparing networks needs numpy for."""

from collections.abc import Iterator, Sequence

from threadpoolctl import threadpool_limits

from pinf_tui.comparison import maths
from pinf_tui.comparison.maths import clustered as clustered
from pinf_tui.comparison.result import Alignment, DomainTest
from pinf_tui.core.session import Session

Roles = list[list[float]]


def distances(
    session: Session, curves: dict[str, Roles], pairs: Sequence[tuple[str, str]], measure: str
) -> Iterator[float]:
    scaled = {name: maths.scaled(curve) for name, curve in curves.items()}
    # Always the same way round, since a warping path can depend on that.
    ordered = [(scaled[min(pair)], scaled[max(pair)]) for pair in pairs]
    done = 0
    for batch in maths.distances(ordered, measure, session.resources.threads):
        done += len(batch)
        session.progress(f"comparing by {measure}", done / len(pairs))
        yield from batch


def alignment(a: list[float], b: list[float]) -> Alignment:
    first, second = maths.scaled(a), maths.scaled(b)
    return Alignment(first.tolist(), second.tolist(), maths.warping_path(first, second))


def permute_families(
    matrix: list[list[float]], domains: Sequence[str], families: Sequence[str], seed: int
) -> DomainTest | None:
    with threadpool_limits(1):
        return maths.permute_families(matrix, domains, families, seed)

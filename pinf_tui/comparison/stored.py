"""Distances between networks' curves. Each is stored under the curves' content, so none is computed twice."""

from array import array
from collections.abc import Iterable, Sequence
from dataclasses import asdict, replace
from itertools import chain

from pinf_tui.comparison.result import Alignment, Comparison, DomainTest
from pinf_tui.core import atlas
from pinf_tui.core.errors import PinfError
from pinf_tui.core.failures import workflow
from pinf_tui.core.session import Session
from pinf_tui.core.settings import MEASURES, METHOD_VERSION, Settings
from pinf_tui.curves.result import Analysis
from pinf_tui.curves.stored import analyse_all
from store.workspace.files import text_digest

Table = list[list[float]]
# Distances by the digests of two curves. A pair is in the row of either.
_Rows = dict[str, dict[str, float]]


@workflow
def compare(
    session: Session,
    names: Sequence[str],
    settings: Settings,
    measure: str = "dtw",
    *,
    with_atlas: bool = False,
    order: str = "domain",
    clusters: int | None = None,
) -> Comparison:
    analyses = analyse_all(session, names, settings, resample=False, with_atlas=with_atlas)
    if clusters and clusters > len(analyses):
        raise PinfError(f"--clusters may be at most {len(analyses)}, the number of networks.")
    analyses = by_domain(analyses)
    found = compare_analyses(session, analyses, measure)
    if order != "cluster" and not clusters:
        return found
    from pinf_tui.comparison import maths

    places, labels = maths.clustered(found.distances, clusters)
    ordered = [analyses[place] for place in places]
    return replace(found, analyses=ordered, distances=_among(found.distances, places), clusters=labels)


def by_domain(analyses: Sequence[Analysis]) -> list[Analysis]:
    """Those without one come last."""
    return sorted(analyses, key=lambda each: (not each.domain, each.domain))


def compare_analyses(session: Session, analyses: Sequence[Analysis], measure: str) -> Comparison:
    """In the order given."""
    matrix = distance_matrix(session, analyses, measure)
    return Comparison(measure, list(analyses), matrix, [], _domain_test(session, analyses, matrix))


@workflow
def align(session: Session, a: str, b: str, settings: Settings) -> Alignment:
    """Of the first role, where there are several."""
    analyses = analyse_all(session, [a, b], settings, resample=False)
    from pinf_tui.comparison import maths

    first, second = maths.scaled(analyses[0].h[0]), maths.scaled(analyses[-1].h[0])
    return Alignment(first.tolist(), second.tolist(), maths.warping_path(first, second))


def distance_matrix(session: Session, analyses: Sequence[Analysis], measure: str) -> Table:
    return distance_table(session, analyses, analyses, measure)


def distance_table(session: Session, left: Sequence[Analysis], right: Sequence[Analysis], measure: str) -> Table:
    """A row for each of `left`, and a column for each of `right`."""
    analyses = [*left, *right]
    if measure not in MEASURES:
        raise PinfError(f"--measure takes {', '.join(MEASURES)}, not {measure!r}.")
    if measure in ("cosine", "euclidean") and len({len(each.h[0]) for each in analyses}) > 1:
        raise PinfError(f"--measure {measure} needs curves of one length, and these differ. Use dtw.")
    digests = [_digest(chain(*each.h), len(each.h)) for each in analyses]
    analysis_of = dict(zip(digests, analyses, strict=True))
    of_left, of_right = digests[: len(left)], digests[len(left) :]
    cache = session.cache()
    rows: _Rows = {each: (cache.get(f"{measure}-{each}") or {}) | {each: 0.0} for each in analysis_of}
    _add_shipped(rows, analysis_of, measure)

    # A pair goes in the row of the curve with fewer known, so that a new network writes one row.
    rank = {each: (not analysis_of[each].in_atlas, -len(row), each) for each, row in rows.items()}
    unknown = ((a, b) for a in of_left for b in of_right if b not in rows[a] and a not in rows[b])
    if missing := list(dict.fromkeys((a, b) if rank[a] > rank[b] else (b, a) for a, b in unknown)):
        from pinf_tui.comparison import maths

        curves = {digest: maths.scaled(analysis.h) for digest, analysis in analysis_of.items()}
        for done, (a, b) in enumerate(missing, 1):
            # Always the same way round, since a warping path can depend on that.
            rows[a][b] = maths.distance(curves[min(a, b)], curves[max(a, b)], measure)
            session.progress(f"comparing by {measure}", done / len(missing))
        for changed in {a for a, _ in missing}:
            session.cache().put_if_possible(f"{measure}-{changed}", rows[changed])
    return [[rows[a][b] if b in rows[a] else rows[b][a] for b in of_right] for a in of_left]


def _add_shipped(rows: _Rows, analysis_of: dict[str, Analysis], measure: str) -> None:
    shipped = {analysis.network: digest for digest, analysis in analysis_of.items() if analysis.in_atlas}
    if len(shipped) > 1:
        estimator = next(iter(analysis_of.values())).settings.estimator
        for a, b, distance in atlas.distances(measure, estimator):
            if a in shipped and b in shipped:
                rows[shipped[a]][shipped[b]] = distance


def _domain_test(session: Session, analyses: Sequence[Analysis], matrix: Table) -> DomainTest | None:
    places = [place for place, analysis in enumerate(analyses) if analysis.domain]
    labelled, matrix = [analyses[place] for place in places], _among(matrix, places)
    domains = [each.domain for each in labelled]
    if not 1 < len(set(domains)) < len(domains):
        return None
    families = [f"family {each.family}" if each.family else f"network {each.network}" for each in labelled]
    seed = labelled[0].settings.seed
    stored_as = f"domains-{_digest(chain(*matrix), domains, families, seed)}"
    if stored := session.cache().get(stored_as):
        return DomainTest(**stored)
    from pinf_tui.comparison import maths

    if test := maths.permute_families(matrix, domains, families, seed):
        session.cache().put_if_possible(stored_as, asdict(test))
    return test


def _among(matrix: Table, places: Sequence[int]) -> Table:
    return [[matrix[row][column] for column in places] for row in places]


def _digest(numbers: Iterable[float], *details: object) -> str:
    return text_digest(f"{METHOD_VERSION} {details} {array('d', numbers).tobytes().hex()}")[:20]

"""Distances between networks' curves. Each is stored under the curves' content, so none is computed twice."""

from array import array
from collections.abc import Sequence
from contextlib import suppress
from itertools import chain
from types import ModuleType

from pinf_tui.model.comparison import Alignment, Comparison
from pinf_tui.model.errors import PinfError
from pinf_tui.model.results import Analysis
from pinf_tui.model.settings import MEASURES, METHOD_VERSION, Settings
from pinf_tui.workflows.analysis import analyse_all
from pinf_tui.workflows.entry import workflow
from pinf_tui.workflows.session import Session
from store.files import text_digest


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
    analyses.sort(key=lambda each: (not each.domain, each.domain))
    matrix = distance_matrix(session, analyses, measure)
    labels: list[int] = []
    if order == "cluster" or clusters:
        places, labels = _similarity().clustered(matrix, clusters)
        analyses = [analyses[place] for place in places]
        matrix = [[matrix[row][column] for column in places] for row in places]
    return Comparison(measure, analyses, matrix, labels)


@workflow
def align(session: Session, a: str, b: str, settings: Settings) -> Alignment:
    """Of the first role, where there are several."""
    analyses = analyse_all(session, [a, b], settings, resample=False)
    similarity = _similarity()
    first, second = (similarity.scaled(each.h[0]) for each in (analyses[0], analyses[-1]))
    return Alignment(first.tolist(), second.tolist(), similarity.warping_path(first, second))


def distance_matrix(session: Session, analyses: Sequence[Analysis], measure: str) -> list[list[float]]:
    if measure not in MEASURES:
        raise PinfError(f"--measure takes {', '.join(MEASURES)}, not {measure!r}.")
    if measure in ("cosine", "euclidean") and len({len(each.h[0]) for each in analyses}) > 1:
        raise PinfError(f"--measure {measure} needs curves of one length, and these differ. Use dtw.")
    curves = [analysis.h for analysis in analyses]
    digests = list(map(_digest, curves))
    curve_of, cache = dict(zip(digests, curves, strict=True)), session.cache()
    rows: dict[str, dict[str, float]] = {each: cache.get(f"{measure}-{each}") or {} for each in curve_of}
    # A pair goes in the row of the curve with fewer known, so that a new network writes one row.
    newest_last = sorted(rows, key=lambda each: -len(rows[each]))
    missing = [
        (a, b)
        for place, a in enumerate(newest_last)
        for b in newest_last[:place]
        if b not in rows[a] and a not in rows[b]
    ]
    if missing:
        similarity = _similarity()
        scaled = {digest: similarity.scaled(curve) for digest, curve in curve_of.items()}
        pairs = [(scaled[min(pair)], scaled[max(pair)]) for pair in missing]
        done = 0
        for batch in similarity.distances(pairs, measure, session.resources.threads):
            for (a, b), distance in zip(missing[done : done + len(batch)], batch, strict=True):
                rows[a][b] = distance
            done += len(batch)
            session.progress(f"comparing by {measure}", done / len(missing))
    if session.workspace.is_writable():
        for changed in {a for a, _ in missing}:
            # Another process may be pruning the cache.
            with suppress(FileNotFoundError):
                cache.put(f"{measure}-{changed}", rows[changed])
    for a, row in rows.items():
        row[a] = 0.0
    return [[rows[a][b] if b in rows[a] else rows[b][a] for b in digests] for a in digests]


def _digest(h: list[list[float]]) -> str:
    return text_digest(f"{METHOD_VERSION} {len(h)} {array('d', chain(*h)).tobytes().hex()}")[:20]


def _similarity() -> ModuleType:
    """Imported late, so that stored distances are shown without numpy."""
    from pinf_tui.method import similarity

    return similarity

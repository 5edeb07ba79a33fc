"""Distances between networks' curves. Each is stored under the curves' content, so none is computed twice."""

from collections.abc import Sequence
from contextlib import suppress

import numpy as np

from pinf_tui.method import similarity
from pinf_tui.method.matrix import Array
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
    analyses.sort(key=lambda each: (not each.domain, each.domain))
    matrix = distance_matrix(session, analyses, measure)
    labels: list[int] = []
    if order == "cluster" or clusters:
        places, labels = similarity.clustered(matrix, clusters)
        analyses, matrix = [analyses[place] for place in places], matrix[np.ix_(places, places)]
    return Comparison(measure, analyses, matrix.tolist(), labels)


@workflow
def align(session: Session, a: str, b: str, settings: Settings) -> Alignment:
    """Of the first role, where there are several."""
    analyses = analyse_all(session, [a, b], settings, resample=False)
    first, second = (similarity.scaled(np.array(each.h[0])) for each in (analyses[0], analyses[-1]))
    return Alignment(first.tolist(), second.tolist(), similarity.warping_path(first, second))


def distance_matrix(session: Session, analyses: Sequence[Analysis], measure: str) -> Array:
    if measure not in MEASURES:
        raise PinfError(f"--measure takes {', '.join(MEASURES)}, not {measure!r}.")
    if measure in ("cosine", "euclidean") and len({len(each.h[0]) for each in analyses}) > 1:
        raise PinfError(f"--measure {measure} needs curves of one length, and these differ. Use dtw.")
    curves = [similarity.scaled(np.array(analysis.h)) for analysis in analyses]
    digests = [text_digest(f"{METHOD_VERSION} {len(curve)} {curve.tobytes().hex()}")[:20] for curve in curves]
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
    pairs = [(curve_of[min(pair)], curve_of[max(pair)]) for pair in missing]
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
    return np.array([[0.0 if a == b else rows[a].get(b, rows[b].get(a)) for b in digests] for a in digests])

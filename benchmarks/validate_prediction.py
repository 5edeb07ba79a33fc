"""Every figure in docs/prediction.md that `pinf-tui atlas evaluate` does not print.

python benchmarks/validate_prediction.py [DATA]

With DATA, the folder that the atlas was built from, it scores other forms of each network's edges instead.
"""

import sys
from dataclasses import replace
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
from threadpoolctl import threadpool_limits

from pinf_tui.comparison.maths import permute_families
from pinf_tui.comparison.stored import compare_analyses
from pinf_tui.core import atlas
from pinf_tui.core.session import Session
from pinf_tui.core.settings import Settings
from pinf_tui.core.wording import log_bins
from pinf_tui.curves.stored import shipped_analysis, shipped_analysis_for
from pinf_tui.datasets.fetching import listed_networks
from pinf_tui.datasets.importing import import_network
from pinf_tui.lifetime.result import Ageing
from pinf_tui.prediction.compute import as_known, evaluation
from pinf_tui.prediction.maths import domains
from pinf_tui.prediction.maths.statistics import measure
from pinf_tui.prediction.profiles import Profile, query_row
from pinf_tui.prediction.words import evaluation_summary
from store.queries import statistics

AGE_BINS = 8
RANDOM_LABELLINGS = 400
entries = list(atlas.entries().values())
known = as_known(list(map(Profile.of_entry, entries)))


def curve_features(analysis):
    curves = [analysis.fit.curves.get(name, analysis.fit.main_curve).h[0] for name in ("paper", "pooled")]
    return [np.log(sum(h[start:end]) + 1e-3) for h in curves for start, end in log_bins(len(h), AGE_BINS)]


def lifetime_features(lifetime):
    falls = [lifetime.lasting_fall, lifetime.any_fall, lifetime.rate_fall]
    stay = 0.25 if lifetime.median_stay is None else lifetime.median_stay / lifetime.span
    flags = [lifetime.is_dated, lifetime.ageing is Ageing.UNKNOWN]
    return [*(np.log(max(fall.fold, 1)) if fall else 0 for fall in falls), np.log(stay + 1e-4), lifetime.share, *flags]


def score(label, among, query_sets=None):
    """With `query_sets`, also how many first choices differ from those of the first."""
    query_sets = query_sets or {label: among.queries}
    answers = domains.nested(among, list(query_sets.values()), lambda _done: None)
    for name, found in zip(query_sets, answers, strict=True):
        changed = sum(a[0] != b[0] for a, b in zip(answers[0], found, strict=True))
        print(evaluation_summary(evaluation(name, among, found)), f"{changed} changed." if changed else "")


def what_the_curves_add():
    h = np.array([curve_features(shipped_analysis(entry.name)) for entry in entries])
    lifetimes = np.array([lifetime_features(shipped_analysis(entry.name).lifetime) for entry in entries])
    score("statistics", known)
    for label, extra in (("H", h), ("the lifetime", lifetimes)):
        score(f"{label} alone", replace(known, training=extra, queries=extra))
        training, queries = np.hstack([known.training, extra]), np.hstack([known.queries, extra])
        score(f"statistics and {label}", replace(known, training=training, queries=queries))


def distances_between_curves(session):
    rng = np.random.default_rng(0)
    for estimator in ("paper", "pooled"):
        analyses = [
            shipped_analysis_for(entry.name, Settings(estimator=estimator), resampled=False) for entry in entries
        ]
        comparison = compare_analyses(session, analyses, "dtw")
        dtw = np.array(comparison.distances)
        print(evaluation_summary(evaluation(f"dtw, {estimator}", known, domains.nested_nearest(known, dtw))))
        nearest = (dtw + np.diag(np.full(len(dtw), np.inf))).argmin(axis=1)
        print(f"  With its family let in, right for {(known.domains[nearest] == known.domains).sum()}.")
        print(f"  {comparison.domain_test.sentence()}")
        families = known.families.astype(str)
        chance = [
            permute_families(dtw, rng.integers(9, size=len(dtw))[known.families].astype(str), families, seed).p
            for seed in range(RANDOM_LABELLINGS)
        ]
        print(f"  With random domains for the families, p < 0.05 in {np.mean(np.array(chance) < 0.05):.1%}.")


def unknown_domains():
    usual, foreign = (domains.gaps(known, groups) for groups in (known.families, known.domains))
    # The control: as many networks are taken away, but from random domains.
    control = domains.gaps(known, np.random.default_rng(0).permutation(known.domains))
    widest = domains.widest_usual_gap(known)
    for label, gaps in (("its family", usual), ("its domain", foreign), ("random others", control)):
        area = np.mean(gaps[:, None] > usual)
        print(f"Without {label}: {(gaps > widest).sum()} are unlike all others (area under the ROC curve {area:.2f}).")


def forms_of(source, target, time, seconds):
    """Each gives edges in time order, and the seconds in a unit of time."""
    both_ways = np.column_stack([source, target]).ravel(), np.column_stack([target, source]).ravel(), time.repeat(2)
    return {
        "as published": ((source, target, time), seconds),
        "both ways": (both_ways, seconds),
        "from the lower id": ((np.minimum(source, target), np.maximum(source, target), time), seconds),
        "no self-loops": ([column[source != target] for column in (source, target, time)], seconds),
        "no unit of time": ((source, target, (time - time[0]) / (time[-1] - time[0])), None),
    }


def other_forms(session, folder):
    queries = {}
    for listing in (folder, *sorted(each.parent for each in folder.glob("*/networks.csv"))):
        for request, _ in listed_networks(listing):
            network = import_network(session, request).network
            with session.reading(network) as engine:
                found = statistics.beginning(engine, network)
            seconds = statistics.seconds_in(network.report.time_unit)
            versions = forms_of(*found.edges, seconds)
            for name, (edges, unit) in versions.items():
                measured = measure(
                    [column[: statistics.MOST_EDGES] for column in edges], found.ids, np.ptp(edges[2]), unit
                )
                queries.setdefault(name, []).append(query_row(measured))
            # As a network of ten times the limit is judged.
            tenth = measure([column[: len(column) // 10] for column in found.edges], found.ids, found.span, seconds)
            queries.setdefault("the first tenth", []).append(query_row(tenth))
    score("", known, {name: np.array(rows) for name, rows in queries.items()})


with TemporaryDirectory() as home, threadpool_limits(1):
    if sys.argv[1:]:
        other_forms(Session(Path(home)), Path(sys.argv[1]))
    else:
        what_the_curves_add()
        distances_between_curves(Session(Path(home)))
        unknown_domains()

"""An analysis in plain words and as tables, the same in every front end."""

from collections.abc import Callable

from pinf_tui.core.wording import Answer, TextRows, counted
from pinf_tui.curves.result import (
    EARLY_LATE_AGREE,
    FAIRLY_STABLE,
    MOSTLY_OPENING,
    STABLE,
    Analysis,
    Curve,
    RoleScore,
    suggested_roles,
)
from pinf_tui.lifetime.result import Ageing
from pinf_tui.lifetime.words import (
    basis,
    of_lifetime,
)

CURVE_HELP = """\
H says when in its life a participant gains influence. Age 0 is the snapshot of its first edge, and H sums to 1: \
0.05 at age 10 means that 5% of a typical participant's gain comes then.
snapshot: one slice of the log. By default there are 400, of equally many edges.
paper: H by the published method, which a few early hubs often decide.
pooled: H with one vote for every edge, which is usually steadier.
90% band: where the curve lies for 90% of random halves of the participants."""
UNIQUENESS_HELP = """\
The published test of whether H depends on who is in the network. It says nothing about ageing.
rho: the participants are split into that many parts, and H is fitted again without each part in turn.
L1, L2: how far those curves lie from H, on average. Smaller is steadier.
cosine: how alike their shapes are. 1 is the same shape."""
DIAGNOSTICS_HELP = f"""\
split-half: the cosine between the curves of two random halves of the participants. It decides the verdict: stable \
from {STABLE}, fairly stable from {FAIRLY_STABLE}, else unstable.
early-late: the same for early against late arrivals. Under {EARLY_LATE_AGREE} they differ.
opening share: the gain that goes to the very first arrivals. Over {MOSTLY_OPENING:.0%}, age is mostly calendar time.
explained: how much of the data the curve accounts for.
peak age: where H is highest.
role, share: with several curves, each is a role, and has that share of the weight.
half of H by: the age by which half of a role's curve has passed."""
ROLES_HELP = f"""\
A role is a kind of participant with a curve of its own. "explained" is the share of the data that the curves \
account for, "split-half" how well two halves of the participants agree on them, and "shares" each role's weight.

Suggested: the most roles with a split-half of {FAIRLY_STABLE}, if each explains 5 points more."""
_ESTIMATOR_PHRASES = {"paper": "By the published method (paper)", "pooled": "With one vote for each edge (pooled)"}


def of_analysis(analysis: Analysis) -> list[Answer]:
    """Those that its results can give so far."""
    lifetime, trust = analysis.lifetime, [_trust(analysis)] if analysis.stability else []
    return [*of_lifetime(lifetime), *trust, basis(lifetime)] if lifetime else trust


def uniqueness_sentence(analysis: Analysis) -> str:
    """To stand over the table."""
    estimator = analysis.settings.estimator
    cosine = min((each.cosine for each in analysis.stability_of(estimator).uniqueness), default=0)
    change = "hardly changes" if cosine >= 0.99 else "changes a little" if cosine >= STABLE else "changes"
    return f"H {change} when some participants are left out."


def _trust(analysis: Analysis) -> Answer:
    fit, sentences = analysis.fit, []
    for name, curve in fit.curves.items():
        sentence = f"{_ESTIMATOR_PHRASES.get(name, f'By {name}')} it is {analysis.grade(name)}"
        if (effective := round(curve.effective_participants or 0)) == 1:
            sentence += ", and little more than one participant's own curve"
        elif effective:
            sentence += f", and rests mostly on {effective:,} participants"
        sentences.append("; ".join([sentence, *analysis.caveats_of_curve(name)]) + ".")
    if any(analysis.grade(name) == "unstable" for name in fit.curves):
        sentences.append("Unstable means that other participants would give another H; the answers above do not use H.")
    sentences += fit.obstacles.values()
    sentences += [f"For H, {caveat}." for caveat in analysis.caveats_of_network()]
    if analysis.lifetime and analysis.lifetime.ageing is not Ageing.AGES:
        sentences.append("A fall in H is no sign of ageing: growth alone gives one.")
    grades = ", ".join(f"{analysis.grade(name)} ({name})" for name in fit.curves)
    return Answer("Curve H", f"{grades[0].upper()}{grades[1:]}.", sentences)


def heading(analysis: Analysis) -> str:
    parts = [counted(analysis.fit.participants, "participant"), counted(analysis.fit.edges, "edge")]
    if analysis.lifetime:
        parts.append(analysis.lifetime.period)
    return f"{analysis.network}: {', '.join(parts)}"


def half_life(analysis: Analysis, curve: Curve, role: int = 0) -> str:
    age = curve.half_life(role)
    if not curve.decays(role):
        return "no decay seen"
    return counted(age, analysis.settings.age_unit)


def remarks(analysis: Analysis) -> list[str]:
    """What else a reader should know before trusting the curves."""
    fit = analysis.fit
    found = analysis.scope
    for name, curve in fit.curves.items():
        if effective := curve.effective_participants:
            found.append(f"H ({name}) rests mostly on {effective:,.0f} of {fit.participants:,} participants.")
    return [*found, *fit.obstacles.values(), *remarks_on_method(analysis)]


def remarks_on_method(analysis: Analysis) -> list[str]:
    """Those that the answers in words leave out."""
    fit, found = analysis.fit, []
    if max(analysis.settings.rho) > fit.participants:
        found.append(f"With so few participants, --rho may be 2 to {fit.participants}; larger ones are left out.")
    if fit.tie_share >= 0.005:
        rule = "File order decides those" if analysis.settings.ties == "split" else "Those are sorted by their ends"
        found.append(f"{fit.tie_share:.0%} of snapshot boundaries fall among edges with one time. {rule}.")
    if fit.gains_share is not None:
        found.append(f"Gains are {fit.gains_share:.0%} of all movement, losses {1 - fit.gains_share:.0%}.")
    if fit.sampled_sources:
        found.append(f"Paths start from a sample of {fit.sampled_sources:,} sources; --exact uses all.")
    return found


def diagnostics(analysis: Analysis) -> TextRows:
    """One column for each estimator."""

    def row(label: str, value: Callable[[str, Curve], object], format_: str = "") -> list[str]:
        values = [value(name, curve) for name, curve in analysis.fit.curves.items()]
        return [label, *("-" if each is None else format(each, format_) for each in values)]

    rows = [
        row("", lambda name, _: name),
        row("split-half", lambda name, _: analysis.stability[name].split_half, ".3f"),
        row("early-late", lambda _, curve: curve.early_late, ".3f"),
        row("opening share", lambda *_: analysis.fit.opening_share, ".0%"),
        row("explained", lambda _, curve: curve.explained, ".0%"),
    ]
    if analysis.settings.roles == 1:
        rows.append(row("peak age", lambda _, curve: curve.peak_age()))
    return rows


def roles(analysis: Analysis) -> TextRows:
    curve = analysis.fit.main_curve
    return [["role", "share", "peak age", "half of H by"]] + [
        [str(role + 1), f"{share:.0%}", str(curve.peak_age(role)), half_life(analysis, curve, role)]
        for role, share in enumerate(curve.shares)
    ]


def uniqueness(analysis: Analysis) -> TextRows:
    """The estimators side by side, under a header of two rows."""
    names = [cell for name in analysis.stability for cell in (name, "", "")]
    rows = [["", *names], ["rho", *["L1", "L2", "cosine"] * len(analysis.stability)]]
    for tests in zip(*(each.uniqueness for each in analysis.stability.values()), strict=True):
        cells = [cell for test in tests for cell in (f"{test.l1:.1e}", f"{test.l2:.1e}", f"{test.cosine:.4f}")]
        rows.append([str(tests[0].rho), *cells])
    return rows


def role_scan(scan: list[RoleScore]) -> TextRows:
    return [["roles", "explained", "split-half", "shares", ""]] + [
        [
            str(score.roles),
            f"{score.explained:.1%}",
            f"{score.split_half:.3f}",
            " ".join(f"{share:.0%}" for share in score.shares),
            "suggested" if score.roles == suggested_roles(scan) else "",
        ]
        for score in scan
    ]

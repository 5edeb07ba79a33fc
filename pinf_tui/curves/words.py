"""An analysis in plain words and as tables, the same in every front end."""

from collections.abc import Callable

from pinf_tui.core.wording import Answer, TextRows, counted
from pinf_tui.curves.result import Analysis, Curve, RoleScore, suggested_roles
from pinf_tui.lifetime.result import Ageing
from pinf_tui.lifetime.words import (
    of_lifetime,
)


def of_analysis(analysis: Analysis) -> list[Answer]:
    """Those that its results can give so far."""
    answers = of_lifetime(analysis.lifetime) if analysis.lifetime else []
    return [*answers, _trust(analysis)] if analysis.stability else answers


def heading(analysis: Analysis) -> str:
    parts = [counted(analysis.fit.participants, "participant"), counted(analysis.fit.edges, "edge")]
    if analysis.lifetime:
        parts.append(analysis.lifetime.period)
    return f"{analysis.network}: {', '.join(parts)}"


def _trust(analysis: Analysis) -> Answer:
    fit, sentences = analysis.fit, []
    for name, curve in fit.curves.items():
        sentence = f"The {name} curve is {analysis.grade(name)} under resampling"
        if curve.effective_participants:
            sentence += f", and set by about {counted(round(curve.effective_participants), 'participant')}"
        sentences.append("; ".join([sentence, *analysis.caveats_of_curve(name)]) + ".")
    sentences += fit.obstacles.values()
    sentences += [f"Its {caveat}." for caveat in analysis.caveats_of_network()]
    if analysis.lifetime and analysis.lifetime.ageing is not Ageing.AGES:
        sentences.append("A fall in H is no sign of ageing: growth alone gives one.")
    grades = ", ".join(f"{name} {analysis.grade(name)}" for name in fit.curves)
    return Answer("Curve H", f"Under resampling: {grades}.", sentences)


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
            found.append(f"The {name} curve is set by about {effective:,.0f} of {fit.participants:,} participants.")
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

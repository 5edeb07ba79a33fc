"""Results as rows of text, the same in the app and on the command line. The first row is the header."""

from collections.abc import Callable

from pinf_tui.model import remarks
from pinf_tui.model.durations import briefly, per_unit, rounded
from pinf_tui.model.lifetime import AgeBin, Lifetime
from pinf_tui.model.results import Analysis, Curve, RoleScore, suggested_roles

TextRows = list[list[str]]


def figures(analysis: Analysis) -> TextRows:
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


def lifetime(measured: Lifetime) -> TextRows:
    def row(bin_: AgeBin) -> list[str]:
        ages = " to ".join(briefly(age, measured.unit) if age else "0" for age in (bin_.age_from, bin_.age_to))
        return [
            ages,
            f"{bin_.reached:,}",
            f"{bin_.gains:,}",
            rounded(bin_.rate, 3),
            f"{rounded(bin_.low)} to {rounded(bin_.high)}",
            rounded(bin_.same_time, 3),
            "-" if bin_.active is None else f"{bin_.active:.0%}",
        ]

    return [["age", "reached", "gains", "rate", "95% band", "same time", "active"], *map(row, measured.bins)]


def lifetime_legend(measured: Lifetime) -> list[str]:
    return [
        f"rate: what a newcomer gains {per_unit(measured.unit)}, following the same ones as they get older.",
        "same time: the same, from young and old at one moment. active: the share who gain at that age.",
    ]


def roles(analysis: Analysis) -> TextRows:
    curve = analysis.fit.main_curve
    return [["role", "share", "peak age", "half of H by"]] + [
        [str(role + 1), f"{share:.0%}", str(curve.peak_age(role)), remarks.half_life(analysis, curve, role)]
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

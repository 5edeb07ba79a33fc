"""What a reader should know about an analysis beside its answers."""

from pinf_tui.model.results import Analysis, Curve
from pinf_tui.model.wording import counted


def half_life(analysis: Analysis, curve: Curve, role: int = 0) -> str:
    age = curve.half_life(role)
    if not curve.decays(role):
        return "no decay seen"
    return counted(age, analysis.settings.age_unit)


def all_of(analysis: Analysis) -> list[str]:
    """What else a reader should know before trusting the curves."""
    fit = analysis.fit
    found = analysis.scope
    for name, curve in fit.curves.items():
        if effective := curve.effective_participants:
            found.append(f"The {name} curve is set by about {effective:,.0f} of {fit.participants:,} participants.")
    return [*found, *fit.obstacles.values(), *on_method(analysis)]


def on_method(analysis: Analysis) -> list[str]:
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

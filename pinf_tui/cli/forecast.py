"""The command that says who gains next, and the printing of rankings."""

from typing import Any

import click

from pinf_tui.cli.options import (
    MACHINE_OPTIONS,
    chosen_session,
    complete_names,
    settings_options,
    take_settings,
    with_options,
)
from pinf_tui.cli.output import say, say_section, say_topics, say_wrapped
from pinf_tui.core.session import Session
from pinf_tui.core.settings import SETTING_FIELDS, Settings, Stage
from pinf_tui.forecast import stored as forecast_stored
from pinf_tui.forecast import words as forecast_words
from pinf_tui.forecast.result import FOLLOWED_SETTINGS, Ranked

_FOLLOWED_OPTIONS = [
    option
    for each, option in zip(SETTING_FIELDS, settings_options(~Stage.FIT), strict=True)
    if each.name in FOLLOWED_SETTINGS
]


@click.command()
@click.argument("name", shell_complete=complete_names)
@click.option("--horizon", metavar="DURATION", help="Such as 90d or 1y. Default: a quarter as many edges again.")
@click.option("--top", type=click.IntRange(1), default=10, metavar="N", help="How many to list. Default: 10.")
@with_options(_FOLLOWED_OPTIONS, MACHINE_OPTIONS)
def forecast(name: str, horizon: str | None, top: int, **options: Any) -> None:
    """Say who gains next, and how well that would have worked so far."""
    session, settings = chosen_session(), take_settings(options)
    found = forecast_stored.forecast(session, name, settings, horizon)
    rows, _ = forecast_stored.expected_gains(session, name, settings, horizon, count=top)
    say(forecast_words.headline(found))
    say_topics(forecast_words.summary(found))
    say_section(forecast_words.leaders(rows))
    _say_legend(*forecast_words.FORECAST_COLUMNS)


COMMANDS = [forecast]


def show_participants(
    session: Session, name: str, settings: Settings, top: int | None, participant: str | None
) -> None:
    """What `analyze` adds for --top and --participant."""
    if top:
        _say_ranking(forecast_stored.ranking(session, name, settings, count=top)[0])
        _say_legend("typical", "percentile")
        say()
    if participant is not None:
        ranked = forecast_stored.find_participant(session, name, settings, participant)
        found = forecast_stored.trajectory(session, name, settings, ranked)
        _say_ranking([ranked])
        say_section(forecast_words.trajectory_table(found))
        say()
        say_wrapped(f"{forecast_words.peers(ranked)} {forecast_words.outlook(found)}".strip(), "  ")


def _say_ranking(ranked: list[Ranked]) -> None:
    say_wrapped(forecast_words.ranking_caption(ranked), "  ")
    say_section(forecast_words.ranking_table(ranked))


def _say_legend(*columns: str) -> None:
    say()
    for line in forecast_words.legend(*columns):
        say_wrapped(line, "  ")

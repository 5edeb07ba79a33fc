"""The command that says who gains next."""

from typing import Any

import click

from pinf_tui.cli.options import (
    MACHINE_OPTIONS,
    SETTINGS_OPTIONS,
    chosen_session,
    complete_names,
    take_settings,
    with_options,
)
from pinf_tui.cli.output import say, say_section, say_topics
from pinf_tui.core.settings import SETTING_FIELDS
from pinf_tui.forecast import stored as forecast_stored
from pinf_tui.forecast import words as forecast_words
from pinf_tui.forecast.result import FOLLOWED_SETTINGS
from pinf_tui.forecast.stored import expected_gains

_FOLLOWED_OPTIONS = [
    option for each, option in zip(SETTING_FIELDS, SETTINGS_OPTIONS, strict=True) if each.name in FOLLOWED_SETTINGS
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
    rows, _ = expected_gains(session, name, settings, horizon, count=top)
    say(forecast_words.headline(found))
    say_topics(forecast_words.summary(found))
    say_section(forecast_words.leaders(rows))
    say_section(forecast_words.backtest(found))


COMMANDS = [forecast]

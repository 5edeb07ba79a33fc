"""HTML for reports and notebooks. Whatever a template is given is escaped."""

from functools import cache
from typing import TYPE_CHECKING, Any

from pinf_tui.comparison import result as comparison_result
from pinf_tui.core import wording
from pinf_tui.curves import words as curve_words
from pinf_tui.groups import words as group_words
from pinf_tui.lifetime import words as lifetime_words
from pinf_tui.reports import words

if TYPE_CHECKING:
    from jinja2 import Environment


def render(template: str, **values: Any) -> str:
    return _environment().get_template(template).render(values)


@cache
def _environment() -> "Environment":
    """jinja2 is imported late, since every command imports this module."""
    from jinja2 import Environment, PackageLoader, StrictUndefined

    environment = Environment(
        loader=PackageLoader(__package__),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
        finalize=_visible,
    )
    environment.globals.update(
        comparison_words=comparison_result,
        curve_words=curve_words,
        group_words=group_words,
        lifetime_words=lifetime_words,
        report_words=words,
        wording=wording,
    )
    return environment


def _visible(value: Any) -> Any:
    """Control characters in users' text, such as one that reverses what follows, are spelt out. Markup is ours."""
    return wording.printable(value) if type(value) is str else value

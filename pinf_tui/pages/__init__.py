"""HTML for reports and notebooks. Whatever a template is given is escaped."""

from functools import cache
from typing import TYPE_CHECKING, Any

from pinf_tui.model import answers, groups_text, remarks, report_text, tables, wording

if TYPE_CHECKING:
    from jinja2 import Environment


def render(template: str, **values: Any) -> str:
    return _environment().get_template(template).render(values)


@cache
def _environment() -> "Environment":
    """jinja2 is imported late, since every command imports this module."""
    from jinja2 import Environment, PackageLoader, StrictUndefined

    environment = Environment(
        loader=PackageLoader(__name__),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
        finalize=_visible,
    )
    environment.globals.update(
        answers=answers,
        groups_text=groups_text,
        remarks=remarks,
        report_text=report_text,
        tables=tables,
        wording=wording,
    )
    return environment


def _visible(value: Any) -> Any:
    """Control characters in users' text, such as one that reverses what follows, are spelt out. Markup is ours."""
    return wording.printable(value) if type(value) is str else value

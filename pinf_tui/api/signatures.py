"""Spells a function's `**options` out in its signature, and checks each call against the annotations."""

import os
from collections.abc import Callable, Iterable, Mapping, Sequence
from difflib import get_close_matches
from functools import wraps
from inspect import Parameter, Signature, signature
from numbers import Integral, Real
from types import NoneType, UnionType
from typing import Any, Literal, ParamSpec, TypeVar, Union, get_args, get_origin, get_type_hints

from pinf_tui.core.errors import InvalidSettings
from pinf_tui.core.failures import plain_errors
from pinf_tui.core.settings import SETTING_FIELDS

_Arguments = ParamSpec("_Arguments")
_Result = TypeVar("_Result")
# `Settings` checks its own values.
_SETTINGS = {each.name: each.default for each in SETTING_FIELDS}
# What may stand for a type, such as numpy's numbers.
_ACCEPTED: dict[Any, Any] = {int: Integral, float: Real, Sequence: (list, tuple)}
_WORDS: dict[Any, str] = {
    str: "text",
    int: "a whole number",
    float: "a number",
    bool: "True or False",
    os.PathLike: "a path",
    Callable: "a function",
    Sequence: "a list",
    Iterable: "a list",
    Mapping: "a dict",
    NoneType: "None",
}


def checked(function: Callable[_Arguments, _Result]) -> Callable[_Arguments, _Result]:
    """For functions whose `**options`, if they have any, are annotated `Unpack[SomeTypedDict]`."""
    declared = signature(function)
    named = [each for each in declared.parameters.values() if each.kind is not Parameter.VAR_KEYWORD]
    options = _options(declared)
    spelt_out = declared.replace(parameters=[*named, *options.values()])

    @wraps(function)
    def checking(*arguments: _Arguments.args, **keywords: _Arguments.kwargs) -> _Result:
        for name in keywords:
            if name not in spelt_out.parameters:
                raise _unknown(name, spelt_out)
        for name, value in spelt_out.bind(*arguments, **keywords).arguments.items():
            is_left_out = value is None and name in options
            if name not in _SETTINGS and not is_left_out:
                _check(name, value, spelt_out.parameters[name].annotation)
        with plain_errors():
            return function(*arguments, **keywords)

    checking.__signature__ = spelt_out  # type: ignore[attr-defined]
    return checking


def _options(declared: Signature) -> dict[str, Parameter]:
    if "options" not in declared.parameters:
        return {}
    (typed_dict,) = get_args(declared.parameters["options"].annotation)
    # A method's settings default to those of its result.
    defaults = {} if "self" in declared.parameters else _SETTINGS
    return {
        name: Parameter(name, Parameter.KEYWORD_ONLY, default=defaults.get(name), annotation=hint)
        for name, hint in get_type_hints(typed_dict).items()
    }


def _unknown(name: str, known: Signature) -> InvalidSettings:
    similar = get_close_matches(name, known.parameters, n=1)
    hint = f"Did you mean {similar[0]!r}?" if similar else "docs/python.md lists them."
    return InvalidSettings(f"There is no option {name!r}. {hint}")


def _check(name: str, value: object, hint: Any) -> None:
    if not _fits(value, hint):
        shown = repr(value) if isinstance(value, str | Real | None) else f"this {type(value).__name__}"
        raise InvalidSettings(f"{name} takes {_in_words(hint)}, not {shown}.", options=(name,))


def _fits(value: Any, hint: Any) -> bool:
    origin, inner = get_origin(hint) or hint, get_args(hint)
    if origin in (Any, Parameter.empty):
        return True
    if origin in (Union, UnionType):
        return any(_fits(value, each) for each in inner)
    if origin is Literal:
        return isinstance(value, str) and value in inner
    if not isinstance(value, _ACCEPTED.get(origin, origin)) or (isinstance(value, bool) and origin is not bool):
        return False
    return origin is not Sequence or all(_fits(item, inner[0]) for item in value)


def _in_words(hint: Any) -> str:
    origin, inner = get_origin(hint) or hint, get_args(hint)
    if origin in (Union, UnionType):
        return " or ".join(map(_in_words, inner))
    if origin is Literal:
        return " or ".join(map(repr, inner))
    if origin is Sequence:
        return f"a list (each {_in_words(inner[0])})"
    return _WORDS.get(origin, f"a {origin.__name__}")

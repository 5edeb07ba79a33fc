"""The errors that users see. Every message names the cause and the cure."""

import shlex
from collections.abc import Mapping
from typing import Any

Remedies = Mapping[str, Mapping[str, Any]]


class PinfError(Exception):
    """`remedies` maps each way to try again to its options. `options` names those that a user might change."""

    def __init__(
        self,
        message: str,
        title: str = "That did not work",
        remedies: Remedies | None = None,
        options: tuple[str, ...] = (),
    ) -> None:
        super().__init__(message)
        self.title, self.remedies, self.options = title, remedies or {}, options


class InvalidSettings(PinfError):
    """Wrong whatever the data."""

    def __init__(self, message: str, title: str = "Invalid settings", options: tuple[str, ...] = ()) -> None:
        super().__init__(message, title, options=options)


class NoNetworks(PinfError):
    def __init__(self, message: str = "There are no networks yet. Add one with `pinf-tui import FILE`.") -> None:
        super().__init__(message, "Nothing to show")


class SystemFault(PinfError):
    """Of the disk, the memory or a stored file, and not of what was asked."""


class TooManyRoles(PinfError):
    def __init__(self, message: str, title: str = "Too many roles") -> None:
        super().__init__(message, title, options=("roles",))


class Exists(PinfError):
    """Going on would overwrite a network or a file."""


class ChangedMeanwhile(PinfError):
    """Another process replaced, removed or pruned a network that this one was reading."""


class Question(PinfError):
    """A file can be read in several ways. `answers` maps each to the import options that choose it."""

    def __init__(self, question: str, answers: Remedies) -> None:
        lines = [question]
        if answers:
            lines.append("Answer with one of:")
            lines += [f"  {answer}:  {shlex.join(as_options(options))}" for answer, options in answers.items()]
        super().__init__("\n".join(lines), "One question about the file", answers)
        self.question = question
        self.answers = answers

    def __reduce__(self) -> tuple[type, tuple[object, ...]]:
        return Question, (self.question, self.answers)


def as_options(values: Mapping[str, object]) -> list[str]:
    """Field values as command-line words."""
    words = []
    for name, value in values.items():
        if isinstance(value, bool) or value == "":
            words.append(option_name(name if value else f"no_{name}"))
        elif value is not None:
            for item in value if isinstance(value, tuple) else [value]:
                words += [option_name(name), str(item)]
    return words


def option_name(name: str) -> str:
    return "--" + name.replace("_", "-")

"""The errors that users see. Every message names the cause and the cure."""

import shlex
from collections.abc import Iterable, Mapping
from typing import Any, NamedTuple

Remedies = Mapping[str, Mapping[str, Any]]
# Any other option is turned off by its name after "no".
_OPPOSITES = {"drop_repeats": "keep_repeats"}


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


class Doubt(NamedTuple):
    """One question in plain words. `answers` maps each answer, also in plain words, to its import options."""

    text: str
    answers: Remedies


class Question(PinfError):
    """A file can be read in several ways. `doubts` has all that is open; `question` and `answers` are the first's."""

    def __init__(self, doubts: Iterable[tuple[str, Remedies]], hint: str = "", options: tuple[str, ...] = ()) -> None:
        self.doubts, self._hint = [Doubt(*doubt) for doubt in doubts], hint
        self.question, self.answers = self.doubts[0]
        paragraphs = []
        for text, answers in self.doubts:
            lines = [f"  {answer}:  {shlex.join(as_options(values))}" for answer, values in answers.items()]
            paragraphs.append("\n".join([text, "Answer with one of:", *lines] if lines else [text]))
        count = "One question" if len(self.doubts) == 1 else f"{len(self.doubts)} questions"
        super().__init__(
            "\n\n".join(filter(None, [*paragraphs, hint])), f"{count} about the file", self.answers, options
        )

    def options_for(self, chosen: Iterable[str]) -> dict[str, Any]:
        """The import options for one answer to each doubt, in their order."""
        options: dict[str, Any] = {}
        for doubt, answer in zip(self.doubts, chosen, strict=True):
            for name, value in doubt.answers[answer].items():
                is_repeatable = isinstance(value, tuple)
                options[name] = tuple(dict.fromkeys([*options.get(name, ()), *value])) if is_repeatable else value
        return options

    def __reduce__(self) -> tuple[type, tuple[object, ...]]:
        return Question, (self.doubts, self._hint, self.options)


def as_options(values: Mapping[str, object]) -> list[str]:
    """Field values as command-line words."""
    words = []
    for name, value in values.items():
        if isinstance(value, bool) or value == "":
            words.append(option_name(name if value else _OPPOSITES.get(name, f"no_{name}")))
        elif value is not None:
            for item in value if isinstance(value, tuple) else [value]:
                words += [option_name(name), str(item)]
    return words


def option_name(name: str) -> str:
    return "--" + name.replace("_", "-")

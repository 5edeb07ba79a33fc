"""What can go wrong in the store. Every message names the cause and the cure."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

Answers = Mapping[str, Mapping[str, object]]


class StoreError(Exception):
    """`remedies` maps each way to try again to its options. `options` names those that a user might change."""

    title = "Workspace problem"

    def __init__(self, message: str, remedies: Answers | None = None, options: tuple[str, ...] = ()) -> None:
        super().__init__(message)
        self.remedies = remedies or {}
        changed = (name for remedy in self.remedies.values() for name in remedy)
        self.options = tuple(dict.fromkeys([*options, *changed]))


class ReadError(StoreError):
    title = "Cannot read the file"


class Doubt(NamedTuple):
    """One question about a file. Neither its text nor those of its answers name an option."""

    text: str
    answers: Answers


class AmbiguousInput(ReadError):
    """The input can be read in more than one way. `answers` maps each reading to its read options.

    `others` are further doubts about the same input. `hint` says what else a command line could do.
    """

    def __init__(
        self, text: str, answers: Answers, options: tuple[str, ...] = (), others: Sequence[Doubt] = (), hint: str = ""
    ) -> None:
        super().__init__(text, answers, options)
        self.doubts, self.hint = [Doubt(text, answers), *others], hint

    @property
    def answers(self) -> Answers:
        return self.remedies


class UnknownNetwork(StoreError):
    title = "No such network"


class NameTaken(StoreError):
    title = "Name in use"


class Damaged(StoreError):
    title = "Damaged file"


class Impossible(StoreError):
    title = "Cannot analyse with these settings"

"""What can go wrong in the store. Every message names the cause and the cure."""

from collections.abc import Mapping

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


class AmbiguousInput(ReadError):
    """The input can be read in more than one way. `answers` maps each reading to its read options."""

    title = "One question about the file"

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

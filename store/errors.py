"""What can go wrong in the store. Every message names the cause and the cure."""

from collections.abc import Mapping

Answers = Mapping[str, Mapping[str, object]]


class StoreError(Exception):
    title = "Workspace problem"


class ReadError(StoreError):
    title = "Cannot read the file"


class AmbiguousInput(ReadError):
    """The input can be read in more than one way. `answers` maps each reading to its read options."""

    title = "One question about the file"

    def __init__(self, message: str, answers: Answers | None = None) -> None:
        super().__init__(message)
        self.answers = answers or {}


class UnknownNetwork(StoreError):
    title = "No such network"


class NameTaken(StoreError):
    title = "Name in use"


class Damaged(StoreError):
    title = "Damaged file"


class Impossible(StoreError):
    title = "Cannot analyse with these settings"

"""Standard output and error, which may be closed, full, or unable to show a character."""

import io
import os
import sys
from typing import Any

import click

_OUTPUT, _ERROR = 1, 2


class _StandardOutput(io.FileIO):
    """Reports its failure once, whoever was writing. Python's last flush would otherwise fail again."""

    _has_failed = False

    def write(self, data: Any) -> int:
        if self._has_failed:
            return len(data)
        try:
            return super().write(data)
        except OSError as error:
            self._has_failed = True
            if isinstance(error, BrokenPipeError):
                raise
            raise click.ClickException(f"Cannot write to standard output: {error.strerror}.") from None


def prepare_streams() -> None:
    # The next file to be opened would take a closed stream's number, and receive its text.
    if sys.stdout is None:
        _occupy(_OUTPUT, os.O_RDONLY)
    if sys.stderr is None:
        _occupy(_ERROR, os.O_WRONLY)
        sys.stderr = os.fdopen(_ERROR, "w", closefd=False)
    output = io.BufferedWriter(_StandardOutput(_OUTPUT, "w", closefd=False))
    sys.stdout = io.TextIOWrapper(output, sys.stderr.encoding, "replace", line_buffering=output.isatty())
    sys.stderr.reconfigure(errors="replace")  # type: ignore[union-attr]


def _occupy(descriptor: int, mode: int) -> None:
    opened = os.open(os.devnull, mode)
    if opened != descriptor:
        os.dup2(opened, descriptor)
        os.close(opened)

"""The `pinf-tui` command: which subcommand runs, and how errors and signals end it."""

import gc
import os
import signal
import sys
from importlib import import_module
from types import FrameType

import click

from pinf_tui.cli.options import MACHINE_OPTIONS, chosen_session, with_options
from pinf_tui.cli.output import clear_progress, prepare_streams, skipped, tell
from pinf_tui.core.errors import InvalidSettings, PinfError
from pinf_tui.core.session import abandon_work, log_unexpected
from pinf_tui.version import __version__

# Each has a list of COMMANDS. They are imported in this order, and only until the command is found.
_COMMAND_MODULES = (
    "managing",
    "analysing",
    "exporting",
    "groups",
    "forecast",
    "predicting",
    "reporting",
    "interactive",
)


class _Commands(click.Group):
    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        self._import_until(cmd_name)
        return super().get_command(ctx, cmd_name)

    def list_commands(self, ctx: click.Context) -> list[str]:
        self._import_until(None)
        return super().list_commands(ctx)

    def resolve_command(
        self, ctx: click.Context, args: list[str]
    ) -> tuple[str | None, click.Command | None, list[str]]:
        """Files and settings in place of a command open the app."""
        is_for_the_app = os.path.exists(args[0]) or args[0].startswith("--") or any(mark in args[0] for mark in "./")
        if is_for_the_app and not self.get_command(ctx, args[0]):
            return "", _open_app(), args
        return super().resolve_command(ctx, args)

    def _import_until(self, name: str | None) -> None:
        for module in _COMMAND_MODULES:
            if name not in self.commands:
                for command in import_module(f"pinf_tui.cli.{module}").COMMANDS:
                    self.add_command(command)


@click.group(
    cls=_Commands,
    invoke_without_command=True,
    subcommand_metavar="[FILE... | COMMAND ...]",
    context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 110, "ignore_unknown_options": True},
)
@click.version_option(__version__, message="pinf-tui %(version)s")
@with_options(MACHINE_OPTIONS)
@click.pass_context
def cli(context: click.Context) -> None:
    """See how influence ages in a temporal network.

    With no command it opens the app, and imports and analyses any FILEs. Try `pinf-tui demo`.
    """
    if context.invoked_subcommand is None:
        context.invoke(_open_app())


def _open_app() -> click.Command:
    from pinf_tui.cli.interactive import open_app

    return open_app


def main() -> None:
    for number in (signal.SIGINT, signal.SIGTERM, signal.SIGHUP):
        # nohup and batch systems ignore some signals on purpose.
        if signal.getsignal(number) != signal.SIG_IGN:
            signal.signal(number, _stop_now)
    # Threads are ours to schedule; BLAS's own would spin beside them.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    # Figures only go to files, and matplotlib fails on a backend that it lacks, such as a Jupyter kernel's.
    os.environ.pop("MPLBACKEND", None)
    prepare_streams()
    # The collector would walk every imported module again and again: at start, between keys, and at exit.
    gc.set_threshold(500_000)
    status = run(sys.argv[1:])
    gc.freeze()
    sys.exit(status)


def run(arguments: list[str]) -> int:
    try:
        return cli.main(arguments, "pinf-tui", standalone_mode=False) or int(bool(skipped))
    except click.ClickException as error:
        error.show()
        return error.exit_code
    except click.Abort as abort:
        # click takes any EOFError for the end of a prompt, and no command has one.
        if not isinstance(abort.__cause__, EOFError):
            return 130
        tell(f"Error: {log_unexpected(chosen_session(), abort.__cause__)}")
        return 1
    except PinfError as error:
        tell(f"Error: {error}")
        return 2 if isinstance(error, InvalidSettings) else 1
    except Exception as error:
        tell(f"Error: {log_unexpected(chosen_session(), error)}")
        return 1
    finally:
        clear_progress()


def _stop_now(number: int, _frame: FrameType | None) -> None:
    """Nothing half-written is ever in place, so there is nothing to unwind and no thread to wait for."""
    try:
        clear_progress()
        abandon_work()
    finally:
        os._exit(128 + number)

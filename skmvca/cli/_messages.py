"""Say things on standard error, so that standard output holds only the result."""

import sys
import warnings
from typing import Any

import click


def say(message: str) -> None:
    """Print a message on standard error."""
    click.echo(message, err=True)


def shows_progress() -> bool:
    """Whether someone is watching: progress bars would only litter a log."""
    return sys.stderr.isatty()


class PlainMessagesGroup(click.Group):
    """Commands whose warnings and errors are plain messages, with no traceback."""

    def invoke(self, ctx: click.Context) -> Any:
        with warnings.catch_warnings():
            warnings.showwarning = _show_warning
            try:
                return super().invoke(ctx)
            except BrokenPipeError:
                raise  # As in `skmvca ... | head`, which click ends quietly.
            except OSError as error:
                message = f"{error.filename}: {error.strerror}." if error.filename else str(error)
                raise click.ClickException(message) from error
            except MemoryError as error:
                raise click.ClickException(str(error) or "Out of memory.") from error
            except (ValueError, ModuleNotFoundError) as error:
                raise click.ClickException(str(error)) from error
            except KeyboardInterrupt:
                say("Interrupted.")
                ctx.exit(130)


def _show_warning(message: Warning | str, *_: Any, **__: Any) -> None:
    say(f"Warning: {' '.join(str(message).split())}")

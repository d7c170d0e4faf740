"""How a command or a stage shows notes and failures on standard error."""

import logging
from collections.abc import Iterator
from contextlib import contextmanager

import click

from perfpred.errors import PerfpredError


class _Refusal(click.ClickException):
    exit_code = 2


class _Notes(logging.Handler):
    def emit(self, record: logging.LogRecord) -> None:
        click.echo(record.getMessage(), err=True)


def show_notes(*, quiet: bool = False) -> None:
    """Send the library's notes and progress to standard error."""
    logger = logging.getLogger("perfpred")
    logger.handlers = [_Notes()]
    logger.setLevel(logging.WARNING if quiet else logging.INFO)


@contextmanager
def refusals() -> Iterator[None]:
    """Turn a failure that a user can remedy into one message and exit status 2."""
    try:
        yield
    except BrokenPipeError:
        raise
    except (PerfpredError, OSError) as error:
        raise _Refusal(str(error)) from error

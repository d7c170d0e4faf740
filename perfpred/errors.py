"""The exceptions that perfpred raises."""

import difflib
from collections.abc import Iterable


class PerfpredError(Exception):
    """A failure that the user can remedy; the message says how."""


class InputError(PerfpredError, ValueError):
    """A file, name or option that cannot be used as given."""


class DownloadError(PerfpredError):
    """A public file that could not be fetched, or is not the pinned one."""


def unknown(kind: str, name: str, choices: Iterable[str]) -> InputError:
    """The error for a name that is not among `choices`, with the nearest ones."""
    choices = sorted(choices)
    if near := difflib.get_close_matches(name, choices):
        return InputError(f"Unknown {kind} {name!r}. Did you mean {' or '.join(near)}?")
    shown = ", ".join(choices[:20]) + (", ..." if len(choices) > 20 else "")
    return InputError(f"Unknown {kind} {name!r}. Choose from: {shown}.")

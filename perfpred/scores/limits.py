"""How much input perfpred reads. Each limit is far above real use."""

from perfpred.errors import InputError

BYTES = 1_000_000_000
"""In a text file, after unpacking."""

SLOW_BYTES = 200_000_000
"""In a JSON file or an unpacked workbook, which take more memory per byte."""

ROWS = 20_000_000
COLUMNS = 50_000
FIELDS = 200_000_000
LANGUAGES = 20_000
SPELLINGS = 100
"""Of one language, its varieties included."""


def check(count: int, limit: int, what: str, where: str) -> None:
    """Refuse a count that is past its limit."""
    if count > limit:
        raise InputError(f"{where} has more than {limit:,} {what}, the limit. Split it up.")

"""Progress bars, shown only when the `perfpred` logger lets notes through, as in the CLI."""

import logging
from collections.abc import Iterable, Iterator

from tqdm import tqdm


def track[T](items: Iterable[T], description: str, *, total: int | None = None) -> Iterator[T]:
    """Yield `items`; after two seconds, show the progress and time left on standard error."""
    quiet = not logging.getLogger("perfpred").isEnabledFor(logging.INFO)
    yield from tqdm(items, description, total, leave=False, mininterval=1, delay=2, disable=quiet)

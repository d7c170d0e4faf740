"""Mixes as text: `en:3696,ko:1625`, or a lone pivot of no stated size."""

from collections.abc import Mapping


def join_mix(amounts: Mapping[str, float]) -> str:
    """The one text for these amounts per language: sorted, without the pivots that have none."""
    return ",".join(f"{pivot}:{size:.15g}" for pivot, size in sorted(amounts.items()) if size > 0)


def split_mix(mix: str) -> dict[str, float]:
    """The amounts in a table's own mix. A lone pivot of no stated size has the amount 1."""
    parts = (part.partition(":") for part in mix.split(",") if part)
    return {pivot: float(size or 1) for pivot, _, size in parts}

"""Rebuild the language atlas and the built-in profiles, in `perfpred/features/data/`."""

from pathlib import Path

from perfpred.collect.shipped import build_shipped_profiles
from perfpred.features.atlas import build_atlas
from perfpred.features.facts import ATLAS
from perfpred.features.measure import DATA, write_arrays
from perfpred.report.console import show_notes


def main() -> None:
    show_notes()
    write_arrays(ATLAS, build_atlas())
    for profile in build_shipped_profiles(Path(__file__).parents[1] / "data"):
        profile.save(DATA / profile.name)


if __name__ == "__main__":
    main()

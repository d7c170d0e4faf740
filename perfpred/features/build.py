"""Build a model's profile from its pre-training sizes, tokenizer and encoder."""

from collections.abc import Sequence
from pathlib import Path

import pandas as pd

from perfpred.collect.signals import EncoderSignals
from perfpred.features.measure import Measure
from perfpred.features.profile import Profile
from perfpred.features.sizes import Sizes, log_sizes, read_sizes
from perfpred.features.texts import first_spellings, sib200_texts
from perfpred.features.tokens import token_measures
from perfpred.features.wals import wals_features, well_represented


def build_profile(
    name: str, *, sizes: Sizes, tokenizer: str | Path, languages: Sequence[str] | None = None
) -> Profile:
    """A profile for the model with this `tokenizer` and these pre-training `sizes`."""
    tokens = token_measures(tokenizer, sib200_texts(languages), parallel=True)
    return Profile(name, size_measures(read_sizes(sizes)) | tokens, {})


def size_measures(sizes: pd.Series) -> dict[str, Measure]:
    """Data Size and Well Rep Feat, from the amount of pre-training data by key."""
    well_rep = well_represented(sizes, wals_features())
    return {"data_size": log_sizes(sizes), "well_rep": Measure.of(well_rep)}


def signal_measures(signals: EncoderSignals) -> dict[str, Measure]:
    """An encoder's signals, labelled by key."""
    spellings = first_spellings(signals.languages)
    keys, names, every = list(spellings), list(spellings.values()), list(signals.languages)
    measures = {}
    for name in ("retrieval", "probe"):
        measures[name] = Measure.of(pd.Series(getattr(signals, name), every)[names].set_axis(keys))
    for name in ("alignment", "centroid_distance"):
        pairs = pd.DataFrame(getattr(signals, name), every, every)
        measures[name] = Measure.of(pairs.loc[names, names].set_axis(keys))
    return measures

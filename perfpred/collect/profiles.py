"""Build a model's profile from its pre-training sizes, tokenizer and encoder."""

import logging
from collections.abc import Sequence
from pathlib import Path

import pandas as pd

from perfpred.collect.signals import EncoderSignals, measure_signals
from perfpred.collect.texts import SIB200_TEXT, folder_texts, plain_keys, sib200_texts
from perfpred.errors import InputError
from perfpred.features.builtin import GENERIC, load_profile
from perfpred.features.measure import Measure
from perfpred.features.profile import Profile
from perfpred.features.sizes import Sizes, log_sizes, read_sizes
from perfpred.features.tokens import load_tokenizer, token_measures
from perfpred.features.wals import wals_features, well_represented

log = logging.getLogger(__name__)


def build_profile(
    name: str,
    *,
    sizes: Sizes | None = None,
    tokenizer: str | Path | None = None,
    encoder: str | Path | None = None,
    layer: int | None = None,
    text: str | Path | None = None,
    parallel: bool = False,
    languages: Sequence[str] | None = None,
) -> Profile:
    """A profile from whatever is known of a model; the generic profile stands in for the rest.

    `name` is the model's, by which a table of several finds its profile.

    `sizes` gives the pre-training data of each language, as a table file or a mapping.
    `tokenizer` and `encoder` are hub names or folders; an encoder brings its own tokenizer, and is
    read at `layer`. Subwords are counted on SIB-200, in `languages` or in all, or else on `text`,
    a folder of `LANGUAGE.txt` files. Fertility and the encoder need translations: they use `text`
    only if it is `parallel`. Otherwise fertility is left missing and the encoder reads SIB-200.
    """
    tokenizer = tokenizer or encoder
    if sizes is None and not tokenizer:
        raise InputError("A profile needs pre-training sizes, a tokenizer or an encoder.")
    if not tokenizer and (text or languages):
        raise InputError("Text and languages are for a tokenizer or an encoder. Give one.")
    if text and languages:
        raise InputError("Give a folder of text or SIB-200 languages, not both.")
    if parallel and not text:
        raise InputError("Only a folder of text can be marked as parallel. Give one.")
    if layer is not None and not encoder:
        raise InputError("A layer is read from an encoder. Give one.")

    generic = load_profile(GENERIC)
    measures, sources = dict(generic.measures), dict(generic.sources)
    if sizes is None:
        log.info("No pre-training sizes were given, so sizes on the web stand in.")
    else:
        measures |= size_measures(read_sizes(sizes))
        sources["sizes"] = Path(sizes).name if isinstance(sizes, str | Path) else "as given"
    if tokenizer:
        model = load_tokenizer(tokenizer)
        texts = folder_texts(Path(text), parallel=parallel) if text else sib200_texts(languages)
        measures |= token_measures(model, texts, parallel=parallel or not text)
        sources |= {"tokenizer": str(tokenizer), "text": str(text or SIB200_TEXT)}
    else:
        log.info("No tokenizer was given, so XLM-R's stands in for the overlap.")
    if encoder:
        translations = text if parallel else None
        signals = measure_signals(encoder, translations, languages=languages, layer=layer)
        measures |= signal_measures(signals)
        sources["encoder"] = str(encoder) if layer is None else f"{encoder}, layer {layer}"
    return Profile(name, measures, sources, lists_pretraining=sizes is not None)


def size_measures(sizes: pd.Series) -> dict[str, Measure]:
    """Data Size and Well Rep Feat, from the amount of pre-training data by key."""
    well_rep = well_represented(sizes, wals_features())
    return {"data_size": log_sizes(sizes), "well_rep": Measure.of(well_rep)}


def signal_measures(signals: EncoderSignals) -> dict[str, Measure]:
    """An encoder's signals, labelled by key."""
    keys = plain_keys(signals.languages)
    tables = {
        "retrieval": pd.Series(signals.retrieval, keys),
        "probe": pd.Series(signals.probe, keys),
        "alignment": pd.DataFrame(signals.alignment, keys),
        "centroid_distance": pd.DataFrame(signals.centroid_distance, keys),
    }
    return {name: Measure.of(table) for name, table in tables.items()}

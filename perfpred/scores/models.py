"""Which names are spellings of one model.

Joining two models by mistake is far worse than missing a join, so no word of a name is ever
ignored, other than the publisher's own and the `hf` of a converted checkpoint.
"""

import re
import unicodedata
from collections import defaultdict
from collections.abc import Iterable, Mapping

import pandas as pd

from perfpred.errors import unknown
from perfpred.scores import values
from perfpred.scores.rows import note
from perfpred.scores.table import CELL

# Under any other owner, a model of the same name may have been trained further.
_PUBLISHERS = {
    "01-ai": "yi",
    "allenai": "olmo",
    "anthropic": "claude",
    "bigscience": "bloom bloomz mt",
    "cohereforai": "aya",
    "coherelabs": "aya",
    "deepseek-ai": "deepseek",
    "eleutherai": "pythia",
    "facebook": "xglm xlm nllb opt",
    "facebookai": "xlm",
    "google": "gemma gemini mt",
    "google-bert": "bert",
    "huggingfacetb": "smollm",
    "mala-lm": "emma mala",
    "meta-llama": "llama",
    "microsoft": "phi",
    "mistralai": "mistral mixtral",
    "openai": "gpt",
    "openai-community": "gpt",
    "qwen": "qwen",
    "tiiuae": "falcon",
    "unbabel": "towerbase towerinstruct",
    "utter-project": "eurollm",
}
# A lone space, hyphen or underscore only divides words. Any other mark, as in `Command R+`,
# `ours -aug` or `lr 1e-5`, is part of the name.
_DIVIDER = re.compile(r"(?<=[^\W_])(?:[ _]|(?<!\de)-)(?=[^\W_])")
_WORD = re.compile(r"[^\W\d_]+|\d+(?:\.\d+)*|[^\0]")


def model_key(name: str) -> tuple[str, ...]:
    """What all spellings of a model's name share: its words and numbers, and its checkpoint."""
    text, *checkpoint = unicodedata.normalize("NFKC", name).casefold().split("@", 1)
    owner, _, own = text.partition("/")
    words = _words(own)
    if not (words and words[0] in _PUBLISHERS.get(owner, "").split()):
        words = _words(text)
    return (*words, *(f"@{step}" for step in checkpoint))


def find_model(name: str, names: Iterable[str]) -> list[str]:
    """`name` itself if it is among `names`, and otherwise its other spellings there."""
    key, names = model_key(name), list(names)
    return [name] if name in names else [other for other in names if model_key(other) == key]


def rename_models(rows: pd.DataFrame, renamed: Mapping[str, str]) -> pd.DataFrame:
    """The rows with the names that the user gave. A model's checkpoints follow it."""
    if not renamed:
        return rows
    names = {part for name in rows["model"].unique() for part in (name, name.partition("@")[0])}
    if strange := renamed.keys() - names:
        raise unknown("model", min(strange), filter(None, names))
    return _renamed(rows, renamed)


def join_models(rows: pd.DataFrame, notes: list[str]) -> pd.DataFrame:
    """Keyed rows with each model under the first spelling of its name.

    Spellings that disagree on a cell stay apart, so a join never averages two different scores.
    """
    spellings = defaultdict(list)
    for name in dict.fromkeys(name.partition("@")[0] for name in rows["model"].unique()):
        spellings[model_key(name)].append(name)
    first = {name: same[0] for same in spellings.values() if same[1:] for name in same}
    if not first:
        return rows
    recipes = values.each(rows["model"], lambda name: name.partition("@")[0])
    alike = rows[recipes.isin(first)].groupby(CELL, as_index=False)["score"].mean()
    alike = _renamed(alike.assign(score=alike["score"].round(9)), first)
    scores = alike.groupby(CELL, as_index=False)["score"].nunique()
    clashing = {name.partition("@")[0] for name in scores["model"][scores["score"] > 1]}
    joined = {name: to for name, to in first.items() if name != to and to not in clashing}
    apart = (f"{name}={to}" for name, to in first.items() if name != to and to in clashing)
    pairs = (f"{name} as {to}" for name, to in joined.items())
    note(notes, "Took these models for the same (--model-name OLD=NEW parts them)", pairs)
    note(notes, "Kept apart, as they score the same cell differently (--model-name joins)", apart)
    return _renamed(rows, joined)


def _words(text: str) -> list[str]:
    words = _WORD.findall(_DIVIDER.sub("\0", text))
    words = words[1:] if words[:2] == ["meta", "llama"] else words
    return words[:-1] if words[-1:] == ["hf"] and words[0] in ("llama", "codellama") else words


def _renamed(rows: pd.DataFrame, renamed: Mapping[str, str]) -> pd.DataFrame:
    def new(name: str) -> str:
        recipe, at, checkpoint = name.partition("@")
        return renamed.get(name) or renamed.get(recipe, recipe) + at + checkpoint

    return rows.assign(model=values.each(rows["model"], new))

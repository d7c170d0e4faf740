"""The feature values of the paper's authors, downloaded, for reproducing their results."""

import json
from functools import cache

import numpy as np
import pandas as pd

from perfpred.downloads import PublicFile
from perfpred.features.measure import Measure
from perfpred.features.profile import Profile
from perfpred.languages import resolve

FEATURES = PublicFile(
    "microsoft/Litmus",
    "0f5c85b07d16ef6d229bee6c5138c127e1e4c90b",
    "litmus/data/precomputed_features.json",
    "f98515da94066bd42eed577977dc81536f51ddc6543238249ecfb28b3e67ca6d",
)

# The file's lists have no labels; these are their orders.
_ORDERS = {
    "litmus-xlmr": """
        af am ar as az be bg bn br bs ca cs cy da de el en es et eu fa fi fr fy ga gd gl gu ha he
        hi hu hy id is it ja jv ka kk km kn ko ku ky lo lt lv mg mk ml mr ms my ne nl no om or pa
        pl ps pt ro ru sd si sk sl so sq su sv sw ta te th tl tr ug uk ur uz vi xh yi zh
    """,
    "litmus-mbert": """
        af sq ar hy ast az ba eu bar be bn bs br bg my ca ceb ce zh cv cs da nl en et fi fr gl ka
        de el gu ht he hi hu is id ga it ja jv kn kk ky ko lv lt nds lb mk mg ms ml mr min ne new
        no oc fa pms pl pt pa ro ru sk sl es su sw sv tl tg ta tt te tr uk ur uz vi war cy fy yo
        th
    """,
    "litmus-tulrv6": """
        af am ar as az ba be bg bn ca ckb cs cy da de el en es et eu fa fi fr ga gl gu he hi hr hu
        hy id is it ja ka kk km kn ko ky la lo lt lv mk ml mr ms mt my ne nl nn no or pa pl ps pt
        ro ru sd si sk sl sq sr sv sw ta te tg th tl tr tt ug uk ur uz vi yi zh
    """,
}
NAMES = tuple(_ORDERS)


@cache
def authors_profile(name: str) -> Profile:
    """One of `NAMES`. Its lists leave out some pre-training languages, so `pretrained` is NaN."""
    features = json.loads(FEATURES.fetch().read_bytes())
    model = name.removeprefix("litmus-")
    keys = [resolve(code).key for code in _ORDERS[name].split()]
    columns = np.transpose(features["regression_feats"][model])
    # T-ULRv6 has sizes alone.
    named = zip(("data_size", "well_rep"), columns, strict=False)
    tables = {feature: pd.Series(values, keys) for feature, values in named}
    tables["distance"] = pd.DataFrame(features["syntactic_distance"][model], keys, keys)
    overlap = pd.DataFrame(features["type_overlap"][model])
    tables["overlap"] = overlap.loc[overlap.columns].rename(index=lambda code: resolve(code).key)
    measures = {feature: Measure.of(table) for feature, table in tables.items()}
    sources = {"all": "The LITMUS predictor's precomputed features (Microsoft, MIT licence)"}
    return Profile(name, measures, sources, lists_pretraining=False)

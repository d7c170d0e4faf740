"""DialectBench's results: lines without a header, with the target first and the score last."""

import csv
from collections.abc import Sequence
from pathlib import Path

import pandas as pd

from perfpred.languages import is_language, resolve
from perfpred.scores.readers.raw import RawTable
from perfpred.scores.rows import note

_MODELS = {"bert": "mbert", "xlmr": "xlmr"}
# Names that are not ISO's, and texts whose script is not the one that their code implies.
_MEANINGS = {
    "als": "gsw",
    "ang": "ang_Latn",
    "bokmaal": "nob",
    "crh": "crh_Latn",
    "dar-egy": "arz",
    "dar-glf": "afb",
    "dar-lev": "apc",
    "dar-mgr": "ary",
    "eml": "egl",
    "hak": "hak_Latn",
    "mo": "ron_Cyrl",
    "mwl": "mwl_Latn",
    "nds-nl": "nds-NL",
    "nrm": "nrf_Latn",
    "nynorsk": "nno",
    "roa-rup": "rup_Latn",
    "roa-tara": "nap_tarantino",
    "ROci": "oci",
    "UD_Chinese-HK": "zho_Hant_HK",
    "UD_Chinese-PUD": "zho_Hant",
    "UD_Classical_Chinese-Kyoto": "lzh",
    "UD_Gheg-GPS": "aln_Latn",
    "UD_Mbya_Guarani-Thomas": "gun_Latn",
    "UD_Norwegian-Bokmaal": "nob",
    "UD_Norwegian-Nynorsk": "nno",
    "UD_Norwegian-NynorskLIA": "nno_spoken",
    "UD_Old_French-SRCMF": "fro_Latn",
    "UD_South_Levantine_Arabic-MADAR": "ajp_Arab",
    "UD_Umbrian-IKUVINA": "xum_Latn",
    "zh-classical": "lzh",
    "zh-min-nan": "nan_Latn",
    "zh-yue": "yue",
}
# Universal Dependencies has these with an underscore for each word, for lack of a licence.
_WITHOUT_TEXT = ["UD_Arabic-NYUAD", "UD_Mbya_Guarani-Dooley"]


def read_dialectbench(files: Sequence[Path], task: str) -> RawTable:
    """The runs of one task.

    An `_all` file has a model for each target, trained in that language where there is data, or
    else in a relative or English. It is read as one run without a mix.
    """
    pivot = 2 if task in ("ner", "pos") else 1
    rows = pd.DataFrame(
        [
            (_MODELS[file.name.partition("_")[0]], line[pivot].removesuffix("_sib"), line[0], score)
            for file in files
            for line in csv.reader(file.read_text(encoding="utf-8").splitlines())
            for score in [float(line[-1])]
        ],
        columns=["model", "mix", "target", "score"],
    )
    notes: list[str] = []

    def without(unwanted: pd.Series, reason: str) -> pd.DataFrame:
        note(notes, f"Left out, {reason}", set(rows["target"][unwanted]))
        return rows[~unwanted]

    scale = 100 if task == "parsing" else 1
    rows = without(rows["target"].isin(_WITHOUT_TEXT), "as treebanks without their text")
    rows = without(rows["score"] < 0.01 * scale, "as failed runs that score under 1%")
    rows = without(rows["target"].map(_code) == "", "as dialects or mixtures without a code")
    if files[0].stem.endswith("_all"):
        notes.append("Read the models that were trained for each target as one run without a mix.")
        codes = rows["target"].map(_code)
        own = rows.pop("mix").map(_code) == codes
        rows = without(~own & codes.isin(codes[own]), "as zero-shot in a language with training")
    return RawTable(rows.assign(task=task, scale=scale), task, tuple(notes), _MEANINGS)


def _code(spelling: str) -> str:
    meant = _MEANINGS.get(spelling, spelling)
    return resolve(meant).code if is_language(meant) else ""

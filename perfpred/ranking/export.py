"""Tables as Markdown and LaTeX, in which a name stays text whatever it holds."""

import re
from collections.abc import Callable

import pandas as pd
from tabulate import tabulate

_HEADERS = {"average_rank": "average rank (lower is better)", "p_value": "p", "p_holm": "p (Holm)"}
_LATEX = {character: f"\\{character}" for character in "&%$#_{}"} | {
    "\\": r"\textbackslash{}",
    "^": r"\textasciicircum{}",
    "~": r"\textasciitilde{}",
    "<": r"\textless{}",
    ">": r"\textgreater{}",
    "|": r"\textbar{}",
    # At the start of a row, these would be read as part of the line break before it.
    "[": "{[}",
    "*": "{*}",
}


def to_text(frame: pd.DataFrame) -> str:
    """A table for a terminal."""
    return _tabulate(frame, "simple", str)


def to_markdown(frame: pd.DataFrame) -> str:
    """A pipe table."""
    return _tabulate(frame, "pipe", lambda text: re.sub(r"[\\`*_\[\]<>|&~$]", r"\\\g<0>", text))


def to_latex(frame: pd.DataFrame) -> str:
    """A `tabular` with the rules of booktabs."""
    lines = _tabulate(frame, "latex_raw", lambda text: text.translate(str.maketrans(_LATEX)))
    rules = iter([r"\toprule", r"\midrule", r"\bottomrule"])
    return re.sub(r"(?m)^\\hline$", lambda _: next(rules), lines)


def _tabulate(frame: pd.DataFrame, form: str, escape: Callable[[str], str]) -> str:
    def show(column: pd.Series) -> pd.Series:
        if column.dtype.kind == "b":
            return column.map({True: "yes", False: "no"})
        if column.dtype.kind == "f":
            number = "{:.2g}" if str(column.name).startswith("p_") else "{:.3f}"
            return column.map(number.format, na_action="ignore").astype(object).fillna("")
        return column.map(lambda value: escape(" ".join(str(value).split())))

    rows = frame.apply(show).to_numpy().tolist()
    headers = [_HEADERS.get(name, name) for name in frame]
    sides = ["right" if dtype.kind in "iuf" else "left" for dtype in frame.dtypes]
    return tabulate(rows, headers, form, disable_numparse=True, colalign=sides) + "\n"

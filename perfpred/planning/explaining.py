"""Put a decision in the user's terms, with the figures that `predict` gives."""

from collections.abc import Iterator, Mapping

import numpy as np
import pandas as pd

from perfpred.planning.deciding import Decision, Doubt
from perfpred.planning.market import Market
from perfpred.planning.question import Question
from perfpred.planning.result import Plan
from perfpred.predictors.basis import Mask, outside_sizes
from perfpred.predictors.trained import LIKELY
from perfpred.scores.mixes import spell_mix

NAMED = 5
SUBJECTS = {"mean": "the targets' mean score", "worst": "the worst target's score"}


def explain(
    question: Question,
    market: Market,
    decision: Decision,
    labels: Mapping[str, str],
    budget: float | None,
) -> Plan:
    """The plan for a decision."""
    rivals = np.array(list(decision.alternatives.values()))
    purchases = np.vstack([market.nothing, decision.purchase, rivals, decision.curve])
    mixes = [market.mix(purchase) for purchase in purchases]
    answer = question.answer(mixes)
    spelled = [spell_mix(mix, labels) for mix in mixes]
    figures = pd.DataFrame(
        {"cost": market.cost(purchases), "mix": spelled, **question.summarise(answer)}
    )
    before, after = figures.iloc[0], figures.iloc[1]
    scale = question.sheet.metric.scale
    alternatives = figures[2 : 2 + len(rivals)].reset_index(drop=True)[["mix", "cost", "score"]]
    alternatives.insert(0, "strategy", list(decision.alternatives))
    alternatives["gain"] = decision.advantages * scale
    alternatives["margin"] = decision.margins * scale
    alternatives["clear"] = decision.advantages > decision.margins
    beyond = outside_sizes(question.sheet, mixes) & (figures["mix"] != "").to_numpy()
    alternatives["outside_sizes"] = beyond[2 : 2 + len(rivals)]
    curve = figures[2 + len(rivals) :].reset_index(drop=True)
    curve.insert(0, "budget", decision.budgets)

    bought = _purchases(market, decision, labels)
    targets = _targets(question, answer, decision, mixes[1])
    missed = list(_missed_floors(targets))
    summary = _summary(question, market, decision, bought, before["score"], after["score"])
    notes = _notes(question, market, decision, targets, budget, beyond[:2])
    return Plan(
        summary=" ".join([summary, *missed, *_unbeaten_strategies(alternatives, decision)]),
        notes=tuple(notes),
        add=dict(zip(bought["pivot"], bought["add"].tolist(), strict=True)),
        cost=float(after["cost"]),
        budget=budget,
        current=before["mix"],
        mix=after["mix"],
        objective=question.objective,
        before=float(before["score"]),
        after=float(after["score"]),
        equal_split=float(alternatives["score"][0]),
        gain=float(decision.gain * scale),
        noise=decision.noise * scale,
        floors_met=not missed,
        outside_sizes=bool(beyond[1]),
        coverage=question.coverage,
        purchases=bought,
        targets=targets,
        alternatives=alternatives,
        curve=curve.dropna().reset_index(drop=True),
    )


def _purchases(market: Market, decision: Decision, labels: Mapping[str, str]) -> pd.DataFrame:
    frame = pd.DataFrame(
        {
            "pivot": [labels[pivot] for pivot in market.pivots],
            "current": [float(market.current.get(pivot, 0)) for pivot in market.pivots],
            "add": decision.purchase.astype(int),
            "cost": (decision.purchase * market.costs).round(9),
        }
    )
    return frame[frame["add"] > 0].sort_values("cost", ascending=False, ignore_index=True)


def _targets(
    question: Question, answer: dict[str, np.ndarray], decision: Decision, mix: str
) -> pd.DataFrame:
    frame = pd.DataFrame({"target": question.targets.values(), "weight": question.weights})
    for row, moment in enumerate(["before", "after"]):
        for end, column in {"": "predicted", "_lower": "lower", "_upper": "upper"}.items():
            frame[moment + end] = question.sheet.metric.to_user(answer[column][row])
    floored = question.floored
    if floored.any():
        met = question.shortfall(question.sign * answer["predicted"][1]) == 0
        frame["floor"] = np.where(floored, question.shown(question.floors).round(10), np.nan)
        frame["met"] = met
        frame["probability"] = np.nan
        for floor in np.unique(question.floors[floored]) if mix else []:
            rows = question.floors == floor
            cells = question.cells([mix], list(np.array(list(question.targets))[rows]))
            chances = question.trained.predict_cells(cells, threshold=question.sign * floor)
            frame.loc[rows, "probability"] = chances["probability"].to_numpy()
        frame["reachable"] = np.where(met, np.nan, question.shown(decision.reachable))
    return frame.assign(basis=answer["basis"][1])


def _summary(
    question: Question,
    market: Market,
    decision: Decision,
    bought: pd.DataFrame,
    before: float,
    after: float,
) -> str:
    subject, scale = SUBJECTS[question.objective], question.sheet.metric.scale
    if len(bought):
        listed = _listed([f"{row.add:,} in {row.pivot}" for row in bought.itertuples()])
        change = "to be" if np.isnan(before) else f"to go from {before:.4g} to"
        return (
            f"Add {listed}, at a cost of {market.cost(decision.purchase):,.12g}. "
            f"{subject.capitalize()} is predicted {change} {after:.4g}, which errs on the "
            "hopeful side: a search picks what the predictor overrates."
        )
    if not market.most.any():
        reason = "the budget, the caps and the sizes seen leave no room for more data"
    elif decision.doubt is Doubt.NO_SKILL:
        reason = (
            "the predictor's errors are as large as the differences between mixes, so any "
            "gain would be noise. Measure more mixes, or mixes that differ more"
        )
    elif decision.doubt is Doubt.WITHIN_NOISE:
        reason = (
            f"the best gain found in {subject}, {max(decision.best_gain, 0) * scale:.2g}, is "
            f"within the noise of {decision.noise * scale:.2g}"
        )
    else:
        reason = "the current mix reaches the floors"
    return f"Spend nothing: {reason}."


def _unbeaten_strategies(alternatives: pd.DataFrame, decision: Decision) -> Iterator[str]:
    unclear = alternatives["strategy"][~alternatives["clear"]]
    close = [name for name in unclear if (decision.alternatives[name] != decision.purchase).any()]
    if close and decision.purchase.any():
        yield f"These simple strategies may well do as well or better: {'; '.join(close)}."


def _missed_floors(targets: pd.DataFrame) -> Iterator[str]:
    missed = targets[~targets["met"]] if "met" in targets else targets[:0]
    for row in missed.head(NAMED).itertuples():
        best = f"the best reachable score for it alone is {row.reachable:.4g}"
        reason = "no data can be bought" if np.isnan(row.reachable) else best
        yield f"The floor of {row.floor:g} for {row.target} is not reached: {reason}."
    if len(missed) > NAMED:
        yield f"Nor are the floors for {_listed(list(missed['target'][NAMED:]))}."


def _listed(items: list[str]) -> str:
    return ", ".join(items[:NAMED]) + (f" and {len(items) - NAMED} more" if items[NAMED:] else "")


def _notes(
    question: Question,
    market: Market,
    decision: Decision,
    targets: pd.DataFrame,
    budget: float | None,
    outside: Mask,
) -> Iterator[str]:
    cost = market.cost(decision.purchase)
    if not market.current:
        yield "No current mix was given (--mix), so the plan starts from no data."
    for mix, beyond in zip(["current", "planned"], outside, strict=True):
        if beyond and (cost or mix == "current"):
            yield f"The {mix} mix lies outside the sizes seen, so its scores are extrapolated."
    if cost and decision.doubt:
        yield "The gain is within the noise, so the plan buys only what the floors need."
    elif budget and (cost or not market.most.any()) and cost < 0.95 * budget:
        yield (
            f"{budget - cost:,.12g} of the budget is left: more data is predicted to add next to "
            "nothing, or lies past the caps or the sizes seen (--extrapolate goes past those)."
        )
    ends = [market.mix(market.nothing), market.mix(decision.purchase)]
    if cost and market.current and any(question.rerun(mix) != mix for mix in ends):
        yield (
            "A mix that was measured is shown as `predict` gives it. The gain compares new runs, "
            "so it leaves out that run's luck and may differ from after less before."
        )
    if "met" in targets and (tight := targets["met"] & (targets["probability"] < LIKELY)).any():
        yield (
            f"A run may well fall short of the floor for {_listed(list(targets.target[tight]))}: "
            "see the probability. Ask for a stricter floor to leave a margin."
        )
    known = {*market.pivots, *question.sheet.table.pivots}
    if unseen := [name for key, name in question.targets.items() if key not in known]:
        yield (
            f"No measured mix has data in {_listed(unseen)}, so the plan buys none, "
            "though a target's own data often helps it most. --pivots can allow it."
        )

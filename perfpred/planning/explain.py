"""Put a decision in the user's terms, with the figures that `predict` gives."""

from collections.abc import Iterator, Mapping

import numpy as np
import pandas as pd

from perfpred.languages import Language
from perfpred.planning.decision import Abstention, Decision
from perfpred.planning.problem import Problem
from perfpred.planning.result import Plan
from perfpred.predictors.basis import outside_sizes
from perfpred.scores.matrix import Mask
from perfpred.scores.mixes import spell_mix
from perfpred.scores.rows import listed

NAMED = 5
MORE_RUNS = "`perfpred next --runs 5` picks the mixes that would tell most"
SUBJECTS = {"mean": "the targets' mean score", "worst": "the worst target's score"}


def explain(
    decision: Decision, labels: Mapping[str, str], budget: float | None, failed: list[str]
) -> Plan:
    """The plan for a decision that left out the `failed` mixes."""
    problem, constraints = decision.problem, decision.constraints
    scale = problem.metric.scale
    simple = list(decision.alternatives.values())
    purchases = np.vstack([constraints.zero, decision.purchase, *simple, decision.curve])
    mixes = [constraints.mix(purchase) for purchase in purchases]
    prediction = problem.predict(mixes)
    figures = pd.DataFrame({"cost": constraints.cost(purchases), **problem.summarise(prediction)})
    figures.insert(1, "mix", [spell_mix(mix, labels) for mix in mixes])
    outside = outside_sizes(problem.matrix, mixes) & (figures["mix"] != "").to_numpy()
    before, after, middle = figures.iloc[0], figures.iloc[1], slice(2, 2 + len(simple))
    alternatives = figures[middle].reset_index(drop=True)[["mix", "cost", "score"]]
    alternatives.insert(0, "strategy", list(decision.alternatives))
    alternatives["gain"] = decision.gains_over * scale
    alternatives["margin"] = decision.margins * scale
    alternatives["clear"] = decision.gains_over > decision.margins
    alternatives["outside_sizes"] = outside[middle]
    curve = figures[middle.stop :].reset_index(drop=True)
    curve.insert(0, "budget", decision.budgets)

    bought = _purchases(decision, labels)
    targets = _targets(decision, prediction, mixes[1])
    missed = list(_missed_floors(problem, targets))
    summary = _summary(decision, bought, before["score"], after["score"], floors_met=not missed)
    failed = [spell_mix(mix, labels) for mix in failed]
    return Plan(
        summary=" ".join([summary, *missed, *_close_strategies(decision), problem.direction]),
        notes=(*failure_notes(failed), *_notes(decision, targets, budget, outside[:2])),
        add=dict(zip(bought["pivot"], bought["add"].tolist(), strict=True)),
        cost=float(after["cost"]),
        budget=budget,
        current=before["mix"],
        mix=after["mix"],
        objective=problem.objective,
        higher_is_better=problem.metric.sign > 0,
        before=float(before["score"]),
        after=float(after["score"]),
        equal_split=float(alternatives["score"][0]),
        gain=float(decision.gain * scale),
        gain_lower=float(decision.interval[0] * scale),
        gain_upper=float(decision.interval[1] * scale),
        noise=decision.noise * scale,
        strategy=decision.strategy,
        failed_runs=tuple(failed),
        floors_met=not missed,
        outside_sizes=bool(outside[1]),
        coverage=problem.coverage,
        purchases=bought,
        targets=targets,
        alternatives=alternatives,
        curve=curve.dropna().reset_index(drop=True),
    )


def failure_notes(failed: list[str]) -> list[str]:
    """What to say of the mixes whose runs failed, if there are any."""
    note = (
        f"Left out as failed, being far below runs with no more data: {'; '.join(failed[:NAMED])}"
        f"{'; and others' * (len(failed) > NAMED)}. Train again what failed, or remove it from the "
        "scores, as `predict` still learns from it."
    )
    return [note] if failed else []


def _purchases(decision: Decision, labels: Mapping[str, str]) -> pd.DataFrame:
    constraints = decision.constraints
    frame = pd.DataFrame(
        {
            "pivot": [labels[pivot] for pivot in constraints.pivots],
            "name": [Language.from_key(pivot).name for pivot in constraints.pivots],
            "current": [float(constraints.current.get(pivot, 0)) for pivot in constraints.pivots],
            "add": decision.purchase.astype(int),
            "cost": (decision.purchase * constraints.costs).round(9),
        }
    )
    return frame[frame["add"] > 0].sort_values("cost", ascending=False, ignore_index=True)


def _targets(decision: Decision, prediction: dict[str, np.ndarray], mix: str) -> pd.DataFrame:
    problem = decision.problem
    frame = pd.DataFrame({"target": problem.targets.values(), "weight": problem.weights})
    for row, moment in enumerate(["before", "after"]):
        for end, column in {"": "predicted", "_lower": "lower", "_upper": "upper"}.items():
            frame[moment + end] = problem.metric.to_user(prediction[column][row])
    floored = problem.floored
    if floored.any():
        assured = problem.assured(mix)
        met = problem.shortfall(assured) == 0
        frame["floor"] = np.where(floored, problem.to_user(problem.floors).round(10), np.nan)
        frame["met"] = met
        frame["probability"] = np.nan
        for floor in np.unique(problem.floors[floored]) if mix else []:
            rows = problem.floors == floor
            cells = problem.cells([mix], list(np.array(list(problem.targets))[rows]))
            chances = problem.trained.predict_cells(cells, threshold=problem.metric.sign * floor)
            frame.loc[rows, "probability"] = chances["probability"].to_numpy()
        reachable = problem.to_user(np.fmax(decision.reachable, assured))
        frame["reachable"] = np.where(met, np.nan, reachable)
    return frame.assign(basis=prediction["basis"][1])


def _summary(
    decision: Decision, bought: pd.DataFrame, before: float, after: float, *, floors_met: bool
) -> str:
    problem, constraints = decision.problem, decision.constraints
    subject, scale = SUBJECTS[problem.objective], problem.metric.scale
    if len(bought):
        shared = bought["name"].duplicated(keep=False)
        names = bought["name"].mask(shared, bought["name"] + " (" + bought["pivot"] + ")")
        amounts = listed(map("{:,} in {}".format, bought["add"], names, strict=True), NAMED)
        lower, upper = decision.interval * scale
        outcome = (
            f"to be {after:.4g}"
            if np.isnan(before)
            else f"to go from {before:.4g} to {after:.4g}. The expected gain is "
            f"{decision.gain * scale:.3g} ({problem.coverage:.0%} interval for one run of each: "
            f"{lower:.3g} to {upper:.3g})"
        )
        return (
            f"Add {amounts}, at a cost of {constraints.cost(decision.purchase):,.12g}. "
            f"{subject.capitalize()} is predicted {outcome}."
        )
    lower, upper = decision.best_interval * scale
    span = f"the best gain in {subject} lies between {lower:.2g} and {upper:.2g}"
    if not constraints.maximum.any():
        reason = "the budget, the caps and the sizes seen leave no room for one whole unit of data"
    elif decision.abstention is Abstention.NOT_WORTH_IT:
        reason = f"it would not pay, as {span}"
    elif decision.abstention is Abstention.TOO_FEW_RUNS:
        reason = f"there are too few runs to tell whether it would pay, as {span}. {MORE_RUNS}"
    elif floors_met:
        reason = "the current mix reaches the floors"
    else:
        reason = "no data that can be bought brings the floors nearer"
    return f"Spend nothing: {reason}."


def _close_strategies(decision: Decision) -> Iterator[str]:
    if decision.strategy:
        yield f"This is a simple strategy, which no other plan clearly beats: {decision.strategy}."
    if decision.rivals and decision.purchase.any():
        yield f"These simple strategies may do as well: {'; '.join(decision.rivals)}."


def _missed_floors(problem: Problem, targets: pd.DataFrame) -> Iterator[str]:
    missed = targets[~targets["met"]] if "met" in targets else targets[:0]
    for row in missed.head(NAMED).itertuples():
        best = (
            f"the best reachable score for it alone is {row.reachable:.4g}, "
            f"with probability {problem.probability:g}"
        )
        reason = "no data can be bought" if np.isnan(row.reachable) else best
        yield f"The floor of {row.floor:g} for {row.target} is not reached: {reason}."
    if len(missed) > NAMED:
        yield f"Nor are the floors for {listed(missed['target'][NAMED:], NAMED)}."
    if len(missed) and (problem.metric.sign * (missed["after"] - missed["floor"]) >= 0).all():
        yield (
            "The predicted scores do reach the floors, but not surely enough. Before you buy, "
            f"lower --probability or add runs: {MORE_RUNS}."
        )


def _notes(
    decision: Decision, targets: pd.DataFrame, budget: float | None, outside: Mask
) -> Iterator[str]:
    problem, constraints = decision.problem, decision.constraints
    cost = constraints.cost(decision.purchase)
    if not constraints.current:
        yield "No current mix was given (--mix), so the plan starts from no data."
    for mix, beyond in zip(["current", "planned"], outside, strict=True):
        if beyond and (cost or mix == "current"):
            yield f"The {mix} mix lies outside the sizes seen, so its scores are extrapolated."
    if cost:
        yield "Amounts count what the mixes of the scores count, such as labelled sentences."
    if cost and decision.abstention:
        yield "More data is not shown to pay, so the plan buys only what the floors need."
    elif budget and (cost or not constraints.maximum.any()) and cost < 0.95 * budget:
        yield (
            f"{budget - cost:,.12g} of the budget is left: more data is predicted to add next to "
            "nothing, or lies past the caps or the sizes seen (--extrapolate goes past those)."
        )
    if cost and not decision.abstention and decision.best_interval[0] <= 0:
        yield f"There are too few runs to be sure of any gain. {MORE_RUNS}."
    shown = np.diff(problem.value(problem.metric.sign * targets[["before", "after"]].T.to_numpy()))
    if abs(shown[0] / problem.metric.scale - decision.gain) > 1e-4:
        yield (
            "The gain is not after less before, which are as `predict` gives them. It leaves out "
            "the luck of a measured run, and past the sizes seen it is the learning curves' alone."
        )
    known = {*constraints.pivots, *problem.matrix.table.pivots}
    if unseen := [name for key, name in problem.targets.items() if key not in known]:
        yield (
            f"No measured mix has data in {listed(unseen, NAMED)}, so the plan buys none, "
            "though a target's own data often helps it most. --pivots can allow it."
        )

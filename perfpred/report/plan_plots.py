"""Pictures of a plan."""

import numpy as np
from matplotlib.figure import Figure

from perfpred.planning import Plan
from perfpred.report.drawing import BLUE, INK, VERMILION, frame, tidy


def budget_curve(plan: Plan) -> Figure:
    """The predicted score of the best plan found for each budget, and where this plan stands."""
    caption = f"All of it is predicted. The band is the {plan.coverage:.0%} interval."
    figure = frame("What each budget would buy", caption, 3.2, width=6)
    axes, curve = tidy(figure.add_subplot()), plan.curve
    axes.fill_between(curve["budget"], curve["lower"], curve["upper"], color=BLUE, alpha=0.13, lw=0)
    axes.plot(curve["budget"], curve["score"], color=BLUE, marker=".", label="best plan found")
    if np.isfinite(plan.after):
        axes.plot(plan.cost, plan.after, "D", color=VERMILION, ms=7, label="this plan")
    axes.xaxis.set_major_formatter("{x:,.10g}")
    better = "higher" if plan.higher_is_better else "lower"
    axes.set(xlabel="Budget", ylabel=f"The targets' {plan.objective} score\n({better} is better)")
    axes.legend(loc="best", frameon=False, fontsize=9, labelcolor=INK)
    return figure

"""Options that several commands share."""

import click

model_option = click.option(
    "--model",
    help="The model: its name in the scores, a built-in profile (xlmr, mbert, mt5, bloom, xglm), "
    "or a folder from `perfpred profile`.",
)
task_option = click.option("--task", help="Which task, if the scores have several.")
scores_argument = click.argument("scores", nargs=-1, required=True)
seed_option = click.option(
    "--seed", type=click.IntRange(0, 2**31 - 1), default=0, show_default=True
)
coverage_option = click.option(
    "--coverage",
    type=click.FloatRange(0, 1, min_open=True, max_open=True),
    default=0.9,
    show_default=True,
    help="The share of scores that the intervals should hold.",
)
predictor_argument = click.argument("sources", metavar="SCORES...|DIR", nargs=-1, required=True)

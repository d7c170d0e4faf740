"""What `auto` assumes before it sees a table."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Hyperpriors:
    """One set for all tables, chosen by cross-validation on those of `docs/accuracy.md`."""

    # Every Gaussian process (equations 2 and 3).
    tuning_steps: int = 10
    """Steps up the marginal likelihood. The last few gain little, and each inverts a matrix."""
    noise_degrees: float = 2.5
    """Degrees of freedom of the noise: a failed run or an odd test set must not bend the rest."""
    noise_scale: float = 0.7
    """That noise's squared scale, as a share of the tuned variance, which outliers inflate."""

    # Completion and neighbours (equations 4 and 5).
    effect_shrinkage: float = 0.1
    """Average scores added to each run and target, so that a lone score is shared between both."""
    rank: int = 32
    """The most factors in a covariance. A row's cost grows with the cube of this."""
    completion_noises: tuple[float, ...] = (0.05, 0.4)
    """Noise, as a share of what additive effects leave: a clean table and a noisy one."""
    noise_pooling: float = 0.3
    """How far a row's or column's own noise, from few cells, is drawn towards the average."""
    own_slope: float = 0.5
    """How much of a target's level is expected to show once it has its own data."""
    own_slope_weight: float = 0.1
    """What that slope counts for, as a share of the variance between targets: one cell moves it."""
    neighbours: int = 60
    """How many runs lend their covariance to one that is partly run; far ones would add little."""
    neighbour_noises: tuple[float, ...] = (0.03, 0.08, 0.2, 0.5, 1.2)
    """The noises between which such a run's own likelihood chooses, evenly on a log scale."""

    # The mix response (equation 6). A relevance is an inverse squared length scale.
    onset: float = 0.08
    """The share of a typical amount from which data starts to count."""
    headroom: float = 1.2
    """Gains shrink towards a ceiling, this many standard deviations above a target's best score."""
    pivot_relevance: float = 0.008
    """Of all pivots together, so that a table of many pivots is no more flexible."""
    own_relevance: float = 0.08
    """Of the target's own data, which usually matters most."""
    total_relevance: float = 0.03
    """Of the total, which every run tells about."""
    similarity_slope: float = 2.0
    """How fast a pivot's log relevance grows with its similarity to the target."""
    mix_noise: float = 0.1
    """The share of a target's variance between runs that a rerun would not repeat."""
    mix_prior_std: float = 1.5
    """Of the logs of these. Wide, since a table often has hundreds of runs to overrule them."""

    # Transfer (equations 7 to 9). Variances are shares of that between languages.
    own_onsets: tuple[float, float, float] = (0.002, 0.05, 1.0)
    """Onsets of three learning curves for own data; their blend can saturate early or late."""
    ridge: float = 0.03
    """The penalty on a slope, relative to its covariate's sum of squares: they are collinear."""
    run_noise: float = 0.3
    """How much of a run's interactions a similar mix would not share."""
    served_variance: float = 0.3
    """Of the mean of the signs that a model serves a language: few languages teach one slope."""
    curve_variance: float = 0.1
    """Of a bend in that slope, for scores that level off."""
    joint_variance: float = 0.2
    """Of anything else that all the signals together may tell."""
    related_variance: float = 0.1
    """Of the language's level in another task or model, which is a real score."""
    signal_variance: float = 0.01
    """Of any one signal. Small, since there are many and they overlap."""
    similarity_variance: float = 0.07
    """Of each similarity between languages; together about as much as `served_variance`."""
    language_noise: float = 0.15
    """What no signal can tell, such as the difficulty of a test set."""
    language_prior_std: float = 0.9
    """Of the logs of these. Narrow, since there are only as many examples as languages."""
    few_scores_noises: tuple[float, ...] = (0.3, 1.5)
    """How noisy a language's few scores are, relative to interactions: trusted, and doubted."""

    # Handing over to the prior (equation 17).
    enough_languages: int = 25
    """From this many languages, a table's held-out errors speak for one that lies among them."""
    enough_support: float = 3.0
    """How many of them must be like it, in level, script and pre-training, for them to do so."""
    other_scripts: float = 0.1
    """What a known language in another script counts for there."""

    # Other tasks as guides (equations 19 and 20). Variances are shares of that between the points.
    guide_variance: float = 0.1
    """Of the slopes on all the guides' means together, and again on the rest of their scores."""
    bend_variance: float = 1.5
    """Of whatever is not a line, such as a task that stays at chance until a model is strong."""
    guide_language_variance: float = 0.15
    """Of each of four kernels on what is known of languages without any score."""
    guide_noise: float = 0.1
    """What no other task can tell."""
    guide_prior_std: float = 1.5
    """Of the logs of these. Wide, since one guide often says nearly all."""
    guide_ridge: float = 0.1
    """The penalty on a slope on the same cell, relative to its sum of squares: guides overlap."""
    outlier_share: float = 0.2
    """How much of a point's squared residual, beyond the usual one, joins its noise."""

    # The blend (equation 10).
    blend_prior_cases: float = 3.0
    """How many independent cases the even blend counts for, so that a few cannot overrule it."""
    std_prior_cells: float = 8.0
    """How many cells of average error join those of each run or target in sizing its errors."""

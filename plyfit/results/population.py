"""The tables that are read from the one model of the study, and what their columns hold."""

from plyfit.results.tables import KEY

DIAGNOSTICS = {
    "r_hat": "Rank-normalised split R-hat of the draws. Above 1.01, the chains disagree",
    "ess": "The effective sample size of the draws",
    "mc_error": "The estimate's Monte Carlo error, without that of the likelihood's surrogates",
}

REPEATS = {
    "wider_prior": "under a population prior twice as wide",
    "other_floor": "with a floor on stopping_prob 2.5 times as high",
    "one_person": "without the person who adds most to it",
}
"""The ways in which an effect is estimated again. Each has three columns, and a code in `fails`."""

REPEATED = {
    f"{name}{ending}": f"{what} {how}"
    for name, how in REPEATS.items()
    for ending, what in (
        ("", "The estimate"),
        ("_low", "The lower end of the interval"),
        ("_high", "The upper end of the interval"),
    )
}

OBSTACLES = {
    "untestable": "the data cannot answer the question",
    "group_of_one": "a level of the predictor has only one person",
    "far_covariate": "someone's value of the predictor lies far from all others",
    "not_converged": "the sampler's chains disagree",
}
"""The codes of `obstacle`. An effect that has one gives no headline."""

POOLED_EFFECTS = {
    "comparison": "The formula's place in statistics.comparisons, from 1",
    "model": "The model whose parameters or measures are compared",
    "experiment": "The experiment, if the comparison names one",
    "formula": "The formula, as typed",
    "outcome": "What is explained",
    "term": "The predictor, or the interaction of several",
    "contrast": "What the estimate is: a difference between two levels, or a slope",
    "kind": "difference, slope, bend (of a curve) or interaction",
    "design": "Whether the effect is within people, between them, or from both",
    "people": "How many people it rests on",
    "pooled": "True if it comes from the model of the study. If not, it has no fitted value in it",
    "estimate": "The posterior median, in the outcome's units",
    "se": "The posterior SD",
    "low": "The lower end of the 95% interval",
    "high": "The upper end of the 95% interval",
    "t": "The estimate over its standard error",
    "p": "Twice the posterior probability that the effect has the other sign",
    "p_adjusted": "The same, corrected over all contrasts by statistics.correction",
    "effect_size": "The effect in SDs of true values, or as a partial correlation",
    "effect_size_low": "The lower end of its 95% interval",
    "effect_size_high": "The upper end of its 95% interval",
    "effect_kind": "d or partial r. A row that is not pooled may have another kind",
    "standardised": "The estimate with the outcome and numeric predictors in SDs",
    "standardised_low": "The lower end of its 95% interval",
    "standardised_high": "The upper end of its 95% interval",
    "omnibus_df1": "How many contrasts the whole term has",
    "omnibus_p": "The p value of the whole term",
    "omnibus_p_adjusted": "The same, corrected over all terms",
    "negligible": "Effects within this distance of 0, in the outcome's units, count as none",
    "share_negligible": "The share of the posterior that lies within that range",
    **DIAGNOSTICS,
    **REPEATED,
    "left_out": "Who is left out of one_person, which is tried only where it could matter",
    "fails": "The repeats in which an interval that left out 0 no longer does, joined by commas",
    "obstacle": "Why the effect gives no headline, if it gives none",
    "method": "least_squares, robust or rank",
    "note": "Remarks for the reader",
}

CENTILES = (5, 25, 50, 75, 95)

CURVES = {
    **{name: POOLED_EFFECTS[name] for name in ("comparison", "model", "experiment", "outcome")},
    "predictor": "The column along which the outcome is followed",
    "value": "The predictor's value, if it is a number",
    "level": "The predictor's level, if it is a group or a condition",
    "by": "The factor that the predictor interacts with, if any",
    "by_level": "That factor's level",
    "mean": "The population's mean there, with the formula's other predictors as in the study",
    "low": "The lower end of that mean's 95% interval",
    "high": "The upper end of that mean's 95% interval",
    **{f"centile_{each}": f"The value that {each}% of people lie below" for each in CENTILES},
}

POOLED_PEOPLE = [*KEY, "quantity", "pooled", "pooled_low", "pooled_high"]

SESSIONS = {
    "model": "The model",
    "experiment": "The experiment",
    "quantity": "A parameter or a measure",
    "people": "How many people have more than one condition or session",
    "stability": "The correlation of people's true values between their sessions",
    "low": "The lower end of its 95% interval",
    "high": "The upper end of its 95% interval",
    "reliability": "The same correlation for people's own estimates, which their error lowers",
}

SAMPLING = {
    "model": "The model",
    "experiment": "The experiment, or nothing if several were pooled together",
    "people": "How many people were pooled",
    "units": "How many posteriors, one for each person and condition",
    "predictors": "The terms that the population's mean depends on, joined by +",
    "own_slopes": "The predictors on which each person has a slope of their own, joined by +",
    "non_planners": "The posterior median of the share of units that do not plan",
    "chains": "The sampler's chains",
    "warm_up": "Each chain's draws of warm-up",
    "draws": "The draws that were kept, over all chains",
    "divergences": "How many of them ended in a divergence",
    "surrogate_error": "A typical unit's SD, in nats, of its likelihood less its surrogate",
    "worst_surrogate_error": "The largest such SD",
}

TEXTS = [
    "term",
    "contrast",
    "kind",
    "design",
    "path",
    "effect_kind",
    "left_out",
    "fails",
    "obstacle",
    "note",
]
"""The columns that are empty text, not missing, where they have nothing to say."""

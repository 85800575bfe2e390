"""The columns of the tables that compare groups, people and models."""

from plyfit.results.population import DIAGNOSTICS, REPEATED
from plyfit.results.tables import KEY

EFFECTS = [
    *("formula", "outcome", "term", "contrast", "design", "people", "estimate", "se", "low"),
    *("high", "t", "df", "p", "p_adjusted", "effect_size", "effect_kind", "note", "method"),
    *("standardised", "standardised_low", "standardised_high"),
    *("omnibus_f", "omnibus_df1", "omnibus_df2", "omnibus_p", "omnibus_p_adjusted"),
    *("kind", "obstacle"),
]
MODEL_COMPARISON = [
    *("model", "people", "test_nll", "difference", "se", "low", "high", "p", "p_adjusted"),
    *("beats_baseline", "wins"),
]
MODEL_SELECTION = [
    *("model", "people", "frequency", "exceedance", "protected_exceedance", "omnibus_risk"),
]
MEDIATION = [
    *("mediation", "model", "experiment", "cause", "mediator", "outcome", "adjusted_for"),
    *("contrast", "design", "people", "path", "estimate", "se", "low", "high", "p"),
    *(*DIAGNOSTICS, *REPEATED, "left_out", "fails", "obstacle", "note"),
]
NORMS = [
    *("norms", *KEY, "moves", "covariates", "quantity", "level", "percentile", "percentile_low"),
    *("percentile_high", "median", "low", "high", "norm_group", "norm_people", "norm_median"),
    *("norm_mean", "norm_low", "norm_high", "note"),
]
DEPARTURES = [
    *("model", "rank", "position", "move", "people", "moves", "observed", "expected"),
    *("difference", "low", "high", "p", "p_adjusted", "gain"),
]

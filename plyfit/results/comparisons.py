"""The columns of the tables that compare groups, people and models."""

from plyfit.results.dictionary import TABLES

EFFECTS = [
    *("formula", "outcome", "term", "contrast", "design", "people", "estimate", "se", "low"),
    *("high", "t", "df", "p", "p_adjusted", "effect_size", "effect_kind", "note", "method"),
    *("standardised", "standardised_low", "standardised_high"),
    *("omnibus_f", "omnibus_df1", "omnibus_df2", "omnibus_p", "omnibus_p_adjusted"),
    *("kind", "obstacle"),
]
MODEL_COMPARISON = list(TABLES["model_comparison"])
MODEL_SELECTION = list(TABLES["model_selection"])
MEDIATION = list(TABLES["mediation"])
NORMS = list(TABLES["norms"])
DEPARTURES = list(TABLES["departures"])

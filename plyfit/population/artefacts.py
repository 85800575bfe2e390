"""Is an effect an artefact? Its test in a study that has no effect, and under a wider prior."""

import numpy as np
import pandas as pd

from plyfit.population.draws import Population
from plyfit.results.population import POOLED_EFFECTS, REPEATED
from plyfit.results.tables import KEY, stack

NO_EFFECT, WIDER_PRIOR = "no effect", "wider prior"


def values_without_effects(population: Population) -> pd.DataFrame:
    """Parameters for each unit, from one draw of the population with no predictor's effect."""
    units, names = population.units, population.typical.prior.names.tolist()
    alike = units._replace(predictors=0 * units.predictors, person_means=0 * units.person_means)
    values = next(population.studies(names, units=alike))
    copy = population.generator("no effect").integers(population.copies, size=len(units.first_unit))
    own = copy[units.person], np.arange(len(units.person))
    return population.table[KEY].assign(**{name: each[own] for name, each in values.items()})


def artefact_table(effects: pd.DataFrame, without: pd.DataFrame) -> pd.DataFrame:
    """Each pooled effect again for each `check`. `without` has those of a study with no effect."""
    wider = effects[effects["pooled"]].dropna(subset="wider_prior")
    about = [*list(POOLED_EFFECTS)[: list(POOLED_EFFECTS).index("estimate")], "obstacle", "method"]
    ends = {"estimate": "wider_prior", "low": "wider_prior_low", "high": "wider_prior_high"}
    wider = wider[about].assign(**{name: wider[column] for name, column in ends.items()})
    without = without[without["pooled"] & without["p"].notna()]
    table = stack([without.assign(check=NO_EFFECT), wider.assign(check=WIDER_PRIOR)])
    return table.reindex(columns=["check", *(n for n in POOLED_EFFECTS if n not in REPEATED)])

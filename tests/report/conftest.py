"""A finished study whose tables are made by hand, with numbers that differ from seed to seed."""

from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

from plyfit.analysis import (
    compare_models,
    participant_table,
    rate_participants,
    simulated_positions,
)
from plyfit.data import UNIT, DataSettings
from plyfit.fitting import FitSettings
from plyfit.fitting.posterior import PosteriorSettings
from plyfit.measures.summaries import SUMMARIES
from plyfit.players import find_model
from plyfit.report.finished_study import Results, Setup
from plyfit.results.population import CENTILES, POOLED_EFFECTS, REPEATS
from plyfit.results.tables import KEY
from plyfit.stats.effects import run_comparisons
from plyfit.stats.settings import Comparison, Norms, StatisticsSettings

PEOPLE = 23


@pytest.fixture(scope="session")
def positions():
    table = simulated_positions(find_model("main").board, games=3)
    free = ~(table["black"] | table["white"])
    return table.assign(square=[(bits & -bits).bit_length() - 1 for bits in free.tolist()])


@pytest.fixture(scope="session")
def study(positions):
    """Makes a study that has best fits alone, and tests `formulas` on them."""

    def make(
        *formulas, seed=0, models=("main",), conditions=("",), experiments=("",), folds=3, **fit
    ):
        rng, declared = np.random.default_rng(seed), [*map(find_model, models)]
        ids = [f"p{chr(97 + each)}" for each in range(PEOPLE)]
        sheet = pd.MultiIndex.from_product(
            [[*experiments], ids, [*conditions]], names=UNIT
        ).to_frame(False)
        person = pd.factorize(sheet["participant"])[0]
        sheet = sheet.assign(
            flags="",
            group=np.array(["old", "young"])[person % 2],
            site=np.array(["east", "north", "west"])[person % 3],
            age=rng.uniform(8, 25, PEOPLE).round(1)[person],
            score=rng.normal(50, 9, len(sheet)),
        )
        settings = FitSettings(folds=folds or 2, folds_by="move", **fit)
        moves = sheet[UNIT].merge(positions.drop(columns="value")[:21], "cross")
        moves = moves.assign(response_time=1.0, game=None, opponent=None, outcome=None)
        moves["fold"] = moves.index % settings.folds + 1
        fits = pd.concat(
            sheet[UNIT].assign(model=each.name, fold=fold, **each.start)
            for each in declared
            for fold in range(bool(folds), folds + 1)
        ).reset_index(drop=True)
        fits["test_nll"] = rng.normal(2, 0.2, len(fits)) if folds else np.nan
        depth = 3 + sheet["age"] / 4 + person % 2 + rng.normal(0, 0.6, len(sheet))
        people = participant_table(
            fits, moves, sheet, declared, [sheet[UNIT].assign(planning_depth=depth)]
        )
        asked = [
            Comparison.model_validate(each).model_copy(update={"model": models[0]})
            for each in formulas
        ]
        statistics = StatisticsSettings(comparisons=asked, depth_samples=7, depth_every=2)
        setup = Setup(DataSettings(), settings, statistics, list(models), [], [], False)
        reference = positions.copy()
        reference.attrs["origin"] = "simulated"
        return Results(
            *(setup, seed + 41, declared, moves, pd.DataFrame(columns=[*UNIT, "reason", "moves"])),
            *(fits, reference, people, rate_participants(moves)),
            *(run_comparisons(people, asked, "holm"), compare_models(fits, models[0])),
        )

    return make


@pytest.fixture(scope="session")
def pooled():
    """Adds the tables that come from posteriors. Its effects are 1.7 times the regressions'."""

    def add(results, **columns):
        rng, plain = np.random.default_rng(results.seed), results.comparisons
        effects = results.effects.reindex(columns=list(POOLED_EFFECTS))
        effects[["estimate", "se", "low", "high"]] *= 1.7
        effects = effects.assign(
            pooled=True, r_hat=1.002, ess=900.0, mc_error=effects["se"] / 30, note=""
        )
        for name in REPEATS:
            effects[[name, f"{name}_low", f"{name}_high"]] = (
                effects[["estimate", "low", "high"]] * 0.9
            )
        people = results.participants
        depth, is_prior = people["planning_depth"], people.index < 2
        people = people.assign(mostly_prior=np.where(is_prior, "planning_depth", ""))
        people.insert(4, "planning_depth_low", depth - 1.3)
        people.insert(4, "planning_depth_high", depth + 2.1)
        intervals = people[KEY].assign(
            quantity="planning_depth",
            level=0.9,
            median=depth,
            low=depth - 1.3,
            high=depth + 2.1,
            prior_low=0.1,
            prior_high=17.0,
            narrowed=0.6,
            mostly_prior=is_prior,
            settled=True,
        )
        along = pd.concat(
            [
                pd.DataFrame(
                    {
                        "predictor": "age",
                        "value": np.linspace(8, 25, 18),
                        "mean": np.linspace(1.5, 3.2, 18) ** 2,
                    }
                ),
                pd.DataFrame({"predictor": "group", "level": ["old", "young"], "mean": [6.3, 8.1]}),
            ]
        )
        curves = plain[["comparison", "outcome"]].drop_duplicates().merge(along, "cross")
        curves["mean"] += rng.random()
        curves = curves.assign(
            by="", by_level="", low=curves["mean"] - 0.7, high=curves["mean"] + 0.6
        )
        curves = curves.assign(**{f"centile_{n}": curves["mean"] + (n - 50) / 20 for n in CENTILES})
        about, mean = {"model": ["main"], "experiment": "", "level": 0.9}, 6 + rng.random()
        ends = {"quantity": "planning_depth", "low": mean - 0.83, "high": mean + 0.77}
        spread = {"sd": 1.9, "sd_low": 1.2, "sd_high": 2.8}
        checks = pd.DataFrame({"statistic": list(SUMMARIES), "observed": np.arange(10.0)})
        true = {"stability": 0.6 + rng.random() / 9, "low": 0.44, "high": 0.83, "reliability": 0.37}
        sampled = {"people": PEOPLE, "units": len(people), "predictors": "age", "own_slopes": ""}
        sampled |= {"chains": 4, "warm_up": 350, "draws": 2400, "divergences": 0}
        sampled |= {"non_planners": 0.13, "surrogate_error": 0.41, "worst_surrogate_error": 1.27}
        return replace(
            results,
            setup=replace(results.setup, posterior=PosteriorSettings(draws=700, level=0.9)),
            participants=people,
            intervals=intervals,
            pooled_effects=effects.assign(**columns),
            curves=curves,
            population=pd.DataFrame(about | ends | spread | {"mean": mean}),
            sessions=pd.DataFrame(about | ends | true | {"people": PEOPLE}),
            sampling=pd.DataFrame(about | sampled),
            model_fit=people[KEY].assign(
                moves=21,
                loo_nll=rng.normal(2.3, 0.1, len(people)),
                chance_nll=3.1,
                high_pareto_k=is_prior * 3,
                search_evidence=np.where(people.index < 5, 0.0, 9.0),
            ),
            predictive_checks=checks.assign(
                model="main", experiment="", level=0.9, predicted=4.0, low=0.5, high=7.5, p=0.4
            ),
        )

    return add


@pytest.fixture(scope="session")
def placed():
    """Adds norms: everyone but the old is placed, and the first `unusual` of them lie far below."""

    def add(results, unusual=3):
        rng = np.random.default_rng(results.seed)
        people = results.participants.query("group == 'young'")
        share = np.where(np.arange(len(people)) < unusual, 2.6, rng.uniform(55, 70, len(people)))
        own, middle = people["planning_depth"], 5 + rng.random()
        norms = people[KEY].assign(
            norms=1,
            moves=21,
            quantity="planning_depth",
            level=0.9,
            note="",
            norm_group="group is old",
            norm_people=PEOPLE - len(people),
            covariates=[f"age {age:g}" for age in people["age"]],
            median=own,
            low=own - 1.1,
            high=own + 1.4,
            norm_median=middle,
            norm_low=middle - 2.2,
            norm_high=middle + 3.3,
            percentile=share,
            percentile_low=share * 0.5,
            percentile_high=share * 1.4,
        )
        asked = [Norms(group={"group": "old"}, adjust_for="age")]
        statistics = results.setup.statistics.model_copy(update={"norms": asked})
        return replace(results, norms=norms, setup=replace(results.setup, statistics=statistics))

    return add

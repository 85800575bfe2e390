"""The methods' sentences on the study as a whole: its model, its tests and its other questions."""

from collections.abc import Iterator

import pandas as pd

from plyfit.data.context import counted
from plyfit.formula import parse_formula
from plyfit.population import model
from plyfit.report.finished_study import Results
from plyfit.report.questions import norm_group
from plyfit.results.labels import label_of
from plyfit.results.population import REPEATS
from plyfit.stats.design import KNOTS
from plyfit.stats.formatting import listed

METHODS = {
    "least_squares": "least squares",
    "robust": "robust regression (Huber's M-estimate)",
    "rank": "least squares on ranks (for one predictor, Spearman's correlation)",
}
CORRECTIONS = {
    "holm": "corrected by Holm's method",
    "bonferroni": "corrected by Bonferroni's method",
    "fdr_bh": "corrected for the false discovery rate (Benjamini and Hochberg)",
    "none": "not corrected for multiple tests",
}


def describe_population(results: Results) -> Iterator[str]:
    """The model of the study, with the parts that this study has."""
    if (pooled := results.sampling).empty:
        return
    apart = ["model"] * (pooled["model"].nunique() > 1)
    apart += ["experiment"] * bool(pooled["model"].duplicated().any())
    has_predictors, has_others = any(pooled["predictors"] != ""), pooled["non_planners"].count()
    has_conditions = any(pooled["units"] > pooled["people"])
    yield (
        "Participants were then pooled in a hierarchical model of their moves"
        + (f", one for each {listed(apart)}." if apart else ".")
        + " In the coordinates in which a participant's prior is standard normal, parameters were "
        "the population's mean plus correlated, Student-t offsets for each participant"
        + " and each of their conditions" * has_conditions
        + "."
    )
    for _, each in pooled[pooled["predictors"] != ""].iterrows():
        terms, slopes = (
            _labels(each[name], each["experiment"]) for name in ("predictors", "own_slopes")
        )
        them = "them" if " + " in each["predictors"] else "it"
        spread = (
            f"the log of its spread on each participant's mean of {them}"
            if each["units"] > each["people"]
            else "so did the log of its spread"
        )
        yield (
            f"{_whose(each, pooled, 'For {}, the', 'The')} population's mean depended on {terms}, "
            f"and {spread}." + f" Each participant had their own slope on {slopes}." * bool(slopes)
        )
    if has_others:
        is_everywhere = has_others == len(pooled)
        yield (
            ("The" if is_everywhere else "Where the stopping probability was fitted, the")
            + " model allowed that a participant did not plan"
            + " in a given condition" * has_conditions
            + ", and made only a short search."
            + " The log odds of this depended on the same predictors as the mean." * has_predictors
        )
    priors = {
        f"N(0, {model.CENTRE_SD:g}) for the mean": True,
        f"N(0, {model.EFFECT_SD:g}) for an effect (of a group, or two SDs)": has_predictors,
        f"N(0, {model.SPREAD_EFFECT_SD:g}) for its effect on the log spread": has_predictors,
        "Gamma({:g}, {:g}) for SDs".format(*model.SPREAD_PRIOR): True,
        f"LKJ({model.LKJ:g}) for correlations": True,
        "Gamma({:g}, {:g}) for the degrees of freedom beyond two".format(*model.TAILS_PRIOR): True,
        "N({:g}, {:g}) for the log odds of not planning".format(
            *model.NON_PLANNERS_PRIOR
        ): has_others,
        f"N(0, {model.NON_PLANNER_EFFECT_SD:g}) for effects on those": has_others
        and has_predictors,
    }
    used = listed(text.replace("(-", "(−") for text, is_used in priors.items() if is_used)
    yield f"Priors, by mean and SD or by shape and rate, were {used}."


def describe_sampling(results: Results) -> Iterator[str]:
    if (pooled := results.sampling).empty:
        return
    yield (
        "The hierarchical model was sampled by Hamiltonian Monte Carlo in NumPyro (Phan et al., "
        "2019), on a surrogate of each participant's log-likelihood that was refitted during "
        "warm-up. That likelihood was capped at the participant's own best draw, and discounted "
        "far outside the prior."
    )
    for _, each in pooled.iterrows():
        yield (
            f"{_whose(each, pooled, 'For {}, we', 'We')} kept {each['draws']:,} draws from "
            f"{each['chains']} chains, after {each['warm_up']} of warm-up each, with "
            f"{counted(each['divergences'], 'divergence')}; the surrogate's error had an SD of "
            f"{each['surrogate_error']:.2f} nats in the median, and "
            f"{each['worst_surrogate_error']:.2f} at most."
        )
    if len(effects := results.effects.dropna(subset="r_hat")):
        yield (
            f"Over the effects, R-hat was at most {effects['r_hat'].max():.3f}, and the effective "
            f"sample size at least {effects['ess'].min():,.0f}."
        )


def _labels(terms: str, experiment: str) -> str:
    names = [
        " × ".join(label_of(name, experiment).name for name in term.split(":"))
        for term in terms.split(" + ")
    ]
    return listed(names) if terms else ""


def _whose(row: pd.Series, pooled: pd.DataFrame, frame: str, alone: str) -> str:
    names = [
        f"{name} {row[name]}"
        for name in ("model", "experiment")
        if pooled[name].nunique() > 1 and row[name]
    ]
    return frame.format(" in ".join(names)) if names else alone


def describe_tests(results: Results) -> Iterator[str]:
    tested = results.effects.dropna(subset="p")
    pooled, plain = tested[tested["pooled"]], tested[~tested["pooled"]]
    is_several = results.moves["experiment"].nunique() > 1
    formulas: dict[str, list[str]] = {}
    for _, rows in tested.groupby("comparison"):
        each, others = rows.iloc[0], rows.loc[~rows["pooled"], "outcome"].unique()
        how = f" by {METHODS[each['method']]}"
        if rows["pooled"].any():
            names = [label_of(name).name for name in others]
            how = " in the hierarchical model" + (f" ({listed(names)}{how})" if names else "")
        how += f", with model {each['model']}" * (len(results.models) > 1)
        if is_several:
            how += (
                f", in experiment {each['experiment']}"
                if each["experiment"]
                else ", over all experiments"
            )
        formulas.setdefault(how, []).append(f"“{each['formula']}”")
    yield from (f"We tested {listed(names)}{how}." for how, names in formulas.items())
    predictors = (v for each in set(tested["formula"]) for v in parse_formula(each).predictors)
    if any(each.function == "s" for each in predictors):
        yield f"A term s() is a natural cubic spline with {KNOTS} evenly spaced knots."
    if len(pooled):
        yield (
            "A pooled effect is the coefficient of the formula in a large "
            "population simulated from each draw. We report its posterior median and central 95% "
            "interval; its p value is twice the posterior probability of the other sign, "
            "extrapolated as normal in the far tail."
        )
    if repeats := [how for code, how in REPEATS.items() if tested[code].count()]:
        yield f"Where it could matter, an effect was estimated again {listed(repeats)}."
    if len(results.rivals):
        yield "To find rival explanations, the same terms were tested on every other parameter."
    if len(results.artefacts):
        yield (
            "As a check for artefacts, the tests were repeated on one study simulated without the "
            "effects, in each participant's own positions."
        )
    designs = set(plain["design"])
    ways = {
        "In the regressions, the participant was the unit of analysis.": len(plain),
        "Robust regression was that of statsmodels (Seabold & Perktold, 2010).": plain["method"]
        .eq("robust")
        .any(),
        "Effects between participants were estimated on their means, weighted by precision where "
        "their numbers of conditions differed.": designs - {"within"}
        and results.moves["condition"].nunique() > 1,
        "Effects within participants were estimated with an intercept for each, and with "
        "bias-reduced standard errors clustered by participant where anyone had more than two "
        "conditions or a covariate was tested.": designs - {"between"},
        "Where only some participants had several levels of a term, the two estimates were "
        "weighted by their precision.": "both" in designs,
        "Covariates that vary within participants were split into each participant's mean and the "
        "deviations from it.": plain.groupby(["comparison", "term"])["design"]
        .nunique()
        .gt(1)
        .any(),
        "Terms with several contrasts were also tested as a whole, by F tests.": plain[
            "omnibus_df1"
        ]
        .gt(1)
        .any(),
    }
    yield from (sentence for sentence, is_true in ways.items() if is_true)
    if len(tested):
        correction = f" and were {CORRECTIONS[results.setup.statistics.correction]}"
        count = counted(len(tested), "test")
        yield f"P values are two-sided{correction * (len(tested) > 1)} ({count})."


def describe_model_comparison(results: Results) -> Iterator[str]:
    if len(results.model_comparison) > 1 and results.model_comparison["p"].count():
        yield (
            f"Models were compared with {results.models[0].name} by paired t tests on each "
            f"participant's held-out loss, {CORRECTIONS['holm']}."
        )
    for people in results.model_selection["people"][:1]:
        yield (
            "We also compared models by variational random-effects selection with a flat prior "
            f"(Stephan et al., 2009), on {counted(people, 'participant')}, taking the summed "
            "log-likelihood of held-out moves as log evidence, and report protected exceedance "
            "probabilities (Rigoux et al., 2014)."
        )
    if len(tested := results.departures.dropna(subset="p")):
        yield (
            "To find where a model fails, we compared how often participants played each kind of "
            "move in each kind of position with its held-out expectation, by t tests with standard "
            "errors clustered by participant, corrected by Holm's method "
            f"({counted(tested.groupby('model').size().max(), 'test')} a model)."
        )


def describe_questions(results: Results) -> Iterator[str]:
    for _, rows in results.mediation.dropna(subset="p").groupby("mediation"):
        each = rows.loc[rows["mediator"].str.len().idxmax()]
        cause, through, outcome, others = (
            _labels(each[name], each["experiment"])
            for name in ("cause", "mediator", "outcome", "adjusted_for")
        )
        draws = (
            "of the hierarchical model"
            if rows["r_hat"].count()
            else "from their sampling distributions"
        )
        yield (
            f"The indirect effect of {cause} on {outcome} through {through} was the "
            f"product of two regression slopes {each['design']} participants"
            + f", adjusted for {others}" * bool(others)
            + f", taken at each draw {draws}."
        )
    placed = results.norms.dropna(subset="percentile").drop_duplicates("norms")
    for _, each in placed.iterrows():
        terms = results.setup.statistics.norms[each["norms"] - 1].adjust_for
        group = norm_group(each, results.participants.columns)
        yield (
            "Percentiles were taken, in each draw, among simulated people like the participants"
            + f" for whom {group}" * bool(group)
            + (f", adjusted for {listed(label_of(term).name for term in terms)}." if terms else ".")
        )
    if len(results.sessions):
        yield "A measure's stability is the correlation of its true values between conditions."

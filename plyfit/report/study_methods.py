"""The methods' sentences on the study as a whole: its model, its tests and its other questions."""

from collections.abc import Iterator

from plyfit.data.context import counted
from plyfit.report.finished_study import Results
from plyfit.results.labels import label_of
from plyfit.results.population import REPEATS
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
    if len(results.sampling):
        yield "Participants were then pooled in one hierarchical model."


def describe_sampling(results: Results) -> Iterator[str]:
    for _, each in results.sampling.iterrows():
        yield f"We kept {each['draws']:,} draws from {counted(each['chains'], 'chain')}."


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
    if len(pooled):
        yield (
            "A pooled effect is the coefficient of the formula in a large "
            "population simulated from each draw. We report its posterior median and central 95% "
            "interval; its p value is twice the posterior probability of the other sign."
        )
    if repeats := [how for code, how in REPEATS.items() if pooled[code].count()]:
        yield f"Where they applied, estimates were repeated {listed(repeats)}."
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
        cause, outcome, *through = (
            label_of(name, each["experiment"]).name
            for name in (each["cause"], each["outcome"], *each["mediator"].split(" + "))
        )
        yield (
            f"The indirect effect of {cause} on {outcome} through {listed(through)} was the "
            f"product of two regression slopes {each['design']} participants"
            + f", adjusted for {each['adjusted_for']}" * bool(each["adjusted_for"])
            + ", taken at each draw."
        )
    placed = results.norms.dropna(subset="percentile").drop_duplicates("norms")
    for place, group in placed[["norms", "norm_group"]].to_numpy():
        terms = results.setup.statistics.norms[place - 1].adjust_for
        yield (
            "Percentiles were taken against the other participants"
            + f" for whom {group}" * bool(group)
            + (f", adjusted for {listed(label_of(each).name for each in terms)}." if terms else ".")
        )
    if len(results.sessions):
        yield "A measure's stability is the correlation of its true values between sessions."

"""The sentences of the methods paragraph on model selection, departures, mediation and norms."""

from collections.abc import Iterator

from plyfit.data.context import counted
from plyfit.population.mediation import AS_EXACT
from plyfit.report.finished_study import Results
from plyfit.stats.formatting import listed


def describe_questions(results: Results) -> Iterator[str]:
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
    for _, each in results.mediation.dropna(subset="p").drop_duplicates("mediation").iterrows():
        yield (
            f"The indirect effect of {each['cause']} on {each['outcome']} through "
            f"{each['mediator']} (model {each['model']}) was the product of two least-squares "
            f"slopes {each['design']} participants"
            + f", adjusted for {each['adjusted_for']}" * bool(each["adjusted_for"])
            + ", with a Monte Carlo interval from their t distributions"
            + (
                "; the mediator was taken as exact."
                if AS_EXACT in each["note"]
                else " over plausible values of the mediator, which a hierarchical model drew from "
                "the posteriors given the cause, any covariates and the outcome."
            )
        )
    placed = results.norms.dropna(subset="percentile").drop_duplicates("norms")
    for place, group in placed[["norms", "norm_group"]].to_numpy():
        terms = results.setup.statistics.norms[place - 1].adjust_for
        yield (
            "Percentiles were taken against the other participants"
            + f" for whom {group}" * bool(group)
            + (f", adjusted by regression for {listed(terms)}." if terms else ".")
        )
    if len(placed):
        yield (
            "Norms were taken as normal on the scale on which a measure's prior is. A percentile's "
            "interval combines plausible values of the norm group, the posterior of its mean and "
            "spread, and the participant's own posterior, with its prior replaced by a wide one "
            "around the norms."
        )

"""The sentences of the methods paragraph on posteriors and the pooled model."""

from collections import defaultdict
from collections.abc import Iterator

import numpy as np

from plyfit.measures.estimates import is_pooled
from plyfit.population.artefacts import WIDTH
from plyfit.population.effects import ALL_FREE
from plyfit.report.balance import MOVES_RATIO
from plyfit.report.finished_study import Results
from plyfit.results.measures import MEASURES
from plyfit.stats.formatting import listed

_ENDS = np.array([[-1.96], [1.96]])


def describe_posteriors(results: Results) -> Iterator[str]:
    models = [each for each in results.models if each.name in set(results.intervals["model"])]
    if not models:
        return
    settings = results.setup.posterior
    yield (
        f"For {listed(each.name for each in models)}, we also estimated a posterior from all moves "
        f"of each participant{' and condition' * (results.moves['condition'].nunique() > 1)}. Its "
        "likelihood was a neural network that had learnt the model's own simulated moves. We took "
        f"{settings.draws:,} draws by adaptive importance sampling"
        + f" (effort {settings.effort:g})" * (settings.effort != 1)
        + f", and report their medians and central {100 * settings.level:g}% intervals."
    )
    spans = defaultdict(list)
    fit = results.setup.fit
    # Where fits were sampled, their prior has been stated, and is this one.
    for model in (each for each in models if fit.no_prior_for or not fit.samples(each)):
        prior = fit.space(model).prior
        ends = prior.at_scores(_ENDS.repeat(len(prior), axis=1)).round(9) + 0
        for name, low, high in zip(prior.names, *ends, strict=True):
            spans[name, f"{low:.2g} to {high:.2g}"].append(model.name)
    names = [name for name, _ in spans]
    described = (
        f"{name} {span}" + f" ({listed(whose)})" * (names.count(name) > 1)
        for (name, span), whose in spans.items()
    )
    if spans:
        yield (
            "The posteriors' priors were normal on each parameter's fitting scale and cut off at "
            f"its bounds, with 95% intervals of {listed(described)}."
        )
    parameters = {name for model in models for name in model.names}
    if results.intervals["quantity"].isin(MEASURES.keys() - parameters).any():
        yield (
            "The measures of a draw, such as planning depth, came from simulations on the "
            "reference positions, smoothed over the parameters by Gaussian-process regression."
        )


def describe_pooling(results: Results) -> Iterator[str]:
    if len(results.population):
        yield (
            "The population's mean and spread of each parameter were learnt from these posteriors "
            "with the prior divided out, by expectation propagation, allowing for an error that "
            "all the approximate likelihoods share."
        )
    rows = results.pooled_rows()
    if formulas := list(dict.fromkeys(rows.loc[is_pooled(rows), "formula"])):
        yield (
            f"Pooled effects of {listed(f'“{each}”' for each in formulas)} came from a "
            "hierarchical model of each quantity on its own, which learnt its mean, spread "
            "and effects from the participants' posteriors with the prior divided out, by Gibbs "
            f"sampling ({results.setup.posterior.draws // 2:,} draws). "
            "Each of its draws gave all participants plausible values, which were tested in the "
            "same way as the fits. An effect's 95% interval and two-sided p value are those of the "
            "mixture of these tests' t distributions"
            + (
                ", and the pooled p values were corrected likewise, as a family of their own."
                if (rows["p"] != rows["p_adjusted"])[rows["p"].notna()].any()
                else "."
            )
        )
    freed = rows[rows["note"].fillna("").str.contains(ALL_FREE)] if len(rows) else rows
    if len(freed):
        yield (
            "Where a term changed any parameter, planning depth or heuristic quality beyond a 99% "
            "interval in the model of all parameters together, or the number of moves by a factor "
            f"of {MOVES_RATIO:g}, its plausible values came from that model instead. This applied "
            f"to {listed(freed['term'].unique().tolist())}."
        )
    if len(results.checked_effects()):
        yield (
            f"Each pooled test was repeated with the population's prior {WIDTH} times as wide, and "
            "on one study simulated from the pooled model without the formula's effects, in each "
            "participant's own positions."
        )

"""The methods' sentences on how each participant was fitted."""

from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence

import pandas as pd

from plyfit.data import UNIT
from plyfit.data.task.events import PUZZLES
from plyfit.fitting import ALL_MOVES, assign_folds
from plyfit.fitting.folds import dealt_whole
from plyfit.report.finished_study import Results
from plyfit.report.priors import AlikeFits, batches
from plyfit.results.measures import QUALITY, SEARCH
from plyfit.stats.formatting import listed

_BADS = "Bayesian Adaptive Direct Search (Acerbi & Ma, 2017; Singh & Acerbi, 2024)"
_LOSS = "estimated by inverse binomial sampling (van Opheusden, Acerbi & Ma, 2020)"
_DEALT = {"moves": "moves", "games": "whole games", "people": "participants"}


def describe_fits(results: Results) -> Iterator[str]:
    """The likelihood, the priors and the estimates that are reported."""
    conditions = set(results.moves["condition"])
    each = "Each participant" + " and condition" * (len(conditions - {PUZZLES}) > 1)
    apart = ", with puzzles apart from games" * (conditions > {PUZZLES})
    if results.setup.data.as_population:
        within = " of an experiment and condition" * (len(results.moves.drop_duplicates(UNIT)) > 1)
        yield f"All participants{within} were modelled as a single player."
    else:
        yield f"{each} was modelled separately{apart}."
    is_given = results.fits["model"].isin(results.setup.given_models)
    yield from _likelihoods(results.fits[~is_given])
    fitted = [batch for batch in batches(results) if len(batch.space)]
    if fitted:
        yield "The supplementary table gives the priors, the bounds and any values that were held."
    if models := results.posterior_models:
        settings = results.setup.posterior
        whose = f"For {listed(models)}, we" if len(models) < len(results.models) else "We"
        yield (
            f"{whose} took {settings.draws:,} draws from each posterior, given all moves, by "
            "adaptive importance sampling"
            + f" (effort {settings.effort:g})"
            * (settings.effort != 1)
            + f", and report its median and central {100 * settings.level:g}% interval as the "
            f"{results.unit}'s own estimate."
        )
    # With posteriors and no folds, nothing that is reported comes from a best fit.
    used = [b for b in fitted if results.has_folds or b.space.model.name not in models]
    for text in dict.fromkeys(map(_optimiser, used)):
        scope = _scope([batch for batch in used if _optimiser(batch) == text], fitted, results)
        yield f"For {scope}, {text}" if scope else text[0].upper() + text[1:]
    if results.is_rough:
        yield "The demo preset is too rough for publication."
    yield from _given(results.fits[is_given])


def describe_validation(results: Results) -> Iterator[str]:
    """The folds, and the other evidence that a model fits."""
    if results.has_folds:
        yield from _folds(results)
    else:
        yield "There was no cross-validation."
    if len(results.model_fit):
        yield (
            "The leave-one-out loss per move was estimated from each posterior by Pareto-smoothed "
            "importance sampling (Vehtari et al., 2017)."
        )
    if count := results.predictive_checks["statistic"].nunique():
        yield (
            f"As predictive checks, {count} summary statistics of the chosen squares were compared "
            "with those of moves drawn from the posteriors in the same positions."
        )


def _folds(results: Results) -> Iterator[str]:
    moves, fits, settings = results.moves, results.fits, results.setup.fit
    is_whole = fits["fold"].eq(ALL_MOVES).fillna(False)
    counts = fits[~is_whole].groupby(UNIT)["fold"].nunique()
    moves = moves.merge(counts.index.to_frame(index=False))
    number = " to ".join(map(str, sorted({counts.min(), counts.max()})))
    how = f"{_DEALT[dealt_whole(moves, settings)]} dealt at random"
    dealt = len(counts)
    if settings.folds_by == "file":
        # Folds that dealing gives again were dealt.
        enough = moves[moves.groupby(UNIT)["fold"].transform("size") >= settings.folds]
        again = assign_folds(enough.assign(fold=pd.NA), settings, results.seed)
        dealt = again.assign(same=again["fold"] == enough["fold"]).groupby(UNIT)["same"].all().sum()
    if own := len(counts) - dealt:
        how = "the data's own folds" + f" for {own}, and {how} for the other {dealt}" * bool(dealt)
    yield f"Predictions were tested by {number}-fold cross-validation ({how})."
    if (unfolded := is_whole.groupby(fits["model"]).all()).any():
        yield f"The fits of {listed(unfolded.index[unfolded])} were to all moves instead."
    if dealt and "fitted_by" in fits and fits["fitted_by"].notna().any():
        yield "Folds dealt here are not those of another program's fits, which saw these moves."
    if (~is_whole & ~fits["model"].isin(results.setup.given_models)).any():
        yield f"The held-out loss, a negative log-likelihood per move, was {_LOSS}."
    folded = fits.loc[~is_whole, "model"].unique()
    if averaged := [name for name in folded if name not in results.posterior_models]:
        yield f"The parameters and measures of {listed(averaged)} were averaged over folds."


def _given(fits: pd.DataFrame) -> Iterator[str]:
    known = fits.reindex(columns=["model", "fitted_by", "preset", "rescored"]).astype(object)
    origins = defaultdict(list)
    for model, program, preset, rescored in known.fillna("").drop_duplicates().to_numpy():
        program = f"plyfit (preset {preset})" if preset else program or "another program"
        origins[program.replace(", 2023", " (2023)"), rescored].append(model)
    for (program, rescored), models in origins.items():
        losses = {True: f", and their losses were {_LOSS}", False: ", as were their losses"}
        yield (
            f"The parameters of {listed(models)} were taken from earlier fits by "
            f"{program}{losses.get(rescored, '')}."
        )


def _scope(some: Sequence[AlikeFits], every: Sequence[AlikeFits], results: Results) -> str:
    """The fewest words that tell `some` from the rest of `every`, and from any given fits."""
    if len(some) == len(every) and not results.setup.given_models:
        return ""
    labels: list[Callable[[AlikeFits], str]] = [
        lambda batch: f"model {batch.space.model.name}",
        lambda batch: f"experiment {batch.experiment or '(unnamed)'}",
        lambda batch: f"{labels[0](batch)} in {labels[1](batch)}",
    ]
    for label in labels:
        names = dict.fromkeys(map(label, some))
        if sum(label(batch) in names for batch in every) == len(some):
            return listed(names)
    return f"some fits of {listed(names)}"


def _optimiser(batch: AlikeFits) -> str:
    settings = batch.settings
    how = "the mean of the posterior given the fitted moves"
    if not batch.is_sampled:
        how = f"optimised by {_BADS}{', with no prior' * (not settings.prior)}"
    effort = f", effort {settings.effort:g}" * (settings.effort != 1)
    return f"each best fit was {how} (preset {settings.preset}{effort})."


def _likelihoods(fits: pd.DataFrame) -> Iterator[str]:
    known = fits.reindex(columns=["model", "likelihood", "likelihood_kl"]).dropna()
    if len(known):
        networks = known.groupby(["likelihood", "likelihood_kl"], sort=False)["model"].unique()
        errors = listed(
            f"{kl:.3f} for the network of {listed(models)}" for (_, kl), models in networks.items()
        )
        yield (
            "The likelihood was a neural network, trained on the model's own simulated moves and "
            "on no participant's, with lapses mixed in exactly. On fresh positions, its "
            f"Kullback-Leibler divergence from the simulations, in nats a move, was {errors}."
        )


def describe_depth(results: Results, origin: str) -> Iterator[str]:
    """How the measures of a search were taken: for posteriors in one way, for best fits another."""
    settings, positions = results.setup.statistics, len(results.reference)
    measured = set(results.participants.dropna(subset="planning_depth")["model"])
    if measured:
        yield (
            "Planning depth is the mean length of the principal variation beyond its first move, "
            f"in reference positions from {origin}, the same for all participants. It depends on "
            "the fit's settings, and does not compare with depths from other fits."
        )
    if results.intervals["quantity"].isin(SEARCH[:2] + QUALITY).any():
        yield (
            f"For a posterior, such measures came from simulations spread over the {positions:,} "
            "positions, smoothed over the parameters by Gaussian-process regression."
        )
    if measured - set(results.posterior_models):
        times = "once" if settings.depth_samples == 1 else f"{settings.depth_samples} times"
        searched = len(range(0, positions, settings.depth_every))
        yield f"For a best fit, each of {searched:,} positions was searched {times}."

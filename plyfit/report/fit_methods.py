"""The sentences of the methods paragraph that say how the fits were made."""

from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass

import pandas as pd

from plyfit.data import UNIT
from plyfit.fitting import ALL_MOVES, FitSettings, assign_folds
from plyfit.fitting.space import Space
from plyfit.models.priors import NARROW_PRIOR, loadings_under
from plyfit.report.finished_study import Results
from plyfit.stats.formatting import listed

_BADS = "Bayesian Adaptive Direct Search (Acerbi & Ma, 2017; Singh & Acerbi, 2024)"
_SAMPLING = (
    "each estimate was the mean of the posterior given the fitted moves alone, found by adaptive "
    "importance sampling"
)
_LOSS = (
    "estimated afresh on held-out moves by inverse binomial sampling "
    "(van Opheusden, Acerbi & Ma, 2020)"
)


@dataclass(frozen=True, eq=False)
class _Batch:
    """Fits of one model to one experiment that were made alike."""

    experiment: str
    settings: FitSettings
    space: Space
    is_sampled: bool
    """Whether they came from the learnt likelihood's posterior, rather than from PyBADS."""


def describe_fits(results: Results) -> Iterator[str]:
    yield from _folds(results)
    batches = list(_batches(results))
    given = results.fits[results.fits["model"].isin(results.setup.given_models)]
    if fitted := [batch for batch in batches if len(batch.space)]:
        started = [batch for batch in fitted if not batch.is_sampled]
        ours = listed(dict.fromkeys(batch.space.model.name for batch in fitted))
        which = f" of {ours}" * bool(results.setup.given_models)
        which = f" of {_scope(started, fitted)}" if 0 < len(started) < len(fitted) else which
        yield from _by_value(
            f"Fitting{which} started from {{}}.", started, lambda each: _start_of(each.space)
        )
        for sentence in (_optimiser, _prior):
            yield from _by_batch(fitted, sentence)
        yield from _likelihoods(
            results.fits[~results.fits["model"].isin(results.setup.given_models)]
        )
        yield from _by_value("The prior was flat for {}.", fitted, _without_prior)
        yield from _by_value("We limited {}.", fitted, _limits)
    yield from _by_value("We held {}.", batches, _frozen)
    if results.fits.drop(given.index)["fold"].ne(ALL_MOVES).any():
        yield f"The loss per move, a negative log-likelihood with no prior term, was {_LOSS}."
    yield from _given(given)


def _batches(results: Results) -> Iterator[_Batch]:
    models, fits = {model.name: model for model in results.models}, results.fits
    recorded = fits.reindex(columns=["model", "experiment", "settings"]).astype(object).fillna("")
    for name, experiment, text in recorded.drop_duplicates().to_numpy():
        if name in results.setup.given_models:
            continue
        if text:
            settings = FitSettings.model_validate_json(text)
        else:  # A study uses only those of its stored fits that its own settings made.
            settings = results.setup.fit.for_model(models[name]).for_experiment(experiment)
        model = models[name]
        yield _Batch(experiment, settings, settings.space(model), settings.samples(model))


def _folds(results: Results) -> Iterator[str]:
    moves, settings = results.moves, results.setup.fit
    each = f"Each participant{' and condition' * (moves['condition'].nunique() > 1)}"
    if not results.has_folds:
        yield f"{each} was modelled separately, by one fit to all moves, with no cross-validation."
        return
    counts = moves.groupby(UNIT)["fold"].nunique()
    number = " to ".join(map(str, sorted({counts.min(), counts.max()})))
    how = f"{'whole games' if settings.folds_by == 'game' else 'moves'} dealt at random"
    dealt = len(counts)
    if settings.folds_by == "file":
        # Folds that dealing gives again were dealt.
        enough = moves[moves.groupby(UNIT)["fold"].transform("size") >= settings.folds]
        again = assign_folds(enough.assign(fold=pd.NA), settings, results.seed)
        dealt = again.assign(same=again["fold"] == enough["fold"]).groupby(UNIT)["same"].all().sum()
    if own := len(counts) - dealt:
        how = "the data's own folds" + f" for {own}, and {how} for the other {dealt}" * bool(dealt)
    yield (f"{each} was modelled separately, with {number}-fold cross-validation ({how}).")
    is_whole = results.fits["fold"].eq(ALL_MOVES).fillna(False).groupby(results.fits["model"]).all()
    if is_whole.any():
        yield f"The fits of {listed(is_whole.index[is_whole])} were to all moves instead."
    if dealt and "fitted_by" in results.fits and results.fits["fitted_by"].notna().any():
        yield "Folds dealt here are not those of another program's fits, which saw these moves."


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


def _by_batch(batches: Sequence[_Batch], sentence: Callable[[_Batch], str]) -> Iterator[str]:
    """Each distinct sentence once, saying which fits it is true of."""
    for text in dict.fromkeys(filter(None, map(sentence, batches))):
        scope = _scope([batch for batch in batches if sentence(batch) == text], batches)
        yield f"For {scope}, {text}" if scope else text[0].upper() + text[1:]


def _by_value(
    frame: str, batches: Sequence[_Batch], phrases: Callable[[_Batch], dict[str, str]]
) -> Iterator[str]:
    """One sentence with a phrase for each parameter, or several where its fits differ."""
    found = defaultdict(list)
    for batch in batches:
        for name, phrase in phrases(batch).items():
            found[name, phrase].append(batch)
    parts = [
        f"{phrase} ({scope})" if scope else phrase
        for (name, phrase), some in found.items()
        for scope in [_scope(some, [each for each in batches if name in each.space.model.names])]
    ]
    if parts:
        yield frame.format(listed(parts))


def _scope(some: Sequence[_Batch], every: Sequence[_Batch]) -> str:
    """The fewest words that tell `some` from the rest of `every`."""
    if len(some) == len(every):
        return ""
    labels: list[Callable[[_Batch], str]] = [
        lambda batch: f"model {batch.space.model.name}",
        lambda batch: f"experiment {batch.experiment or '(unnamed)'}",
        lambda batch: f"{labels[0](batch)} in {labels[1](batch)}",
    ]
    for label in labels:
        names = dict.fromkeys(map(label, some))
        if sum(label(batch) in names for batch in every) == len(some):
            return listed(names)
    return f"some fits of {listed(names)}"


def _start_of(space: Space) -> dict[str, str]:
    return {name: f"{name} {value:g}" for name, value in space.start.items()}


def _limits(batch: _Batch) -> dict[str, str]:
    return {
        name: f"{name} to between {low:g} and {high:g}"
        for name, (low, high) in batch.space.bounds.items()
        if name in batch.settings.bounds
    }


def _frozen(batch: _Batch) -> dict[str, str]:
    return {name: f"{name} at {value:g}" for name, value in batch.space.frozen.items()}


def _priors(batch: _Batch) -> dict[str, tuple[float, float]]:
    prior = {**batch.space.prior.spans} if batch.is_sampled else {}
    prior |= batch.settings.prior
    return {name: prior[name] for name in batch.space.bounds if name in prior}


def _without_prior(batch: _Batch) -> dict[str, str]:
    prior = _priors(batch)
    return {name: name for name in batch.space.bounds if prior and name not in prior}


def _prior(batch: _Batch) -> str:
    if not (prior := _priors(batch)):
        return "no prior was used."
    if prior.items() <= NARROW_PRIOR.items():
        return (
            "a fixed, weak normal prior was used, derived from the published fits of the learning "
            "and time-pressure experiments (van Opheusden et al., 2023)."
        )
    ranges = listed(
        "{} {:g} to {:g}".format(name, *(float(f"{end:.3g}") for end in ends))
        for name, ends in prior.items()
    )
    said = (
        f"priors were normal on each parameter's fitting scale, with 95% intervals of {ranges}, "
        "before its bounds cut each off."
    )
    if len(related := loadings_under(prior)) > 1:
        said += f" Those of {listed(related)} were correlated, as plyfit's manual states."
    return said


def _optimiser(batch: _Batch) -> str:
    preset, effort = batch.settings.preset, batch.settings.effort
    how = _SAMPLING if batch.is_sampled else f"parameters were optimised by {_BADS}"
    more = f", effort {effort:g}" * (effort != 1) + ", too rough for publication" * (
        preset == "demo"
    )
    return f"{how} (preset {preset}{more})."


def _likelihoods(fits: pd.DataFrame) -> Iterator[str]:
    known = fits.reindex(columns=["model", "likelihood", "likelihood_kl"]).dropna()
    if len(known):
        networks = known.groupby(["likelihood", "likelihood_kl"], sort=False)["model"].unique()
        errors = listed(
            f"{kl:.3f} for the network of {listed(models)}" for (_, kl), models in networks.items()
        )
        yield (
            "The posterior's likelihood was a neural network, trained on the model's own simulated "
            "moves and on no participant's, with lapses mixed in exactly. On fresh positions, over "
            "the prior of the model that it was trained for, its Kullback-Leibler divergence from "
            f"the simulations in nats a move was {errors}."
        )

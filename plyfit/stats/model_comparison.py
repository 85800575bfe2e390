"""Which model predicts people's held-out moves best."""

import pandas as pd

from plyfit.data import UNIT
from plyfit.errors import PlyfitError, unknown
from plyfit.results.comparisons import MODEL_COMPARISON
from plyfit.results.tables import FOLD, MEMBER, PERSON
from plyfit.stats.numbers import adjusted, as_people, mean_interval, weighted_means


def held_out_folds(fits: pd.DataFrame) -> pd.DataFrame:
    """The fits that have a held-out loss. Folds of unknown size count alike."""
    scored = fits.dropna(subset="test_nll")
    sizes = scored.reindex(columns=["n_test"])["n_test"].astype(float).fillna(1)
    return scored.assign(n_test=sizes)


def compared_folds(fits: pd.DataFrame, held_out: pd.DataFrame) -> pd.DataFrame:
    """The `fits`. Models are compared over people, so a population's give way to its members'.

    A member's loss is their total over the mean number of moves, so that the mean of everyone's is
    the population's loss per move.
    """
    if MEMBER not in held_out or held_out.empty:
        return fits
    losses = as_people(held_out).groupby(FOLD, sort=False)["nll"]
    folds = losses.agg(test_nll="mean", n_test="size").reset_index()
    moves = folds.groupby([*PERSON, "model"])["n_test"]
    shares = moves.transform("sum") / moves.sum().mean()
    scaled = {"test_nll": folds["test_nll"] * shares, "n_test": folds["n_test"] / shares}
    return folds.assign(**scaled, **{MEMBER: folds["participant"]})


def loss_differences(fits: pd.DataFrame, baseline: str) -> pd.DataFrame:
    """For each person and model: `test_nll`, and its `difference` from the `baseline` model's.

    Both are per move, over the folds that both models have a loss for.
    """
    if baseline not in set(fits["model"]):
        raise PlyfitError(unknown("model", baseline, fits["model"].unique()))
    fold = [*UNIT, "fold"]
    folds = held_out_folds(fits)[[*fold, "model", "test_nll", "n_test"]]
    base = folds.loc[folds["model"] == baseline, [*fold, "test_nll"]]
    pairs = folds.merge(base.rename(columns={"test_nll": "baseline"}), on=fold)
    pairs["difference"] = pairs["test_nll"] - pairs["baseline"]
    means = weighted_means(
        as_people(pairs), [*PERSON, "model"], ["test_nll", "difference"], "n_test"
    )
    return means.reset_index()


def compare_models(fits: pd.DataFrame, baseline: str) -> pd.DataFrame:
    """A row a model, best first: its held-out loss against `baseline`'s, paired by person.

    `difference` (positive is worse) has a standard error, a 95% interval and a p value, which
    `p_adjusted` corrects by Holm's method. `beats_baseline` counts the people for whom the model
    is better than the baseline, and `wins` those for whom it is the best of all; ties are shared.
    """
    people = loss_differences(fits, baseline)
    people["wins"] = _share_of_win(people, PERSON, "difference")
    rows = [
        {
            "model": model,
            "people": paired.n,
            "test_nll": own["test_nll"].mean(),
            "difference": paired.mean,
            **{name: getattr(paired, name) for name in ("se", "low", "high", "p")},
            "beats_baseline": (own["difference"] < 0).sum(),
            "wins": own["wins"].sum(),
        }
        for model, own in people.groupby("model")
        for paired in [mean_interval(own["difference"])]
    ]
    table = pd.DataFrame(rows, columns=MODEL_COMPARISON).sort_values(
        "difference", ignore_index=True
    )
    return table.assign(p_adjusted=adjusted(table["p"], "holm"))


def _share_of_win(losses: pd.DataFrame, contest: list[str], column: str) -> pd.Series:
    is_best = losses[column] == losses.groupby(contest)[column].transform("min")
    return is_best / is_best.groupby([losses[name] for name in contest]).transform("sum")


def confusion_matrix(fits: pd.DataFrame) -> pd.DataFrame:
    """Of the units that each `true_model` (rows) simulated, how many each model (columns) won."""
    contest = [*UNIT, "true_model"]
    losses = weighted_means(held_out_folds(fits), [*contest, "model"], ["test_nll"], "n_test")
    losses = losses.reset_index()
    losses["wins"] = _share_of_win(losses, contest, "test_nll")
    wins = losses.pivot_table("wins", "true_model", "model", aggfunc="sum", fill_value=0)
    order = fits["model"].dropna().unique()
    return wins.reindex(index=[name for name in order if name in wins.index], columns=order)

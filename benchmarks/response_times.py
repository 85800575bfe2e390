"""Real people: do response times sharpen the measures, and are they predicted?

    python benchmarks/response_times.py FOLDER REFERENCE_DIR [--design]

The formula was chosen on the first 15 people of the learning experiment, who are left out unless
you give --design. All fits use one network, so that only the times differ. Losses are
leave-one-out, by importance sampling. Brackets hold 95% intervals, from resampling people. A second
run goes on where the first stopped.
"""

import argparse
from pathlib import Path

import numpy as np
import pandas as pd
from measures import mean_r, with_interval
from scipy.special import expit

from plyfit.analysis import paper_positions, with_measures
from plyfit.data import UNIT, read_moves, safe_name, suited_to, with_predictors
from plyfit.data.predictors import as_recorded
from plyfit.fitting import FitSettings, Posterior, PosteriorSettings, fit_moves, fit_posterior
from plyfit.fitting.importance import importance_sample
from plyfit.formula import Variable
from plyfit.likelihood import LearntLikelihood
from plyfit.models import Model, get_model
from plyfit.models.declaration import Declaration
from plyfit.stats.numbers import weighted_means

MAIN, SETTINGS = get_model("main"), PosteriorSettings(effort=0.5, draws=400)
FORMULA = "thinking_time ~ log(move_number) + threat"
MODELS = {
    "moves": MAIN,
    "times": Declaration(response_times=True).build("times", MAIN),
    "formula": Declaration(response_times=True, formulas=[FORMULA]).build("formula", MAIN),
}
MEASURED = ["moves", "formula"]
"""The other model gets no measures, and only the middle session or time limit."""
CHECKED = 6
QUANTITIES = ["planning_depth", "foresight", "log10 iterations", "log10 stopping_prob"]


def left_out(both: np.ndarray, part: np.ndarray) -> float:
    """The mean loss of `part` of each observation, without all of it. Arrays are draws × moves."""
    return np.mean(np.log(np.exp(-both).sum(axis=0) / np.exp(part - both).sum(axis=0)))


def rivals(moves: pd.DataFrame, bounds: np.ndarray) -> dict[str, float]:
    """The loss of each time's quarter by log-logistic regressions that know nothing of search."""
    is_timed, number = np.isfinite(bounds).any(axis=1), moves["move_number"].to_numpy(float)
    threat = as_recorded(moves, Variable("threat"), MAIN.board)
    columns = np.column_stack([np.log(number), number / 8, threat])[is_timed]
    columns, bounds = columns - columns.mean(axis=0), bounds[is_timed]
    bounds, losses = bounds - np.log(moves["response_time"].median()), {}
    for name, count in {"the move number": 2, "that and threats": 3}.items():

        def log_probabilities(points: np.ndarray, x: np.ndarray = columns[:, :count]) -> np.ndarray:
            usual, scale = points[:, :1] + points[:, 2:] @ x.T, 0.35 * np.exp(points[:, 1:2] / 2)
            low, high = (expit((end - usual) / scale) for end in bounds.T)
            return np.log(high - low + 1e-30)

        rng = np.random.default_rng(0)
        found = importance_sample(lambda at: log_probabilities(at).sum(1), count + 2, 200, rng)
        each = log_probabilities(found.resampled(SETTINGS.draws, rng))
        losses[f"loss of times by {name}"] = left_out(each, each)
    return losses


def row_of(moves: pd.DataFrame, posterior: Posterior) -> dict[str, float]:
    likelihood, values = posterior.likelihood, posterior.values()
    both = posterior.log_probabilities(posterior.points).astype(float)
    alone = likelihood.without_times().log_probabilities(posterior.prior.named(posterior.points))
    row = {"loss of moves": left_out(both, alone), "settled": posterior.settled}
    if timed := np.isfinite(likelihood.time_bounds).any(axis=1).mean():
        row["loss of times"] = (left_out(both, both) - row["loss of moves"]) / timed
        row |= rivals(moves, likelihood.time_bounds)
    values = values.join(
        np.log10(values.filter(["iterations", "stopping_prob"])).add_prefix("log10 ")
    )
    low, median, high = (values.quantile(share) for share in (0.025, 0.5, 0.975))
    return row | dict(median) | dict((high - low).add_prefix("width of "))


def fitted(
    folder: Path, moves: pd.DataFrame, model: Model, learnt: LearntLikelihood, at: pd.DataFrame
) -> pd.DataFrame:
    """A row for each unit."""
    moves, model, rows = with_predictors(moves, model), suited_to(moves, model), {}
    for unit, own in moves.groupby(UNIT):
        if not (path := folder / model.name / f"{safe_name(*unit)}.json").exists():
            posterior = fit_posterior(own, model, settings=SETTINGS, likelihood=learnt)
            if len(at):
                posterior = with_measures(posterior, model, at, effort=0.5, likelihood=learnt)
            path.parent.mkdir(parents=True, exist_ok=True)
            pd.Series(row_of(own, posterior), dtype=float).to_json(path)
        rows[unit] = pd.read_json(path, typ="series")
    return pd.DataFrame(rows).T.rename_axis(UNIT)


def report(tables: dict[str, pd.DataFrame]) -> None:
    def people(*columns: pd.Series) -> np.ndarray:
        """People × conditions × columns."""
        return np.stack([each.unstack("condition") for each in columns], axis=-1)

    def show(title: str, column: pd.Series) -> None:
        print(f"  {title}: {with_interval(np.mean, people(column.dropna()))}")

    for name, table in tables.items():
        print(f"{name}: {table['settled'].sum():.0f} of {len(table)} samplers settled")
        for column in ("loss of moves", "log10 stopping_prob"):
            show(f"{column}, less that without times", table[column] - tables["moves"][column])
        for column in table.filter(regex="^loss"):
            show(column, table[column])
            if " by " in column:
                show("  the model's, less that", table["loss of times"] - table[column])
    for quantity in QUANTITIES:
        print(quantity)
        alone, timed = (people(tables[name][quantity]) for name in MEASURED)
        for name, own in zip(MEASURED, (alone, timed), strict=True):
            show(f"{name}, mean", tables[name][quantity])
            show(f"{name}, width", tables[name][f"width of {quantity}"])
            print(f"  {name}, r between conditions: {with_interval(mean_r, own[..., 0])}")
        pairs = np.concatenate([alone, timed], axis=-1)
        gain = with_interval(lambda some: mean_r(some[..., 1]) - mean_r(some[..., 0]), pairs)
        print(f"  gain in that r: {gain}\n  r of the two fits: {with_interval(mean_r, pairs)}")


def by_engine(moves: pd.DataFrame, learnt: LearntLikelihood, table: pd.DataFrame) -> None:
    """A check without the network or importance sampling: a few units' folds, scored by IBS."""
    few = moves[moves["participant"].isin(moves["participant"].unique()[:CHECKED])]
    fits = fit_moves(few, MODELS["formula"], likelihood=learnt).fits
    engine = weighted_means(fits, UNIT, ["time_nll"], "n_times")["time_nll"]
    losses = table.filter(like="loss of times").join(engine, how="inner")
    print(f"{CHECKED} people, with the engine's held-out loss\n{losses.mean().round(3)}")


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawTextHelpFormatter
    )
    parser.add_argument("folder", type=Path)
    parser.add_argument("reference", type=Path)
    parser.add_argument("--design", action="store_true")
    arguments = parser.parse_args()
    folder, data = arguments.folder, arguments.reference / "data"
    learnt = FitSettings().recipe(MODELS["times"]).likelihood(folder)
    print(f"The network's KL divergence is {learnt.kl:.3f}.")
    moves, at = read_moves(data / "lab_moves.csv"), paper_positions(data).assign(value=np.nan)
    moves = moves[moves["experiment"].isin(["learning", "time pressure"])]
    is_design = (moves["experiment"] == "learning") & (moves["participant"].astype(int) <= 15)
    for experiment, own in moves[is_design == arguments.design].groupby("experiment"):
        print(f"\n{experiment}", flush=True)
        tables = {name: fitted(folder, own, MODELS[name], learnt, at) for name in MEASURED}
        middle = own[own["condition"].isin(["3", "10"])]
        report(tables | {"times": fitted(folder, middle, MODELS["times"], learnt, at[:0])})
    by_engine(middle, learnt, tables["formula"])


if __name__ == "__main__":
    main()

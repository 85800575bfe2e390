"""A model against `main`: the held-out loss of people's moves, and how reliable its measures are.

    python benchmarks/better_model.py FOLDER REFERENCE_DIR [loss] [parts] [measures]
        [--model NAME] [--people GROUP ...]

`focus_and_habit` was designed on the group `design`: the learning experiment's first 15 people.
`parts` takes one of its parts away at a time. Brackets hold 95% intervals, from resampling people.
A second run goes on where the first stopped.
"""

import argparse
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from pathlib import Path

import numpy as np
import pandas as pd
from measures import MEASURES, mean_r, with_interval

from plyfit.analysis import paper_positions, with_measures
from plyfit.data import UNIT, read_moves, safe_name, with_predictors
from plyfit.fitting import FitSettings, fit_moves, fit_posterior, score_fits
from plyfit.models import Model, get_model

SEED, MAIN = 1, get_model("main")
PRECISE = "human-vs-human"
"""Its few moves are scored again, with four times the repeats."""
GROUPS = [PRECISE, "learning", "time pressure", "generalization", "eye tracking"]
WITHOUT = {
    "habits": {"habit_rate": 0},
    "the last moves": {"last_move_focus": 1, "near_last_move": 0},
    "opponent scaling": {"opponent_scale": 1},
    "search": {"stopping_prob": 1},
}


@dataclass
class Comparison:
    folder: Path
    reference: pd.DataFrame
    moves: pd.DataFrame
    model: Model

    def each_unit(self, label: str, find: Callable[[pd.DataFrame], pd.Series]) -> pd.DataFrame:
        rows = []
        for unit, own in self.moves.groupby(UNIT):
            path = self.folder / f"{safe_name(' '.join([label, *unit]))}.parquet"
            if not path.exists():
                own[UNIT][:1].assign(**find(own)).to_parquet(path)
            rows.append(pd.read_parquet(path))
        return pd.concat(rows).set_index(UNIT)

    def losses(self, model: Model, without: str = "") -> pd.DataFrame:
        """Each person's summed loss, that sum's variance, and their moves."""

        def held_out(own: pd.DataFrame) -> pd.Series:
            fit = fit_moves(own, model, FitSettings(frozen=WITHOUT.get(without, {})), SEED)
            found = fit.losses
            if own["experiment"].iloc[0] == PRECISE:
                found = score_fits(own, model, fit.fits, repeats=24, seed=SEED + 1)
            flagged = fit.fits["network_disagrees"].any()
            return found.assign(moves=1, flagged=flagged / len(found))[columns].sum()

        columns = ["nll", "variance", "moves", "flagged"]
        found = self.each_unit(f"loss {model.name} {without}", held_out)
        return found.groupby("participant").sum()

    def loss(self) -> None:
        old, new = self.losses(MAIN), self.losses(self.model)
        for name, (nll, variance, moves, flagged) in (("main", old.sum()), ("new", new.sum())):
            print(
                f"  {name}: {nll / moves:.3f} ± {variance**0.5 / moves:.3f}, {flagged:.0f} flagged"
            )
        print(f"  gain {gain(old, new)}, for {(new['nll'] < old['nll']).sum()} of {len(new)}")

    def parts(self) -> None:
        whole = self.losses(self.model)
        for part in WITHOUT:
            print(f"  cost of losing {part}: {gain(self.losses(self.model, part), whole)}")

    def measures(self) -> None:
        def estimates(model: Model, own: pd.DataFrame) -> pd.Series:
            posterior = with_measures(fit_posterior(own, model), model, self.reference)
            return posterior.values().median()

        if self.moves["condition"].nunique() == 1:
            return
        old, new = (
            self.each_unit(f"measures {each.name}", partial(estimates, each))
            for each in (MAIN, self.model)
        )
        print("  medians:", new.median().round(3).to_dict())
        for name in (*MEASURES, "feature_drop", *new.columns.difference(old.columns)):
            sides = [each[name].unstack() for each in (old, new) if name in each]
            both = np.stack(sides, axis=1)
            found = [with_interval(mean_r, both[:, side]) for side in range(len(sides))]
            if name in old:
                change = with_interval(lambda r: mean_r(r[:, 1]) - mean_r(r[:, 0]), both)
                found += [f"change {change}", f"r of the models {old[name].corr(new[name]):.2f}"]
            print(f"  {name}, r between conditions:", "; ".join(found))


def gain(old: pd.DataFrame, new: pd.DataFrame) -> str:
    people = np.column_stack([old["nll"] - new["nll"], old["moves"]])
    return with_interval(lambda some: some[:, 0].sum() / some[:, 1].sum(), people)


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawTextHelpFormatter
    )
    parser.add_argument("folder", type=Path)
    parser.add_argument("reference", type=Path)
    parser.add_argument("questions", nargs="+", choices=["loss", "parts", "measures"])
    parser.add_argument("--model", type=get_model, default="focus_and_habit")
    parser.add_argument("--people", nargs="+", choices=["design", *GROUPS], default=GROUPS)
    arguments = parser.parse_args()
    arguments.folder.mkdir(parents=True, exist_ok=True)

    data = arguments.reference / "data"
    moves = with_predictors(read_moves(data / "lab_moves.csv", as_published=True), arguments.model)
    is_design = (moves["experiment"] == "learning") & (moves["participant"].astype(int) <= 15)
    groups = moves["experiment"].mask(is_design, "design")
    reference = paper_positions(data).assign(value=np.nan)
    for group in arguments.people:
        print(group, flush=True)
        comparison = Comparison(
            arguments.folder, reference, moves[groups == group], arguments.model
        )
        for question in arguments.questions:
            getattr(comparison, question)()


if __name__ == "__main__":
    main()

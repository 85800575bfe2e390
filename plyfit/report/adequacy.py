"""Whether the models fit, in sentences: their losses, predictive checks, rivals and departures."""

from collections.abc import Iterator

import pandas as pd

from plyfit.data.context import counted
from plyfit.measures.summaries import SUMMARIES
from plyfit.report.claims import ALPHA, p_text
from plyfit.report.finished_study import Results
from plyfit.report.questions import of_departures, of_selection
from plyfit.results.tables import PERSON
from plyfit.stats.formatting import listed, to_known_digits, to_one_precision
from plyfit.stats.numbers import as_people, weighted_means

_MOST_NAMED = 3


def adequacy(results: Results) -> Iterator[str]:
    """About the first model."""
    model = results.models[0].name
    units, left_out = (t[t["model"] == model] for t in (results.participants, results.model_fit))
    # One loss is quoted: that of cross-validation, which the engine checks, if there is one.
    losses, how = _of_people(units, "test_nll", "chance_nll"), "held-out"
    if losses.empty:
        losses, how = _of_people(left_out, "loo_nll", "chance_nll"), "leave-one-out"
    if len(losses):
        loss, chance = losses.mean()
        verdict, wins = (
            "better" if loss < chance else "no better",
            losses.diff(axis=1).gt(0).sum().sum(),
        )
        yield (
            f"Model {model} predicts moves {verdict} than chance on average: its {how} loss is "
            f"{loss:.2f} nats a move, and that of chance {chance:.2f}."
            + f" It beats chance for {wins} of {counted(len(losses), 'participant')}."
            * (not results.setup.data.as_population)
        )
    if how == "leave-one-out" and (doubtful := left_out["high_pareto_k"].sum()):
        yield (
            f"For {doubtful:,} of {left_out['moves'].sum():,} moves that loss is unreliable (a "
            "high Pareto k), and may be too low."
        )
    if len(hits := _of_people(units, "accuracy", "chance_accuracy")):
        accuracy, chance = hits.mean()
        yield (
            f"Its most likely move is the one played {accuracy:.0%} of the time; by chance it "
            f"would be {chance:.0%}."
        )
    checked = results.predictive_checks[results.predictive_checks["model"] == model]
    for experiment, checks in checked.groupby("experiment", sort=False):
        within = checks["observed"].between(checks["low"], checks["high"])
        where = f" in experiment {experiment}" * (len(checks) < len(checked))
        yield (
            f"People{where} lie within the model's {100 * checks['level'].iloc[0]:g}% predictive "
            f"interval for {within.sum()} of {len(checks)} summary statistics."
            + "".join(_largest_miss(checks[~within]))
        )
    yield from _of_models(results.model_comparison, model)
    yield from of_selection(results.model_selection)
    yield from of_departures(results.departures, model)


def _largest_miss(missed: pd.DataFrame) -> Iterator[str]:
    """With many moves every check fails, so its size is what tells."""
    both = missed[["observed", "predicted"]]
    gaps = abs(both["observed"] - both["predicted"]) / both.abs().max(axis=1)
    for _, row in missed.assign(gap=gaps).nlargest(1, "gap").iterrows():
        name = SUMMARIES[row["statistic"]].lower()
        observed, predicted = to_one_precision(row[["observed", "predicted"]])
        yield (
            f" The largest miss is one of {row['gap']:.0%}, in {name}: "
            f"{observed} for people, and {predicted} for the model."
        )


def _of_people(units: pd.DataFrame, *names: str) -> pd.DataFrame:
    """Over all of a person's moves, as in the comparison of models."""
    rows = as_people(units.reindex(columns=[*PERSON, *names, "moves"]).dropna(subset=list(names)))
    rows = rows.fillna(dict.fromkeys(PERSON, "") | {"moves": 1})
    return weighted_means(rows, PERSON, list(names), "moves")


def _of_models(table: pd.DataFrame, baseline: str) -> Iterator[str]:
    rivals = table[table["model"] != baseline].dropna(subset="p_adjusted")
    is_clear = rivals["p_adjusted"] < ALPHA
    verdicts = {
        f"better than {baseline}": rivals[is_clear & (rivals["difference"] < 0)],
        f"worse than {baseline}": rivals[is_clear & (rivals["difference"] > 0)],
        f"neither clearly better nor clearly worse than {baseline}": rivals[~is_clear],
    }
    for verdict, rows in verdicts.items():
        if len(rivals) > _MOST_NAMED and len(rows) > 1:
            yield f"Models {listed(rows['model'])} predict {verdict}."
            continue
        for _, row in rows.assign(estimate=rows["difference"]).iterrows():
            size, low, high = to_known_digits(row)
            yield (
                f"Model {row['model']} predicts {verdict}: its loss minus that of {baseline} is "
                f"{size} (95% interval {low} to {high}, {p_text(row['p'], row['p_adjusted'])})."
            )

"""Which figures a study gets, and their captions."""

from collections.abc import Iterable, Iterator, Mapping

import numpy as np
import pandas as pd

from plyfit.data import UNIT
from plyfit.data.context import counted
from plyfit.figures.behaviour import (
    plot_against_chance,
    plot_response_times,
    plot_summaries_by_person,
    plot_summaries_by_stones,
    response_time_marks,
    summaries_by_person,
    summaries_by_stones,
)
from plyfit.figures.boards import LABELLED_FROM, board_marks, plot_boards, plot_departures
from plyfit.figures.depth_curves import MOST_LINES, plot_depth_curves
from plyfit.figures.fits import (
    MOST_TRACES,
    plot_agreement,
    plot_parameters,
    plot_traces,
    shown_columns,
)
from plyfit.figures.models import plot_confusion, plot_model_comparison
from plyfit.figures.uncertainty import MOST_PEOPLE, plot_intervals
from plyfit.games.board import Board
from plyfit.measures.flags import fit_flags
from plyfit.measures.margins import ends_of, loss_margins
from plyfit.measures.predictions import probabilities, stones_on
from plyfit.models import Model
from plyfit.report.effects import file_name
from plyfit.report.gallery import CaptionedFigure
from plyfit.report.questions import departure_title
from plyfit.results.posteriors import OWN_INTERVALS
from plyfit.results.tables import MEMBER, PERSON, kind_of_unit
from plyfit.stats.model_comparison import confusion_matrix, loss_differences
from plyfit.stats.numbers import as_people, mean_interval

HOLLOW = " A hollow dot is mostly the prior's."
_AGREEMENTS = {
    "recovery": (
        "Parameter recovery",
        ("True", "Recovered"),
        "Moves were simulated from each fit in its own positions, and fitted afresh.",
    ),
    "seed": (
        "Reliability between seeds",
        ("First fit", "Fit with another seed"),
        "The same moves were fitted twice with different random draws, which shows the noise of "
        "the optimiser.",
    ),
    "halves": (
        "Split-half reliability",
        ("First half", "Second half"),
        "Two random halves of the moves were fitted separately. With half the "
        "data, these understate the reliability of the full fits.",
    ),
}


def _unit(rows: pd.DataFrame) -> str:
    return f"one {kind_of_unit(rows)}" + " in one condition" * (rows["condition"].nunique() > 1)


def _people(rows: pd.DataFrame) -> int:
    return len(as_people(rows[PERSON].drop_duplicates()).drop_duplicates())


def _own_interval(held_out: pd.DataFrame | None) -> str:
    return ", with a 95% interval over their moves" * (held_out is not None and len(held_out) > 0)


def _board_key(rows: pd.DataFrame, board: Board) -> str:
    numbers = f" From {LABELLED_FROM:.0%} up, it is written in the square, in percent."
    return (
        "Shading is the model's probability of each move, with held-out parameters."
        + numbers * bool(probabilities(rows, board).max() >= LABELLED_FROM)
        + " The ring is the person's move."
    )


def _with_ends(participants: pd.DataFrame, names: Iterable[str]) -> pd.DataFrame:
    parts = [
        participants[[name]].join(ends_of(participants, name).add_prefix(f"{name}_"))
        for name in names
    ]
    table = pd.concat([participants.filter([*UNIT, "mostly_prior"]), *parts], axis=1)
    return table.dropna(axis=1, how="all")


def fit_figures(
    model: Model,
    participants: pd.DataFrame,
    fits: pd.DataFrame,
    traces: pd.DataFrame,
    held_out: pd.DataFrame | None = None,
) -> Iterator[CaptionedFigure]:
    """The figures of one model's parameters, loss and optimiser."""
    shown = _with_ends(participants, shown_columns(participants, model))
    has_ends = shown.columns.str.endswith("_high").any()
    yield CaptionedFigure(
        "parameters",
        f"model {model.name}",
        "Parameters",
        f"A dot is {_unit(participants)}"
        + (f": their own estimate, with its interval.{HOLLOW}" if has_ends else ".")
        + " It is averaged over folds." * (not has_ends and fits["fold"].nunique() > 1)
        + " Black bars are medians.",
        plot_parameters(participants, model),
        shown,
    )
    meanings = {
        "test_nll": "The loss is the negative log-likelihood of held-out moves, in nats.",
        "accuracy": "Accuracy is how often the model's most likely move was played.",
    }
    if scores := [text for name, text in meanings.items() if participants[name].count()]:
        data = _with_ends(
            participants, participants.filter([*meanings, "chance_nll", "chance_accuracy"])
        )
        yield CaptionedFigure(
            "loss",
            f"fit {model.name}",
            f"Prediction against chance, {model.name}",
            f"A dot is {_unit(participants)}{_own_interval(held_out)}, and a dash "
            f"is chance, which picks evenly among the legal moves. {' '.join(scores)}",
            plot_against_chance(participants, held_out),
            data
            if held_out is None
            else data.join(loss_margins(held_out).rename("test_nll_margin"), on=UNIT),
        )
    if len(traces):
        flagged, folds = fits[fit_flags(fits) != ""], traces[[*UNIT, "fold"]].drop_duplicates()
        marked = len(folds.merge(flagged[list(folds)]))
        is_thinned = max(marked, len(folds) - marked) > MOST_TRACES
        yield CaptionedFigure(
            "traces",
            "diagnostics",
            f"The progress of fitting, {model.name}",
            "A line is one fit, and joins noisy estimates of its loss."
            + " Dashed lines are flagged fits." * bool(marked)
            + f" At most {MOST_TRACES} lines of a kind are drawn." * is_thinned
            + " A line of PyBADS that is still falling at its end needs a higher fit.effort."
            * ("bads" in set(traces.get("stage", ()))),
            plot_traces(traces, flagged),
            traces[[*folds, "searches", "nll"]],
        )


def behaviour_figures(
    model: Model, participants: pd.DataFrame, predictions: pd.DataFrame, summaries: pd.DataFrame
) -> Iterator[CaptionedFigure]:
    """The figures of one model's simulated moves."""
    if predictions.empty:
        return
    in_order = predictions.iloc[np.argsort(stones_on(predictions).to_numpy(), kind="stable")]
    examples = in_order.iloc[sorted({int(len(in_order) * share) for share in (0.25, 0.5, 0.75)})]
    are_several = _people(predictions) > 1
    yield CaptionedFigure(
        "boards",
        f"model {model.name}",
        "Example predictions",
        f"{counted(len(examples), 'position')}, picked by the number of stones alone. "
        + _board_key(examples, model.board),
        plot_boards(examples, model.board),
        board_marks(examples, model.board),
    )
    yield CaptionedFigure(
        "summaries_by_stones",
        f"model {model.name}",
        "Summary statistics through the game",
        "Properties of the square chosen by the person, by the model with held-out parameters, "
        "and by chance, in the same positions. Distances are in squares."
        + " Lines are means over participants, and bands are ± 1 standard error. Stages that "
        "hardly anyone reached are left out." * are_several,
        plot_summaries_by_stones(summaries),
        summaries_by_stones(summaries).reset_index(),
    )
    yield CaptionedFigure(
        "summaries_by_person",
        f"model {model.name}",
        f"Summary statistics by {kind_of_unit(summaries)}",
        f"A dot is {_unit(summaries)}. On the line, model and person agree. A bar is the 95% "
        "interval of the person's distance from it.",
        plot_summaries_by_person(summaries),
        summaries_by_person(summaries),
    )
    if (r := mean_interval(participants["response_time_r"])).n:
        fitted = "The model was not fitted to them. " * (not model.has_times)
        yield CaptionedFigure(
            "response_times",
            f"model {model.name}",
            "Response times",
            f"{fitted}Left: each {kind_of_unit(predictions)}'s moves are sorted into bins "
            "by the length of the model's search, and a dot is the mean of a bin"
            + ", with a bar of ± 1 standard error" * are_several
            + f". Right: a dot is the correlation within {_unit(participants)}"
            + f", which is {r.mean:.2f} on average" * (r.n > 1)
            + ", and a bar its 95% interval. Openings and endgames are left out.",
            plot_response_times(predictions, model.board),
            pd.concat(response_time_marks(predictions, model.board)),
        )


def curve_figures(model: Model, curves: pd.DataFrame) -> Iterator[CaptionedFigure]:
    """The figure of a model whose parameters vary from move to move."""
    if len(curves):
        yield CaptionedFigure(
            "depth_curves",
            f"model {model.name}",
            "Planning depth against the predictors",
            f"A grey line is one participant's fit (at most {MOST_LINES} are drawn), searching the "
            "reference positions with any other predictor at its mean. The thick line is the mean "
            "of all. The prior flattens each line, so test an effect by its pooled coefficient.",
            plot_depth_curves(curves),
            curves,
        )


def interval_figures(
    intervals: pd.DataFrame, models: Iterable[Model] = ()
) -> Iterator[CaptionedFigure]:
    """A figure of people's intervals for each model."""
    declared = {each.name: each for each in models}
    for model, rows in intervals.groupby("model", sort=False):
        units = len(rows.drop_duplicates(UNIT))
        yield CaptionedFigure(
            f"intervals_{file_name(model)}",
            f"intervals {model}",
            f"Each {kind_of_unit(rows)}'s intervals, {model}",
            f"A dot is the posterior median of {_unit(rows)}"
            + f", and its line the {100 * rows['level'].iloc[0]:g}% interval."
            + f"{HOLLOW} The band is the prior's interval."
            + f" Each panel shows {MOST_PEOPLE} of {units}, evenly spaced in rank."
            * (units > MOST_PEOPLE),
            plot_intervals(rows, declared.get(model)),
            rows.filter(OWN_INTERVALS[:-1]),
        )


def model_figures(
    fits: pd.DataFrame,
    baseline: str,
    boards: pd.DataFrame,
    board: Board,
    held_out: pd.DataFrame | None = None,
) -> Iterator[CaptionedFigure]:
    """The figures that set models against the `baseline`."""
    scored = set(fits.dropna(subset="test_nll")["model"])
    if baseline in scored and len(scored) > 1:
        yield CaptionedFigure(
            "models",
            "models",
            "Held-out loss",
            "Left: a dot is one participant"
            + "'s total over the mean number of moves" * (MEMBER in fits)
            + f"{_own_interval(held_out)}, and a diamond is the mean"
            + " with its 95% interval" * (_people(fits.dropna(subset="test_nll")) > 1)
            + f". {baseline} is at 0 by definition. Right: for how many participants each "
            "model is the best.",
            plot_model_comparison(fits, baseline, held_out=held_out),
            loss_differences(fits, baseline),
        )
    for rival, rows in boards.groupby("rival", sort=False):
        in_rows = pd.concat(own for _, own in rows.groupby("model", sort=False))
        yield CaptionedFigure(
            f"boards_{file_name(rival)}",
            "models",
            f"Where {rows['model'].iloc[0]} and {rival} differ most",
            "Each column is one position, and each row one model. " + _board_key(rows, board),
            plot_boards(in_rows, board, columns=len(rows) // 2),
            board_marks(in_rows, board),
        )


def departure_figures(
    departures: pd.DataFrame, examples: pd.DataFrame, board: Board
) -> Iterator[CaptionedFigure]:
    """Boards for each model that people clearly depart from."""
    for model, rows in departures.dropna(subset="rank").groupby("model", sort=False):
        own = examples[examples["model"] == model]
        yield CaptionedFigure(
            f"departures_{file_name(model)}",
            f"departures {model}",
            f"Where {model} fails",
            "Each row is a departure, with its most striking moves. Green frames are squares of "
            "that kind, and a dot marks the opponent's last move. " + _board_key(own, board),
            plot_departures(
                {row["rank"]: departure_title(row) for _, row in rows.iterrows()}, own, board
            ),
            board_marks(own, board),
        )


def check_figures(fits: pd.DataFrame, models: Mapping[str, Model]) -> Iterator[CaptionedFigure]:
    """The figures of a table of checks: recovery, reliability or model recovery."""
    if "true_model" in fits:
        yield CaptionedFigure(
            "confusion",
            "checks",
            "Model recovery",
            "Each model simulated the moves, and all models were fitted to them. "
            f"A cell counts data sets, each of {_unit(fits)}, and is shaded by its share of the "
            "row. If the models can be told apart, the diagonal is dark.",
            plot_confusion(confusion_matrix(fits)),
            confusion_matrix(fits).reset_index(),
        )
        return
    for (check, name), rows in fits.groupby(["check", "model"], sort=False):
        title, labels, method = _AGREEMENTS[check]
        first, second = (rows[rows["side"] == side].set_index(UNIT) for side in (1, 2))
        figure = plot_agreement(first, second, models[name], labels)
        has_r = any("r = " in axes.get_title() for axes in figure.axes)
        yield CaptionedFigure(
            f"{check}_{file_name(name)}",
            "checks",
            f"{title}, {name}",
            f"{method} A dot is {_unit(rows)}. On the line, the two values agree."
            + " Pearson's r is taken on the scale shown: interpret differences between people only "
            "where it is high." * has_r,
            figure,
            rows[[*UNIT, "side", *shown_columns(rows, models[name])]],
        )

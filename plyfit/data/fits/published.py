"""The 22 tables of fits published with van Opheusden et al. (2023)."""

import numpy as np
import pandas as pd

from plyfit.data import cells
from plyfit.data.context import Context, counted, some_of
from plyfit.data.formats import common
from plyfit.data.grid import Grid
from plyfit.data.table import Table, column_key

# Keys are the published names, as `column_key` spells them.
MODELS = {
    "main_model": "main",
    "fixed_branching": "fixed_branching",
    "fixed_depth": "fixed_depth",
    "fixed_iterations": "fixed_iterations",
    "mcts": "mcts",
    "no_3_in_a_row": "no_three",
    "no_4_in_a_row": "no_four",
    "no_active_scaling": "no_passive_scale",
    "no_center": "no_center",
    "no_connected_2_in_a_row": "no_two_connected",
    "no_feature_drop": "no_feature_drop",
    "no_pruning": "no_pruning",
    "no_tree": "no_tree",
    "no_unconnected_2_in_a_row": "no_two_unconnected",
    "no_value_noise": "no_noise",
    "opponent_scaling": "opponent_scaling",
    "optimal_weights": "optimal_weights",
    "orientation_dependent_dropping": "orientation_drop",
    "orientation_dependent_weights": "orientation_weights",
    "tile_dropping": "tile_drop",
    "triangle": "triangle",
    "type_dependent_dropping": "type_drop",
}
PARAMETERS = {
    "pruning_threshold": "pruning_threshold",
    "stopping_probability": "stopping_prob",
    "inverse_iteration_number": "stopping_prob",
    "feature_drop_rate": "feature_drop",
    "lapse_rate": "lapse_rate",
    "active_scaling_constant": "passive_scale",
    "center_weight": "center_weight",
    "connected_2_in_a_row_weight": "w_two_connected",
    "unconnected_2_in_a_row_weight": "w_two_unconnected",
    "3_in_a_row_weight": "w_three",
    "4_in_a_row_weight": "w_four",
    "triangle_weight": "w_triangle",
    "branching_factor": "branching",
    "depth": "depth",
    "tile_drop_rate": "tile_drop",
    "exploration_constant": "exploration",
    "opponent_scaling_constant": "opponent_scale",
    "horizontal_vertical_scaling": "vertical_scale",
    "horizontal_diagonal_scaling": "diagonal_scale",
    "horizontal_feature_drop_rate": "drop_horizontal",
    "vertical_feature_drop_rate": "drop_vertical",
    "diagonal_feature_drop_rate": "drop_diagonal",
    "connected_2_in_a_row_drop_rate": "drop_two_connected",
    "unconnected_2_in_a_row_drop_rate": "drop_two_unconnected",
    "3_in_a_row_drop_rate": "drop_three",
    "4_in_a_row_drop_rate": "drop_four",
}

CUT_OFF = 3.5
"""The loss at which the authors' evaluations gave up."""

_FOLD = "cross_validation_group"


def read(grid: Grid, context: Context) -> pd.DataFrame | None:
    table = grid.with_header(["log_likelihood"], ["model"], ["participant"], [_FOLD])
    if table is None:
        return None
    fits = pd.DataFrame(
        {
            "experiment": table.parse("experiment", cells.label)
            if "experiment" in table.names
            else "",
            "participant": table.parse("participant", common.published_id),
            "condition": common.published_conditions(table),
            "model": table.parse("model", _model),
            "fold": table.parse(_FOLD, cells.small_number, np.int64),
        },
        index=table.lines,
    )
    values = {ours: table.numbers(name) for name, ours in PARAMETERS.items() if name in table.names}
    fits = fits.assign(**values, test_nll=table.numbers("log_likelihood"))
    table.raise_problems()

    # One table may hold several models, each with its own columns.
    given = fits[list(values)].notna()
    blank = (given.groupby(fits["model"]).transform("any") & ~given).any(axis=1)
    _note(table, context, blank, "skipped {}, for blank parameters")
    fits = fits[~blank]
    for unusable, reason in (
        (fits["test_nll"] >= CUT_OFF, "it is the evaluation's cut-off, not an estimate"),
        (_is_corrupt(fits), "it is far below what the parameters score"),
    ):
        fits.loc[unusable, "test_nll"] = np.nan
        _note(table, context, unusable, f"left out the published loss of {{}}: {reason}")

    scaled = fits["model"] == "optimal_weights"
    if scaled.any() and "passive_scale" in fits:
        fits["weight_scale"] = fits["passive_scale"].where(scaled)
        fits["passive_scale"] = fits["passive_scale"].mask(scaled)
        if scaled.all():
            del fits["passive_scale"]
    return fits.assign(fitted_by="van Opheusden et al., 2023")


def _model(cell: str) -> str:
    if column_key(cell) not in MODELS:
        raise cells.CellError("is not one of the published models")
    return MODELS[column_key(cell)]


def _is_corrupt(fits: pd.DataFrame) -> pd.Series:
    """Two runs of rows, named by their units so that a sorted or filtered table is handled too."""
    person = pd.to_numeric(fits["participant"], errors="coerce")
    model, experiment, fold = fits["model"], fits["experiment"], fits["fold"]
    sound_dropping = (person == 1) & (fits["condition"] == "1") & (fold < 3)
    sound_weights = (person < 8) | ((person == 8) & (fold < 4))
    return (
        (model == "orientation_drop")
        & (experiment == "learning")
        & (person <= 10)
        & ~sound_dropping
    ) | ((model == "orientation_weights") & (experiment == "generalization") & ~sound_weights)


def _note(table: Table, context: Context, rows: pd.Series, message: str) -> None:
    if rows.any():
        lines = some_of([str(line) for line in rows.index[rows]])
        context.note(table.file, message.format(f"{counted(rows.sum(), 'fit')} (line {lines})"))

"""What is measured for each person, beside a model's parameters."""

MEASURES = {
    "moves": "Moves",
    "planning_depth": "Planning depth",
    "foresight": "Foresight",
    "best_move_rate": "Best-move rate",
    "branching_factor": "Branching factor",
    "iterations": "Iterations",
    "heuristic_quality": "Heuristic quality",
    "heuristic_quality_fixed_scale": "Heuristic quality, fixed scale",
    "test_nll": "Held-out loss",
    "chance_nll": "Loss of chance",
    "time_nll": "Held-out loss of times",
    "accuracy": "Accuracy",
    "chance_accuracy": "Accuracy of chance",
    "response_time_r": "Response-time correlation",
    "blunder_rate": "Blunder rate",
    "solved_share": "Share of moves solved",
    "elo": "Elo rating",
    "elo_se": "Standard error of the rating",
    "elo_pool": "Pool of the rating",
}
"""Each column of the participants table, with its title."""

SEARCH = ["planning_depth", "branching_factor", "iterations"]
QUALITY = ["heuristic_quality", "heuristic_quality_fixed_scale"]
PLAY = ["best_move_rate", "foresight"]
FITTED = SEARCH + QUALITY + PLAY
"""The measures that follow from a search model's parameters."""
LONGEST_LINE = 6
"""In the positions of foresight, longer lines are rare, and count as this long."""
LIMITS = {"best_move_rate": (0, 1), "foresight": (0, LONGEST_LINE)}
OF_PREDICTION = ["surprise", "entropy", "value"]
GIVEN_MOVE = ["depth_given_move", "iterations_given_move", "squares_given_move"]
RATING = ["elo", "elo_se", "elo_pool"]
MEASURES_WITH_INTERVALS = ["planning_depth", "foresight", "best_move_rate", "heuristic_quality"]
"""Beside the parameters, these have their intervals in the participants table."""


def title_of(column: str) -> str:
    """A measure's title. Parameters and the sheet's columns keep their names."""
    return MEASURES.get(column, column)

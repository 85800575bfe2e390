"""From fits to results: statistics of each person, and comparisons of groups and of models."""

from plyfit.games.puzzles import PuzzleSettings, generate_puzzles
from plyfit.measures.blunders import blunder_rates, exact_values, judge_moves
from plyfit.measures.disagreement import differing_boards
from plyfit.measures.intervals import interval_table, with_measures
from plyfit.measures.model_fit import model_fit, predictive_checks
from plyfit.measures.participants import participant_table
from plyfit.measures.predictions import predict_moves, prediction_scores
from plyfit.measures.ratings import rate_participants
from plyfit.measures.reference import paper_positions, simulated_positions
from plyfit.measures.regressors import move_regressors
from plyfit.measures.standard import standard_positions
from plyfit.measures.summaries import summary_correlations, summary_statistics
from plyfit.measures.trees import tree_statistics
from plyfit.population.arviz_export import to_arviz
from plyfit.population.study import pool_effects, population_tables
from plyfit.stats.effects import estimate_effects
from plyfit.stats.model_comparison import compare_models, confusion_matrix
from plyfit.stats.settings import Comparison

__all__ = [
    "Comparison",
    "PuzzleSettings",
    "blunder_rates",
    "compare_models",
    "confusion_matrix",
    "differing_boards",
    "estimate_effects",
    "exact_values",
    "generate_puzzles",
    "interval_table",
    "judge_moves",
    "model_fit",
    "move_regressors",
    "paper_positions",
    "participant_table",
    "pool_effects",
    "population_tables",
    "predict_moves",
    "prediction_scores",
    "predictive_checks",
    "rate_participants",
    "simulated_positions",
    "standard_positions",
    "summary_correlations",
    "summary_statistics",
    "to_arviz",
    "tree_statistics",
    "with_measures",
]

"""The methods, written from what a run really did."""

import re
from collections.abc import Iterator
from pathlib import Path

from plyfit.arena.elo import FEWEST_TIED
from plyfit.data.context import counted
from plyfit.data.task.events import PUZZLES
from plyfit.data.times import times_left_out
from plyfit.measures.predictions import by_network
from plyfit.measures.ratings import numbered_levels
from plyfit.measures.standard import standard_positions
from plyfit.models.formulas import STONES, predictors_of
from plyfit.provenance import __version__
from plyfit.report.finished_study import Results
from plyfit.report.fit_methods import describe_depth, describe_fits, describe_validation
from plyfit.report.study_methods import (
    describe_model_comparison,
    describe_population,
    describe_questions,
    describe_sampling,
    describe_tests,
)
from plyfit.results.labels import label_of
from plyfit.stats.formatting import listed

_ADDITIONS = {
    "w_one": "a weight for single stones",
    "near_last_move": "a bonus for moves near the opponent's last",
    "in_line_with_own_move": "a bonus for moves in line with one's own last",
    "last_move_focus": "less dropping of features that hold a stone of the last two moves",
    "habit_rate": "a chance of repeating a move of an earlier game without a search",
}
"""plyfit's own mechanisms, which a reader would otherwise look for in the paper."""

REFERENCES = {
    "Acerbi & Ma, 2017": (
        "Acerbi, L., & Ma, W. J. (2017). Practical Bayesian optimization for model fitting with "
        "Bayesian Adaptive Direct Search. Advances in Neural Information Processing Systems, 30, "
        "1834–1844."
    ),
    "Coulom's Bayeselo": "Coulom, R. Bayesian Elo rating (Bayeselo) [Computer software].",
    "de Leeuw et al., 2023": (
        "de Leeuw, J. R., Gilbert, R. A., & Luchterhandt, B. (2023). jsPsych: Enabling an "
        "open-source collaborative ecosystem of behavioral experiments. Journal of Open Source "
        "Software, 8(85), 5351. doi:10.21105/joss.05351"
    ),
    "Phan et al., 2019": (
        "Phan, D., Pradhan, N., & Jankowiak, M. (2019). Composable effects for flexible and "
        "accelerated probabilistic programming in NumPyro. arXiv:1912.11554"
    ),
    "Rigoux et al., 2014": (
        "Rigoux, L., Stephan, K. E., Friston, K. J., & Daunizeau, J. (2014). Bayesian model "
        "selection for group studies – revisited. NeuroImage, 84, 971–985. "
        "doi:10.1016/j.neuroimage.2013.08.065"
    ),
    "Seabold & Perktold, 2010": (
        "Seabold, S., & Perktold, J. (2010). Statsmodels: Econometric and statistical modeling "
        "with Python. Proceedings of the 9th Python in Science Conference."
    ),
    "Singh & Acerbi, 2024": (
        "Singh, G. S., & Acerbi, L. (2024). PyBADS: Fast and robust black-box optimization in "
        "Python. Journal of Open Source Software, 9(94), 5694. doi:10.21105/joss.05694"
    ),
    "Stephan et al., 2009": (
        "Stephan, K. E., Penny, W. D., Daunizeau, J., Moran, R. J., & Friston, K. J. (2009). "
        "Bayesian model selection for group studies. NeuroImage, 46(4), 1004–1017. "
        "doi:10.1016/j.neuroimage.2009.03.025"
    ),
    "van Opheusden, Acerbi & Ma, 2020": (
        "van Opheusden, B., Acerbi, L., & Ma, W. J. (2020). Unbiased and efficient log-likelihood"
        " estimation with inverse binomial sampling. PLOS Computational Biology, 16(12), "
        "e1008483. doi:10.1371/journal.pcbi.1008483"
    ),
    "van Opheusden et al., 2023": (
        "van Opheusden, B., Kuperwajs, I., Galbiati, G., Bnaya, Z., Li, Y., & Ma, W. J. (2023). "
        "Expertise increases planning depth in human gameplay. Nature, 618, 1000–1005. "
        "doi:10.1038/s41586-023-06124-2"
    ),
    "Vehtari et al., 2017": (
        "Vehtari, A., Gelman, A., & Gabry, J. (2017). Practical Bayesian model evaluation using "
        "leave-one-out cross-validation and WAIC. Statistics and Computing, 27(5), 1413–1432. "
        "doi:10.1007/s11222-016-9696-4"
    ),
}

MOST_WORDS = 200


def methods_paragraphs(results: Results) -> list[str]:
    """A paragraph for each topic, with citations that `references` spells out."""
    topics = [
        *([procedure] for procedure in results.setup.procedures),
        [*_data(results), *_models(results)],
        describe_fits(results),
        _measures(results),
        [*describe_validation(results), *describe_model_comparison(results)],
        describe_population(results),
        describe_sampling(results),
        describe_tests(results),
        describe_questions(results),
    ]
    return [part for passages in topics for part in _in_parts(list(passages)) if part]


def _in_parts(passages: list[str]) -> list[str]:
    """A text that is too long is halved between two passages, or else between two sentences."""
    if len((text := " ".join(passages)).split()) <= MOST_WORDS:
        return [text]
    parts = passages if len(passages) > 1 else re.split(r"(?<=\.) (?=[A-Z])", text)
    if len(parts) == 1:
        return parts
    cut = min(range(1, len(parts)), key=lambda n: abs(len(" ".join(parts[:n])) - len(text) / 2))
    return _in_parts(parts[:cut]) + _in_parts(parts[cut:])


def references(text: str) -> list[str]:
    """The works that `text` cites."""
    return [full for citation, full in REFERENCES.items() if citation in text]


def methods_page(results: Results) -> str:
    """The paragraphs and their references as plain text, unwrapped, to paste into a manuscript."""
    text = "\n\n".join(methods_paragraphs(results))
    return "\n\n".join(["Methods", text, "References", *references(text)]) + "\n"


def _data(results: Results) -> Iterator[str]:
    board, moves, rules = results.board, results.moves, results.setup.data.exclude
    who = counted(
        results.people, "simulated participant" if results.is_simulated else "participant"
    )
    in_games = moves[moves["condition"] != PUZZLES]
    counts = {name: in_games[name].nunique() for name in ("experiment", "condition")}
    # Experiments name their conditions as they like, so no count runs over several.
    design = [counted(count, name) for name, count in counts.items() if count > 1][:1]
    yield (
        f"We analysed {len(moves):,} move{'s' * (len(moves) != 1)} by {who}"
        + (f" in {design[0]}" if design else "")
        + f", who played {board.k}-in-a-row on a board of {board.columns} columns and "
        f"{board.rows} rows{' with gravity' if board.gravity else ''}."
    )
    if puzzles := len(moves) - len(in_games):
        yield f"Of these moves, {puzzles:,} answered puzzles."
    wording = {
        "practice": "practice games",
        "pilot run": "pilot runs",
        "illegal move": "illegal moves",
        "excluded id": "ids on an exclusion list",
        "repeat participant": "runs of people who took part more than once",
        "not in the sheet": "people who were not in the participant sheet",
        "opening move": f"moves before move {rules.opening_moves + 1} of a game",
        "too fast": f"moves faster than {rules.min_response_time or 0:g} s",
        "too slow": f"moves slower than {rules.max_response_time or 0:g} s",
        "too few games": f"data sets of fewer than {counted(rules.min_games, 'game')}",
        "too few moves": f"data sets of fewer than {counted(rules.min_moves, 'move')}",
    }
    totals = results.exclusions.groupby("reason", sort=False)["moves"].sum()
    if parts := [
        f"{wording.get(why, why)} ({counted(n, 'move')})" for why, n in totals.items() if n
    ]:
        gone = results.people_left_out
        whole = f", which removed {counted(gone, 'participant')} altogether" if gone else ""
        yield f"Beforehand we left out {listed(parts)}{whole}."


def _models(results: Results) -> Iterator[str]:
    described = [
        f"{model.name} ({counted(len(model.names), 'parameter')})" for model in results.models
    ]
    yield (
        f"Moves were modelled with plyfit {__version__} (seed {results.seed}), which implements "
        "the heuristic-search model of planning and its variants (van Opheusden et al., 2023), "
        f"using the model{'s' * (len(described) > 1)} {listed(described)}."
    )
    if (k := results.board.k) != 4:
        yield (
            f"On this board, the built-in features are lines of {k} squares: a four is a whole "
            "line, a three lacks one stone, and a two lacks two."
        )
    for model in results.models:
        if added := [text for name, text in _ADDITIONS.items() if name in model.names]:
            yield f"Beyond the published model, {model.name} has {listed(added)}."
        if model.rules:
            yield (
                f"In {model.name}, the search also followed our own rules "
                f"({listed(list(model.rules.arguments))}, in {Path(model.rules.path).name})."
            )
    varying = [model for model in results.models if model.effects]
    for model in varying:
        terms: dict[str, list[str]] = {}
        for effect in model.effects:
            names = (label_of(each).name for each in effect.term)
            terms.setdefault(effect.changed, []).append(" × ".join(names))
        parts = [f"{name} was linear in {listed(each)}" for name, each in terms.items()]
        yield f"In {model.name}, from move to move, {listed(parts)}."
    if any(each != STONES for model in varying for each in predictors_of(model.effects)):
        yield (
            f"Predictors other than the number of stones were centred on each {results.unit}'s "
            "mean, at which their parameters and planning depth are reported."
        )
    if timed := [model.name for model in results.models if model.has_times]:
        left_out = times_left_out(results.moves)
        yield (
            f"In {listed(timed)}, each move was fitted jointly with the quartile of its response "
            "time, which was linear in the iterations of its search, with log-logistic noise."
            + f" We left out {left_out}, and kept their moves." * bool(left_out)
            + " Losses are those of the moves alone."
        )


def _measures(results: Results) -> Iterator[str]:
    settings, reference = results.setup.statistics, results.reference
    origin = {
        "paper": "human-vs-human games (van Opheusden et al., 2023)",
        "simulated": "games that the main model played against itself",
    }.get(reference.attrs["origin"], "a reference set")
    yield from describe_depth(results, origin)
    if results.has("heuristic_quality") or results.has("heuristic_quality_fixed_scale"):
        yield (
            "Heuristic quality is the correlation between the model's squashed heuristic value and "
            f"the {reference.attrs['values']} game value of "
            f"{counted(reference['value'].count(), 'reference position')}."
        )
    if results.has("best_move_rate"):
        yield (
            "The best-move rate is how often the fitted model would keep a win or a draw, in "
            f"{(standard_positions(results.board)['line'] == 0).sum()} exactly solved positions "
            "from simulated games in which no one threatens to win at once."
        )
    if results.has("foresight"):
        lines = standard_positions(results.board).query("line > 0")["line"]
        yield (
            f"Foresight was measured in {len(lines)} solved positions whose most tempting mistake "
            "lets the opponent force a win. They were grouped by the moves that this takes, with "
            f"{lines.max()} or more as one group. Foresight is the sum over the groups of how "
            "often the fitted model would play a best move, without lapses and corrected for "
            "guessing."
        )
    if results.has("accuracy"):
        predicted = results.participants.dropna(subset="accuracy")["model"]
        is_learnt = by_network(results.fits[results.fits["model"].isin(predicted)])
        ways = ["by the learnt likelihood"] * bool(is_learnt.any())
        ways += [f"in {counted(settings.samples, 'simulation')}"] * (not is_learnt.all())
        yield (
            f"Accuracy is how often the model's likeliest move {', or else '.join(ways)}, with "
            "held-out parameters, was the participant's."
        )
    if results.has("response_time_r"):
        yield (
            "Response times were rank-correlated with the iterations of a search that also stops "
            f"once its best move has stood for {counted(settings.early_stop, 'iteration')}."
        )
    if results.has("blunder_rate"):
        solved = results.participants["solved_share"].mean()
        yield (
            "The blunder rate is the share of moves that gave away a win or a draw, among those "
            f"that an exact solver settled ({solved:.0%} of a {results.unit}'s moves on average)."
        )
    if results.has("elo"):
        anchored = " and anchored to known ratings" * bool((results.ratings["elo_se"] == 0).any())
        yield (
            "Playing strength was rated from the games' outcomes by the model of Coulom's "
            f"Bayeselo, with each computer level as a player{anchored}."
        )
        estimated = results.ratings.loc[results.ratings["elo_se"] > 0, "participant"]
        if len(numbered_levels(estimated)) >= FEWEST_TIED:
            yield "A random-walk prior tied the ratings of neighbouring levels together."
